"""A path that is being driven: how far the robot has come, what blocks it, and its `Route`."""

import numpy as np
from scipy.ndimage import minimum_filter1d

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.marks import MARKING_RANGE
from kernel_sarsa_nav.core.records import Route
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.planning.budget import PER_ROUTE_POSE
from kernel_sarsa_nav.planning.costmap import AMPLE, Costmap
from kernel_sarsa_nav.planning.lattice import Indices
from kernel_sarsa_nav.planning.polyline import SPACING, arc_lengths

PROGRESS_WINDOW = 1.5  # m ahead in which the robot is looked for, so a path may cross itself
EARLIER_FIRST = 0.1  # m of distance that a pose loses for each metre farther along
NOISE = 0.01  # m by which a clearance may fall short before a path counts as blocked
TOLERATED_SHARE = 0.5  # of the gap; the rest is for the corners' swing and the localiser
LEAST_TOLERANCE = 0.02  # m
BRAKING_SHARE = 0.5  # of the greatest deceleration, on the way into a slow zone


class Course:
    """Poses a short step apart in the map frame, each facing along the path.

    Attributes:
        poses: (n, 3) in m and rad.
        arcs: (n,) m along the path to each.
        clearances: (n,) m round the footprint at each, as they were when it was planned.
        index: That of the pose which the robot has reached. It only grows.
    """

    def __init__(self, poses: Array, clearances: Array) -> None:
        self.poses, self.clearances = poses, clearances
        self.arcs = arc_lengths(poses)
        self.index = 0

    @classmethod
    def measured(cls, poses: Array, costmap: Costmap) -> "Course":
        """The course along (n, 3) poses, with their present clearances."""
        return cls(poses, costmap.clearances(poses))

    @property
    def remaining(self) -> float:
        """Metres still to drive."""
        return float(self.arcs[-1] - self.arcs[self.index])

    def after(self, index: int, distance: float) -> int:
        """The index `distance` metres past `index`, kept between the robot and the end."""
        found = int(np.searchsorted(self.arcs, self.arcs[index] + distance))
        return min(max(found, self.index), len(self.arcs) - 1)

    def advance(self, pose: Pose) -> float:
        """Move `index` on to the robot, and return the distance between the two, in m."""
        window = slice(self.index, self.after(self.index, PROGRESS_WINDOW) + 1)
        distances = np.hypot(*(self.poses[window, :2] - pose[:2]).T)
        step = int(np.argmin(distances + EARLIER_FIRST * self.arcs[window]))
        self.index += step
        return float(distances[step])

    def inspect(self, costmap: Costmap, reach: float = MARKING_RANGE) -> tuple[Indices, Indices]:
        """Indices of the poses in the next `reach` metres that are blocked, and that are squeezed.

        A squeezed pose has lost a third or more of the room that it was planned with.
        """
        first = self.after(self.index, SPACING)
        ahead = slice(first, self.after(first, reach) + 1)
        gaps = costmap.clearances(self.poses[ahead]) - costmap.margin
        planned = self.clearances[ahead] - costmap.margin
        blocked = gaps < np.minimum(planned, 0.0) - NOISE
        squeezed = gaps < planned * 2 / 3 - NOISE
        return first + np.flatnonzero(blocked), first + np.flatnonzero(squeezed)

    def spliced(self, leave: int, piece: Array, rejoin: int, costmap: Costmap) -> "Course":
        """What is left of this course, with (k, 3) poses in place of `leave` to `rejoin`."""
        costmap.budget.spend(PER_ROUTE_POSE * (len(self.poses) - self.index))
        before, after = slice(self.index, leave), slice(rejoin + 1, None)
        return Course(
            np.concatenate([self.poses[before], piece, self.poses[after]]),
            np.concatenate(
                [self.clearances[before], costmap.clearances(piece), self.clearances[after]]
            ),
        )

    def route(
        self, costmap: Costmap, robot: Robot, final_yaw: float | None, cap: float = np.inf
    ) -> Route:
        """What is left of it, with tolerances, and speed limits of at most `cap` m/s."""
        poses = self.poses[self.index :].copy()
        gaps = self.clearances[self.index :] - costmap.margin
        tolerances = np.maximum(TOLERATED_SHARE * gaps, LEAST_TOLERANCE)
        tolerances[gaps >= AMPLE - NOISE] = np.inf
        body = 2 * round(costmap.footprint.radius / SPACING) + 1
        poses[-1, 2] = final_yaw or 0.0
        return Route(
            poses[:, :2] if final_yaw is None else poses,
            minimum_filter1d(tolerances, body, mode="nearest"),
            speed_limits(poses, costmap, robot, cap),
        )


def speed_limits(poses: Array, costmap: Costmap, robot: Robot, cap: float) -> Array | None:
    """(n,) m/s that the speed mask and `cap` allow at (n, 3) poses, or None for no limit.

    The limit falls ahead of a zone, so that the robot is slow when its front gets there.
    """
    shares = costmap.static.speed_shares(poses[:, :2])
    if shares.min() == 1:
        return np.full(len(poses), cap) if cap < np.inf else None
    top = robot.limits.max_linear_velocity
    early = int((costmap.footprint.radius + top * robot.guard.reaction_time) / SPACING) + 1
    limits = top * minimum_filter1d(shares, early + 2, mode="nearest", origin=-(early // 2))
    # v(s)² = min over s′ ≥ s of limit(s′)² + 2 a (s′ − s)
    run_up = 2 * BRAKING_SHARE * robot.limits.max_linear_acceleration * arc_lengths(poses)
    limits = np.sqrt(np.minimum.accumulate((limits**2 + run_up)[::-1])[::-1] - run_up)
    return np.where(limits < min(top - 1e-6, cap), limits, cap)
