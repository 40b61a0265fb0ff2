"""A learned correction to the speeds that the moving goal asks for, and the base that it is for.

With the signals z and the kernels k_j, the turn gains Σ k_j w_j · z, and the speed loses a share
of Σ k_j w′_j · |z|. So a left bend is driven as the mirror image of a right one. The kernels
are Gaussians over the speed and the bend, and they fade as the robot strays from the reference.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.estimation.learned_base import LearnedBase

# Stored corrections rely on these numbers, so they never change.
BEND_TIMES = (-0.45, -0.15, 0.15, 0.45, 0.75, 1.05, 1.5)  # s ahead; bends lie between two
GAP_TIMES = (0.3, 0.7, 1.1)  # s ahead, at which the reference's distance from the plan is read
PAST_TICKS = (2, 5, 9)  # the commands with which the last one is compared
SCALES = np.array([0.03, 0.08, 0.1, 0.5, *[0.3] * 5, *[0.03] * 3, 0.2, 0.3, 0.5])
SIGNAL_NAMES = (
    *("offset", "heading error", "turn lacking", "bend", "bend behind"),
    *(f"bend in {time} s" for time in (0.3, 0.6, 0.9, 1.3)),
    *(f"gap in {time} s" for time in GAP_TIMES),
    *(f"change in {ticks} ticks" for ticks in PAST_TICKS),
)
CENTRES, WIDTH = np.array([1.0, 0.8 + 0.45j, 0.45 + 0.7j]), 0.45  # shares of the top speeds
STRAYED = 0.15, 0.4  # m and rad
FEATURES = len(CENTRES) * len(SCALES)

MAX_TURN, MAX_SLOWING = 0.3, 0.4  # shares of the top turning speed, and of the speed
PROBES = ((1.0, 0.0), (0.9, 0.3), (0.6, 0.5))  # commands, in shares of the top speeds
STEP_TICKS = (3, 6, 9, 12)  # after a step of the command
# By how much each entry of a signature may differ.
SAME_BASE = np.array([0.03, 0.02, 0.15, 0.15, 0.05, *[0.25] * len(STEP_TICKS)])


def signals(
    yaw_at: Callable[[Any], Any],
    gap_at: Callable[[Any], Any],
    arc: Any,
    speed: Any,
    errors: tuple[Any, Any, Any],
    turns: Sequence[Any],
) -> Array:
    """(..., len(SCALES)) in SI units, for one robot's numbers or for arrays of them.

    Args:
        yaw_at, gap_at: The yaw to have at an arc length of the reference, and how far that point
            is to the left of the plan.
        arc, speed: Where the robot is on it, and how fast it is to drive.
        errors: Its offset, its error of yaw, and the turning speed that it lacks.
        turns: The past turning commands, newest first.
    """
    yaws = [yaw_at(arc + speed * time) for time in BEND_TIMES]
    behind, now, *ahead = (np.diff(yaws, axis=0).T / np.diff(BEND_TIMES)).T
    gaps = [gap_at(arc + speed * time) for time in GAP_TIMES]
    changes = [turns[0] - turns[tick] for tick in PAST_TICKS]
    return np.array([*errors, now, *(bend - now for bend in (behind, *ahead)), *gaps, *changes]).T


def activations(raw: Array, speed: Any, limits: Limits) -> tuple[Array, Array]:
    """The signals, scaled and softly bounded, and the kernels: (..., len(CENTRES))."""
    offset, askew, _, bend = raw.T[:4]
    point = speed / limits.max_linear_velocity + 1j * np.abs(bend) / limits.max_angular_velocity
    strayed = (offset / STRAYED[0]) ** 2 + (askew / STRAYED[1]) ** 2
    squares = np.abs(np.subtract.outer(CENTRES, point) / WIDTH) ** 2 + strayed
    return 2 * np.tanh(raw / (2 * SCALES)), np.exp(-squares).T


def features(z: Array, kernels: Array) -> Array:
    """(2, ..., FEATURES): for the turn, and for the slowing."""
    odd = (kernels[..., :, None] * z[..., None, :]).reshape(*z.shape[:-1], FEATURES)
    return np.array([odd, np.abs(odd)])


def signature(base: LearnedBase, limits: Limits) -> Array:
    """What tells one base from another: veer, slide, two gains, pivot and step response."""
    top_v, top_omega = limits.max_linear_velocity, limits.max_angular_velocity
    straight, wide, tight = (base.near(v * top_v, omega * top_omega) for v, omega in PROBES)
    settled = straight.veer, straight.slide, wide.angular_gain, tight.angular_gain, wide.pivot
    return np.array([*settled, *base.pulse().cumsum()[list(STEP_TICKS)]])


@dataclass(frozen=True, eq=False)
class Correction:
    """Its `weights`, (2, FEATURES), and the `signature` of the base that it was learned on."""

    weights: Array
    base: Array

    def __post_init__(self) -> None:
        if (self.weights.shape, self.base.shape) != ((2, FEATURES), SAME_BASE.shape):
            raise InputError("its correction has the wrong size")
        if not (np.abs(np.append(self.weights, self.base)) < 1e3).all():
            raise InputError("its correction is out of range")

    def suits(self, base: LearnedBase, limits: Limits) -> bool:
        """Whether `base`, as it is now known, is the one that this was learned on."""
        return bool((np.abs(signature(base, limits) - self.base) <= SAME_BASE).all())

    def actions(self, inputs: Array, noise: Array | float = 0.0) -> tuple[Any, Any]:
        """For `features`: the share of the top turning speed to add, and of the speed to lose."""
        turn, slowing = np.einsum("a...f,af->a...", inputs, self.weights) + noise
        return turn.clip(-MAX_TURN, MAX_TURN), slowing.clip(0.0, MAX_SLOWING)

    def describe(self) -> dict[str, Any]:
        """As JSON."""
        return {"weights": self.weights.tolist(), "base": self.base.tolist()}

    @classmethod
    def from_description(cls, description: dict[str, Any] | None) -> "Correction | None":
        """The inverse of `describe`. None stays None."""
        if description is None:
            return None
        return cls(*(np.array(description[name], dtype=float) for name in ("weights", "base")))


class CorrectionSlot:
    """The follower's corrections. The first of the two that suits the base is in force.

    Attributes:
        practised: Learned on this robot. It may be replaced at any time.
        given: From the policy's file.
    """

    def __init__(self, base: LearnedBase, limits: Limits, given: Correction | None = None) -> None:
        self.practised: Correction | None = None
        self.given, self._base, self._limits = given, base, limits
        self._checked: tuple[object, ...] = ()
        self._in_force: Correction | None = None

    @property
    def in_force(self) -> Correction | None:
        """None if there is none, or if they have lapsed because the base is not the same."""
        if self._checked != (now := (self.practised, self.given, self._base.revision)):
            suiting = (c for c in now[:2] if c and c.suits(self._base, self._limits))
            self._checked, self._in_force = now, next(suiting, None)
        return self._in_force
