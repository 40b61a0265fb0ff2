"""The import path that earlier releases documented for `experiments.papers.point_goals`."""

from kernel_sarsa_nav.experiments.papers import point_goals

__all__ = ["point_goals"]
