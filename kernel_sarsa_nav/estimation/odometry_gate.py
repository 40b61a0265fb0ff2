"""The innovation gate on odometry: which steps of the reported pose are the base's own motion."""

from operator import sub
from typing import NamedTuple

from kernel_sarsa_nav.core.records import Odometry, Velocities

NOISE = 0.004  # m or rad by which any step may differ from its prediction
SLIP = 0.12  # share of the step, likewise
SWING = 0.3  # m; at most this far from its frame is the point about which a base turns
SHORTFALL = 0.25  # share of the pose's speed, and
SPEED_NOISE = 0.02  # this many m/s or rad/s more, by which an honest twist may fall short
MAX_VEER, VEER_LENGTH = 0.1, 1.0  # rad/m, and the m over which it is averaged
MISSING_TICKS = 8  # of a shortfall in a row, which show that the twist is missing


class Step(NamedTuple):
    """A motion of the base, as `Pose.step_to` gives it."""

    ahead: float = 0.0  # m
    left: float = 0.0  # m
    turn: float = 0.0  # rad


class OdometryGate:
    """Believes a step of the pose if the twist explains it, or if it goes on from the last step.

    Anything else is a localiser's correction, noise or a shove, and the twist stands in for it.

    Attributes:
        accepted: Whether the last step was believed.
        jump: By how much it differed from a believed step before it, if it was a correction.
        twist_missing: Whether the twist has ever failed for long to show the pose's motion.
    """

    def __init__(self) -> None:
        self.accepted, self.twist_missing = True, False
        self.jump = self._shown = self._step = self._expected = Step()
        self._veer = 0.0  # rad/m
        self._short = 0  # ticks in a row in which the twist fell short

    def step(self, last: Odometry, now: Odometry, expected: Step) -> Step:
        """The motion between two samples a tick apart, in which the model `expected` that."""
        dt, shown = now.time - last.time, Step(*last.pose.step_to(now.pose))
        by_twist = Step((last.v + now.v) / 2 * dt, 0.0, (last.omega + now.omega) / 2 * dt)
        change = (
            abs(expected.ahead - self._expected.ahead),
            abs(expected.turn - self._expected.turn),
        )
        was_accepted, self.accepted = self.accepted, _agrees(shown, by_twist, (0.0, 0.0))
        if not self.accepted:  # an offset pivot slides, and a twist may be missing
            self.accepted = _agrees(shown, self._shown, change) or (
                self._short > 0 and _agrees(shown, self._step, change)
            )
        lone = was_accepted and not self.accepted and max(map(abs, shown)) > NOISE  # not a freeze
        self.jump = Step(*map(sub, shown, self._shown)) if lone else Step()
        if self.accepted:
            self._step = shown
        elif not self._short:
            self._step = by_twist._replace(left=expected.left)
        self._shown, self._expected = shown, expected
        return self._step

    def speeds(self, last: Odometry, now: Odometry, step: Step) -> Velocities:
        """The reported speeds, unless they fall short of the believed `step` between the samples.

        Wheels that veer report a turn on a straight. The steps show that bias, and it is taken out.
        """
        dt = now.time - last.time
        v = _believed(last.v, now.v, step.ahead / dt)
        omega = _believed(last.omega, now.omega, step.turn / dt)
        if (v, omega) == (now.v, now.omega):
            self._short = 0
        else:
            self._short = min(self._short + 1, MISSING_TICKS) if self.accepted else self._short // 2
        excess = (last.omega + now.omega) / 2 * dt - step.turn
        if not self._short and abs(excess) < MAX_VEER * step.ahead:
            self._veer += (excess - self._veer * step.ahead) / VEER_LENGTH
        self.twist_missing |= self._short >= MISSING_TICKS
        return v, omega - self._veer * v


def _agrees(shown: Step, predicted: Step, change: tuple[float, float]) -> bool:
    aside = NOISE + SLIP * abs(predicted.left) + SWING * change[1] + abs(shown.ahead) * SLIP / 2
    return (
        abs(shown.ahead - predicted.ahead) <= NOISE + SLIP * abs(predicted.ahead) + change[0]
        and abs(shown.turn - predicted.turn) <= NOISE + SLIP * abs(predicted.turn) + change[1]
        and abs(shown.left - predicted.left) <= aside
    )


def _believed(before: float, reported: float, shown: float) -> float:
    along = max(before, reported) if shown > 0 else -min(before, reported)
    falls_short = along < (1 - SHORTFALL) * abs(shown) - SPEED_NOISE
    return shown if falls_short and abs(shown) > SPEED_NOISE else reported
