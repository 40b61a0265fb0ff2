"""Checks the learned model, practises in it, and keeps the result only if it drives better."""

from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.estimation.learned_base import LearnedBase
from kernel_sarsa_nav.estimation.residual_model import LEFT, TURN
from kernel_sarsa_nav.improvement.experience import Experience, made_up_plans
from kernel_sarsa_nav.improvement.lanes import Lanes
from kernel_sarsa_nav.improvement.practice import AIMED, Outcome, practise
from kernel_sarsa_nav.improvement.trial import trial
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.tracking.correction import FEATURES, Correction, signature

LEAST_SECONDS = 60.0  # of sound driving
LEAST_TURNING = 0.1  # rad RMS in two seconds; with less, the model knows nothing of bends
# The model may miss the logged motion by so many times the pose's noise, and by this much of the
# RMS turn: in m/rad sideways, and as a share.
POSE_NOISE, MISFIT = 1.5, {LEFT: 0.03, TURN: 0.08}
PRACTICE_PLANS, TRIAL_PLANS = 4, 2  # that are made up, beside the robot's own
# Shares of the present `Outcome` that are allowed: in the lanes, and then in the trial.
MOST_IN_LANES, MOST = np.array([0.99, 1.0, 1.011]), np.array([1.0, 1.01, 1.02])
PART = np.array([[0.8], [0.5]])  # of the turn's weights, and of the slowing's
GAIN = 0.08  # the least share of the RMS error that is worth a change; steering counts half


class Improvement(NamedTuple):
    """What `improve` found. Its text is a sentence or two for people."""

    kept: bool
    reason: str
    before: Outcome | None = None  # in the learned model; None if it came to no practice
    after: Outcome | None = None  # with the best correction found, whether or not it was kept
    correction: Correction | None = None  # that one
    rounds: Array | None = None  # (n, 3): each round's `Outcome`, as shares of the first

    def __str__(self) -> str:
        text = f"{'Kept' if self.kept else 'Not kept'}: {self.reason}."
        if self.before is None or self.after is None:
            return text
        rms, steering, time = zip(self.before, self.after, strict=True)
        return (
            f"{text} In the model, RMS error {100 * rms[0]:.2f} to {100 * rms[1]:.2f} cm, steering "
            f"{steering[0]:.3f} to {steering[1]:.3f} rad/s², time {time[0]:.1f} to {time[1]:.1f} s."
        )


def improve(policy: Policy, experience: Experience) -> Improvement:
    """It changes nothing, and the same arguments give the same result. It takes some seconds."""
    task, base = policy.navigation_task(), experience.base()
    if not task.from_reference:
        return Improvement(
            False, "this policy drives with the paper's follower, which has no model"
        )
    if objection := _objection(experience, base):
        return Improvement(False, objection)

    random, limits = np.random.default_rng(0), task.limits
    scale = max(limits.max_linear_velocity / limits.max_angular_velocity / 0.55, 1.0) ** 0.5
    plans = [*experience.plans, *made_up_plans(PRACTICE_PLANS, scale, random)]
    present = experience.correction
    weights = np.zeros((2, FEATURES)) if present is None else present.weights
    lanes = Lanes(plans, base, experience.robot, limits)
    rounds = list(practise(lanes, Correction(weights, signature(base, limits)), random))
    best = min(rounds, key=lambda found: _badness(found[1], MOST_IN_LANES))[0]

    plans = [*experience.plans, *made_up_plans(TRIAL_PLANS, scale, random)]
    before, after = (trial(policy, experience, each, plans) for each in (present, best))
    if (
        before
        and after
        and after.rms_m < (1 - 2 * GAIN) * before.rms_m
        and not _wins(after, before)
    ):
        # It gains much, but at too high a price. Part of the way there may cost less.
        best = Correction(weights + PART * (best.weights - weights), best.base)
        after = trial(policy, experience, best, plans)
    if before is None or after is None:
        kept, reason = False, "the guard ended a drive in the model"
    elif kept := _wins(after, before):
        reason = "practice found a better way to drive this base"
    else:
        reason = "practice found nothing that is clearly better, and no worse in any respect"
    return Improvement(kept, reason, before, after, best, np.array([row for _, row in rounds]))


def _wins(after: Outcome, before: Outcome) -> bool:
    return _badness(np.divide(after, before), MOST) < -GAIN


def _badness(shares: Array, most: Array) -> float:
    """Negative for a gain. Whatever is worse than allowed outweighs any gain."""
    excess = float((shares - most).max())
    return (
        excess if excess > 0 else float(max(shares[0], AIMED[0]) - 1 + (shares[1:] - 1).sum() / 2)
    )


def _objection(experience: Experience, base: LearnedBase) -> str:
    """Why the model is not fit to practise in, if it is not."""
    if experience.seconds < LEAST_SECONDS:
        return (
            f"there are {experience.seconds:.0f} s of sound driving to check the model against; "
            f"drive for at least {LEAST_SECONDS:.0f} s"
        )
    logged, modelled = experience.replayed(base)
    turning, errors = (np.sqrt((x**2).mean(axis=0)) for x in (logged, logged - modelled))
    if turning[TURN] < LEAST_TURNING:
        return "the robot has hardly turned; drive some plans with bends"
    noise = base.residuals.unseen.noise
    if any(errors[i] > POSE_NOISE * noise[i] + MISFIT[i] * turning[TURN] for i in MISFIT):
        return (
            "the model does not reproduce the logged driving: in 2 s it is off by "
            f"{100 * errors[LEFT]:.1f} cm sideways and {errors[TURN]:.3f} rad"
        )
    return ""
