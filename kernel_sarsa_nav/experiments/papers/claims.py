"""What an experiment hands back, and how measurements are put into words."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.evaluation.routes import FIRST_TEST_SEED

T = TypeVar("T")

# Runs a function on each tuple of arguments, in any process, and keeps their order.
Runner = Callable[[str, Callable[..., Any], Iterable[tuple[Any, ...]]], list[Any]]


class Claim(NamedTuple):
    """One statement of a paper, beside what was measured here."""

    claim: str
    published: str
    measured: str
    holds: bool


class Findings(NamedTuple):
    """All that one experiment, or several joined, hands back."""

    claims: list[Claim]
    figures: dict[str, Figure]  # by file name, without its suffix
    details: dict[str, Any]  # JSON
    tables: dict[str, list[tuple[str, ...]]]  # by title; the first row is the header


def joined(*parts: Findings) -> Findings:
    """The findings of several experiments as one, in order."""
    whole = Findings([], {}, {}, {})
    for part in parts:
        whole.claims.extend(part.claims)
        whole.figures.update(part.figures)
        whole.details.update(part.details)
        whole.tables.update(part.tables)
    return whole


def result_seeds(count: int) -> range:
    """Lower seeds chose the settings."""
    return range(FIRST_TEST_SEED, FIRST_TEST_SEED + count)


def final(values: Array) -> Array:
    """Each seed's mean over the last fifth of the episodes."""
    return values[:, -max(values.shape[1] // 5, 1) :].mean(axis=1)


def standard_error(values: ArrayLike) -> Array:
    """Over the first axis, which is the seeds."""
    array = np.asarray(values, dtype=float)
    return array.std(axis=0, ddof=min(1, len(array) - 1)) / np.sqrt(len(array))


def spread(values: ArrayLike, form: str = ",.0f") -> str:
    """Mean ± standard error; of a single run, just its value."""
    mean = f"{np.mean(np.asarray(values)):{form}}"
    return f"{mean} ± {standard_error(values):{form}}" if np.size(values) > 1 else mean


def clearly_above(first: Array, second: Array) -> bool:
    """Whether the first mean exceeds the second by two standard errors of their difference."""
    margin = 2 * np.hypot(standard_error(first), standard_error(second))
    return bool(first.mean() - second.mean() > margin)


def within(values: ArrayLike, published: float, share: float = 0.15) -> bool:
    """Whether the mean of the values lies within a share of the published figure."""
    return bool(abs(np.mean(np.asarray(values)) - published) <= share * published)


def grouped(results: list[T], keys: Iterable[Any], size: int) -> dict[Any, list[T]]:
    """Consecutive groups of `size` results, by key."""
    return {key: results[i * size : (i + 1) * size] for i, key in enumerate(keys)}
