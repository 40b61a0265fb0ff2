"""The controller: the driver proposes a command each tick, and the guard has the last word."""

import math
from dataclasses import replace

from kernel_sarsa_nav.control.greedy_agent import GreedyAgent
from kernel_sarsa_nav.control.guard.rules import (
    HOLD_TICKS,
    AntiWindup,
    Fault,
    LaserWatch,
    OdometryWatch,
    PlanWatch,
)
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.limits import Limits, clamp
from kernel_sarsa_nav.core.records import (
    TICK,
    Cause,
    Command,
    Odometry,
    Phase,
    Scan,
    Status,
    TrackingState,
)
from kernel_sarsa_nav.task.policy import Policy

LINEAR_LEAD = 0.3  # m/s that the command may stay ahead of a base that does not follow
ANGULAR_LEAD = 0.5  # rad/s
MIN_CAPPED_TURN = 0.35  # rad/s; at this rate, turning round still beats the progress timeout
TURN_GAIN = 1.2  # 1/s; does not overshoot with half a second of delay and lag
MIN_TURN = 0.1  # rad/s, to get past a deadband


def final_turn(yaw_error: float, limits: Limits) -> float:
    """Turning speed on the spot: proportional, and slow enough to brake at half the limit."""
    error = abs(yaw_error)
    speed = min(TURN_GAIN * error, math.sqrt(limits.max_angular_acceleration * error))
    return math.copysign(max(speed, MIN_TURN), yaw_error)


class Controller:
    """Call `step` or `miss` once a tick. `trusting` is for simulated training, which has to
    go where there are no samples: it drops the coverage, corridor and progress checks."""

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
        self.command = Command()  # the last one given
        self.speed_cap = self.settings.speed_cap
        self._trusting = trusting
        self._enabled = self.settings.start_enabled
        self._halted: bool | None = None if self.settings.require_run_stop else False
        self._odometry_watch = OdometryWatch(self.settings)
        self._laser_watch = LaserWatch(self.settings, limits)
        self._anti_windup = AntiWindup(LINEAR_LEAD), AntiWindup(ANGULAR_LEAD)
        self._measured = (0.0, 0.0)
        self._held: tuple[Fault, int] | None = None  # a passing fault, and the ticks it has left
        self._phase = Phase.IDLE
        self._episode = 0
        self._failure: Fault | None = None
        self._plan_watch = PlanWatch(self.settings)

    @property
    def enabled(self) -> bool:
        return self._enabled and self._halted is False

    def enable(self, on: bool) -> bool:
        """Returns `enabled`: enabling is refused while the run-stop is pressed or unheard."""
        self._enabled = on and self._halted is False
        return self._enabled

    def run_stop(self, halted: bool) -> None:
        """Pressing it zeroes the command and disables. Releasing it does not enable."""
        self._halted = halted
        if halted:
            self._enabled = False
            self.command = self.command._replace(linear=0.0, angular=0.0)
            self._rest(self._interlock())

    @property
    def speed_cap(self) -> float:
        """m/s. The top turning speed falls in proportion."""
        return self._speed_cap

    @speed_cap.setter
    def speed_cap(self, cap: float) -> None:
        self._speed_cap = replace(self.settings, speed_cap=cap).speed_cap
        limits = self.driver.task.limits
        share = min(cap / limits.max_linear_velocity, 1.0)
        turn = limits.max_angular_velocity
        self._top = (
            min(cap, limits.max_linear_velocity),
            clamp(share * turn, min(MIN_CAPPED_TURN, turn), turn),
        )

    def see(self, scan: Scan, laser: Pose, upside_down: bool = False) -> None:
        """Take a scan from a laser at `laser` in the base frame."""
        self._laser_watch.see(scan, laser, upside_down)

    def miss(self, what: str) -> Command:
        """A tick in which `what` did not come."""
        self._laser_watch.tick()
        return self._without_input(self._odometry_watch.miss(what))

    def step(
        self,
        odometry: Odometry,
        guidance: TrackingState,
        applied: tuple[float, float] | None = None,
    ) -> Command:
        """One tick. `applied` is the (v, ω) really sent last, if another controller drives."""
        self._laser_watch.tick()
        if applied is not None and all(map(math.isfinite, applied)):
            linear, angular = self.limits.bound(*applied)
            self.command = self.command._replace(linear=linear, angular=angular)
        if not all(map(math.isfinite, guidance[1:])):
            self._odometry_watch.missed += 1
            return self._rest(Fault(Cause.NOT_FINITE, "the waypoint is not finite"))
        if guidance.episode != self._episode:
            self._begin(guidance.episode)
        self._phase = Phase(guidance.phase)

        fault = self._odometry_watch.check(odometry)
        if fault is not None and fault.cause is Cause.STALE:
            return self._without_input(fault)
        if fault is not None and fault.cause is not Cause.NOT_FINITE:
            self._held = fault, HOLD_TICKS
            self._plan_watch.restart_timer()
        fault = self._interlock() or fault or self._hold()
        if fault is None and self._phase is Phase.UNLOCATED:
            fault = Fault(Cause.UNLOCATED, "the robot's pose in the plan's frame is unknown")
        if fault is not None or self._failure is not None:
            return self._rest(fault)
        self._measured = odometry.v, odometry.omega
        return self._drive(odometry, guidance)

    def _drive(self, odometry: Odometry, guidance: TrackingState) -> Command:
        previous = self.command.linear, self.command.angular
        if self._phase is not Phase.TRACK:
            self.driver.conclude(guidance, odometry)
        if self._phase not in (Phase.TRACK, Phase.TURN, Phase.SETTLE):
            return self._rest(None)
        if not self._trusting:
            watch = self._plan_watch
            self._failure = (
                watch.check_corridor(guidance)
                or watch.check_pose(odometry)
                or watch.check_progress(guidance)
            )
            if self._failure is not None:
                return self._rest(None)
        if self._phase is Phase.SETTLE:
            return self._rest(None)

        if self._phase is Phase.TURN:
            turn = final_turn(guidance.yaw_error, self.limits)
            proposal = 0.0, clamp(turn, -self._top[1], self._top[1])
        else:
            proposal = self._propose(guidance, odometry)
            if not all(map(math.isfinite, proposal)):
                return self._rest(Fault(Cause.NOT_FINITE, "the policy's values are not finite"))
            if not self._trusting and self.driver.coverage() < self.settings.min_coverage:
                return self._rest(Fault(Cause.NOT_COVERED, "the policy has no sample near here"))
        linear = self._anti_windup[0].bound(proposal[0], odometry.v)
        angular = self._anti_windup[1].bound(proposal[1], odometry.omega)
        velocities = self.limits.ramp(previous, linear, angular)
        return self._move(velocities, self._phase is Phase.TRACK and velocities == proposal)

    def _propose(self, guidance: TrackingState, odometry: Odometry) -> tuple[float, float]:
        """Under a speed cap the policy drives in slow motion: it sees the speeds that it knows."""
        top_v, top_omega = self._top
        pace = top_omega / self.driver.task.limits.max_angular_velocity
        v, omega = self.driver.decide(
            guidance if self._trusting else self.driver.task.as_goal_if_abeam(guidance),
            odometry._replace(v=odometry.v / pace, omega=odometry.omega / pace),
            (self.command.linear / pace, self.command.angular / pace),
            (top_v / pace, top_omega / pace),
        )
        return min(v * pace, top_v), omega * pace

    def _move(self, velocities: tuple[float, float], learned: bool) -> Command:
        fault = self._laser_watch.check(velocities, self._measured)
        if fault is not None:
            self._held = fault, HOLD_TICKS
            self._plan_watch.restart_timer()  # waiting for the way to clear is no failure
            return self._rest(fault)
        if not learned:
            self.driver.interrupt()
        self.command = Command(*velocities, Status.FOLLOWING, learned=learned)
        return self.command

    def _without_input(self, fault: Fault) -> Command:
        """One lost message repeats the command; a second brakes."""
        driving = self.command.status is Status.FOLLOWING and self._phase is Phase.TRACK
        if driving and self._odometry_watch.missed == 1 and self._interlock() is None:
            return self._move((self.command.linear, self.command.angular), learned=False)
        return self._rest(self._interlock() or fault)

    def _rest(self, fault: Fault | None) -> Command:
        """Ramp towards standstill, and say why."""
        self.driver.interrupt()
        velocities = self.limits.ramp((self.command.linear, self.command.angular), 0.0, 0.0)
        if self._phase is Phase.ARRIVED and self._failure is None:
            status, fault = Status.FOLLOWING if any(velocities) else Status.ARRIVED, None
        elif self._phase is Phase.IDLE:
            status = Status.IDLE
        elif self._failure is not None:
            status, fault = Status.FAILED, self._failure
        else:
            status = Status.FOLLOWING if fault is None else Status.STOPPED
        cause, reason = fault or (Cause.NONE, "")
        self.command = Command(*velocities, status, reason, cause)
        return self.command

    def _interlock(self) -> Fault | None:
        if self._halted is None:
            return Fault(Cause.RUN_STOP, "the run-stop has not reported yet")
        if self._halted:
            return Fault(Cause.RUN_STOP, "the run-stop is pressed")
        if not self._enabled:
            return Fault(Cause.DISABLED, "driving is disabled")
        if self._speed_cap == 0:
            return Fault(Cause.DISABLED, "the speed cap is zero")
        return None

    def _hold(self) -> Fault | None:
        if self._held is None:
            return None
        fault, ticks = self._held
        self._held = (fault, ticks - 1) if ticks > 1 else None
        return fault

    def _begin(self, episode: int) -> None:
        self.driver.interrupt()
        following = self.command.status is Status.FOLLOWING
        self._plan_watch.replan(self._measured[0] * TICK if following else 0.0)
        if not following or self._phase is not Phase.TRACK:
            self._plan_watch.restart_timer()
        self._episode, self._failure = episode, None
