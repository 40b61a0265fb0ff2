"""The controller: an agent proposes a command each tick, and the guard has the last word."""

from math import isfinite

from kernel_sarsa_nav.control.anti_windup import AntiWindup
from kernel_sarsa_nav.control.final_turn import FinalTurn
from kernel_sarsa_nav.control.freeing_tail import FreeingTail
from kernel_sarsa_nav.control.greedy_agent import GreedyAgent
from kernel_sarsa_nav.control.guard.guard import Guard
from kernel_sarsa_nav.control.guard.interlock import PRESSED
from kernel_sarsa_nav.control.guard.states import Fault, GuardState
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import (
    TICK,
    Cause,
    Command,
    Decision,
    Odometry,
    Phase,
    Scan,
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
            then drops its rules about coverage, the plan and the base's response.

    Attributes:
        command: The last one given.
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
        self._final_turn, self._freeing = FinalTurn(limits), FreeingTail()
        self._anti_windup = AntiWindup(LINEAR_LEAD), AntiWindup(ANGULAR_LEAD)
        self._state = TrackingState(0.0)  # the last one given

    @property
    def enabled(self) -> bool:
        """Whether the operator lets the robot drive."""
        return self.guard.interlock.enabled

    def enable(self, on: bool) -> bool:
        """Returns `enabled`: enabling is refused while the run-stop is pressed or unheard."""
        return self.guard.enable(on)

    def run_stop(self, halted: bool) -> None:
        """Pressing it zeroes the command and disables. Releasing it does not enable."""
        self.guard.interlock.run_stop(halted)
        if halted:
            self.guard.machine.report(PRESSED)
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

    def see(self, scan: Scan, laser: Pose, upside_down: bool = False) -> None:
        """Take a scan from a laser at `laser` in the base frame, for the next tick.

        From the first one on, the laser is checked even without `require_scan`.
        """
        self.guard.laser.see(scan, laser, upside_down)

    def miss(self, what: str) -> Command:
        """A tick in which `what`, an input named for the user, did not come."""
        self.guard.miss(what, self.command[:2])
        return self._bridge_or_brake()

    def step(
        self, odometry: Odometry, state: TrackingState, applied: Velocities | None = None
    ) -> Command:
        """One tick.

        Args:
            odometry: The base's state, best in a frame that does not jump.
            state: The follower's answer to it.
            applied: The m/s and rad/s really sent last, if another controller drives.
        """
        if applied is not None and isfinite(applied[0] + applied[1]):
            linear, angular = self._bound(*applied)
            self.command = self.command._replace(linear=linear, angular=angular)
        guard, phase = self.guard, state.phase
        if state.episode != self._state.episode:
            self._begin()
        self._state = state
        guard.inspect(odometry, state, self.command[:2])
        if guard.machine.fault is not None:
            return self._bridge_or_brake()
        if phase != Phase.TRACK:
            self.driver.conclude(state, odometry)
            if phase not in DRIVING:
                return self._brake()
        guard.check_plan(state, odometry.omega)
        if guard.machine.fault is not None or phase == Phase.SETTLE:
            return self._brake()

        if guard.laser.in_use and not self._trusting:
            top = guard.speed_cap(state), self.driver.top_speeds(self.speed_cap)[1]
            if freeing := self._freeing.propose(state, guard.tail, top):
                return self._move(*freeing, None)
        proposal = self._propose(odometry, state)
        if guard.machine.fault is not None:
            return self._brake()
        linear = self._anti_windup[0].bound(proposal[0], odometry.v)
        angular = self._anti_windup[1].bound(proposal[1], odometry.omega)
        return self._move(linear, angular, proposal if phase == Phase.TRACK else None)

    def decision(self, odometry: Odometry, state: TrackingState) -> Decision:
        """The last command, as the follower's answer to the tick with these inputs."""
        return Decision(
            odometry.time,
            state.episode,
            self.command,
            bare_front=self.guard.laser.bare_front,
            unanswered=self.guard.unanswered,
        )

    def _begin(self) -> None:
        self.driver.interrupt()
        self._freeing = FreeingTail()
        under_way = self.command.status is Status.FOLLOWING and self._state.phase == Phase.TRACK
        self.guard.new_plan(abs(self.command.linear) * TICK if under_way else None)

    def _propose(self, odometry: Odometry, state: TrackingState) -> Velocities:
        driver, cap = self.driver, self.guard.speed_cap(state)
        linear, angular = self.command[:2]
        if state.phase == Phase.TURN:
            top = driver.top_speeds(self.speed_cap)[1]
            return 0.0, self._final_turn.propose(state, odometry, angular, top)
        if state.reverse:  # the agent drives forwards, in the base frame turned by half a turn
            odometry, linear = odometry._replace(v=-odometry.v), -linear
        if linear < 0:  # still going the other way
            return 0.0, 0.0
        v, omega = driver.propose(state, odometry, (linear, angular), cap, self._trusting)
        if not isfinite(v + omega):
            self.guard.machine.report(BAD_VALUES)
        elif not self._trusting and driver.coverage() < self.settings.min_coverage:
            self.guard.machine.report(NOT_COVERED)
        v = min(v, cap)
        return -v if state.reverse else v, omega

    def _move(self, linear: float, angular: float, proposal: Velocities | None) -> Command:
        """Make for these speeds, as far as the limits and the guard allow."""
        wanted = self._ramp(linear, angular)
        velocities = self.guard.limit(wanted, self._state)
        if self.guard.machine.fault is not None:
            return self._brake()
        if velocities is not wanted:
            velocities = self._ramp(*velocities)
        learned = velocities == proposal
        return self._send(Command(*velocities, Status.FOLLOWING, "", Cause.NONE, learned))

    def _bridge_or_brake(self) -> Command:
        """One lost message repeats the command; a second, or any other fault, brakes."""
        driving = self.command.status is Status.FOLLOWING and self._state.phase == Phase.TRACK
        if not (driving and self.guard.first_miss):
            return self._brake()
        self.guard.machine.all_clear()
        return self._move(*self.command[:2], None)

    def _brake(self) -> Command:
        """Ramp towards standstill, and say why."""
        velocities = self._ramp(0.0, 0.0)
        phase, fault = self._state.phase, self.guard.machine.fault
        failed = self.guard.machine.state is GuardState.FAILED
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

    def _ramp(self, linear: float, angular: float) -> Velocities:
        """The command nearest to these speeds that may follow the last one."""
        command = self.command
        if linear >= 0:
            return self.limits.ramp((command.linear, command.angular), linear, angular)
        backwards, angular = self.limits.ramp((-command.linear, command.angular), -linear, angular)
        return -backwards, angular
