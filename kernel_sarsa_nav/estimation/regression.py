"""Bayesian linear regression from running sums, which keeps only what the data prove."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from kernel_sarsa_nav.core.arrays import Array

PROOF = 5.0  # the log of the Bayes factor from which a group of weights is believed
LEAST_COUNT = 12.0  # samples, before anything is believed

Groups = tuple[tuple[range, float], ...]  # features, and the prior deviation of their weights


class RunningRegression:
    """Several targets y on the same features φ. Its size does not grow with the samples.

    Args:
        features: How many there are.
        least_noise: For each target, a standard deviation that its noise is taken to exceed.
        memory: Roughly the number of samples that it rests on; older ones fade.

    Attributes:
        sums: Σ z zᵀ, with z = (φ, y, 1).
        noise: The standard deviation that the last `solve` of each target left unexplained.
    """

    def __init__(self, features: int, least_noise: Sequence[float], memory: float) -> None:
        self._size, self._kept = features, 1 - 1 / memory
        self.sums = np.zeros((features + len(least_noise) + 1,) * 2)
        self.noise, self._least = [np.inf] * len(least_noise), least_noise

    @property
    def count(self) -> float:
        """The samples that it rests on."""
        return float(self.sums[-1, -1])

    def add(self, features: Array, targets: Array) -> None:
        """Take one sample."""
        z = np.concatenate([features, targets, (1.0,)])
        self.sums *= self._kept
        self.sums += z[:, None] * z

    def solve(self, target: int, groups: Groups, mean: Array) -> Array:
        """The posterior mean of the weights, less the prior `mean`. It is 0 where unproven.

        With G = Σ φφᵀ and b = Σ φ (y − φᵀ mean), the weights solve (G + σ² / prior²) w = b.
        If that matrix is L Lᵀ and z = L⁻¹ b, feature i adds

            z_i² / 2σ² − log(L_ii · prior_i / σ)

        to the log evidence of those before it. Each group is judged by its sum of these.
        """
        n, weights = self._size, np.zeros(self._size)
        if self.count < LEAST_COUNT:
            return weights
        gram, products = self.sums[:n, :n], self.sums[:n, n + target]
        b = products - gram @ mean
        squares = self.sums[n + target, n + target] - mean @ (products + b)
        sigma = min(self.noise[target], max(squares / self.count, self._least[target] ** 2) ** 0.5)

        order, priors, together = _spelt_out(groups)
        stiffness, matrix = sigma / priors, gram.take(order, 0).take(order, 1)
        matrix.flat[:: len(order) + 1] += stiffness**2
        factor = np.linalg.cholesky(matrix)
        z = np.linalg.solve(factor, b[order])
        # Each weight that the data settle has taken up one sample's worth of the noise.
        settled = len(z) - ((stiffness / factor.diagonal()) ** 2).sum()
        variance = (squares - z @ z) / max(self.count - settled, 1.0)
        self.noise[target] = max(variance, self._least[target] ** 2) ** 0.5

        evidence = (z / self.noise[target]) ** 2 / 2 - np.log(factor.diagonal() / stiffness)
        proven = together @ evidence > PROOF
        if proven.any():
            weights[order[proven]] = np.linalg.solve(matrix[proven][:, proven], b[order[proven]])
        return weights


@cache
def _spelt_out(groups: Groups) -> tuple[NDArray[np.intp], Array, Array]:
    """Each feature's index and prior, and for each pair whether they are of one group."""
    rows = [(i, prior, number) for number, (part, prior) in enumerate(groups) for i in part]
    order, priors, numbers = map(np.array, zip(*rows, strict=True))
    return order, priors, (numbers[:, None] == numbers).astype(float)
