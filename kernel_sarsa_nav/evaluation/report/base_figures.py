"""Pictures of what was learned of a base, and of the practice in that model."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.estimation.learned_base import LearnedBase
from kernel_sarsa_nav.estimation.residual_model import TURN
from kernel_sarsa_nav.evaluation.report.run_figures import panel
from kernel_sarsa_nav.improvement.experience import Experience
from kernel_sarsa_nav.improvement.improve import Improvement
from kernel_sarsa_nav.improvement.practice import EXAMINED
from kernel_sarsa_nav.tracking.correction import CENTRES, SIGNAL_NAMES, Correction

ASKED: dict[str, Any] = {"color": "grey", "linestyle": ":"}
SPEED_SHARES = (0.2, 0.6, 1.0)


def base_figures(experience: Experience) -> list[tuple[Figure, str]]:
    """The turn and the slide under each command, the step response, and the fit to the log."""
    figures, (turning, sliding, stepping, fitting) = zip(*(panel() for _ in range(4)), strict=True)
    base = experience.base()
    _settled(turning, sliding, base, experience.robot.limits)
    shares = base.pulse().cumsum()
    stepping.plot(TICK * (np.arange(len(shares)) + 0.5), shares)
    stepping.axhline(1.0, **ASKED)
    stepping.set(xlabel="After a step of the command (s)", ylabel="Share of the final speed")
    if len(experience.motions):
        logged, modelled = (motion[:, TURN] for motion in experience.replayed(base))
        fitting.plot(modelled, logged, ".", markersize=3)
        fitting.axline((0, 0), slope=1, **ASKED)
    fitting.set(xlabel="Turn in 2 s, by the model (rad)", ylabel="As logged (rad)")
    names = ("Turning by command", "Sliding by command", "The step response", "The model's fit")
    return list(zip(figures, names, strict=True))


def practice_figures(found: Improvement) -> list[tuple[Figure, str]]:
    """The outcomes over the rounds of a practice, and the weights of the best correction."""
    assert found.rounds is not None
    assert found.correction is not None
    (course, curves), (correction, weights) = panel(), panel()
    correction.set_figheight(4.0)
    shares = np.vstack([np.ones(3), found.rounds])
    for column, name in zip(shares.T, ("RMS error", "Steering", "Time"), strict=True):
        curves.plot(EXAMINED * np.arange(len(shares)), column, label=name)
    curves.set(xlabel="Round of practice", ylabel="Share of the outcome before")
    curves.legend()
    _weights(weights, found.correction)
    return [(course, "The course of the practice"), (correction, "The correction's weights")]


def _settled(turning: Axes, sliding: Axes, base: LearnedBase, limits: Limits) -> None:
    commands = np.linspace(-1, 1, 41) * limits.max_angular_velocity
    turning.plot(commands, commands, **ASKED)
    for linear in np.multiply(SPEED_SHARES, limits.max_linear_velocity).tolist():
        turns, slides = [], []
        for angular in commands.tolist():
            v, omega = (local := base.near(linear, angular)).speeds(linear, angular)
            turns.append(omega)
            slides.append(100 * (local.slide * v + local.pivot * omega))
        turning.plot(commands, turns, label=f"at {linear:.2f} m/s")
        sliding.plot(commands, slides)
    turning.set(xlabel="Turning command (rad/s)", ylabel="Turning speed (rad/s)")
    sliding.set(xlabel="Turning command (rad/s)", ylabel="Slide to the left (cm/s)")
    turning.legend()


def _weights(axes: Axes, correction: Correction) -> None:
    places = np.arange(len(SIGNAL_NAMES))
    rows = correction.weights[0].reshape(len(CENTRES), -1)
    for shift, row, name in zip((-1, 0, 1), rows, ("straight", "bend", "tight bend"), strict=True):
        axes.barh(places + 0.27 * shift, row, 0.27, label=name)
    axes.set_yticks(places, SIGNAL_NAMES)
    axes.invert_yaxis()
    axes.set(xlabel="Weight in the added turn")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncol=3, handlelength=1, columnspacing=1)
