"""Arcs between a tight spot and the nearest place with room to turn.

The search and the smoother know no headings at their ends. Close to a wall the heading is all that
matters: a base that turns too sharply there swings its tail into it.
"""

from collections.abc import Iterator

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, as_pairs
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.planning.budget import PER_CHECK
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.polyline import SPACING

CURVATURES = np.array([0.0, 0.1, -0.1, 0.2, -0.2, 0.4, -0.4, 0.8, -0.8])  # 1/m
TURNS = (0.0, 0.05, 0.1, 0.17, 0.25, 0.5, 1.0, 1.5, 2.2, 3.1)  # rad, either way, on the spot
LONGEST = 2.5  # m
LEAST_MOVE = 0.3  # m; the follower takes anything much shorter as done
SPARE_ROOM = 0.08  # m beyond the margin at a place to turn, as the robot stops only roughly there
TURN_COST, CURVATURE_COST = 0.5, 1.5  # m that a radian on the spot is worth, and a bend of 1/m
STEP_LENGTHS = (0.15, 0.3)  # m, forwards
LEAST_GAIN = 0.02  # m of room to turn, for which a step is worth making
STEP_COSTS = 0.25, 0.08, 0.02  # m of that room: for a metre, for a radian, and for reversing


def headings_from(costmap: Costmap, pose: Pose, needed: float) -> Array:
    """(k,) rad by which the robot can turn on the spot, and keep a clearance of `needed` m."""
    turns = [0.0]
    for side in (1, -1):
        swing = side * np.array(TURNS)
        poses = np.column_stack([np.tile(pose[:2], (len(swing), 1)), pose.yaw + swing])
        clear = np.logical_and.accumulate(costmap.swept_clearances(poses)[:-1] >= needed)
        turns += swing[1:][clear].tolist()
    return np.array(turns)


def arcs_to_room(
    costmap: Costmap,
    pose: Pose,
    turns: Array,
    needed: float,
    backwards: bool = False,
    solid: Costmap | None = None,
) -> Iterator[Array]:
    """(n, 3) poses of each arc from `pose` to where a whole turn fits, the easiest first.

    Args:
        costmap: Says where there is room to turn.
        turns: (k,) rad that may be added to the heading first.
        needed: The clearance to keep on the way, in m.
        backwards: The arcs lead back from `pose`, so that the robot could arrive along them.
        solid: What to keep that clearance from, if not all that `costmap` has.
    """
    arcs = np.arange(0.0, LONGEST, SPACING) * (-1 if backwards else 1)
    turned, bent = (each.reshape(-1, 1) for each in np.meshgrid(turns, CURVATURES))
    chords = arcs * np.sinc(bent * arcs / (2 * np.pi))
    points = as_pairs(
        complex(*pose[:2]) + chords * np.exp(1j * (pose.yaw + turned + bent * arcs / 2))
    )
    poses = np.dstack([points, pose.yaw + turned + bent * arcs])
    ends = (costmap.turning_room(points) > SPARE_ROOM / 2) & (np.abs(arcs) >= LEAST_MOVE)
    ends &= np.isfinite(costmap.static.costs(points))
    lasts = ends.argmax(axis=1)
    costs = SPACING * lasts + TURN_COST * np.abs(turned[:, 0]) + CURVATURE_COST * np.abs(bent[:, 0])
    for arc in (index for index in costs.argsort().tolist() if lasts[index]):
        costmap.budget.spend(PER_CHECK)
        if (solid or costmap).clearances(poses[arc, : lasts[arc] + 1]).min() >= needed:
            yield poses[arc, : lasts[arc] + 1]


def steps_to_room(costmap: Costmap, pose: Pose, back: float) -> Iterator[tuple[Array, bool]]:
    """Short, straight steps that gain room to turn, each after a turn on the spot, the best first.

    Each is (n, 3) poses, and whether it is driven in reverse. One in reverse is `back` m long.
    Only the best of each direction and side is given, as the guard would refuse its like too.
    """
    needed = costmap.needed_from(pose)
    choices = np.meshgrid(headings_from(costmap, pose, needed), [*STEP_LENGTHS, -back])
    turns, lengths = (each.ravel() for each in choices)
    ends = as_pairs(complex(*pose[:2]) + lengths * np.exp(1j * (pose.yaw + turns)))
    rooms = costmap.turning_room(np.vstack([pose[:2], ends])).clip(max=SPARE_ROOM + LEAST_GAIN)
    gains = rooms[1:] - rooms[0]
    costs, kinds = STEP_COSTS @ np.abs([lengths, turns, lengths < 0]) - gains, set()
    for step in costs.argsort(kind="stable").tolist():
        kind = lengths[step] < 0, np.sign(turns[step])
        if gains[step] >= LEAST_GAIN and kind not in kinds:
            turned, length = pose._replace(yaw=pose.yaw + turns[step]), lengths[step]
            along = np.linspace(0.0, length, int(abs(length) / SPACING) + 2)
            way = np.array([turned.stepped(each, 0.0, 0.0) for each in along])
            costmap.budget.spend(PER_CHECK)
            if costmap.clearances(way).min() >= needed:
                kinds.add(kind)
                yield way, bool(length < 0)
