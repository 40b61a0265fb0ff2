"""Pictures of a policy: how it learned, and what it values."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.projections import PolarAxes
from matplotlib.ticker import EngFormatter

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.evaluation.report.run_figures import COLOURS, panel
from kernel_sarsa_nav.task.observation import Observation
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.tracking.moving_goal import goal_for

CURVES = {"success": "Success rate", "reward": "Reward a step", "samples": "Stored samples"}
LABEL_BOX = {"facecolor": "white", "edgecolor": "none", "alpha": 0.7, "pad": 1}
GOAL_REACH = 1.5  # m shown round the robot


def curve_figures(curve: Mapping[str, Sequence[float]]) -> Iterator[tuple[Figure, str]]:
    """Success, reward and stored samples over the steps of a training."""
    for key, title in CURVES.items():
        figure, axes = panel(xlabel="Training steps", ylabel=title)
        axes.plot(curve["steps"], curve[key], color=COLOURS["kernel_sarsa"])
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        if key == "success":
            axes.set_ylim(-0.03, 1.03)
        yield figure, f"{title} in training"


def value_figures(policy: Policy) -> Iterator[tuple[Figure, str]]:
    """max Q for a waypoint that moves along a plan, then for a goal at rest and at top speed."""
    task = policy.navigation_task()
    samples, top = task.state_of(policy.expansion.samples), task.limits.max_linear_velocity
    following = samples[:, 4].astype(bool)
    fast = samples[:, 2] > top / 2
    figure, axes = panel()
    _following(axes, policy, samples[following & fast])
    yield figure, axes.get_title()
    for speed, chosen in ((0.0, ~fast), (top, fast)):
        figure, axes = panel(projection="polar")
        _approaching(cast(PolarAxes, axes), policy, speed, samples[~following & chosen])
        yield figure, axes.get_title()


def _following(axes: Axes, policy: Policy, samples: Array) -> None:
    task = policy.navigation_task()
    v, top_omega = task.top
    d = math.hypot(*goal_for(v, 0.0)) if task.from_reference else task.settings.lookahead
    bearings, turns = np.linspace(-1.0, 1.0, 31), np.linspace(-top_omega, top_omega, 17)
    values = [
        [policy.values(Observation(d, theta, v, omega, moving=True)).max() for theta in bearings]
        for omega in turns
    ]
    _draw(axes, bearings, turns, values, samples[:, [1, 3]])
    axes.set(xlabel="Bearing of the waypoint, θ (rad)", ylabel="Turning speed (rad/s)")
    axes.set(xlim=(-1, 1), ylim=(-top_omega, top_omega), title=f"Along a plan at {v:.2f} m/s")


def _approaching(axes: PolarAxes, policy: Policy, v: float, samples: Array) -> None:
    reach = min(policy.navigation_task().settings.max_distance, GOAL_REACH)
    distances, bearings = np.linspace(0.0, reach, 16), np.linspace(-np.pi, np.pi, 37)
    values = [
        [policy.values(Observation(d, theta, v, 0.0)).max() for theta in bearings]
        for d in distances
    ]
    _draw(axes, bearings, distances, values, samples[:, [1, 0]])
    axes.set_theta_zero_location("N")
    axes.set_thetagrids((0, 90, 180, 270), ("ahead", "left", "behind", "right"))
    axes.set_rgrids((reach / 3, 2 * reach / 3), fmt="%.1f m", angle=225, bbox=LABEL_BOX)
    axes.set(ylim=(0, reach), title=f"To a goal at {v:.2f} m/s")


def _draw(axes: Axes, x: Array, y: Array, values: list[list[float]], samples: Array) -> None:
    filled = axes.contourf(x, y, values, levels=12)
    with rc_context({"axes.grid": False}):  # Matplotlib 3.5 warns of a grid on a colour bar
        axes.figure.colorbar(filled, ax=axes, label="Value", shrink=0.8)
    axes.plot(*samples.T, "o", markersize=3, color="white", mec="black", mew=0.4)
