"""The guard: asks each rule in turn, and says why the robot may not move."""

import math

from kernel_sarsa_nav.control.guard.blind_limit import BlindLimit
from kernel_sarsa_nav.control.guard.corridor import CorridorCheck
from kernel_sarsa_nav.control.guard.interlock import Interlock
from kernel_sarsa_nav.control.guard.obstacle_check import ObstacleCheck
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.guidance import Guidance
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.progress_checker import ProgressChecker
from kernel_sarsa_nav.core.records import TICK, Cause, Fault, Phase, TrackingState, Velocities

PROGRESS_STEP = 0.05  # m, or rad of the final turn, that count as progress
TURNING = 0.1  # rad/s; time counts half above this, so that a slow robot can turn round

BAD_WAYPOINT = Fault(Cause.NOT_FINITE, "the waypoint is not finite")
UNLOCATED = Fault(Cause.UNLOCATED, "the robot's pose in the plan's frame is unknown")
NO_REVERSE = Fault(Cause.DISABLED, "the plan is driven backwards, and max_reverse_velocity is 0")


class Guard:
    """Call `inspect` or `miss` once a tick, and `check_plan` and `limit` before a motion.

    Args:
        settings: The robot file's guard section.
        limits: What the base may be asked to do.
        trusting: Drop the rules about the plan, for simulated training.

    Attributes:
        stop: Why the robot may not move in this tick.
        failure: Why it may not move until there is a new plan.
        misses: Ticks in a row without fresh input.
        interlock: Takes the operator's switches.
        blind_limit: Bounds the motion that nothing confirms.
    """

    def __init__(self, settings: GuardSettings, limits: Limits, trusting: bool = False) -> None:
        self._settings, self._trusting = settings, trusting
        self.stop: Fault | None = None
        self.failure: Fault | None = None
        self.misses = 0
        self.interlock = Interlock(settings)
        self.blind_limit, self._obstacles = BlindLimit(limits), ObstacleCheck(settings, limits)
        self._corridor = CorridorCheck(settings)
        self._progress = ProgressChecker(settings.progress_timeout, PROGRESS_STEP)
        self._gained = self._gained_before = 0.0  # m: on this plan, and on those that it follows

    @property
    def fault(self) -> Fault | None:
        """Why the robot may not move, or None if it may."""
        return self.failure or self.stop

    def new_plan(self, driven: float | None) -> None:
        """Begin an attempt. `driven` is the last tick's metres, if it follows on from another."""
        self.failure, self._corridor = None, CorridorCheck(self._settings)
        self._gained_before += self._gained + (driven or 0.0)
        self._gained = 0.0
        if driven is None:
            self._progress.restart()

    def reassure(self) -> None:
        """The operator vouches for the robot, so drop the doubts that no sensor can clear."""
        self.blind_limit.forget()
        self._obstacles.handover.forget()
        self._obstacles.bump.forget()

    def miss(self, what: str, sent: Velocities) -> None:
        """Take a tick in which `what` did not come, and the command that was sent before it."""
        self.misses += 1
        self.blind_limit.miss(sent)
        self._obstacles.update(None, sent)
        self.stop = self.interlock.tick() or Fault(Cause.STALE, f"no fresh {what}")

    def inspect(self, guidance: Guidance, sent: Velocities) -> None:
        """Take a tick's guidance, and the command that was sent before it."""
        fault = guidance.fault
        self.misses = self.misses + 1 if fault and fault.cause is Cause.STALE else 0
        if not self._trusting:
            self.blind_limit.update(guidance)
            self._obstacles.update(guidance, sent)
        fault = fault or self.blind_limit.fault or guidance.lost
        fault = fault or self._check_waypoint(guidance.tracking)
        self.stop = self.interlock.tick() or fault
        if fault is not None:  # the pose may come back elsewhere
            self._progress.restart()

    def check_plan(self, state: TrackingState, omega: float) -> None:
        """Take a tick in which the robot is free to move, and turns at `omega` rad/s."""
        if self._trusting:
            return
        self._gained = state.progress
        to_turn = abs(state.yaw_error) if state.phase is not Phase.TRACK else math.pi
        elapsed = TICK / 2 if abs(omega) > TURNING else TICK
        self._progress.update(to_turn - self._gained_before - self._gained, elapsed)
        self.failure = self._corridor.check(state)
        if self._progress.expired:
            reason = f"no progress for {self._progress.stalled:.0f} s"
            self.failure = self.failure or Fault(Cause.NO_PROGRESS, reason)

    def speed_cap(self, state: TrackingState) -> float:
        """The top speed in force, in m/s: the least of the user's, the route's and the laser's."""
        interlock = self.interlock
        cap = min(
            interlock.speed_cap, interlock.speed_limit, state.speed_limit, self._obstacles.speed_cap
        )
        return min(cap, self._settings.max_reverse_velocity) if state.reverse else cap

    def limit(self, previous: Velocities, wanted: Velocities) -> Velocities:
        """The speeds to ramp to in place of `wanted`. If there are none, `stop` says why."""
        if (share := self.blind_limit.share(wanted)) < 1:
            wanted = share * wanted[0], share * wanted[1]
        allowed = self._obstacles.limit(previous, wanted)
        if isinstance(allowed, Fault):
            self.stop = allowed
            self._progress.restart()  # waiting for the way to clear is no failure
            return 0.0, 0.0
        return allowed

    def _check_waypoint(self, state: TrackingState) -> Fault | None:
        total = state.x + state.y + state.progress + state.remaining + state.cross_track
        if not (
            math.isfinite(total + state.yaw_error + state.turn_speed) and state.speed_limit >= 0
        ):
            return BAD_WAYPOINT
        if state.phase == Phase.UNLOCATED:
            return UNLOCATED
        return NO_REVERSE if state.reverse and not self._settings.max_reverse_velocity else None
