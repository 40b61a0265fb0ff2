"""How much of a plan has been driven."""

import math

from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.jumps import pose_jump
from kernel_sarsa_nav.core.records import Odometry
from kernel_sarsa_nav.tracking.hairpins import Hairpins
from kernel_sarsa_nav.tracking.plan import SAME_PLAN, Plan

NEAR_PLAN = 1.0  # m; from farther away, nothing of the plan counts as driven
STOP_TOLERANCE = 0.10  # m from a stop at which it has been visited
HAIRPIN_LOOKAHEAD = 0.15  # m
JUMP_DOUBT = 20  # ticks for which a pose that jumped may prove to be a glitch


class Progress:
    """The robot's place along a plan, as arc lengths in m: `s` ≤ `horizon` ≤ `stop`.

    `s` is the point that the robot has reached, `horizon` is where the plan leaves a circle of
    radius `lookahead` round it, and `stop` is the next point that it must visit: a cusp, or the
    end. `s` moves only forward and only up to the horizon, so a plan may cross or repeat itself.
    The horizon waits at the entry of a hairpin, and leads through it at a short distance.
    """

    def __init__(self, plan: Plan, lookahead: float, guard: GuardSettings) -> None:
        self.plan, self._lookahead, self._guard = plan, lookahead, guard
        self.s = self.horizon = self.stop = 0.0
        self.cross_track = 0.0  # m from the plan; 0 for a point goal
        self._way_back: Progress | None = None
        self._hairpins = Hairpins(plan)
        self._last: Odometry | None = None
        self._doubt = 0  # ticks left
        self._before_jump = (0.0, 0.0)  # s and stop

    @property
    def final(self) -> bool:
        """Whether all that is left of the plan lies within the lookahead."""
        return self.horizon >= self.plan.length

    @property
    def in_doubt(self) -> bool:
        """Whether the pose has just jumped, and may yet jump back."""
        return self._doubt > 0

    @property
    def driven(self) -> "Progress":
        """The progress along what is being driven now: the way back to the start, or the plan."""
        return self._way_back if self._way_back and not self.stop else self

    def go_back_along(self, way: Plan) -> None:
        """Reach the start, which is still to be visited, by this `way`."""
        self._way_back = Progress(way, self._lookahead, self._guard)
        self._way_back.begin_at(0.0, way.next_stop(0.0))

    def remaining(self, x: float, y: float) -> float:
        """Metres from (x, y) to the horizon, and along the plan from there to its end."""
        if self.driven is not self:
            return self.driven.remaining(x, y) + self.plan.length
        return self.plan.length - self.horizon + math.dist(self.plan.point_at(self.horizon), (x, y))

    def begin_at(self, s: float, stop: float) -> None:
        """Count the plan as driven up to `s`, with `stop` to be visited next."""
        self.s, self.horizon, self.stop = s, s, stop
        self._hairpins = Hairpins(self.plan, s)

    def shift(self, plan: Plan) -> None:
        """Carry the progress over to a plan that is nearly the same."""
        stretch = plan.length / self.plan.length if self.plan.length else 0.0

        def carried(s: float, stop: float) -> tuple[float, float]:
            s = min(s * stretch, plan.length)
            # A cusp just passed stays passed, and a start still to be visited stays so.
            return s, plan.next_stop(s + SAME_PLAN) if stop else 0.0

        self.plan, self._before_jump = plan, carried(*self._before_jump)
        self.begin_at(*carried(self.s, self.stop))

    def advance(self, odometry: Odometry) -> None:
        """Take a finite pose in the plan's frame."""
        self._doubt_jumps(odometry)
        if self.driven is not self:
            self.driven.advance(odometry)
        plan, x, y = self.plan, odometry.x, odometry.y
        while True:
            reach = min(max(self.horizon, self.s + self._lookahead), self.stop)
            hairpin = self._hairpins.next_between(self.s, reach + self._lookahead)
            reach = min(reach, max(hairpin, self.horizon, self.s + HAIRPIN_LOOKAHEAD))
            nearest, distance = plan.nearest(x, y, self.s, reach)
            if distance <= NEAR_PLAN:
                self.s = nearest
            self.horizon = plan.leaves_circle(x, y, self._lookahead, self.s, self.stop)
            if self.horizon > hairpin:
                near = plan.leaves_circle(x, y, HAIRPIN_LOOKAHEAD, self.s, self.stop)
                self.horizon = max(hairpin, near)
            at_stop = (
                self.horizon == self.stop < plan.length
                and math.dist(plan.point_at(self.stop), (x, y)) < STOP_TOLERANCE
            )
            if not at_stop:
                self.cross_track = distance if plan.length else 0.0
                return
            self.s, self.stop = self.stop, plan.next_stop(self.stop)

    def _doubt_jumps(self, odometry: Odometry) -> None:
        """A jump that another soon follows was a glitch: take back the progress between them."""
        last, self._last = self._last, odometry
        if last is None or not pose_jump(last, odometry, self._guard):
            self._doubt = max(self._doubt - 1, 0)
            return
        if self._doubt:
            self.begin_at(*self._before_jump)
        self._before_jump, self._doubt = (self.s, self.stop), JUMP_DOUBT
