"""One goal or taught route, from setting off to its end: when to replan, wait or give up."""

import math
from collections import deque

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Cause, Odometry, Route, State, Status
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.course import Course
from kernel_sarsa_nav.planning.detours import Detours
from kernel_sarsa_nav.planning.polyline import arc_lengths, subdivide, with_headings
from kernel_sarsa_nav.planning.recovery import Breadcrumbs, advance_to_turn, back_out
from kernel_sarsa_nav.planning.route_finder import Destination, find_way
from kernel_sarsa_nav.planning.search import NoRouteError

PATIENCE = 30.0  # s without a way, after which the journey fails
HEADWAY = 1.0  # m nearer to the goal than ever before, which renews the patience
RETRY_PERIOD = 1.0  # s between searches that find nothing
EASING_PERIOD = 0.5  # s
LOOKING_PERIOD = 0.5  # s between two checks of the course, unless the costmap changes
HESITATION = 4.0  # s that it waits for something close to move, before it goes another way
URGENT = 2.0  # m, and one second's driving; what is nearer is avoided at once
LINGERING = 1.0  # s for which something farther off must stay, or stay away, to change the course
STUCK = 3.0  # s of being held by the guard, after which the robot makes room
LONG_DETOUR = 2.0  # m of extra way at which all other ways are considered too
ON_COURSE = 0.2  # m
AT_REST = 0.03  # m/s
FORMER_COURSES = 4


class Journey:
    """Call `update` every tick until `state` is arrived or failed.

    Args:
        robot: Its limits and guard settings.
        end: Where to go, in the map frame.
        taught: (n, 2) points to keep to on the way there; None to find a way.

    Attributes:
        route: What the follower is to drive; None to stand still.
        state: How the journey is going.
        waited: Seconds spent without a way since it last made headway.
        recoveries: How often it has had to stop and think again.
        held: Seconds for which the guard has now been holding the robot.
    """

    def __init__(self, robot: Robot, end: Destination, taught: Array | None = None) -> None:
        self._robot, self._taught = robot, taught
        self._detours = Detours(end, taught is not None)
        self.route: Route | None = None
        self.state = State(Status.FOLLOWING)
        self.waited = self.held = 0.0
        self.recoveries = 0
        self._course: Course | None = None
        self._on_course = False  # `route` is the course, and not a move to make room
        self._former: deque[tuple[Course, float]] = deque(maxlen=FORMER_COURSES)  # last blocked
        self._clock = self._next_search = self._next_easing = self._next_review = 0.0
        self._next_look, self._looked_at = 0.0, None  # the costmap of the last check
        self._detour_until = -math.inf  # till then, only a detour close by will do
        self._far_block: tuple[Array, float] | None = None  # where, and since when
        self._nearest = math.inf  # m of course that were left when it last had to wait
        self._reason = ""

    @property
    def remaining(self) -> float:
        """Metres left of the latest course; 0 before there is one."""
        return self._course.remaining if self._course else 0.0

    def update(
        self,
        elapsed: float,
        odometry: Odometry,
        driving: State,
        costmap: Costmap,
        breadcrumbs: Breadcrumbs,
    ) -> None:
        """One tick, `elapsed` seconds after the last. `driving` is the state of `route`."""
        self._clock += elapsed
        self._costmap, self._breadcrumbs, self._odometry = costmap, breadcrumbs, odometry
        if self._course is not None:
            self._course.advance(odometry.pose)
        if self.route is None:
            self._lose_time(elapsed)
        elif driving.status is Status.ARRIVED and self._on_course:
            self.state = driving
            return
        else:
            self._watch(elapsed, driving)
        if self.waited >= PATIENCE:
            self.fail(f"no way for {PATIENCE:.0f} s: {self._reason}")
            return
        before = self.route
        if self.route is None:
            self._set_off()
        elif self._on_course and (costmap is not self._looked_at or self._clock >= self._next_look):
            self._next_look, self._looked_at = self._clock + LOOKING_PERIOD, costmap
            self._look_ahead()
        if self.state.status is Status.FAILED:
            return
        if self.route is None and self._reason:
            self.state = State(Status.STOPPED, Cause.NO_ROUTE, f"waiting: {self._reason}")
        elif self.route is before and driving.status is Status.STOPPED:
            self.state = driving
        else:
            self.state = State(Status.FOLLOWING)

    def fail(self, reason: str) -> None:
        """Stop for good."""
        self.route, self.state = None, State(Status.FAILED, Cause.NO_ROUTE, reason)

    def _watch(self, elapsed: float, driving: State) -> None:
        """Take note of how the follower and the guard are getting on."""
        if driving.status is Status.ARRIVED:
            self._stop("")
        elif driving.status is Status.FAILED:
            self._lose_time(PATIENCE / 3)
            self.held = STUCK
            self._stop(driving.reason)
        elif driving.cause is Cause.OBSTACLE:
            self._lose_time(elapsed)
            self.held, self._reason = self.held + elapsed, driving.reason
            if self.held >= STUCK:
                self._stop(driving.reason)
        elif abs(self._odometry.v) > AT_REST:
            self.held = max(self.held - elapsed, 0.0)
            if self._course is not None and self._course.remaining < self._nearest - HEADWAY:
                self.waited = 0.0

    def _lose_time(self, seconds: float) -> None:
        self.waited += seconds
        if self._course is not None:
            self._nearest = min(self._nearest, self._course.remaining)

    def _stop(self, reason: str) -> None:
        self.route, self._on_course, self._reason = None, False, reason
        self.recoveries += bool(reason)

    def _set_off(self) -> None:
        """From standing, or for the first time: find a way, and get onto it."""
        if self._clock < self._next_search:
            return
        stuck, self.held = self.held >= STUCK, 0.0
        try:
            course, can_set_off = self._plan_from_here()
        except NoRouteError as error:
            self._no_way(error)
            return
        self._course = course
        if stuck or not can_set_off:
            self.route = self._make_room(to_turn=not can_set_off)
        if self.route is None and can_set_off:
            self._drive(course)
        elif self.route is None:
            self._reason = "the robot has no room to turn, and no way to back out"
            self._next_search = self._clock + RETRY_PERIOD

    def _plan_from_here(self) -> tuple[Course, bool]:
        costmap, course = self._costmap, self._course
        if course is None:
            return self._first_course()
        blocked = course.inspect(costmap)[0]
        near = blocked[course.arcs[blocked] < course.arcs[course.index] + URGENT + 1.0]
        return self._replan(course, np.append(course.index, near))

    def _first_course(self) -> tuple[Course, bool]:
        """It begins from the way that it would take if the laser showed nothing."""
        pose, costmap = self._odometry.pose, self._costmap
        if self._taught is not None:
            self._course = course = _taught_course(self._taught, pose, costmap)
            return (
                (course, True) if len(course.inspect(costmap)[0]) == 0 else self._plan_from_here()
            )
        mapped = costmap.without_marks()
        try:
            way = find_way(mapped, pose, self._detours.end)
        except NoRouteError as error:  # waiting will not help
            where = mapped.static.objection(np.array(pose[:2]))
            self.fail(f"the robot is {where}" if where else str(error))
            raise
        self._course = course = Course.measured(way.poses, mapped)
        turn = costmap.turning_clearance(pose, way.poses[0, 2])
        if len(course.inspect(costmap, math.inf)[0]) == 0 and turn >= costmap.needed_from(pose):
            return course, way.can_set_off
        self._former.append((course, self._clock))
        return self._plan_afresh()

    def _plan_afresh(self) -> tuple[Course, bool]:
        familiar = None if self._course is None else self._course.poses[self._course.index :, :2]
        way = find_way(self._costmap, self._odometry.pose, self._detours.end, familiar)
        return Course.measured(way.poses, self._costmap), way.can_set_off

    def _replan(self, course: Course, blocked: np.ndarray) -> tuple[Course, bool]:
        """A detour close by if there is a short one, and otherwise the best way of all."""
        try:
            mended = self._detours.round(self._costmap, course, blocked, self._odometry.pose)
            if self._detours.taught or mended[0].remaining < course.remaining + LONG_DETOUR:
                return mended
        except NoRouteError:
            if self._detours.taught or self._clock < self._detour_until:
                raise
        return self._plan_afresh()

    def _no_way(self, error: NoRouteError) -> None:
        self._reason, self._next_search = str(error), self._clock + RETRY_PERIOD

    def _make_room(self, to_turn: bool) -> Route | None:
        pose, speed = self._odometry.pose, self._robot.guard.max_reverse_velocity
        self._lose_time(RETRY_PERIOD)  # so that shuffling to and fro comes to an end
        back = back_out(self._costmap, self._breadcrumbs.behind(pose), speed, to_turn)
        ahead = advance_to_turn(self._costmap, pose) if to_turn else None
        moves = [move for move in (back, ahead) if move is not None]
        return min(moves, key=lambda move: arc_lengths(move.poses)[-1], default=None)

    def _drive(self, course: Course) -> None:
        self._course, self._on_course, self._reason = course, True, ""
        self._next_easing = self._clock + EASING_PERIOD
        self._detour_until = -math.inf
        self._speed_mask = self._costmap.static.speed_mask
        self.route = course.route(self._costmap, self._robot, self._detours.end.yaw)

    def _look_ahead(self) -> None:
        """While driving: go round what blocks the course, and shy away from what comes close."""
        course = self._course
        assert course is not None
        if self._costmap.static.speed_mask is not self._speed_mask:
            self._drive(course)
        blocked, squeezed = course.inspect(self._costmap)
        if len(blocked):
            self._avoid(course, blocked)
        elif len(squeezed) and self._clock >= self._next_easing and not self._detours.taught:
            self._next_easing = self._clock + EASING_PERIOD
            eased = self._detours.eased(self._costmap, course, squeezed, self._odometry.pose)
            if eased is not None:
                self._drive(eased)
        elif self._clock >= self._next_review:
            self._next_review = self._clock + LINGERING / 2
            self._review(course)

    def _avoid(self, course: Course, blocked: np.ndarray) -> None:
        distance = course.arcs[blocked[0]] - course.arcs[course.index]
        urgent = distance < URGENT + abs(self._odometry.v)
        if not self._lingers(course.poses[blocked[0], :2]):
            if not urgent:
                return
            # What turns up close by in a mapped building is most often a person.
            if (
                self._costmap.static.map is not None
                and self._clock > self._detour_until + LINGERING
            ):
                self._detour_until = self._clock + HESITATION
        if self._clock >= self._next_search:
            try:
                mended, can_set_off = self._replan(course, blocked)
            except NoRouteError as error:
                self._no_way(error)
            else:
                self._former.append((course, self._clock))
                if can_set_off:
                    self._drive(mended)
                else:
                    self._course = mended
                    self._stop("the robot has no room to turn")
                    self._next_search = self._clock + RETRY_PERIOD  # time to come to rest
                return
        if distance < URGENT / 2 + abs(self._odometry.v):
            self._stop(self._reason)

    def _lingers(self, place: Array) -> bool:
        """Whether the course has been blocked at this (2,) place for a while."""
        if self._far_block is None or math.dist(self._far_block[0], place) > 2 * ON_COURSE:
            self._far_block = place, self._clock
        return self._clock - self._far_block[1] >= LINGERING

    def _review(self, course: Course) -> None:
        """Go back to a course that was given up, if what blocked it has gone."""
        for place, (former, last_blocked) in enumerate(self._former):
            distance = former.advance(self._odometry.pose)
            if len(former.inspect(self._costmap)[0]):
                self._former[place] = former, self._clock
                return
            if self._clock - last_blocked < LINGERING:
                return
            del self._former[place]
            if distance < ON_COURSE and former.remaining < course.remaining - 0.02:
                self._former.clear()
                self._drive(former)
            elif not self._detours.taught and former.remaining < course.remaining - LONG_DETOUR:
                try:
                    fresh, can_set_off = self._plan_afresh()
                except NoRouteError:
                    return
                if can_set_off and fresh.remaining < course.remaining - LONG_DETOUR:
                    self._drive(fresh)
            return


def _taught_course(points: Array, pose: Pose, costmap: Costmap) -> Course:
    """From the robot onto (n, 2) points: at their start, unless it stands on a later part."""
    points = subdivide(points)
    arcs, distances = arc_lengths(points), np.hypot(*(points - pose[:2]).T)
    first = int(np.argmax(distances <= distances.min() + ON_COURSE))
    first += int(distances[first : first + 5].argmin())
    if distances[first] > 1.0 or arcs[-1] - arcs[first] < min(3.0, arcs[-1] / 4):
        first = 0
    if distances[first] > 2 * ON_COURSE or len(points) == 1:
        points, first = subdivide(np.vstack([pose[:2], points[first:]])), 0
    poses = with_headings(points[first:], span=2)
    # Nobody has vouched for its clearances, so a pose that is too tight counts as blocked.
    return Course(poses, np.maximum(costmap.clearances(poses), costmap.margin))
