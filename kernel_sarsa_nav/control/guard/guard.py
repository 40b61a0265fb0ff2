"""The guard: asks each rule in turn, and keeps the state that their answers lead to."""

from math import isfinite

from kernel_sarsa_nav.control.guard.collision import CollisionCheck, Tail
from kernel_sarsa_nav.control.guard.dead_reckoning import DeadReckoning
from kernel_sarsa_nav.control.guard.driven_floor import DrivenFloor
from kernel_sarsa_nav.control.guard.frozen import FrozenPoseWatch
from kernel_sarsa_nav.control.guard.interlock import Interlock
from kernel_sarsa_nav.control.guard.laser import LaserWatch
from kernel_sarsa_nav.control.guard.odometry import OdometryWatch
from kernel_sarsa_nav.control.guard.plan import CorridorCheck, ProgressChecker
from kernel_sarsa_nav.control.guard.response import ResponseWatch
from kernel_sarsa_nav.control.guard.states import Fault, GuardEvent, GuardMachine
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import Cause, Odometry, Phase, TrackingState, Velocities
from kernel_sarsa_nav.tracking.pivot import PivotEstimator

WIDEST_BEND = 1.5  # m; the pivot matters to the sweep before the first turn on the spot
UNDER_WAY = 0.1  # m of progress, which is more than a localiser gives a robot at rest

BAD_WAYPOINT = Fault(Cause.NOT_FINITE, "the waypoint is not finite")
UNLOCATED = Fault(Cause.UNLOCATED, "the robot's pose in the plan's frame is unknown")
NO_ANSWER = Fault(
    Cause.ODOMETRY_FROZEN,
    "the base is held, or its odometry is frozen; once that is mended, move the robot by hand",
)
NO_REVERSE = Fault(Cause.DISABLED, "the plan is driven backwards, and max_reverse_velocity is 0")


class Guard:
    """Call `inspect` or `miss` once a tick, and `check_plan` and `limit` before a motion.

    Args:
        settings: The robot file's guard section.
        limits: What the base may be asked to do.
        trusting: Drop the rules about the plan and the base's response, for simulated training.

    Attributes:
        machine: Its `fault` says why the robot may not move.
        interlock: Takes the operator's switches.
        laser: Takes the scans.
    """

    def __init__(self, settings: GuardSettings, limits: Limits, trusting: bool = False) -> None:
        self._settings, self._trusting = settings, trusting
        self.machine = GuardMachine()
        self.interlock = Interlock(settings)
        self._reckoning = DeadReckoning()
        self._collision = CollisionCheck(settings, limits)
        self._pivot = PivotEstimator(WIDEST_BEND)
        self.laser = LaserWatch(settings, self._reckoning, self._collision.reach)
        self._odometry = OdometryWatch(settings)
        self._response = ResponseWatch(settings, limits)
        self._frozen = FrozenPoseWatch(self._response.answer)
        self._lifeless: Fault | None = None  # what those two last found
        self._begun = False  # whether any tick's inputs have come
        self._corridor = CorridorCheck(settings)
        self._progress = ProgressChecker(settings)
        self._floor = DrivenFloor(settings, limits)
        self._measured = (0.0, 0.0)

    @property
    def first_miss(self) -> bool:
        """Whether the only thing wrong is that this tick's input did not come."""
        fault = self.machine.fault
        return fault is not None and fault.cause is Cause.STALE and self._odometry.missed == 1

    @property
    def tail(self) -> Tail:
        """Whether only that held the last motion up."""
        return self._collision.tail

    @property
    def unanswered(self) -> float:
        """The metres that the base has been sent since its pose last showed an answer."""
        return self._response.unanswered

    def enable(self, on: bool) -> bool:
        """As `Interlock.enable`. Who switches it on vouches that the robot stands on nothing."""
        if on and not self.interlock.enabled:
            self.laser.forget_within_outline()
        return self.interlock.enable(on)

    def new_plan(self, driven: float | None) -> None:
        """Begin an attempt. `driven` is the last tick's metres, if it follows on from another."""
        self.machine.new_plan()
        self._response.new_plan()
        self._corridor = CorridorCheck(self._settings)
        self._progress.replan(driven or 0.0)
        if driven is None:
            self._progress.restart()

    def miss(self, what: str, sent: Velocities) -> None:
        """Take a tick in which `what` did not come, and the command that was sent before it."""
        fault = self._odometry.miss(what)
        self._response.update(None, sent)
        self._observe(None, sent)
        self.machine.report(self.interlock.tick() or fault)

    def inspect(self, odometry: Odometry, state: TrackingState, sent: Velocities) -> None:
        """Take a tick's inputs, and the command that was sent before it."""
        fault = self._odometry.check(odometry)
        if fault is not None and fault.event is GuardEvent.JUMP:
            self.machine.report(fault)
            self._progress.restart()
        fresh = self._odometry.missed == 0
        if not self._trusting:
            self._check_life(odometry if fresh else None, state, sent)
        self._observe(odometry if fresh else None, sent)
        fault = self.interlock.tick() or fault or self._lifeless or self._check_waypoint(state)
        if fault is None:
            self.machine.all_clear()
        else:
            self.machine.report(fault)

    def check_plan(self, state: TrackingState, omega: float) -> None:
        """Take a tick in which the robot is free to move, and turns at `omega` rad/s."""
        if not self._trusting and (
            fault := self._corridor.check(state) or self._progress.check(state, omega)
        ):
            self.machine.report(fault)
        if self._progress.last_chance:
            self._response.end_pause()

    def speed_cap(self, state: TrackingState) -> float:
        """The top speed in force, in m/s: the least of the user's, the route's and the laser's."""
        interlock = self.interlock
        cap = min(
            interlock.speed_cap, interlock.speed_limit, state.speed_limit, self._collision.speed_cap
        )
        return min(cap, self._settings.max_reverse_velocity) if state.reverse else cap

    def limit(self, wanted: Velocities, state: TrackingState) -> Velocities:
        """The speeds to make for in place of `wanted`. If there are none, `machine` says why."""
        if not self._trusting:
            wanted = self._response.limit(wanted)
        allowed = self._floor.limit(wanted, self._reckoning.pose) if wanted[0] < 0 else wanted
        if self.laser.in_use and not isinstance(allowed, Fault):
            allowed = self.laser.fault or self._collision.limit(
                allowed, self._measured, self.laser.obstacles(), self.laser.movers(), state
            )
        if isinstance(allowed, Fault):
            self.machine.report(allowed)
            self._progress.restart()  # waiting for the way to clear is no failure
            return 0.0, 0.0
        return allowed

    def _take_over(self, state: TrackingState) -> None:
        """A controller that has restarted goes on from what the follower knows of the last."""
        self._begun = True
        if state.unanswered or abs(state.progress) > UNDER_WAY:
            self._response.take_over(state.unanswered)
        if state.bare_front:
            self.laser.expect_bare_front()

    def _check_life(
        self, odometry: Odometry | None, state: TrackingState, sent: Velocities
    ) -> None:
        if not self._begun:
            self._take_over(state)
        self._response.update(odometry, sent)
        if odometry is not None and self._response.answer.believed:
            frozen = self._frozen.check(odometry, sent)
            self._lifeless = frozen or (NO_ANSWER if self._response.spent else None)

    def _observe(self, odometry: Odometry | None, sent: Velocities) -> None:
        if self.laser.in_use or self._settings.max_reverse_velocity:
            self._measured = sent if odometry is None else (odometry.v, odometry.omega)
            self._reckoning.update(odometry, sent)
            self._floor.update(self._reckoning.pose, sent)
        if not self.laser.in_use:
            return
        if odometry is not None:
            self._pivot.update(odometry)
            self._collision.pivot = self._pivot.offset
        if unseen := self.laser.update():
            self._response.note_unseen(unseen)

    def _check_waypoint(self, state: TrackingState) -> Fault | None:
        total = state.x + state.y + state.progress + state.remaining + state.cross_track
        if not (isfinite(total + state.yaw_error) and state.speed_limit >= 0):
            return BAD_WAYPOINT
        if state.phase == Phase.UNLOCATED:
            return UNLOCATED
        return NO_REVERSE if state.reverse and not self._settings.max_reverse_velocity else None
