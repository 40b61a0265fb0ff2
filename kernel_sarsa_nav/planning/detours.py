"""Repairing a course round what the laser shows. Only the stretch concerned is planned again."""

import math

import numpy as np

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.course import Course
from kernel_sarsa_nav.planning.lattice import Indices
from kernel_sarsa_nav.planning.places import Destination
from kernel_sarsa_nav.planning.route_finder import FittedPath, find_way, fit
from kernel_sarsa_nav.planning.search import NoRouteError

# How far before an obstacle a detour begins, and how far past it it ends.
WIDE_LEAD = 3.0  # m on the planner's own path, where only the time taken counts
TIGHT_LEAD = 1.0  # m on a taught route
REJOIN_TRIES = (1, 3, 9)  # leads past the obstacle; what lies just behind it may be enclosed


class Detours:
    """Repairs the courses to one destination.

    Attributes:
        end: Where they end.
        taught: They are a taught route, to be left as little as possible.
    """

    def __init__(self, end: Destination, taught: bool) -> None:
        self.end, self.taught = end, taught
        self._lead = TIGHT_LEAD if taught else WIDE_LEAD

    def round(
        self, costmap: Costmap, course: Course, blocked: Indices, pose: Pose
    ) -> tuple[Course, bool]:
        """A course round the first blocked stretch, and whether the robot can set off on it.

        Raises:
            NoRouteError: There is no path round. On the planner's own path, none close by.
        """
        leave, start, last = self._stretch(course, blocked, pose)
        error = NoRouteError()
        for leads in REJOIN_TRIES if self.taught else REJOIN_TRIES[:1]:
            rejoin = course.after(last, leads * self._lead)
            try:
                path = find_way(
                    costmap,
                    start,
                    self._destination(course, rejoin),
                    familiar=course.poses[leave:rejoin, :2],
                    nearby=not self.taught,
                    centred=not self.taught,
                )
            except NoRouteError as refusal:
                error = refusal
                if rejoin == len(course.poses) - 1:
                    break
            else:
                can_set_off = path.can_set_off or leave > course.index
                return course.spliced(leave, path.poses, rejoin, costmap), can_set_off
        raise error

    def eased(
        self, costmap: Costmap, course: Course, squeezed: Indices, pose: Pose
    ) -> Course | None:
        """The course, bent away from what has come close to it; None if that fails."""
        leave, start, last = self._stretch(course, squeezed, pose)
        rejoin = course.after(last, self._lead)
        points = np.vstack([start[:2], course.poses[min(leave + 2, rejoin) : rejoin + 1, :2]])
        path = fit(costmap, points, start, self._destination(course, rejoin), not self.taught)
        if isinstance(path, FittedPath) and path.can_set_off:
            return course.spliced(leave, path.poses, rejoin, costmap)
        return None

    def _stretch(self, course: Course, indices: Indices, pose: Pose) -> tuple[int, Pose, int]:
        """Where to leave the course, as an index and a pose, and the first run's last index."""
        apart = np.diff(course.arcs[indices], append=math.inf) > 2 * self._lead
        leave = course.after(indices[0], -self._lead)
        start = pose if leave == course.index else Pose(*course.poses[leave])
        return leave, start, int(indices[apart.argmax()])

    def _destination(self, course: Course, index: int) -> Destination:
        if index == len(course.poses) - 1:
            return self.end
        x, y, yaw = course.poses[index]
        return Destination(x, y, yaw, passing=True)
