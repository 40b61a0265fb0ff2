"""A hole in the floor of a bundled world."""

import xml.etree.ElementTree as ET

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.simulation.gazebo.world import FLOOR
from kernel_sarsa_nav.simulation.obstacles import Box
from kernel_sarsa_nav.simulation.world import World

SLAB = 1000.0  # m of floor on each side of the hole


def cut_stairwell(world: ET.Element, scene: World) -> None:
    """If `scene` has a stairwell, lay the floor of the SDF `world` as four slabs round it.

    Raises:
        InputError: There are several, or the world has a floor of its own.
    """
    holes = [each for each in scene.obstacles if isinstance(each, Box) and each.heights[0] < 0]
    if not holes:
        return
    floor = world.find(f"model[@name='{FLOOR}']/link")
    if len(holes) > 1 or floor is None:
        raise InputError(
            "Gazebo can have one stairwell, in the floor of a bundled world; "
            "for more, use the built-in simulator"
        )
    hole, material = holes[0], floor.findall("visual/material")
    along, across = (hole.length + SLAB) / 2, (hole.width + SLAB) / 2
    slabs = [(side * along, 0.0, SLAB, 2 * SLAB) for side in (-1, 1)]
    slabs += [(0.0, side * across, hole.length, SLAB) for side in (-1, 1)]
    floor[:] = []
    for number, (ahead, left, length, width) in enumerate(slabs):
        x, y = Pose(hole.x, hole.y, hole.yaw).to_parent(ahead, left)
        shape = f"""<pose>{x} {y} -0.5 0 0 {hole.yaw}</pose>
            <geometry><box><size>{length} {width} 1</size></box></geometry>"""
        floor.append(ET.fromstring(f'<collision name="slab_{number}">{shape}</collision>'))
        floor.append(look := ET.fromstring(f'<visual name="lino_{number}">{shape}</visual>'))
        look.extend(material)
