"""The controller: an agent proposes a command each tick, and the guard has the last word."""

from math import isfinite, nan

from kernel_sarsa_nav.control.anti_windup import AntiWindup
from kernel_sarsa_nav.control.greedy_agent import GreedyAgent
from kernel_sarsa_nav.control.guard.guard import Guard
from kernel_sarsa_nav.control.guard.interlock import PRESSED
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.guidance import Guidance
from kernel_sarsa_nav.core.limits import Limits, clamp
from kernel_sarsa_nav.core.records import (
    TICK,
    Cause,
    Command,
    Decision,
    Fault,
    Odometry,
    Phase,
    Status,
    TrackingState,
    Velocities,
)
from kernel_sarsa_nav.task.policy import Policy

LINEAR_LEAD = 0.3  # m/s that the command may stay ahead of a base that does not follow
ANGULAR_LEAD = 0.5  # rad/s
DRIVING = (Phase.TRACK, Phase.TURN, Phase.SETTLE)

BAD_VALUES = Fault(Cause.NOT_FINITE, "the policy's values are not finite")
NOT_COVERED = Fault(Cause.NOT_COVERED, "the policy has no sample near here")


class Controller:
    """Call `step` or `miss` once a tick, and send the command to the base.

    Args:
        driver: A policy, or an agent that holds one.
        limits: What the base may be asked to do. InputError if the policy asks for more.
        settings: The robot file's guard section.
        trusting: For simulated training, which has to go where there are no samples. The guard
            then drops its rules about coverage, the plan and the base's motion.

    Attributes:
        command: The last one given.
        enablings: How often the operator has ended a stop by enabling.
    """

    def __init__(
        self,
        driver: Policy | GreedyAgent,
        limits: Limits,
        settings: GuardSettings | None = None,
        trusting: bool = False,
    ) -> None:
        self.driver = GreedyAgent(driver) if isinstance(driver, Policy) else driver
        self.driver.task.check_fits(limits)
        self.limits, self.settings = limits, settings or GuardSettings()
        self.guard = Guard(self.settings, limits, trusting)
        self.command = Command()
        self._trusting = trusting
        self.enablings, self._time = 0, nan
        self._anti_windup = AntiWindup(LINEAR_LEAD), AntiWindup(ANGULAR_LEAD)
        self._state = TrackingState(0.0)  # the last one given

    @property
    def enabled(self) -> bool:
        """Whether the operator lets the robot drive."""
        return self.guard.interlock.enabled

    def enable(self, on: bool) -> bool:
        """Returns `enabled`: enabling is refused while the run-stop is pressed or unheard."""
        halted = not self.enabled or self.command.cause in (Cause.ODOMETRY_FROZEN, Cause.OBSTACLE)
        enabled = self.guard.interlock.enable(on)
        if enabled and halted:
            self.enablings += 1
            self.guard.reassure()
        return enabled

    def run_stop(self, halted: bool) -> None:
        """Pressing it zeroes the command and disables. Releasing it does not enable."""
        self.guard.interlock.run_stop(halted)
        if halted:
            self.guard.stop = PRESSED
            self.command = self.command._replace(linear=0.0, angular=0.0)
            self._brake()

    @property
    def speed_cap(self) -> float:
        """The user's top speed, in m/s. Setting one out of range raises InputError."""
        return self.guard.interlock.speed_cap

    @speed_cap.setter
    def speed_cap(self, cap: float) -> None:
        self.guard.interlock.cap_speed(cap)

    def limit_speed(self, limit: float) -> None:
        """Take another program's top speed in m/s, or inf for none. The lower of two holds.

        What is negative or not a number counts as zero.
        """
        self.guard.interlock.speed_limit = limit if limit > 0 else 0.0

    def miss(self, what: str) -> Command:
        """A tick in which `what`, an input named for the user, did not come."""
        self.guard.miss(what, self.command[:2])
        return self._bridge_or_brake()

    def step(self, guidance: Guidance, applied: Velocities | None = None) -> Command:
        """One tick. `applied` is the m/s and rad/s last sent, if another controller drives."""
        odometry, state, self._time = guidance.odometry, guidance.tracking, guidance.odometry.time
        if applied is not None and isfinite(applied[0] + applied[1]):
            linear, angular = self._bound(*applied)
            self.command = self.command._replace(linear=linear, angular=angular)
        guard, phase = self.guard, state.phase
        if state.episode != self._state.episode:
            self._begin()
        self._state = state
        guard.inspect(guidance, self.command[:2])
        if guard.stop is not None and guard.stop.cause is Cause.LOST and state.turn_speed:
            return self._look_round(guard.stop, state.turn_speed)
        if guard.fault is not None:
            return self._bridge_or_brake()
        if phase != Phase.TRACK:
            self.driver.conclude(state, odometry)
            if phase not in DRIVING:
                return self._brake()
        guard.check_plan(state, odometry.omega)
        if guard.fault is not None or phase == Phase.SETTLE:
            return self._brake()

        proposal = self._propose(odometry, state)
        if guard.fault is not None:
            return self._brake()
        linear = self._anti_windup[0].bound(proposal[0], odometry.v)
        angular = self._anti_windup[1].bound(proposal[1], odometry.omega)
        return self._move(linear, angular, proposal if phase == Phase.TRACK else None)

    @property
    def decision(self) -> Decision:
        """The last command, as the answer to the last guidance."""
        return Decision(self._time, self._state.episode, self.command, self.enablings)

    def _begin(self) -> None:
        self.driver.interrupt()
        under_way = self.command.status is Status.FOLLOWING and self._state.phase == Phase.TRACK
        self.guard.new_plan(abs(self.command.linear) * TICK if under_way else None)

    def _propose(self, odometry: Odometry, state: TrackingState) -> Velocities:
        driver, cap = self.driver, self.guard.speed_cap(state)
        linear, angular = self.command[:2]
        if state.phase == Phase.TURN:
            top = driver.top_speeds(self.speed_cap)[1]
            return 0.0, clamp(state.turn_speed, -top, top)
        if state.reverse:  # the agent drives forwards, in the base frame turned by half a turn
            odometry, linear = odometry._replace(v=-odometry.v), -linear
        if linear < 0:  # still going the other way
            return 0.0, 0.0
        v, omega = driver.propose(state, odometry, (linear, angular), cap, self._trusting)
        if not isfinite(v + omega):
            self.guard.stop = BAD_VALUES
        elif not self._trusting and driver.coverage() < self.settings.min_coverage:
            self.guard.stop = NOT_COVERED
        v = min(v, cap)
        return -v if state.reverse else v, omega

    def _move(self, linear: float, angular: float, proposal: Velocities | None) -> Command:
        """Make for these speeds, as far as the limits and the guard allow."""
        previous = self.command[:2]
        wanted = self.limits.ramp_either_way(previous, linear, angular)
        velocities = self.guard.limit(previous, wanted)
        if self.guard.fault is not None:
            return self._brake()
        if velocities is not wanted:
            velocities = self.limits.ramp_either_way(previous, *velocities)
        learned = velocities == proposal
        return self._send(Command(*velocities, Status.FOLLOWING, "", Cause.NONE, learned))

    def _look_round(self, lost: Fault, speed: float) -> Command:
        """Stay lost, and turn on the spot as far as the guard allows."""
        previous, top = self.command[:2], self.driver.top_speeds(self.speed_cap)[1]
        allowed = self.guard.limit(previous, self.limits.ramp(previous, 0.0, min(speed, top)))
        self.guard.stop = lost
        return self._brake(allowed[1])

    def _bridge_or_brake(self) -> Command:
        """One lost message repeats the command; a second, or any other fault, brakes."""
        driving = self.command.status is Status.FOLLOWING and self._state.phase == Phase.TRACK
        fault = self.guard.fault
        if not (driving and fault and fault.cause is Cause.STALE and self.guard.misses == 1):
            return self._brake()
        self.guard.stop = None
        return self._move(*self.command[:2], None)

    def _brake(self, turn: float = 0.0) -> Command:
        """Ramp towards standstill, or a `turn` on the spot in rad/s, and say why."""
        velocities = self.limits.ramp(self.command[:2], 0.0, turn)
        phase, fault = self._state.phase, self.guard.fault
        failed = self.guard.failure is not None
        if phase == Phase.ARRIVED and not failed:
            status, fault = Status.FOLLOWING if any(velocities) else Status.ARRIVED, None
        elif phase == Phase.IDLE:
            status, fault = Status.IDLE, None if failed else fault
        elif failed:
            status = Status.FAILED
        else:
            status = Status.FOLLOWING if fault is None else Status.STOPPED
        if fault is None:
            return self._send(Command(*velocities, status))
        return self._send(Command(*velocities, status, fault.reason, fault.cause))

    def _send(self, command: Command) -> Command:
        self.command = command
        linear = -command.linear if self._state.reverse else command.linear
        self.driver.note_command(linear, command.angular, command.learned)
        return command

    def _bound(self, linear: float, angular: float) -> Velocities:
        forward, angular = self.limits.bound(linear, angular)
        return forward if linear >= 0 else max(linear, -self.settings.max_reverse_velocity), angular
