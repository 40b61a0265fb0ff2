"""An actor-critic with a SARSA(λ) critic, on the lanes' outcomes: offset, steering and time.

One tick's action barely moves Q, so a greedy step would follow noise. Q is instead linear in the
exploration ε round the correction's own action,

    Q(s, ε) = V(s) + ε · A(s),

and the correction takes small steps along A, which has its features. This is the natural
actor-critic. The weights of Q are SARSA(λ)'s fixed point, solved for as `LstdRefinement` does.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.improvement.lanes import Lanes, LaneTick
from kernel_sarsa_nav.tracking.correction import FEATURES, Correction

ROUNDS, LANES, TICKS = 30, 128, 130
EXAMINED = 3  # rounds from one examination to the next
DISCOUNT, TRACE_DECAY = 0.95, 0.9
EXPLORATION = np.array([0.018, 0.025])  # standard deviations of the two actions
STEP = np.array([0.006, 0.01])  # RMS change of each action in the first round
MOMENTUM, SHORTER, LONGER = 0.5, 0.6, 1.15
SETBACK = 0.02  # share of the steering, at its price, by which three rounds may end worse
RIDGE = 6e-4
LEAST_RMS = 1e-3  # m
PRICES = np.array([1.0, 1.0, 4.0])  # of a share more of offset, steering and time, at first
PRICE_RANGE = np.array([0.3, 1.0, 4.0]), np.array([7.0, 10.0, 40.0])
REPRICING = np.array([8.0, 20.0, 80.0])  # of the log of each price, by its share beyond AIMED
# Shares of the first outcome. Any gain in offset beyond this is spent on calmer steering.
AIMED = np.array([0.75, 0.97, 1.007])


class Outcome(NamedTuple):
    """How well some plans were driven. Less is better."""

    rms_m: float  # from the plan
    steering_rad_s2: float  # mean change of the turning command
    time_s: float


def outcome_of(ticks: list[LaneTick]) -> Array:
    """An `Outcome` as an array, with the time for one metre."""
    offsets, steering, progress = _outcomes(ticks)
    rms = np.sqrt((offsets**2).mean(axis=0)).mean()
    return np.array([rms, steering.mean() / TICK, TICK / progress.mean()])


def practise(
    lanes: Lanes, correction: Correction, random: np.random.Generator
) -> Iterator[tuple[Correction, Array]]:
    """Yields the correction every few rounds, and its outcome as shares of the first one's."""
    seed = random.integers(2**32)

    def examine(correction: Correction) -> Array:  # always with the same starts and slip
        calm = np.zeros((TICKS, 2, LANES))
        return outcome_of(list(lanes.drive(correction, calm, np.random.default_rng(seed))))

    usual, prices, change = examine(correction), PRICES.copy(), np.zeros((2, FEATURES))
    last, pace = (correction, np.ones(3)), 1.0
    for number in range(ROUNDS):
        # Each lane's twin explores the opposite way, so all else that befalls them cancels.
        noise = random.normal(size=(TICKS, 2, LANES // 2))
        noise = np.concatenate([noise, -noise], axis=2)
        ticks = list(lanes.drive(correction, noise * EXPLORATION[:, None], random))
        inputs = np.array([tick.features for tick in ticks], dtype=np.float32)
        advantage = _advantage(ticks, inputs * noise[..., None].astype(np.float32), usual, prices)

        sizes = np.sqrt((np.einsum("talf,af->atl", inputs, advantage) ** 2).mean(axis=(1, 2)))
        step = STEP * pace * (1 - 0.7 * number / ROUNDS) / (sizes + 1e-12)
        change = MOMENTUM * change + (1 - MOMENTUM) * step[:, None] * advantage
        correction = Correction(correction.weights + change, correction.base)
        if (number + 1) % EXAMINED:
            continue
        shares = examine(correction) / usual
        yield correction, shares
        if prices @ (shares - last[1]) > SETBACK * prices[1]:  # the steps were too long
            (correction, shares), change, pace = last, 0 * change, pace * SHORTER
        else:
            last, pace = (correction, shares), pace * LONGER
        # Whatever is worse than is aimed at costs more, as with a Lagrange multiplier.
        rises = np.exp(((shares - AIMED) * REPRICING).clip(-0.7, 0.7))
        prices = (prices * rises).clip(*PRICE_RANGE)


def _outcomes(ticks: list[LaneTick]) -> Array:
    return np.array([(tick.offset, tick.steering, tick.progress) for tick in ticks]).swapaxes(0, 1)


def _rewards(ticks: list[LaneTick], usual: Array, prices: Array) -> Array:
    """(ticks, lanes). A share more of any outcome lowers their mean by about its price."""
    offsets, steering, progress = _outcomes(ticks)
    # A lane's RMS offset changes by the change of its mean square, over twice itself.
    rms = np.sqrt((offsets**2).reshape(-1, LANES // 2).mean(axis=0)) + LEAST_RMS
    straying = offsets**2 / (2 * np.tile(rms, 2) * usual[0])
    costs = np.array([straying, steering / TICK / usual[1], -progress / TICK * usual[2]])
    return -np.tensordot(prices, costs, 1)


def _advantage(ticks: list[LaneTick], explored: NDArray[Any], usual: Array, prices: Array) -> Array:
    """A's weights, (2, FEATURES). `explored` is ε times its features, (ticks, 2, lanes, n)."""
    z = np.array([tick.signals for tick in ticks], dtype=np.float32)
    kernels = np.array([tick.kernels for tick in ticks], dtype=np.float32)
    # V is even in the signals: the quadratic kernel's features, for the three that steering moves.
    products = [z[..., i : i + 1] * z[..., i:] for i in range(3)]
    constant = np.ones_like(z[..., :1])
    phi = np.concatenate(
        [*explored.swapaxes(0, 1), *products, np.abs(z), kernels, constant], axis=2
    )

    traces = phi[:-1].copy()
    for tick in range(1, len(traces)):
        traces[tick] += DISCOUNT * TRACE_DECAY * traces[tick - 1]
    traces = traces.reshape(-1, phi.shape[2]).T
    a = traces @ (phi[:-1] - DISCOUNT * phi[1:]).reshape(-1, phi.shape[2])
    b = traces @ _rewards(ticks, usual, prices)[:-1].ravel().astype(np.float32)
    weights = np.linalg.solve(a + RIDGE * traces.shape[1] * np.eye(len(a)), b)
    return weights[: 2 * FEATURES].reshape(2, FEATURES)
