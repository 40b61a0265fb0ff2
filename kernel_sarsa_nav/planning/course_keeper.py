"""Which path to take, as obstacles come and go: when to keep a course, repair it or replace it."""

import contextlib
import math
from collections import deque

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.planning.budget import PER_ROUTE_POSE, OverBudgetError
from kernel_sarsa_nav.planning.course import Course
from kernel_sarsa_nav.planning.detours import Detours
from kernel_sarsa_nav.planning.lattice import Indices
from kernel_sarsa_nav.planning.places import Destination
from kernel_sarsa_nav.planning.route_finder import find_way
from kernel_sarsa_nav.planning.search import NoRouteError
from kernel_sarsa_nav.planning.situation import Situation
from kernel_sarsa_nav.planning.taught_route import taught_course

RETRY_PERIOD = 1.0  # s between searches that find nothing
REVIEW_PERIOD = 0.5  # s between changes that can wait
URGENT = 2.0  # m, and one second's driving; what is nearer is avoided at once
WAITING_DISTANCE = 1.0  # m, and one second's driving, short of what it cannot get round
LINGERING = 1.0  # s for which something farther off must stay, or stay away, to change the course
HESITATION = 4.0  # s that it waits for something close to move, before it takes another path
LONG_DETOUR = 2.0  # m of extra length at which all other paths are considered too
LONG_COURSE = 100.0  # m, from which one tick makes one search at most, even at rest
SAME_PLACE = 0.4  # m
ON_COURSE = 0.2  # m
FORMER_COURSES = 4  # that are remembered


class OutOfReachError(NoRouteError):
    """The map itself has no path, so waiting will not help."""


class CourseKeeper:
    """Keeps a clear course to one destination.

    `set_off` and `look_ahead` raise `OverBudgetError` if a search that they need does not fit
    into this tick. The same call is then to be made again, at rest and with no budget.

    Args:
        end: Where to go, in the map frame.
        taught: (n, 2) evenly spaced points to keep to on the way there; None to find a path.

    Attributes:
        course: The latest. It is a new object after each change.
        next_search: The time before which another search would be wasted, in s.
    """

    def __init__(self, end: Destination, taught: Array | None) -> None:
        self.course: Course | None = None
        self.next_search = self._next_review = -math.inf
        self._end, self._taught = end, taught
        self._detours = Detours(end, taught is not None)
        self._former: deque[tuple[Course, float]] = deque(maxlen=FORMER_COURSES)  # last blocked
        self._blockage = np.full(2, math.inf), 0.0  # where, and since when
        self._hesitate_until = -math.inf
        self._ignores_marks = False  # the course is the map's own, and is yet to be planned anew
        self._refusal = ""  # why the last search found nothing, while the course stays blocked

    def set_off(self, now: Situation) -> bool:
        """Find a course from where the robot stands. False if it has no room to turn onto it.

        Raises:
            NoRouteError: There is none at present; `OutOfReachError` if there never will be.
        """
        self.next_search = now.time + RETRY_PERIOD
        course = self.course
        if course is None:
            course, can_set_off = self._first_course(now)
            if not self._is_hindered(course, can_set_off, now):
                self._adopt(course)
                return can_set_off
            self.course, self._ignores_marks = course, self._taught is None
            self._former.append((course, now.time))
            if self._ignores_marks and course.remaining > LONG_COURSE:
                raise OverBudgetError
        blocked = course.inspect(now.costmap)[0]
        try:
            if self._ignores_marks:
                return self._plan_afresh(now)
            near = blocked[course.arcs[blocked] < course.arcs[course.index] + 1.5 * URGENT]
            return self._replan(course, np.append(course.index, near), now)
        except NoRouteError as error:
            self._refusal, self._ignores_marks = str(error), False
            # From closer up, the laser may well show that the path is clear after all.
            far = len(blocked) and _distance(course, blocked) > 1.7 * WAITING_DISTANCE
            if not (far and course.advance(now.pose) < ON_COURSE and _can_turn_onto(course, now)):
                raise
            return True

    def look_ahead(self, course: Course, now: Situation) -> None:
        """While driving `course`: go round what blocks it, and shy away from what comes close.

        Raises:
            NoRouteError: The robot has to stop.
        """
        blocked, squeezed = course.inspect(now.costmap)
        if len(blocked):
            self._avoid(course, blocked, now)
            return
        self._refusal = ""
        if now.time < self._next_review:
            return
        if len(squeezed) and self._taught is None:
            with contextlib.suppress(OverBudgetError):  # more room is not worth a stop
                self.course = self._detours.eased(now.costmap, course, squeezed, now.pose) or course
        else:
            self._review(course, now)
        self._next_review = now.time + REVIEW_PERIOD

    def _first_course(self, now: Situation) -> tuple[Course, bool]:
        """The path that it would take if the laser showed nothing."""
        mapped = now.costmap.without_marks()
        try:
            if self._taught is not None:
                return taught_course(self._taught, now.pose, now.costmap), True
            path = find_way(mapped, now.pose, self._end)
        except NoRouteError as error:
            where = mapped.static.objection(np.array(now.pose[:2]))
            raise OutOfReachError(f"the robot is {where}" if where else str(error)) from error
        return Course.measured(path.poses, mapped), path.can_set_off

    def _is_hindered(self, course: Course, can_set_off: bool, now: Situation) -> bool:
        """Whether the laser shows something against a first course."""
        blocked = course.inspect(now.costmap, math.inf if self._taught is None else URGENT)[0]
        return len(blocked) > 0 or (can_set_off and not _can_turn_onto(course, now))

    def _adopt(self, course: Course) -> None:
        self.course, self.next_search, self._hesitate_until = course, -math.inf, -math.inf
        self._refusal, self._ignores_marks = "", False

    def _plan_afresh(self, now: Situation) -> bool:
        familiar = self.course.poses[self.course.index :, :2] if self.course else None
        path = find_way(now.costmap, now.pose, self._end, familiar)
        self._adopt(Course.measured(path.poses, now.costmap))
        return path.can_set_off

    def _replan(self, course: Course, blocked: Indices, now: Situation) -> bool:
        """Take a detour close by if there is a short one, and otherwise the best path of all."""
        try:
            repaired, can_set_off = self._detours.round(now.costmap, course, blocked, now.pose)
        except NoRouteError:
            if self._taught is not None or now.time < self._hesitate_until:
                raise
        else:
            if self._taught is not None or repaired.remaining < course.remaining + LONG_DETOUR:
                self._adopt(repaired)
                return can_set_off
        return self._plan_afresh(now)

    def _avoid(self, course: Course, blocked: Indices, now: Situation) -> None:
        distance = _distance(course, blocked) - abs(now.speed)
        if not self._lingers(course.poses[blocked[0], :2], now.time):
            if distance > URGENT:
                return
            # What turns up close by in a mapped building is most often a person.
            if now.costmap.static.map is not None and now.time > self._hesitate_until + LINGERING:
                self._hesitate_until = now.time + HESITATION
        if now.time >= self.next_search:
            try:
                can_set_off = self._replan(course, blocked, now)
            except OverBudgetError:
                if not self._refusal:  # or else it would stop each second to search in vain
                    raise
                self.next_search = now.time + RETRY_PERIOD
            except NoRouteError as error:
                self.next_search, self._refusal = now.time + RETRY_PERIOD, str(error)
            else:
                self._former.append((course, now.time))
                if can_set_off:
                    return
                self.next_search = now.time + RETRY_PERIOD  # time to come to rest
                raise NoRouteError("the robot has no room to turn")
        if distance < WAITING_DISTANCE:
            raise NoRouteError(self._refusal)

    def _lingers(self, place: Array, time: float) -> bool:
        """Whether the course has been blocked at this (2,) place for a while."""
        if math.dist(self._blockage[0], place) > SAME_PLACE:
            self._blockage = place, time
        return time - self._blockage[1] >= LINGERING

    def _review(self, course: Course, now: Situation) -> None:
        """Go back to the oldest course that was given up, if what blocked it has gone."""
        if not self._former:
            return
        former, last_blocked = self._former[0]
        distance = former.advance(now.pose)
        if len(former.inspect(now.costmap)[0]):
            self._former[0] = former, now.time
        elif now.time - last_blocked >= LINGERING:
            saving = course.remaining - former.remaining
            if distance < ON_COURSE and saving > ON_COURSE / 10 and _can_turn_onto(former, now):
                now.costmap.budget.spend(PER_ROUTE_POSE * (len(former.poses) - former.index))
                self._former.clear()
                self._adopt(former)
                return
            if saving > LONG_DETOUR and self._taught is None:
                self._try_shorter(course, now)
            self._former.popleft()

    def _try_shorter(self, course: Course, now: Situation) -> None:
        with contextlib.suppress(NoRouteError):
            path = find_way(now.costmap, now.pose, self._end)
            fresh = Course.measured(path.poses, now.costmap)
            if path.can_set_off and fresh.remaining < course.remaining - LONG_DETOUR:
                self._adopt(fresh)


def _distance(course: Course, blocked: Indices) -> float:
    return float(course.arcs[blocked[0]] - course.arcs[course.index])


def _can_turn_onto(course: Course, now: Situation) -> bool:
    clearance = now.costmap.turning_clearance(now.pose, course.poses[course.index, 2])
    return clearance >= now.costmap.needed_from(now.pose)
