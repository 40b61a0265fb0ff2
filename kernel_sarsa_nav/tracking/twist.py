"""Speeds for odometry whose twist is missing, or is given in the wrong frame."""

import math

from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.limits import Limits, clamp
from kernel_sarsa_nav.core.records import TICK, Odometry

MAX_GAP = 3.5 * TICK  # s between two poses that still give a speed
SHORTFALL = 0.25  # share of the pose's speed, and
NOISE = 0.02  # this many m/s or rad/s more, by which an honest twist may fall short
DOUBT_TICKS = 8  # of a shortfall in a row; noise and a localiser's steps never last so long
TRUST_TICKS = 100  # of agreement in motion, after which the twist counts again
MOVING = 0.1  # m/s or rad/s
SUDDEN = 1.5  # times the acceleration limit; a faster change is a step in the pose


class TwistRepair:
    """Takes a speed from the poses once the reported one has failed to explain their motion.

    Sound odometry passes unchanged. So does a speed beside a frozen pose, for the guard to find.
    """

    def __init__(self, limits: Limits) -> None:
        self._linear = _Axis(limits.max_linear_acceleration)
        self._angular = _Axis(limits.max_angular_acceleration)
        self._last: Odometry | None = None

    @property
    def active(self) -> bool:
        """Whether either speed is being taken from the poses."""
        return self._linear.distrusted or self._angular.distrusted

    def repair(self, odometry: Odometry) -> Odometry:
        """A sample in the odometry's own frame, with the speeds that are to be believed."""
        if not odometry.finite:
            return odometry
        last, self._last = self._last, odometry
        if last is not None and 0 < (elapsed := odometry.time - last.time) <= MAX_GAP:
            turn = wrap_angle(wrap_angle(odometry.yaw) - wrap_angle(last.yaw))
            cos, sin = math.cos(last.yaw + turn / 2), math.sin(last.yaw + turn / 2)
            ahead = (odometry.x - last.x) * cos + (odometry.y - last.y) * sin
            self._linear.compare(ahead / elapsed, (last.v + odometry.v) / 2, elapsed)
            self._angular.compare(turn / elapsed, (last.omega + odometry.omega) / 2, elapsed)
        if not self.active:
            return odometry
        v, omega = self._linear.speed(odometry.v), self._angular.speed(odometry.omega)
        return odometry._replace(v=v, omega=omega)


class _Axis:
    """One speed, forward or turning, as the poses show it and as it is reported."""

    def __init__(self, acceleration: float) -> None:
        self.distrusted = False
        self._acceleration = acceleration
        self._shown = self._last_shown = 0.0  # believed, and as it came
        self._short = self._agreed = 0  # ticks in a row; `_short` has the sign of the motion

    def compare(self, shown: float, reported: float, elapsed: float) -> None:
        sudden = abs(shown - self._shown) > SUDDEN * self._acceleration * elapsed
        # A sudden speed counts as far as the one before bears it out: the median of the three.
        bounds = sorted((self._shown, self._last_shown))
        self._shown, self._last_shown = clamp(shown, *bounds) if sudden else shown, shown

        sign = 1 if shown > 0 else -1
        if reported * sign < (1 - SHORTFALL) * abs(shown) - NOISE:
            self._short, self._agreed = sign * (max(self._short * sign, 0) + 1), 0
        else:
            self._short, self._agreed = 0, self._agreed + (abs(shown) > MOVING)
        if abs(self._short) >= DOUBT_TICKS:
            self.distrusted = True
        elif self._agreed >= TRUST_TICKS:
            self.distrusted = False

    def speed(self, reported: float) -> float:
        return (
            self._shown if self.distrusted and abs(reported) <= 2 * abs(self._shown) else reported
        )
