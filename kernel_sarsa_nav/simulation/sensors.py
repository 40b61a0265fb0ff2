"""The sensors that a robot file lists, in a world whose things have heights."""

import math
from functools import lru_cache

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Points, as_complex
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.laser_model import LaserModel
from kernel_sarsa_nav.core.records import TICK, Cloud, Odometry, Scan
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.sensors import CLOUD, SWEEP, TILTING_LASER, Sensor, mount_matrix
from kernel_sarsa_nav.simulation.laser import PlanarLaser
from kernel_sarsa_nav.simulation.obstacles import Box, Obstacle
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World

CAMERA_VIEW, CAMERA_PIXELS = (1.52, 1.01), (96, 64)  # rad and rays, across and up
CAMERA_RANGE = 0.2, 6.0  # m
CAMERA_NOISE, DROPOUTS = 0.003, 0.02  # m at 1 m, growing as the square; share with no return
TILTING_BEAMS, TILTING_RATE = 180, 40  # over half a turn; Hz
TILTING_ANGLES = np.linspace(-math.pi / 2, math.pi / 2, TILTING_BEAMS)
TILTING_RAYS = np.column_stack([np.cos(TILTING_ANGLES), np.sin(TILTING_ANGLES), 0 * TILTING_ANGLES])
WALL_HEIGHT = 2.5  # m
WALL_FINDER = PlanarLaser(
    LaserModel(beams=1440, field_of_view=math.tau, range_max=7.0, range_noise=0.0)
)


class SimulatedSensors:
    """Each is read once a tick, and a tilting laser for each of its scans since the last tick.

    Raises:
        InputError: A sensor has no pose.
    """

    def __init__(self, robot: Robot, world: World, seed: int = 0) -> None:
        self.robot = robot
        self._sensors, self._world, self._model = robot.sensors, world, robot.laser
        for name, sensor in robot.sensors.items():
            if not sensor.pose:
                raise InputError(f"to be simulated, sensor {name!r} needs a pose in the robot file")
        self._random = np.random.default_rng([seed, 1])
        self._laser = PlanarLaser(robot.laser, seed + 1)
        self.camera = pinhole(*CAMERA_PIXELS)

    def read(self, state: Odometry) -> list[Scan | Cloud]:
        """What they give, with the base in its true `state`."""
        readings: list[Scan | Cloud] = []
        for name, sensor in self._sensors.items():
            x, y, z, roll, pitch, yaw = sensor.pose
            if sensor.type == CLOUD:
                readings.append(Cloud(state.time, self._cloud(state.pose, sensor), name))
            elif sensor.type == TILTING_LASER:
                readings += self._sweep(state, name, sensor)
            elif abs(math.sin(roll)) + abs(math.sin(pitch)) > 0.01:
                readings += self._slanted_scans(state, name, {0.0: sensor.pose})
            else:
                scan = self._laser.scan(
                    self._world, state.pose.compose(Pose(x, y, yaw)), state.time, z
                )
                order = 1 if math.cos(roll) * math.cos(pitch) > 0 else -1
                readings.append(scan._replace(ranges=scan.ranges[::order], source=name))
        return readings

    def _ranges(self, bases: list[Pose], mounts: Array, directions: Array) -> Array:
        """(k, n) exact metres along (n, 3) unit rays; inf for no hit.

        Each of the k readings has its own base, and its own (4, 4) mount at the same place on it.
        """
        own = directions @ mounts[:, :3, :3].swapaxes(1, 2)
        x, y, height = mounts[0, :3, 3].tolist()
        origins = np.array([[complex(*base.to_parent(x, y))] for base in bases])
        turns = np.exp(1j * np.array([[base.yaw] for base in bases]))
        along, up = as_complex(own) * turns, own[..., 2]
        up = np.where(np.abs(up) < 1e-9, 1e-9, up)
        to_floor = np.where(up < 0, -height / up, np.inf)
        ranges, origin = to_floor.copy(), complex(origins[-1, 0])
        things = [
            each
            for each in self._world.present()
            if abs(complex(each.x, each.y) - origin) < CAMERA_RANGE[1] + each.reach
        ]
        for each in sorted(things, key=lambda each: each.heights[0]):  # holes come first
            enter, leave = _within_outline(each, origins, along)
            low, high = _in_order(*((level - height) / up for level in each.heights))
            if each.heights[1] <= 0:
                falls = (enter < to_floor) & (to_floor < leave)
                ranges = np.where(falls, np.minimum(leave, high), ranges)
            else:
                enter = np.maximum(enter, low)
                hit = (enter > 0) & (enter < np.minimum(leave, high))
                ranges = np.where(hit, np.minimum(ranges, enter), ranges)
        to_wall = np.array([*map(self._to_walls, origins[:, 0].tolist(), np.angle(along))])
        to_wall /= np.maximum(np.abs(along), 1e-9)
        return np.where(height + to_wall * up < WALL_HEIGHT, np.minimum(ranges, to_wall), ranges)

    def _to_walls(self, origin: complex, bearings: Array) -> Array:
        """The metres along the floor, on each bearing in the world."""
        walls = _scan_round(self._world.walls, round(origin.real, 4), round(origin.imag, 4))
        beams = np.rint((bearings - walls.angle_min) / walls.angle_increment).astype(int)
        return np.abs(walls.ranges.take(beams, mode="wrap"))

    def _cloud(self, base: Pose, sensor: Sensor) -> Array:
        ranges = self._ranges([base], mount_matrix(sensor.pose)[None], self.camera)[0]
        lost = (ranges < CAMERA_RANGE[0]) | (ranges > CAMERA_RANGE[1])
        ranges[lost | (self._random.random(len(ranges)) < DROPOUTS)] = np.nan
        ranges += CAMERA_NOISE * ranges**2 * self._random.standard_normal(len(ranges))
        return self.camera * ranges[:, None]

    def _sweep(self, state: Odometry, name: str, sensor: Sensor) -> list[Scan]:
        ages, (pitches, times) = np.arange(0.0, TICK - 1e-9, 1 / TILTING_RATE)[::-1], SWEEP
        tilts = np.interp((state.time - ages) % times[-1], times, pitches).tolist()
        poses = [(*sensor.pose[:4], tilt, sensor.pose[5]) for tilt in tilts]
        return self._slanted_scans(state, name, dict(zip(ages.tolist(), poses, strict=True)))

    def _slanted_scans(
        self, state: Odometry, name: str, poses: dict[float, tuple[float, ...]]
    ) -> list[Scan]:
        """One for each of the laser's `poses` on the base, by the seconds before `state`."""
        bases = [state.pose.stepped(-age * state.v, 0.0, -age * state.omega) for age in poses]
        ranges = self._ranges(bases, np.array([*map(mount_matrix, poses.values())]), TILTING_RAYS)
        ranges += self._model.range_noise * self._random.standard_normal(ranges.shape)
        ranges[ranges > CAMERA_RANGE[1]] = np.inf
        layout = -math.pi / 2, math.pi / (TILTING_BEAMS - 1), self._model.range_min, CAMERA_RANGE[1]
        return [
            Scan(state.time - age, row, *layout, name, pose)
            for (age, pose), row in zip(poses.items(), ranges, strict=True)
        ]


def pinhole(width: int, height: int) -> Array:
    """(width · height, 3) unit rays of a depth camera that looks along x, row by row."""
    left, up = (
        np.linspace(1, -1, count) * math.tan(angle / 2)
        for count, angle in zip((width, height), CAMERA_VIEW, strict=True)
    )
    rays = np.stack(np.broadcast_arrays(1.0, left, up[:, None]), axis=-1).reshape(-1, 3)
    return np.asarray(rays / np.linalg.norm(rays, axis=1, keepdims=True))


@lru_cache(maxsize=1)
def _scan_round(walls: Walls, x: float, y: float) -> Scan:
    return WALL_FINDER.scan(World(walls), Pose(x, y), 0.0)


def _within_outline(thing: Obstacle, origins: Points, along: Array) -> tuple[Array, Array]:
    """The ranges at which rays enter and leave a thing's outline, seen from above."""
    start = origins - complex(thing.x, thing.y)
    if isinstance(thing, Box):
        start, along = (each * np.exp(-1j * thing.yaw) for each in (start, along))
        lengthwise = _within_slab(thing.length, start.real, along.real)
        crosswise = _within_slab(thing.width, start.imag, along.imag)
        return np.maximum(lengthwise[0], crosswise[0]), np.minimum(lengthwise[1], crosswise[1])
    squares = np.maximum(np.abs(along) ** 2, 1e-18)
    middle = -(start * along.conj()).real / squares
    half = np.sqrt(np.maximum(middle**2 - (abs(start) ** 2 - thing.reach**2) / squares, 0.0))
    return middle - half, middle + half


def _within_slab(size: float, start: Array, rates: Array) -> tuple[Array, Array]:
    """The ranges between which rays from `start` lie within ±size / 2 on one axis."""
    rates = np.where(rates, rates, 1e-12)
    return _in_order((-size / 2 - start) / rates, (size / 2 - start) / rates)


def _in_order(one: Array, other: Array) -> tuple[Array, Array]:
    return np.minimum(one, other), np.maximum(one, other)
