"""Table 1 of Jung and Uthmann: the reduced programme against the full one, on sin‖x‖ / ‖x‖."""

import math
import time
from typing import NamedTuple

import numpy as np
from sklearn.svm import SVR

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.experiments.papers.claims import (
    Claim,
    Findings,
    Runner,
    result_seeds,
    spread,
    within,
)
from kernel_sarsa_nav.learning.sparse_svr import SparseSvr, SvrSettings

EXAMPLES, TEST_SIDE, TUBE = 500, 40, 0.001
TOLERANCES = (1e-1, 1e-3, 1e-6)
SAME_ORDER = 10  # the largest ratio of two errors that counts as agreement


class Published(NamedTuple):
    """One kernel width's rows. Each tuple has an entry for each tolerance."""

    sigma: float
    full_cost: float
    reduced_cost: float
    full_error: float
    sizes: tuple[int, ...]
    projection_errors: tuple[str, ...]  # as printed; some are bounds
    errors: tuple[float, ...]


TABLE_1 = (
    Published(0.2, 2500, 5000, 8.444, (15, 36, 73), ("9.9", "7.3", "0.21"), (42.6, 31.3, 20.3)),
    Published(0.1, 50, 5000, 0.359, (25, 60, 117), ("8.4", "0.51", "< 1e-4"), (35.8, 3.41, 0.0049)),
    Published(
        0.04, 1, 500, 0.0037, (58, 125, 220), ("0.42", "2e-4", "< 1e-7"), (1.17, 0.0043, 0.0028)
    ),
)


class SincFit(NamedTuple):
    """The measures of fitted models, each an array of the same shape."""

    size: Array
    projection_error: Array
    error: Array  # summed squares over the test grid
    seconds: Array


def sinc(points: Array) -> Array:
    """The unit square stands for [−10, 10]²."""
    return np.sinc(np.linalg.norm(20 * points - 10, axis=1) / math.pi)


def fit(row: Published, seed: int) -> list[tuple[float, ...]]:
    """The fields of `Fit` for the reduced programme at each tolerance, then for the full one."""
    x = np.random.default_rng(seed).random((EXAMPLES, 2))
    y, axis = sinc(x), np.linspace(0, 1, TEST_SIDE)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    SparseSvr([1, 1]).partial_fit(x[:1], y[:1])  # compiling is not part of the times

    def error(model: SparseSvr | SVR) -> float:
        return float(((model.predict(grid) - sinc(grid)) ** 2).sum())

    fits: list[tuple[float, ...]] = []
    for tolerance in TOLERANCES:
        settings = SvrSettings(row.reduced_cost, TUBE, instance_tolerance=0, tolerance=tolerance)
        started = time.process_time()
        reduced = SparseSvr([math.sqrt(row.sigma)] * 2, settings).partial_fit(x, y)
        seconds = time.process_time() - started
        fits.append((reduced.size, reduced.projection_error(), error(reduced), seconds))
    started = time.process_time()
    full = SVR(gamma=1 / row.sigma, C=row.full_cost, epsilon=TUBE).fit(x, y)
    seconds = time.process_time() - started
    return [*fits, (EXAMPLES, 0.0, error(full), seconds)]


def reproduce(seeds: int, runner: Runner) -> Findings:
    """Fit every row of Table 1 on each seed."""
    results = runner(
        "Fitting sinc", fit, [(row, s) for s in result_seeds(seeds) for row in TABLE_1]
    )
    # Each field is (seeds, widths, tolerances and then the full programme).
    fits = SincFit(*np.moveaxis(np.reshape(results, (seeds, len(TABLE_1), -1, 4)), -1, 0))
    return Findings(_claims(fits), {}, {}, {"Table 1, measured (published)": _table(fits)})


def _claims(fits: SincFit) -> list[Claim]:
    sizes, published_sizes = fits.size[..., :-1], np.array([row.sizes for row in TABLE_1])
    errors, seconds = np.median(fits.error, axis=0), fits.seconds.mean(axis=0)
    ratios = errors / np.array([(*row.errors, row.full_error) for row in TABLE_1])
    agree = np.abs(np.log(ratios)) <= math.log(SAME_ORDER)
    over_full = errors[:, -2] / errors[:, -1]
    faster = seconds[:, -1] / seconds[:, -2]
    worst_size = np.abs(sizes.mean(axis=0) / published_sizes - 1).max()
    return [
        Claim(
            "Table 1: dictionary sizes",
            "; ".join(", ".join(map(str, row)) for row in published_sizes),
            "; ".join(", ".join(f"{m:.0f}" for m in row) for row in sizes.mean(axis=0))
            + f" (at most {worst_size:.0%} off)",
            all(within(sizes[:, i, j], m) for (i, j), m in np.ndenumerate(published_sizes)),
        ),
        Claim(
            "Table 1: test errors",
            "twelve errors, from 0.003 to 43",
            f"{agree.sum()} of 12 medians within a factor of {SAME_ORDER}; "
            f"{ratios.min():.2g} to {ratios.max():.2g} times the published",
            bool(agree.all()),
        ),
        Claim(
            "Table 1: at the finest tolerance the reduced fit is as good as the full one",
            "2.4, 0.014 and 0.76 times its error",
            f"{', '.join(f'{ratio:.2g}' for ratio in over_full)} times its error",
            bool((over_full <= SAME_ORDER).all()),
        ),
        Claim(
            "Table 1: the reduced programme costs less",
            "significantly lower training costs",
            f"{', '.join(f'{f:.3g}' for f in faster)} times libsvm's speed, at TOL2 = 1e-6",
            bool((faster > 1).all()),
        ),
    ]


def _table(fits: SincFit) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [("σ", "TOL2", "m", "‖y − AA†y‖²", "Test error")]
    for i, row in enumerate(TABLE_1):
        rows += [
            (
                f"{row.sigma:g}",
                f"{tolerance:g}",
                f"{spread(fits.size[:, i, j], '.1f')} ({row.sizes[j]})",
                f"{spread(fits.projection_error[:, i, j], '.2g')} ({row.projection_errors[j]})",
                f"{spread(fits.error[:, i, j], '.2g')} ({row.errors[j]:g})",
            )
            for j, tolerance in enumerate(TOLERANCES)
        ]
        error = f"{spread(fits.error[:, i, -1], '.2g')} ({row.full_error:g})"
        rows.append((f"{row.sigma:g}", "full", str(EXAMPLES), "", error))
    return rows
