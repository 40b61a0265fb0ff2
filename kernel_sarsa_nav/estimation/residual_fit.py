"""Fits the residual model to the pose on the map, as the base drives."""

from collections import deque

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.limits import Limits, clamp
from kernel_sarsa_nav.estimation import residual_model as layout
from kernel_sarsa_nav.estimation.motion_windows import MotionWindow
from kernel_sarsa_nav.estimation.odometry_gate import Step
from kernel_sarsa_nav.estimation.regression import Groups, RunningRegression
from kernel_sarsa_nav.estimation.residual_model import (
    AHEAD,
    LEFT,
    TURN,
    LocalResponse,
    ResidualModel,
)

MEMORY = 400  # windows
MOTION_SHAPE, UNSEEN_SHAPE = (layout.FEATURES, 3), (2, 3)  # features and targets
LEAST_NOISE = 0.003, 0.001, 0.004  # m, m and rad; straights must not hide the slip of bends
GROUPS: dict[int, Groups] = {  # by output, the simplest explanations first
    AHEAD: ((layout.V, 0.1), (layout.V_KERNELS, 0.05)),
    LEFT: (
        (layout.V, 0.05),
        (layout.OMEGA, 0.1),
        (layout.OMEGA_KERNELS, 0.03),
        (layout.V_KERNELS, 0.01),
    ),
    TURN: (
        (layout.V, 0.1),
        (layout.OMEGA, 0.2),
        (layout.OMEGA_KERNELS, 0.12),
        (layout.RINGING, 0.3),
        (layout.V_KERNELS, 0.02),
    ),
}
UNSEEN_GROUPS: Groups = ((range(0, 1), 0.1), (range(1, 2), 0.1))  # by metre, and by radian
# Of what the wheels miss, by output and feature: the part that the pose filter finds by itself.
USUAL_DRIFT = {LEFT: np.array([0.0, 0.0]), TURN: np.array([0.025, 0.04])}
MAX_UNSEEN = 0.3
SETS = len(GROUPS) + len(USUAL_DRIFT)  # of weights
# A window is a surprise if it is off by 3 σ, and by this share of its turn and these m or rad more.
SURPRISE_SHARE, SURPRISE = {LEFT: 0.02, TURN: 0.04}, 0.002
CHANGED, CALMING = 6.0, 0.25  # surprises that show a new base, and what any other window takes off


class ResidualFit:
    """Learns what the base does with its commands, and what its wheels fail to show of that.

    Attributes:
        model: As fitted so far.
        motion: Of the motion on the map, on the model's features.
        unseen: Of what odom misses of that, on its own metres and radians.
        log: The features and the motion on the map of the latest windows.
        surprising: The outputs that the last window contradicted. They are solved for first.
    """

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.forget()

    def forget(self) -> None:
        """Start again, as for another base."""
        self.model = ResidualModel(self._limits)
        self.motion = RunningRegression(layout.FEATURES, LEAST_NOISE, MEMORY)
        self.unseen = RunningRegression(2, LEAST_NOISE, MEMORY)
        self.log: deque[tuple[Array, Array]] = deque(maxlen=MEMORY)
        self._missed = {LEFT: [0.0, 0.0], TURN: [0.0, 0.0]}
        self._usual_noise = self.motion.noise.copy()
        self.surprising: list[int] = []
        self._surprises, self._solves = 0.0, 0

    def update(self, window: MotionWindow, plain: LocalResponse) -> None:
        """Take a sound window. `plain` is the base model's own response, which is the prior."""
        features = self.model.features(window)
        if self._has_changed(window, self.weights(plain) @ features):
            self.forget()
        self.motion.add(features, window.located)
        self.unseen.add(window.counted[::2], window.located - window.counted)
        self.log.append((features, window.located))

    def refine(self, plain: LocalResponse) -> None:
        """Solve for the next set of weights in turn. One at a time keeps each tick short."""
        self._solves += 1
        self._solve(self.surprising.pop() if self.surprising else self._solves % SETS, plain)

    def restore(self, motion: Array, unseen: Array, plain: LocalResponse) -> None:
        """Go on from the `sums` that the two regressions once had."""
        self.forget()
        self.motion.sums, self.unseen.sums = motion.copy(), unseen.copy()
        for _ in range(3 * SETS):  # each round starts from the last one's estimate of the noise
            self.refine(plain)

    def weights(self, plain: LocalResponse) -> Array:
        """(3, FEATURES): the model's, or `plain`'s for an output that it has not learned."""
        return np.where(
            np.array(self.model.learned)[:, None], self.model.weights, self._means(plain)
        )

    def with_unseen(self, step: Step) -> Step:
        """A step in odom, plus the slide and the turn that odom is known to miss."""
        ahead, left, turn = step
        (slide, swing), (veer, scale) = self._missed[LEFT], self._missed[TURN]
        return Step(ahead, left + slide * ahead + swing * turn, turn + veer * ahead + scale * turn)

    def _solve(self, which: int, plain: LocalResponse) -> None:
        if which in GROUPS:
            mean = self._means(plain)[which]
            found = self.motion.solve(which, GROUPS[which], mean)
            self.model.adopt(which, mean + found if found.any() else None)
        else:
            output = LEFT if which == len(GROUPS) else TURN
            found = self.unseen.solve(output, UNSEEN_GROUPS, np.zeros(2))
            beyond = found - found.clip(-USUAL_DRIFT[output], USUAL_DRIFT[output])
            self._missed[output] = [clamp(x, -MAX_UNSEEN, MAX_UNSEEN) for x in beyond.tolist()]

    def _has_changed(self, window: MotionWindow, expected: Array) -> bool:
        errors, turn = np.abs(window.located - expected).tolist(), abs(expected[TURN])
        if not self._surprises:  # else the surprises would soon pass for noise
            self._usual_noise = self.motion.noise.copy()
        self.surprising = [
            output
            for output, share in SURPRISE_SHARE.items()
            if errors[output] > 3 * self._usual_noise[output] + share * turn + SURPRISE
        ]
        self._surprises = max(self._surprises + (1.0 if self.surprising else -CALMING), 0.0)
        return self._surprises >= CHANGED

    def _means(self, plain: LocalResponse) -> Array:
        """The prior's weights. The frame swings round the pivot by the turn that is truly made."""
        means, model = np.zeros((3, layout.FEATURES)), self.model
        means[AHEAD, layout.V.start], means[TURN, layout.OMEGA.start] = plain[:2]
        means[LEFT] = plain.pivot * (model.weights if model.learned[TURN] else means)[TURN]
        return means
