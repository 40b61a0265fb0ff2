"""A least-squares finish: SARSA(λ)'s fixed point on a frozen dictionary, solved for directly.

With φ(x) = k(samples, x) and the trace z ← γλ z + φ(x), the on-line update is at rest where

    A α = b,    A = Σ z (φ(x) − γ φ(x′))ᵀ,    b = Σ z r

(LSTD(λ); Boyan, 2002). Stepping towards that point leaves noise in α in proportion to η.
"""

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.learning.kernel_sarsa import KernelSarsa
from kernel_sarsa_nav.learning.learner import MAX_ERROR, DivergenceError

BLOCK = 256  # transitions that share one matrix product
STEP = 0.5  # of the way to each solution; whole steps swing between two poor policies


class LstdRefinement:
    """Takes over a learner's weights. Its memory is O(m²), however many transitions it sees.

    `memory` is the weight that a solve leaves to the transitions before it, which older policies
    made. `anchor` ties Q to what it was with the weight of that many transitions, in the
    kernel's own norm, so Q stays where there are no data.
    """

    def __init__(self, learner: KernelSarsa, memory: float, anchor: float) -> None:
        if learner.columns != 1:
            raise InputError(
                "the least-squares finish needs one column of weights; set finish_share to 0"
            )
        learner.weights = learner.weights  # projects the pairs that it still holds
        self._learner, self._memory, m = learner, memory, learner.size
        self._decay = learner.discount * learner.settings.trace_decay
        self._tie = anchor * learner.kernel(learner.expansion().samples)
        self._a, self._b, self._trace = np.zeros((m, m)), np.zeros(m), np.zeros(m)
        self._traces, self._differences = np.zeros((2, BLOCK, m))
        self._rewards = np.zeros(BLOCK)
        self._waiting = 0  # rows of the block in use

    def add(
        self, point: Array, reward: float, next_point: Array | None, discount: float | None = None
    ) -> None:
        """One transition. `next_point` is None at a terminal state.

        `discount` stands in for the learner's γ in this transition.
        """
        learner, row = self._learner, self._waiting
        phi = learner.kernel(point[None])[0]
        self._traces[row] = self._trace = self._decay * self._trace + phi
        if next_point is not None:
            phi -= (learner.discount if discount is None else discount) * learner.kernel(
                next_point[None]
            )[0]
        self._differences[row], self._rewards[row] = phi, reward
        self._waiting += 1
        if self._waiting == BLOCK:
            self._sum_block()

    def end_episode(self) -> None:
        """Clear the eligibility trace."""
        self._trace[:] = 0.0

    def solve(self) -> None:
        """Move the learner's weights towards those that fit the transitions so far."""
        self._sum_block()
        alpha = self._learner.weights[:, 0]
        solution = np.linalg.solve(self._a + self._tie, self._b + self._tie @ alpha)
        alpha += STEP * (solution - alpha)
        if not (np.abs(alpha) < MAX_ERROR).all():
            raise DivergenceError("the least-squares finish diverged; raise finish_anchor")
        self._learner.weights = alpha[:, None]
        self._a *= self._memory
        self._b *= self._memory

    def _sum_block(self) -> None:
        traces = self._traces[: self._waiting].T
        self._a += traces @ self._differences[: self._waiting]
        self._b += traces @ self._rewards[: self._waiting]
        self._waiting = 0
