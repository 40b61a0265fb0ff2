"""One goal or taught route, from setting off to its end: drive, wait, make room or give up."""

import math

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.progress_checker import ProgressChecker
from kernel_sarsa_nav.core.records import Cause, Route, State, Status
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.trail import Trail
from kernel_sarsa_nav.planning.blockage import Blockage, find_blockage
from kernel_sarsa_nav.planning.budget import MOVING_BUDGET, OverBudgetError
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.course import Course
from kernel_sarsa_nav.planning.course_keeper import RETRY_PERIOD, CourseKeeper, OutOfReachError
from kernel_sarsa_nav.planning.passing import Passing
from kernel_sarsa_nav.planning.places import Destination
from kernel_sarsa_nav.planning.recovery import NO_WAY_BACK, Recovery, map_allows
from kernel_sarsa_nav.planning.route_finder import END_ZONE, STEERABLE
from kernel_sarsa_nav.planning.search import NoRouteError
from kernel_sarsa_nav.planning.situation import Situation

PATIENCE = 30.0  # s without a way, after which a journey fails
STUCK = 3.0  # s of being held by the guard, after which the robot makes room
STANDOFF = 3.5  # s for which it stands before someone, until it makes way
LONG_STANDOFF = 12.0  # s, likewise in all, before someone who keeps stepping aside and back
PASSING_BY = 1.5  # m within which someone who walks may be what holds it, and will soon be gone
SECOND_LOOK = 5.0  # s without a way, after which it doubts what it has not seen for as long
HEADWAY = 1.0  # m nearer to the goal than ever before, which renews the patience
FORGIVING = 0.1  # s of waiting that a second's driving makes up for, on a long way round
LOOKING_PERIOD = 0.5  # s between two checks of the course, unless the costmap changes
FAILURE_COST = PATIENCE / 3  # s of patience that a route which fails uses up
MOVE_COST = 1.0  # s, the same for a move to make room
AT_REST = 0.03  # m/s
NOT_TURNING = 0.05  # rad/s
SETTLING = 1.0  # s that a base may take to stop, beyond what its limits say


class Journey:
    """Call `update` every tick until `state` is arrived or failed.

    While the robot moves, a tick plans only as much as `MOVING_BUDGET` allows. For more than
    that, it takes the route away and plans once the robot is at rest. The status stays
    `following` meanwhile, and the stop is no recovery and costs no patience.

    Args:
        robot: Its limits and guard settings.
        trail: The floor that it may back out over.
        end: Where to go, in the map frame.
        taught: (n, 2) evenly spaced points to keep to on the way there; None to find a path.

    Attributes:
        route: What the follower is to drive: the course, or a move to make room. None to stand.
        state: How the journey is going.
        recoveries: How often it has had to stop and think again.
    """

    def __init__(
        self, robot: Robot, trail: Trail, end: Destination, taught: Array | None = None
    ) -> None:
        self.route: Route | None = None
        self.state, self.recoveries = State(Status.FOLLOWING), 0
        self._hindered = ProgressChecker(PATIENCE, HEADWAY)
        self._held = ProgressChecker(STUCK, HEADWAY)
        self._looked_again = False
        self._robot, self._trail = robot, trail
        self._end, self._taught, self._keeper = end, taught, CourseKeeper(end, taught)
        self._driven: Course | None = None  # the course that `route` was made from, if any
        self._passing, self._recovery = Passing(robot, end.yaw), Recovery(robot, trail)
        self._last_look: tuple[float, Costmap | None] = -math.inf, None
        self._hindrance = ""
        self._backs_off = False  # it reverses only to turn, and then to make way
        self._postponed = False  # some planning waits for the robot to stop
        self._stopped_heading: float | None = None  # rad, if it last had to stop on a course
        self._braked = 0.0  # s for which there has been no route

    @property
    def remaining(self) -> float:
        """Metres left of the latest course; 0 before there is one."""
        return self._keeper.course.remaining if self._keeper.course else 0.0

    @property
    def held(self) -> bool:
        """Whether the guard has lately been holding the robot."""
        return self._held.stalled > 0

    def afresh(self) -> "Journey":
        """A new one to the same goal. A taught route goes on, as it must keep its progress."""
        return Journey(self._robot, self._trail, self._end) if self._taught is None else self

    def take_second_look(self) -> bool:
        """Whether it is time to doubt old obstacles. True only once in each long wait."""
        waited, looked = self._hindered.stalled, self._looked_again
        self._looked_again = waited >= SECOND_LOOK or (looked and waited > 0)
        return self._looked_again and not looked

    def update(self, now: Situation, elapsed: float, driving: State) -> None:
        """One tick, `elapsed` seconds after the last. `driving` is the state of `route`."""
        if self.route and self._driven and driving.status is Status.ARRIVED:
            self.state = driving
            return
        if self._keeper.course is not None:
            self._keeper.course.advance(now.pose)
        self._braked = self._braked + elapsed if self.route is None else 0.0
        self._take_stock(now, elapsed, driving)
        if self._hindered.expired:
            self._fail(f"no way for {PATIENCE:.0f} s: {self._hindrance}")
            return
        before = self.route
        try:
            self._plan(now)
        except OverBudgetError:
            self.route, self._postponed = None, True
            self._passing.restart()
            if self.state.cause is not Cause.NO_ROUTE:
                self.state = State(Status.FOLLOWING)
            return
        except OutOfReachError as error:
            self._fail(str(error))
            return
        except NoRouteError as error:
            self._stop(str(error), now)
        if self._passing.awaited is not None:
            self._hindrance = str(Blockage(self._passing.awaited, is_person=True))
            self.state = State(Status.STOPPED, Cause.OBSTACLE, self._hindrance)
        elif self.route is None:
            self.state = State(Status.STOPPED, Cause.NO_ROUTE, f"waiting: {self._hindrance}")
        elif self.route is before and driving.status is Status.STOPPED:
            self.state = driving
        else:
            self.state = State(Status.FOLLOWING)

    def _plan(self, now: Situation) -> None:
        """Check the course or find one, if that is due. Raises `OverBudgetError` to postpone it."""
        at_rest = self.route is None and self._has_stopped(now)
        if self._postponed and not at_rest:
            raise OverBudgetError
        resumed, self._postponed = self._postponed, False
        bounded = now if at_rest else now._replace(costmap=now.costmap.with_budget(MOVING_BUDGET))
        if self._driven is not None:
            time, costmap = self._last_look
            if resumed or costmap is not now.costmap or now.time >= time + LOOKING_PERIOD:
                self._last_look = now.time, now.costmap
                self._keeper.look_ahead(self._driven, bounded)
                self._driven = self._keeper.course
        elif self.route is None and (resumed or now.time >= self._keeper.next_search):
            self._set_off(bounded)
        if self._driven is not None:
            self.route = self._passing.route(self._driven, now, self._hindered.stalled)

    def _has_stopped(self, now: Situation) -> bool:
        """By the odometry; or, as noisy speeds may never read zero, by the time spent braking."""
        limits = self._robot.limits
        braking_time = max(
            limits.max_linear_velocity / limits.max_linear_acceleration,
            limits.max_angular_velocity / limits.max_angular_acceleration,
        )
        still = abs(now.speed) <= AT_REST and abs(now.turn_rate) <= NOT_TURNING
        return still or self._braked > braking_time + SETTLING

    def _take_stock(self, now: Situation, elapsed: float, driving: State) -> None:
        """Note how the follower and the guard are getting on. A run-stop costs no patience."""
        hindered, held, remaining = self._hindered, self._held, self.remaining or math.inf
        if self.route is None:
            if self.state.cause in (Cause.NO_ROUTE, Cause.OBSTACLE):
                hindered.update(remaining, elapsed)
        elif driving.status is Status.ARRIVED:  # it has made room
            self.route = None
        elif driving.status is Status.FAILED:
            hindered.update(remaining, FAILURE_COST)
            held.update(remaining, STUCK)
            self._stop(driving.reason, now)
        elif driving.cause is Cause.OBSTACLE:
            hindered.update(remaining, elapsed)
            passers_by = np.abs(now.people.positions[now.people.walking] - complex(*now.pose[:2]))
            held.update(remaining, elapsed if passers_by.min(initial=np.inf) > PASSING_BY else 0.0)
            self._hindrance = driving.reason
            if held.expired:
                self._stop(driving.reason, now)
        elif abs(now.speed) > AT_REST:
            hindered.update(remaining, -FORGIVING * elapsed)
            held.update(remaining, -elapsed)

    def _set_off(self, now: Situation) -> None:
        try:
            can_set_off = self._keeper.set_off(now)
        except NoRouteError as error:
            self.route = self._move_without_a_course(now, isinstance(error, OutOfReachError))
            if self.route is None:
                raise
            self._held.restart()
        else:
            course = self._keeper.course
            assert course is not None
            first = course.poses[course.index : course.after(course.index, END_ZONE) + 1]
            # The guard may allow a turn that the planner would not, which beats reversing blind.
            can_try = can_set_off or map_allows(now.costmap, now.pose, first)
            heading = self._stopped_heading
            as_before = heading is None or abs(wrap_angle(first[0, 2] - heading)) < STEERABLE
            stuck = not can_try or (self._held.expired and as_before)
            self._held.restart()
            self.route = self._recovery.before_setting_off(now, can_set_off, stuck)
            if self.route is None and can_try:
                self._driven = course
                return
        if self.route is None:
            self._keeper.next_search = now.time + RETRY_PERIOD
            raise NoRouteError(self._recovery.ban_on_backing_out(now) or NO_WAY_BACK)
        self._hindered.update(self.remaining or math.inf, MOVE_COST)

    def _move_without_a_course(self, now: Situation, out_of_reach: bool) -> Route | None:
        """Out of where the map forbids it to be, or of someone's way; or round to what holds it."""
        course, mapped = self._keeper.course, now.costmap.without_marks()
        if out_of_reach:
            return self._recovery.way_out(now) if mapped.forbids(now.pose) else None
        blockage = find_blockage(course, now)
        standoff = self._braked >= STANDOFF or self._hindered.stalled >= LONG_STANDOFF
        due, self._backs_off = self._backs_off or standoff, False
        if not (course and blockage and due):
            return None
        move = None
        if blockage.is_person:
            move = self._recovery.make_way(now, blockage.place, course)
        self._backs_off = move is not None and move.reverse
        if move is not None and not move.reverse:
            # From the refuge it may not see whether they have gone, and will have to go and look.
            self._looked_again = False
            self._hindered.update(self.remaining, SECOND_LOOK)
        return move or self._recovery.look_at(now, blockage.place)

    def _stop(self, reason: str, now: Situation) -> None:
        if self.route is not None:
            self.recoveries, driven = self.recoveries + 1, self._driven
            self._stopped_heading = driven.poses[driven.index, 2] if driven else None
            if self._held.expired and not driven:
                self._recovery.note_refusal(self.route)
        self.route = self._driven = None
        self._passing.restart()
        blockage = str(find_blockage(self._keeper.course, now) or "")
        parts = [blockage] if blockage.startswith(reason) else [reason, blockage]
        self._hindrance = "; ".join(filter(None, parts))

    def _fail(self, reason: str) -> None:
        self.route, self.state = None, State(Status.FAILED, Cause.NO_ROUTE, reason)
