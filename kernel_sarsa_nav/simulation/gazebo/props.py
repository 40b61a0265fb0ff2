"""A flat world's walls, boxes and people, built in Gazebo and kept in step with it."""

import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.simulation.gazebo.server import Server
from kernel_sarsa_nav.simulation.gazebo.world import PARKED
from kernel_sarsa_nav.simulation.obstacles import TALL, Box, Disc, Obstacle
from kernel_sarsa_nav.simulation.people import HIP, Pedestrian
from kernel_sarsa_nav.simulation.walls import Walls, runs
from kernel_sarsa_nav.simulation.world import World

WALL_HEIGHT = 1.0  # m
ROBOT_RADIUS = 0.46  # m, of the circle round the PR2
PAINT, CARDBOARD, CLOTH = "0.84 0.77 0.64 1", "0.7 0.45 0.2 1", "0.2 0.4 0.7 1"
STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])


class Props:
    """The models that stand for `world`. They are static, so nothing pushes them."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._owners: dict[Obstacle, Obstacle] = {  # of the legs
            leg: each
            for each in world.obstacles
            if isinstance(each, Pedestrian)
            for leg in each.legs
        }
        self._names = {
            each: f"ksnav_{type(each).__name__.lower()}_{n}"
            for n, each in enumerate([*world.obstacles, *self._owners])
        }
        self._placed = {each: self._placing(each) for each in self._names}

    def models(self, folder: Path) -> list[ET.Element]:
        """SDF models. The walls are one mesh, written to `folder`, which must outlast Gazebo."""
        walls, models = self._world.walls, []
        if walls.faces.size:
            _write_stl(folder / "walls.stl", _wall_triangles(walls))
            mesh = ET.Element("mesh")
            ET.SubElement(mesh, "uri").text = str(folder / "walls.stl")
            shape = ET.tostring(mesh, encoding="unicode")
            models.append(_model("ksnav_walls", shape, PAINT, Pose(), 0.0))
        for number, (x, y, radius) in enumerate(walls.posts):
            shape = _shape(Disc(x, y, radius))
            models.append(_model(f"ksnav_post_{number}", shape, PAINT, Pose(x, y), TALL / 2))
        for each, name in self._names.items():
            colour = CARDBOARD if isinstance(each, Box) else CLOTH
            model = _model(name, _shape(each), colour, *self._placed[each])
            if isinstance(each, Pedestrian):
                _show_from_the_hip_up(model, each)
            elif each in self._owners:  # a touch is judged by the whole body
                model.findall("link")[0].remove(model.findall("link/collision")[0])
            models.append(model)
        return models

    def advance(self, seconds: float, server: Server) -> None:
        """Let time pass in the flat world, and move the models whose obstacles have moved."""
        self._world.advance(seconds, complex(*server.state()[:2]), ROBOT_RADIUS)
        for each, name in self._names.items():
            if (placing := self._placing(each)) != self._placed[each]:
                self._placed[each] = placing
                server.move(name, *placing)

    def _placing(self, obstacle: Obstacle) -> tuple[Pose, float]:
        """The pose and height of its centre."""
        if self._owners.get(obstacle, obstacle) not in self._world.present():
            return Pose(), PARKED
        yaw = obstacle.yaw if isinstance(obstacle, Box) else 0.0
        low, high = obstacle.heights
        sunk = high - low if low < 0 else 0.0  # a stairwell's model is its bottom
        return Pose(obstacle.x, obstacle.y, yaw), (low + high) / 2 - sunk


def _shape(obstacle: Obstacle) -> str:
    height = obstacle.heights[1] - obstacle.heights[0]
    if isinstance(obstacle, Box):
        return f"<box><size>{obstacle.length} {obstacle.width} {height}</size></box>"
    return f"<cylinder><radius>{obstacle.reach}</radius><length>{height}</length></cylinder>"


def _model(name: str, shape: str, colour: str, pose: Pose, z: float) -> ET.Element:
    geometry = f"<geometry>{shape}</geometry>"
    return ET.fromstring(
        f"""<model name="{name}"><static>true</static>
          <pose>{pose.x} {pose.y} {z} 0 0 {pose.yaw}</pose>
          <link name="body"><collision name="solid">{geometry}</collision>
            <visual name="look">{geometry}<material>
              <ambient>{colour}</ambient><diffuse>{colour}</diffuse>
            </material></visual></link></model>"""
    )


def _show_from_the_hip_up(model: ET.Element, person: Pedestrian) -> None:
    """Gazebo's laser sees what is drawn, and must see the legs below."""
    visual = model.findall("link/visual")[0]
    visual.findall("geometry/cylinder/length")[0].text = str(person.heights[1] - HIP)
    ET.SubElement(visual, "pose").text = f"0 0 {HIP / 2} 0 0 0"


def _wall_triangles(walls: Walls) -> Array:
    """(N, 3, 3) corners, anticlockwise from outside: the walls' sides, and their tops."""
    start, end = (np.column_stack([z.real, z.imag, np.zeros(len(z))]) for z in walls.faces)
    up = np.array([0.0, 0.0, WALL_HEIGHT])
    quads = [np.stack([end, start, start + up, end + up], axis=1)]
    if walls.grid is not None:
        row, first, last = (index - 0.5 for index in runs(walls.grid.occupied))
        tops = walls.grid.centres(
            np.column_stack([row, row, row + 1, row + 1]),
            np.column_stack([first, last, last, first]),
        )
        quads.append(np.pad(tops, ((0, 0), (0, 0), (0, 1))) + up)
    return np.concatenate(quads)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)


def _write_stl(path: Path, triangles: Array) -> None:
    records = np.zeros(len(triangles), STL_TRIANGLE)
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    records["normal"] = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    records["corners"] = triangles
    path.write_bytes(bytes(80) + len(records).to_bytes(4, "little") + records.tobytes())
