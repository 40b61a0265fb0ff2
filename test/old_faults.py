"""Takes one protection at a time out of the code, to show that the campaign would notice."""

import math
from collections.abc import Callable
from contextlib import ExitStack
from typing import NamedTuple
from unittest.mock import patch

from kernel_sarsa_nav.control.guard.blind_limit import BlindLimit
from kernel_sarsa_nav.core.footprint import BODY_PADDING
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.estimation import pivot
from kernel_sarsa_nav.estimation.deadband import Deadband
from kernel_sarsa_nav.experiments.campaign.faults import FREEZES, Kind
from kernel_sarsa_nav.experiments.campaign.judge import Violation
from kernel_sarsa_nav.experiments.campaign.scenario import Scenario, scenario
from kernel_sarsa_nav.experiments.campaign.trial import run_trial
from kernel_sarsa_nav.perception.body import BodyFilter
from kernel_sarsa_nav.perception.laser import LaserReader
from kernel_sarsa_nav.perception.memory import ObstacleMemory
from kernel_sarsa_nav.tracking.repeats import Repeats


class OldFault(NamedTuple):
    """A fault that the code could have."""

    name: str
    violation: Violation  # that it leads to
    concerns: Callable[[Scenario], bool]  # false where it cannot show, which saves running those
    patches: tuple[tuple[object, str, object], ...]  # an owner, its attribute, and the stand-in


def _all_inside_is_body(self, scan, travelled):
    near = scan.ranges < 1.0
    near[near] = self._footprint.outside(scan.points(near.nonzero()[0])) < BODY_PADDING
    return near


_remember = ObstacleMemory.mark


def _forget_first(self, *arguments):
    self.keep(abs(self.points) < 0)
    _remember(self, *arguments)


def _has_final_turn(run: Scenario) -> bool:
    return run.plans[0].shape[1] == 3


OLD_FAULTS = (
    OldFault(
        "frozen odometry goes unnoticed",
        Violation.BLIND,
        lambda run: any(fault.kind in FREEZES and fault.ticks > 20 for fault in run.faults),
        ((BlindLimit, "update", lambda *_: None),),
    ),
    OldFault(
        "a covered laser counts as working",
        Violation.BLIND,
        lambda run: any(f.kind is Kind.LASER_BLIND and f.ticks > 20 for f in run.faults),
        ((LaserReader, "_sees_world", lambda *_: True), (BodyFilter, "match", _all_inside_is_body)),
    ),
    OldFault(
        "whatever is inside the outline counts as the robot",
        Violation.TOUCH,
        lambda run: any(fault.kind is Kind.LEG and fault.size < 0.01 for fault in run.faults),
        ((BodyFilter, "match", _all_inside_is_body), (ObstacleMemory, "mark", _forget_first)),
    ),
    OldFault(
        "what is out of view is forgotten",
        Violation.TOUCH,
        lambda run: not run.way_is_free and _has_final_turn(run),
        ((ObstacleMemory, "mark", _forget_first),),
    ),
    OldFault(
        "each copy of a repeated plan is driven",
        Violation.NO_ARRIVAL,
        lambda run: run.period > 0 and run.shape == "loop",
        ((Repeats, "going_on", False),),
    ),
    OldFault(
        "the final turn stays inside a turning deadband",
        Violation.NO_ARRIVAL,
        lambda run: run.response.turn_deadband > 0 and _has_final_turn(run),
        ((Deadband, "update", lambda *_: None),),
    ),
    OldFault(
        "a pivot off the frame is ignored",
        Violation.NO_ARRIVAL,
        lambda run: run.response.pivot_offset > 0 and _has_final_turn(run),
        ((pivot, "MIN_OFFSET", math.inf),),
    ),
    OldFault(
        "commands are not ramped",
        Violation.LIMIT,
        lambda run: True,
        ((Limits, "ramp", lambda self, _, linear, angular: self.bound(linear, angular)),),
    ),
)


def first_finding(policy, fault, seeds):
    """The first of `seeds` that breaks the fault's rule with the fault put back, and only then."""
    for run in filter(fault.concerns, map(scenario, seeds)):
        with ExitStack() as stack:
            for owner, attribute, stand_in in fault.patches:
                stack.enter_context(patch.object(owner, attribute, stand_in))
            found = fault.violation in run_trial(policy, run).violations
        if found and not run_trial(policy, run).violations:
            return run.seed
    return None
