"""The released import path of pure pursuit, which lives in `evaluation.baselines`."""

from kernel_sarsa_nav.evaluation.baselines import PurePursuit, PursuitSettings

__all__ = ["PurePursuit", "PursuitSettings"]
