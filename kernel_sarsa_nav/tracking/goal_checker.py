"""The end of a plan: come to rest at the goal, turn to the final yaw, and stay arrived."""

from statistics import fmean

from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.limits import (
    ARRIVAL_ANGULAR_SPEED,
    ARRIVAL_LINEAR_SPEED,
    GOAL_TOLERANCE,
    YAW_TOLERANCE,
    meets_timing_rule,
)
from kernel_sarsa_nav.core.records import Odometry, Phase

# Aim inside the tolerances, so that noise in the pose cannot decide the outcome.
AIM_DISTANCE = 0.08  # m
AIM_YAW = 0.04  # rad
GOOD_YAW = 0.9 * YAW_TOLERANCE
PUSHED_AWAY = 0.25  # m from the goal at which the final turn is given up
REST_LINEAR_SPEED = 0.02  # m/s
REST_ANGULAR_SPEED = 0.04  # rad/s
SAMPLES_AVERAGED = 3  # poses behind each verdict
STANDING = 10  # ticks of standing between the aim and the tolerance, after which that will do
PATIENCE = 15  # ticks at a crawl that count as rest, for odometry too noisy to show it


def at_rest(odometry: Odometry) -> bool:
    return abs(odometry.v) < REST_LINEAR_SPEED and abs(odometry.omega) < REST_ANGULAR_SPEED


class GoalChecker:
    """TRACK → SETTLE → (TURN → SETTLE →) ARRIVED; a miss goes back to TRACK."""

    def __init__(self, final_yaw: float | None) -> None:
        self.phase = Phase.TRACK
        self.yaw_error = 0.0  # rad
        self.final_yaw = final_yaw
        self._standing = 0  # ticks
        self._crawl: list[tuple[float, float]] = []  # distance and yaw error, tick by tick

    def update(self, distance: float, odometry: Odometry) -> None:
        """Take one fresh sample, `distance` metres from the goal."""
        if self.final_yaw is not None:
            error = self.final_yaw - odometry.yaw
            # Unwrapped while turning: near half a turn, noise must not flip the direction.
            previous = self.yaw_error if self.phase is Phase.TURN else 0.0
            self.yaw_error = previous + wrap_angle(error - previous)

        if self.phase is Phase.TRACK:
            on_the_spot = distance < GOAL_TOLERANCE and abs(odometry.v) < REST_LINEAR_SPEED
            self._standing = self._standing + 1 if on_the_spot else 0
            timed = meets_timing_rule(distance, odometry.v, odometry.omega)
            if self._standing > STANDING or (
                timed and (distance < AIM_DISTANCE or at_rest(odometry))
            ):
                self._enter(Phase.SETTLE)
        elif self.phase is Phase.TURN:
            self._standing = self._standing + 1 if at_rest(odometry) else 0
            # A base with a deadband may stall short of the aim.
            aim = GOOD_YAW if self._standing > STANDING else AIM_YAW
            if distance > PUSHED_AWAY:
                self._enter(Phase.TRACK)
            elif abs(self.yaw_error) < aim:
                self._enter(Phase.SETTLE)
        elif self.phase is Phase.SETTLE:
            self._settle(distance, odometry)

    def _settle(self, distance: float, odometry: Odometry) -> None:
        if abs(odometry.v) > ARRIVAL_LINEAR_SPEED or abs(odometry.omega) > ARRIVAL_ANGULAR_SPEED:
            self._crawl.clear()
            return
        self._crawl.append((distance, abs(self.yaw_error)))
        if len(self._crawl) < (SAMPLES_AVERAGED if at_rest(odometry) else PATIENCE):
            return
        distances, yaw_errors = zip(*self._crawl[-SAMPLES_AVERAGED:], strict=True)
        if max(distance, fmean(distances)) >= GOAL_TOLERANCE:
            self._enter(Phase.TRACK)
        elif max(abs(self.yaw_error), fmean(yaw_errors)) >= GOOD_YAW:
            self._enter(Phase.TURN)
        else:
            self._enter(Phase.ARRIVED)

    def _enter(self, phase: Phase) -> None:
        self.phase, self._standing = phase, 0
        self._crawl.clear()
