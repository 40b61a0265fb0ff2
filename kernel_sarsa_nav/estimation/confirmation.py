"""How far the base may have moved since its odometry last showed that it is alive.

A held base and frozen odometry report the same thing. Scans can tell them apart, as they measure
the true motion. Without scans, the base is taken to have done all that it was told.
"""

from typing import NamedTuple

from kernel_sarsa_nav.core.limits import clamp

NOISE_MARGIN = 4.0  # times its largest unexplained step, by which a pose must move to be alive


class AxisScale(NamedTuple):
    """The sizes for one axis, in m or in rad."""

    least: float  # motion of a clean pose that shows it to be alive
    most: float  # the same for any pose, however noisy
    carried: float  # of the motion through an outage, what still counts once that is over


FORWARD = AxisScale(least=0.01, most=0.15, carried=0.6)
TURNING = AxisScale(least=0.015, most=0.15, carried=1.0)


class Confirmation:
    """One axis, since a position may freeze while a gyro keeps the heading alive.

    Attributes:
        blind: The motion that was expected where no scan could measure it, without its sign.
        confirmed: Whether the odometry has ever shown this axis to move.
    """

    def __init__(self, scale: AxisScale) -> None:
        self._scale, self.confirmed = scale, False
        self.reset()

    @property
    def unconfirmed(self) -> float:
        """How far the base may have moved since the odometry last showed it moving."""
        return self.blind + abs(self._measured)

    @property
    def belied(self) -> bool:
        """Whether scans have measured far more motion than the odometry has shown."""
        return abs(_less(self._measured, *self._accounts)) > self._scale.most

    @property
    def doubt(self) -> float:
        """The expected motion that neither the odometry nor a scan has shown, with a sign."""
        return _less(self._expected, *(shown - self._measured for shown in self._accounts))

    @property
    def unshown(self) -> float:
        """How far the base may be beyond its reported pose, with a sign."""
        return _less(self._expected + self._measured, *self._accounts)

    @property
    def _accounts(self) -> tuple[float, float]:
        """The motion shown, with and without jumps: a correction that sets it back hides none."""
        return self._shown, self._shown - self._jumps

    def reset(self, blind: float = 0.0) -> None:
        """Take the reported pose to be right, with `blind` still to be confirmed."""
        self.blind = blind
        self._expected = self._measured = self._shown = self._jumps = self._noise = 0.0
        self._behind = 0.0  # the size of `unshown` after the last report
        self._since_scan = (0.0, 0.0, 0.0)  # blind, expected, and estimated

    def expect(self, expected: float, estimated: float, possible: float = 0.0) -> None:
        """Take a tick's motion: by the base model, by the estimator, and any more that may be."""
        possible += abs(expected)
        self.blind += possible
        self._expected += expected
        blind, before, estimate = self._since_scan
        self._since_scan = blind + possible, before + expected, estimate + estimated

    def scanned(self, measured: bool) -> None:
        """Take a scan. If it `measured` this axis, the estimate replaces what was expected."""
        (blind, expected, estimated), self._since_scan = self._since_scan, (0.0, 0.0, 0.0)
        if measured:
            self.blind -= blind
            self._expected -= expected
            self._measured += estimated

    def report(self, shown: float, unexplained: float, jump: float, valid: bool) -> None:
        """Take a step of the reported pose, and the part of it that its speed does not explain.

        Motion that is shown after an outage may be as old as the outage, and one step of a pose
        that has fallen behind may be a localiser's. Either only leaves room to show more.
        `jump` is the part that was a lone correction, and `valid` says that all input is sound.
        """
        scale = self._scale
        self._shown, self._jumps = self._shown + shown, self._jumps + jump
        self._noise = max(self._noise, abs(unexplained))
        was_behind, self._behind = self._behind, abs(self.unshown)
        if abs(self._shown) > min(scale.least + NOISE_MARGIN * self._noise, scale.most):
            self.confirmed |= valid
            if valid and max(was_behind, self._behind) < scale.most:
                self.reset()
            else:
                self.carry_over()

    def carry_over(self) -> None:
        """Take a first sign of life, which further motion has yet to bear out."""
        self.reset(min(self.unconfirmed, self._scale.carried))

    def makes_up(self, jump: float) -> bool:
        """Whether a jump of the pose is just the motion that it had failed to show."""
        return abs(jump - self.unshown) < abs(self.unshown) / 2


def _less(motion: float, *shown: float) -> float:
    """What the best of those accounts leaves of `motion`. Any excess is a correction."""
    rests = (motion - clamp(each, min(motion, 0.0), max(motion, 0.0)) for each in shown)
    return min(rests, key=abs)
