"""The end of a plan: come to rest at the goal, turn to the final yaw, and stay arrived."""

from collections import deque

from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.limits import (
    ARRIVAL_ANGULAR_SPEED,
    ARRIVAL_LINEAR_SPEED,
    GOAL_TOLERANCE,
    YAW_TOLERANCE,
)
from kernel_sarsa_nav.core.records import Odometry, Phase, Velocities
from kernel_sarsa_nav.core.tracking_settings import TrackingSettings

# Shares of the tolerances. Aiming inside them keeps noise in the pose from deciding the outcome.
AIM_DISTANCE = 0.8
AIM_YAW = 0.4
GOOD_YAW = 0.9
PUSHED_AWAY = 0.15  # m beyond the tolerance at which the final turn is given up
REST_LINEAR_SPEED = 0.02  # m/s
REST_ANGULAR_SPEED = 0.04  # rad/s
COASTING = 0.5  # s for which a slow base may keep its speed after the commands have ended
SETTLING = 6  # ticks before any verdict, in which the commands on their way take effect
SAMPLES = 3  # poses in a row that must bear a verdict out
STANDING = 10  # ticks of standing between the aim and the tolerance, after which that will do
PATIENCE = 15  # ticks at a crawl that count as rest, for odometry too noisy to show it


def at_rest(odometry: Odometry) -> bool:
    """Whether both speeds are as low as those of a standing base."""
    return abs(odometry.v) < REST_LINEAR_SPEED and abs(odometry.omega) < REST_ANGULAR_SPEED


class GoalChecker:
    """TRACK → SETTLE → (TURN → SETTLE →) ARRIVED; a miss goes back to TRACK.

    Args:
        final_yaw: The heading to end with, in rad, or None for any.
        tracking: Holds the tolerances. Wide ones are accepted, but it still aims as usual.

    Attributes:
        held: Whether only doubt about the odometry keeps it from arriving.
        turns: How many final turns it has begun.
    """

    def __init__(self, final_yaw: float | None, tracking: TrackingSettings) -> None:
        self.phase = Phase.TRACK
        self.yaw_error = 0.0  # rad
        self.final_yaw = final_yaw
        self._xy, self._yaw = tracking.xy_goal_tolerance, tracking.yaw_goal_tolerance
        self.held, self.turns = False, 0
        self._ticks = 0  # of standing; while settling, of crawling
        self._errors: deque[tuple[float, float]] = deque(maxlen=SAMPLES)  # m and rad

    def update(self, distance: float, odometry: Odometry, sent: Velocities, doubtful: bool) -> None:
        """Take one fresh sample, `distance` metres from the goal, and the command before it.

        `doubtful` says that motion which the odometry has not shown could hide a miss.
        """
        before, self.held = self.yaw_error, False
        if self.final_yaw is not None:
            # Unwrapped while turning: near half a turn, noise must not flip the direction.
            near = before if self.phase is Phase.TURN else 0.0
            self.yaw_error = near + wrap_angle(self.final_yaw - odometry.yaw - near)

        if self.phase is Phase.TRACK:
            self._track(distance, odometry)
        elif self.phase is Phase.TURN:
            self._turn(distance, odometry, before * self.yaw_error < 0, doubtful)
        elif self.phase is Phase.SETTLE:
            self._settle(distance, odometry, sent, doubtful)

    def reconsider(self, distance: float) -> None:
        """Give the final turn up at once if it is now known to end `distance` m off, too far."""
        if self.phase is Phase.TURN and distance >= AIM_DISTANCE * self._xy:
            self._enter(Phase.TRACK)

    def _track(self, distance: float, odometry: Odometry) -> None:
        speed, aimed = abs(odometry.v), min(self._xy, GOAL_TOLERANCE)
        inside = distance < self._xy
        self._ticks = self._ticks + 1 if inside and speed < REST_LINEAR_SPEED else 0
        slow = (
            speed < ARRIVAL_LINEAR_SPEED * (aimed / GOAL_TOLERANCE)
            and abs(odometry.omega) < ARRIVAL_ANGULAR_SPEED
        )
        there = distance < AIM_DISTANCE * aimed or (inside and at_rest(odometry))
        if self._ticks > STANDING or (slow and there):
            self._enter(Phase.SETTLE)

    def _turn(self, distance: float, odometry: Odometry, overshot: bool, doubtful: bool) -> None:
        self._ticks = self._ticks + 1 if at_rest(odometry) else 0
        stalled = self._ticks > STANDING and not doubtful  # else it turns on until the pose moves
        aim = GOOD_YAW * self._yaw if stalled else AIM_YAW * min(self._yaw, YAW_TOLERANCE)
        if distance > self._xy + PUSHED_AWAY:
            self._enter(Phase.TRACK)
        elif overshot or abs(self.yaw_error) < aim:
            self._enter(Phase.SETTLE)

    def _settle(
        self, distance: float, odometry: Odometry, sent: Velocities, doubtful: bool
    ) -> None:
        speed, turning = abs(odometry.v), abs(odometry.omega)
        linear, angular = map(abs, sent)  # a twist that has just gone missing shows rest
        if (
            max(speed, linear) > ARRIVAL_LINEAR_SPEED
            or max(turning, angular) > ARRIVAL_ANGULAR_SPEED
        ):
            self._ticks = 0
            return
        self._ticks += 1
        self._errors.append((distance, abs(self.yaw_error)))
        if self._ticks < (SETTLING if at_rest(odometry) else PATIENCE):
            return
        distance, yaw_error = map(max, zip(*self._errors, strict=True))
        if distance >= self._xy:
            self._enter(Phase.TRACK)
        elif yaw_error >= GOOD_YAW * self._yaw:
            self._enter(Phase.TURN)
        elif doubtful:
            self.held = True
        elif self._ticks >= PATIENCE or (
            distance + COASTING * speed < self._xy and yaw_error + COASTING * turning < self._yaw
        ):
            self._enter(Phase.ARRIVED)

    def _enter(self, phase: Phase) -> None:
        self.phase, self._ticks = phase, 0
        self.turns += phase is Phase.TURN
