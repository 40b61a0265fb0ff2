"""The robot's footprint among walls and marks, and the clearances round it."""

import copy
import math

import numpy as np
from scipy.spatial import cKDTree

from kernel_sarsa_nav.core.arrays import Array, Points, as_complex, as_pairs
from kernel_sarsa_nav.core.footprint import Footprint
from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.planning.budget import Budget
from kernel_sarsa_nav.planning.coarse_search import CoarseSearch
from kernel_sarsa_nav.planning.lattice import Lattice
from kernel_sarsa_nav.planning.polyline import interpolate
from kernel_sarsa_nav.planning.proximity import nearest
from kernel_sarsa_nav.planning.static_layer import StaticLayer

AMPLE = 0.3  # m beyond the guard's margin, past which clearance is not measured
SWEEP_STEP = 0.03  # m that a corner swings between two checked poses
FARTHEST_REAL = 6.0  # m round a pose, within which `as_it_is_at` keeps the walls
BATCH = 2000  # poses checked at a time, to save memory


class Costmap:
    """A snapshot of everything in the way. Points and poses are in the map frame, in m and rad.

    Making one prepares the map for searching, which takes a second or two for a large map.
    The `with_` methods share that work, and take no time.

    Attributes:
        static: The map and its masks.
        reverse_reach: How far the robot may back out of a place, in m.
        footprint: The robot's outline.
        margin: What the guard keeps clear round it, in m.
        extent: (2, 2) least and greatest x y of the outline, in the base frame.
        half_width: Half of the narrowest gap that the outline can be driven through, in m.
        needed_width: That and the margin: how far a route must be from everything.
        marks: (k, 2) points that the laser has shown and the map lacks.
        obstacles: Trees of the map's outlines and of the marks.
        lattice, coarse_search: What the search works on.
        budget: The planning that may still be done with it.

    Raises:
        InputError: The map is too large for so narrow a robot.
    """

    def __init__(self, guard: GuardSettings, static: StaticLayer, looks_back: bool = False) -> None:
        reach = math.inf if looks_back else guard.max_reverse_distance
        self.reverse_reach = reach if guard.max_reverse_velocity else 0.0
        self.static, self.margin = static, guard.obstacle_margin
        self.footprint = Footprint(guard.footprint)
        corners = np.reshape(guard.footprint, (-1, 2))
        self.extent = np.array([corners.min(axis=0), corners.max(axis=0)])
        self.half_width = float(np.ptp(corners[:, 1])) / 2
        self.needed_width = self.half_width + self.margin
        self.marks = np.empty((0, 2))
        self.obstacles = [static.outlines] if static.outlines.n else []
        self.lattice = Lattice(static, self.needed_width)
        self.coarse_search = CoarseSearch(self.lattice.mapped)
        self.budget = Budget()

    def with_marks(self, marks: cKDTree) -> "Costmap":
        """The same map, with the laser's (k, 2) marks in place of any others."""
        marked = copy.copy(self)
        marked.marks = marks.data
        marked.obstacles = [tree for tree in (self.static.outlines, marks) if tree.n]
        return marked

    def without_marks(self) -> "Costmap":
        """The map alone."""
        return self.with_marks(cKDTree(np.empty((0, 2))))

    def with_budget(self, work: float) -> "Costmap":
        """The same, on which planning raises `OverBudgetError` rather than do more work."""
        bounded = copy.copy(self)
        bounded.budget = Budget(work)
        return bounded

    def as_it_is_at(self, pose: Pose) -> "Costmap":
        """Without keep-out zones, or the walls that cannot be there if the robot is at `pose`."""
        near = _within(self.static.walls, complex(pose.x, pose.y), FARTHEST_REAL)
        real = near[self.footprint.outside(pose.points_to_local(near)) > self.margin]
        solid = copy.copy(self)
        solid.obstacles = [cKDTree(each) for each in (as_pairs(real), self.marks) if len(each)]
        return solid

    def within(self, centre: complex, radius: float) -> Points:
        """The points of all obstacles in a circle."""
        found = [_within(tree, centre, radius) for tree in self.obstacles]
        return np.concatenate([*found, np.empty(0, complex)])

    def lies_within(self, box: Array) -> bool:
        """Whether every obstacle lies between a (2, 2) box's least and greatest x y."""
        return all(
            (tree.mins >= box[0]).all() and (tree.maxes <= box[1]).all() for tree in self.obstacles
        )

    def nearest(self, points: Array, reach: float) -> tuple[Array, Array]:
        """For (…, 2) points, the distance to the nearest obstacle and its x y.

        Where there is none within `reach`, they are inf and the point itself.
        """
        return nearest(self.obstacles, points, reach)

    def clearances(self, poses: Array, most: float | None = None) -> Array:
        """(n,) room round the footprint at (n, 3) poses, up to `most` or else an ample room."""
        if len(poses) > BATCH:
            batches = np.split(poses, range(BATCH, len(poses), BATCH))
            return np.concatenate([self.clearances(batch, most) for batch in batches])
        most = most or self.margin + AMPLE
        clearances = np.full(len(poses), most)
        centres, turns = cKDTree(poses[:, :2]), np.exp(-1j * poses[:, 2])
        for tree in self.obstacles:
            reach = self.footprint.radius + most
            pairs = centres.sparse_distance_matrix(tree, reach, output_type="ndarray")
            i, j = pairs["i"], pairs["j"]
            local = (as_complex(tree.data)[j] - as_complex(centres.data)[i]) * turns[i]
            np.minimum.at(clearances, i, self.footprint.outside(local))
        return clearances

    def swept_clearances(self, poses: Array) -> Array:
        """(n,) least clearance on the way from each of (n, 3) poses to the next."""
        poses = np.column_stack([poses[:, :2], np.unwrap(poses[:, 2])])
        swings = np.abs(np.diff(poses[:, 2])) * self.footprint.radius
        pieces = (swings // SWEEP_STEP).astype(int) + 1
        firsts = np.concatenate([[0], np.cumsum(pieces)])
        return np.minimum.reduceat(self.clearances(interpolate(poses, pieces)), firsts)

    def least_distance(self, poses: Array) -> float:
        """From the footprint at (n, 3) poses to the nearest obstacle, however far that is."""
        reach = float(self.nearest(poses[:, :2], math.inf)[0].min()) + self.footprint.radius
        return float(self.clearances(poses, reach).min())

    def forbids(self, pose: Pose) -> bool:
        """Whether the footprint at `pose` is in something, or where it may not drive."""
        return bool(
            self.static.objection(np.array(pose[:2])) or self.clearances(np.array([pose]))[0] < 0
        )

    def needed_from(self, pose: Pose) -> float:
        """The clearance to keep on leaving a pose: the margin, or what little there is now."""
        return min(self.margin, float(self.clearances(np.array([pose]))[0]) - SWEEP_STEP / 3)

    def turning_clearance(self, pose: Pose, yaw: float) -> float:
        """The least clearance while turning on the spot to `yaw`, the shorter way round."""
        turned = pose._replace(yaw=pose.yaw + wrap_angle(yaw - pose.yaw))
        return float(self.swept_clearances(np.array([pose, turned])).min())

    def turning_room(self, points: Array) -> Array:
        """The room that a whole turn at (…, 2) points leaves beyond the margin; may be inf."""
        needed = self.footprint.radius + 1.1 * self.margin  # a clearance errs by up to 8%
        return self.nearest(points, needed + AMPLE)[0] - needed


def _within(tree: cKDTree, centre: complex, radius: float) -> Points:
    found = tree.query_ball_point((centre.real, centre.imag), radius, return_sorted=False)
    return as_complex(tree.data[found])
