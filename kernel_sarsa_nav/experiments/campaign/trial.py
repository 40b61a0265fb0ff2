"""One run of the fault campaign: a seeded plan and faults, and what must hold whatever they are."""

import math
from random import Random
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.limits import YAW_TOLERANCE, Limits, meets_timing_rule
from kernel_sarsa_nav.core.records import TICK, Command, Status
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.core.run import Run
from kernel_sarsa_nav.evaluation import routes
from kernel_sarsa_nav.evaluation.drive import drive, journey_length, start_pose
from kernel_sarsa_nav.evaluation.metrics import breaches, distances_to_line
from kernel_sarsa_nav.experiments.campaign.faults import (
    FaultyBase,
    InjectedFault,
    Kind,
    random_fault,
)
from kernel_sarsa_nav.navigator import Navigator
from kernel_sarsa_nav.task.policy import Policy

SKIPPED = 1.0  # m; a part of the plan that the robot never came this close to was left out


class CampaignTrial(NamedTuple):
    seed: int
    faults: list[InjectedFault]
    last: Command
    violations: list[str]  # empty if all is well


class _Witness(Navigator):
    """Keeps each command whole; a `Run` has only its velocities."""

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy)
        self.commands: list[Command] = []

    def step(self, time: float, x: float, y: float, yaw: float, v: float, omega: float) -> Command:
        self.commands.append(super().step(time, x, y, yaw, v, omega))
        return self.commands[-1]


def run_trial(policy: Policy, seed: int) -> CampaignTrial:
    """One to four faults, a third of them near the goal. One base in four has a deadband."""
    random, limits = Random(f"campaign {seed}"), Limits()
    plan = random.choice((routes.point_goal, routes.curve, routes.office_route))(seed)
    if random.random() < 0.5:
        plan = np.column_stack([plan, np.full(len(plan), random.uniform(-math.pi, math.pi))])
    end = round(journey_length(plan, start_pose(plan)) / limits.max_linear_velocity / TICK)
    faults = [
        random_fault(random, random.randint(random.choice((1, 1, end)), end + 30))
        for _ in range(random.randint(1, 4))
    ]
    response = BaseResponse(deadband=random.choice((0.0, 0.0, 0.0, 0.05)))
    witness = _Witness(policy)
    run = drive(witness, FaultyBase(faults, response, seed), plan, limits)
    return CampaignTrial(
        seed, faults, witness.commands[-1], violations(run, witness.commands, faults)
    )


def violations(run: Run, commands: list[Command], faults: list[InjectedFault]) -> list[str]:
    found = [
        f"past {name}" for name, past in breaches(run.commands, Limits()).items() if past.any()
    ]
    if run.commands[:, 1].min() < 0:
        found.append("drove backwards")
    statuses = [command.status for command in commands]
    if Status.ARRIVED in statuses and run.plan is not None:
        tick = statuses.index(Status.ARRIVED)
        if not _at_goal(run.states[tick], run.plan):
            found.append(f"false arrival at tick {tick}")
        carried = any(fault.kind is Kind.PUSH and abs(fault.size) > SKIPPED for fault in faults)
        if not carried and distances_to_line(run.plan[:, :2], run.states[:, 1:3]).max() > SKIPPED:
            found.append("left out a part of the plan")
    last = commands[-1]
    if last.status is not Status.ARRIVED and not last.reason:
        found.append(f"ended as {last.status} with no reason")
    if last.linear or last.angular:
        found.append("ended moving")
    return found


def _at_goal(state: Array, plan: Array) -> bool:
    _, x, y, yaw, v, omega = state
    facing = plan.shape[1] == 2 or abs(wrap_angle(yaw - plan[-1, 2])) < YAW_TOLERANCE
    return facing and meets_timing_rule(math.dist((x, y), plan[-1, :2]), v, omega)
