"""Each claim of Robards et al. (2011), with the test that decides whether it holds."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.experiments.papers.claims import Claim, clearly_above, final, spread, within
from kernel_sarsa_nav.experiments.papers.methods import (
    CAR,
    KERNEL,
    METHODS,
    NAVIGATION,
    POLE,
    RBF,
    SMALL_POLE,
    TASKS,
    TILES,
    Runs,
    Setup,
)

AS_PRINTED, RETUNED = TUNINGS = ("Table 1", "retuned")
BASELINES = (RBF, TILES)
SHORT_NAMES = {KERNEL: "kernel", RBF: "RBF", TILES: "tiles"}
SUCCESS = 0.9  # of a frozen policy's episodes, and of the seeds
ORDER_OF_MAGNITUDE = 5  # the smallest ratio that is accepted as one


class Measurements(NamedTuple):
    """The learning runs from which the claims are judged."""

    setups: dict[tuple[str, str, str], Setup]  # by tuning, task and method
    trace_decays: tuple[float, ...]
    runs: dict[Setup, Runs]

    def of(self, tuning: str, task: str, method: str = KERNEL) -> Runs:
        """The runs of one method on one task."""
        return self.runs[self.setups[tuning, task, method]]

    def by_trace_decay(self, tuning: str, task: str) -> list[Runs]:
        """Kernel-SARSA(λ)'s runs on one task, for each of `trace_decays`."""
        setup = self.setups[tuning, task, KERNEL]
        return [self.runs[replace(setup, trace_decay=value)] for value in self.trace_decays]


def claims_of(measured: Measurements) -> list[Claim]:
    """Each claim, judged with the printed settings and with the retuned ones."""
    claims = [_table_is_tuned(measured)]
    for tuning in TUNINGS:
        tests = (_memory, _car, _pole, _navigation, _trace_decay)
        claims += [
            claim._replace(claim=f"{claim.claim} ({tuning})")
            for test in tests
            for claim in test(measured, tuning)
        ]
    small = measured.runs[SMALL_POLE]
    return [
        *claims,
        Claim(
            f"Cart pole: balanced (retuned, with a budget of {SMALL_POLE.budget} samples)",
            "60 samples",
            f"{_successes(small)}, {spread(small.size[:, -1])} samples",
            _succeeds(small),
        ),
    ]


def _table_is_tuned(measured: Measurements) -> Claim:
    improved = [
        f"{SHORT_NAMES[method]} on {task}"
        for task in TASKS
        for method in METHODS
        if clearly_above(
            final(measured.of(RETUNED, task, method).merit(task)),
            final(measured.of(AS_PRINTED, task, method).merit(task)),
        )
    ]
    return Claim(
        "Table 1: each method has its best settings",
        "the best of the search space",
        f"retuning clearly improves {', '.join(improved) or 'none'}",
        not improved,
    )


def _memory(measured: Measurements, tuning: str) -> list[Claim]:
    sizes = {t: {m: measured.of(tuning, t, m).size[:, -1] for m in METHODS} for t in TASKS}
    ratios = {
        (task, method): sizes[task][method].mean() / max(sizes[task][KERNEL].mean(), 1)
        for task in TASKS
        for method in BASELINES
    }
    large = [(CAR, TILES), (NAVIGATION, RBF), (NAVIGATION, TILES)]
    return [
        Claim(
            "Fig. 1: the kernel method uses the least memory",
            "on every task",
            ". ".join(f"{task}: {_by_method(sizes[task])}" for task in TASKS),
            bool(min(ratios.values()) > 1),
        ),
        Claim(
            "Fig. 1: it uses an order of magnitude less",
            "than tiles on the car, and than both on navigation",
            ", ".join(f"{ratios[key]:,.1f}×" for key in large),
            all(ratios[key] >= ORDER_OF_MAGNITUDE for key in large),
        ),
    ]


def _car(measured: Measurements, tuning: str) -> list[Claim]:
    runs = {method: measured.of(tuning, CAR, method) for method in METHODS}
    kernel = runs[KERNEL]
    overall = {method: runs[method].steps.mean(axis=1) for method in METHODS}
    early = {method: runs[method].steps[:, :10].mean(axis=1) for method in METHODS}
    last = {method: final(runs[method].steps) for method in METHODS}
    return [
        Claim(
            "Mountain car: solved with few samples",
            "under 150",
            f"{spread(kernel.size[:, -1])} samples, {_successes(kernel)}",
            bool(kernel.size[:, -1].mean() < 150) and _succeeds(kernel),
        ),
        Claim(
            "Fig. 2, mountain car: RBFs start fastest",
            "the steepest decline",
            f"steps in the first ten episodes: {_by_method(early)}",
            min(early, key=lambda method: early[method].mean()) == RBF,
        ),
        Claim(
            "Fig. 2, mountain car: tiles learn much more slowly",
            "many more episodes",
            f"steps over all episodes: {_by_method(overall)}",
            bool(overall[TILES].mean() > 1.5 * overall[KERNEL].mean()),
        ),
        Claim(
            "Fig. 2, mountain car: the kernel method ends among the best",
            "among the best",
            f"final steps: {_by_method(last)}",
            not any(clearly_above(last[KERNEL], last[method]) for method in BASELINES),
        ),
    ]


def _pole(measured: Measurements, tuning: str) -> list[Claim]:
    runs = {method: measured.of(tuning, POLE, method) for method in METHODS}
    last = {method: final(runs[method].steps) for method in METHODS}
    sizes = runs[KERNEL].size[:, -1]
    return [
        Claim(
            "Cart pole: the kernel method balances it",
            "indefinitely",
            _successes(runs[KERNEL]),
            _succeeds(runs[KERNEL]),
        ),
        Claim(
            "Cart pole: samples stored",
            "60",
            f"{spread(sizes)}, from {sizes.min():.0f} to {sizes.max():.0f}",
            bool(sizes.mean() <= 60) or within(sizes, 60),
        ),
        Claim(
            "Fig. 2, cart pole: the kernel method clearly beats both",
            "neither baseline balances reliably",
            f"final steps: {_by_method(last)}",
            all(clearly_above(last[KERNEL], last[m]) and not _succeeds(runs[m]) for m in BASELINES),
        ),
    ]


def _navigation(measured: Measurements, tuning: str) -> list[Claim]:
    runs = {method: measured.of(tuning, NAVIGATION, method) for method in METHODS}
    last = {method: final(runs[method].merit(NAVIGATION)) for method in METHODS}
    goals = {method: 100 * final(runs[method].reached) for method in METHODS}
    return [
        Claim(
            "Fig. 2, navigation: the kernel method ends best",
            "the best in the long run",
            f"reward a step: {_by_method(last, '.2f')}. % of goals: {_by_method(goals)}",
            all(clearly_above(last[KERNEL], last[method]) for method in BASELINES),
        )
    ]


def _trace_decay(measured: Measurements, tuning: str) -> list[Claim]:
    """By the mean over all episodes, which rewards both a fast start and a good end."""
    decays = measured.trace_decays
    sweeps = {task: measured.by_trace_decay(tuning, task) for task in TASKS}
    merits = {t: [runs.merit(t).mean(axis=1) for runs in sweeps[t]] for t in TASKS}
    best = {task: int(np.mean(merits[task], axis=1).argmax()) for task in TASKS}

    def against_best(index: int, published: str) -> Claim:
        words = []
        for task in TASKS:
            form = ".2f" if task == NAVIGATION else ".0f"
            this, top = (sweeps[task][i].performance(task).mean() for i in (index, best[task]))
            diverged = sweeps[task][index].diverged.sum()
            note = f", {diverged} runs diverged" if diverged else ""
            words.append(f"{task}: {this:{form}} against {top:{form}}{note}")
        worse = all(
            clearly_above(merits[t][best[t]], merits[t][index]) or sweeps[t][index].diverged.all()
            for t in TASKS
        )
        return Claim(f"Fig. 3: λ = {decays[index]:g} is worse", published, ". ".join(words), worse)

    return [
        Claim(
            "Fig. 3: the best λ",
            "0.4 to 0.8 on every task",
            ", ".join(f"{task} {decays[best[task]]:g}" for task in TASKS),
            all(0.4 <= decays[index] <= 0.8 for index in best.values()),
        ),
        against_best(0, "mid-range"),
        against_best(-1, "poor on every task"),
    ]


def _by_method(values: dict[str, Array], form: str = ",.0f") -> str:
    return ", ".join(f"{SHORT_NAMES[method]} {spread(values[method], form)}" for method in values)


def _successes(runs: Runs) -> str:
    return f"frozen policy succeeds on {(runs.frozen >= SUCCESS).sum()} of {len(runs.frozen)} seeds"


def _succeeds(runs: Runs) -> bool:
    return bool((runs.frozen >= SUCCESS).mean() >= SUCCESS)
