"""The experiments of Jung and Uthmann (2004)."""

from typing import NamedTuple

from kernel_sarsa_nav.experiments.papers import point_goals, svr_car, svr_gridworld, svr_sinc
from kernel_sarsa_nav.experiments.papers.claims import Findings, Runner, joined
from kernel_sarsa_nav.experiments.papers.svr_runs import PRINTED, REPAIRED


class SvrScale(NamedTuple):
    """How much of the experiments to run."""

    seeds: int
    grid_trials: dict[str, int]  # as printed, most trials run to the limit of 1,000 steps
    valley_trials: int
    car_trials: int
    goal_episodes: int


FULL = SvrScale(10, {PRINTED: 500, REPAIRED: 5000}, 300, 10_000, point_goals.EPISODES)
QUICK = SvrScale(3, {PRINTED: 100, REPAIRED: 1500}, 150, 1500, point_goals.EPISODES)


def reproduce(scale: SvrScale, runner: Runner) -> Findings:
    """Run every experiment of the paper, and judge its claims."""
    return joined(
        Findings([], {}, {"scale": scale._asdict()}, {}),
        svr_sinc.reproduce(scale.seeds, runner),
        svr_gridworld.reproduce(scale.seeds, scale.grid_trials, runner),
        svr_car.reproduce(scale.seeds, scale.valley_trials, scale.car_trials, runner),
        point_goals.reproduce(scale.seeds, scale.goal_episodes, runner),
    )
