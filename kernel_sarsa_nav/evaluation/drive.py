"""One controller driving one simulated base along one plan."""

import math
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK, Command, Scan, Status
from kernel_sarsa_nav.core.run import Run, Stop
from kernel_sarsa_nav.evaluation.metrics import arrival_index
from kernel_sarsa_nav.simulation.base import Base
from kernel_sarsa_nav.simulation.localiser import Localiser

TIMEOUT = "timeout"  # the status of a run that neither arrived nor failed in time
MISSED = "missed"  # of one whose controller claims an arrival that the true state denies
SPARE_TIME = 40.0  # s allowed beyond three times the plan's length at top speed
COASTING_TICKS = 10  # recorded after the last command, so that the goal error is taken at rest


class PathController(Protocol):
    """`Navigator` or `PurePursuit`."""

    def follow(self, poses: ArrayLike) -> None: ...

    def step(
        self,
        time: float,
        x: float,
        y: float,
        yaw: float,
        v: float,
        omega: float,
        scan: Scan | None = None,
    ) -> Command: ...


def start_pose(plan: Array) -> Pose:
    """At the first point, facing along the plan; for a point goal, at the origin."""
    if len(plan) == 1:
        return Pose()
    offsets = plan[:, :2] - plan[0, :2]
    dx, dy = offsets[np.argmax(np.hypot(*offsets.T) > 1e-6)]
    return Pose(float(plan[0, 0]), float(plan[0, 1]), math.atan2(dy, dx))


def journey_length(plan: Array, start: Pose) -> float:
    return float(np.hypot(*np.diff(plan[:, :2], axis=0, prepend=[start[:2]]).T).sum())


def time_limit(plan: Array, start: Pose, limits: Limits) -> float:
    return SPARE_TIME + 3 * journey_length(plan, start) / limits.max_linear_velocity


def drive(
    driver: PathController,
    base: Base,
    plan: Array,
    limits: Limits,
    name: str = "plan",
    controller: str = "kernel_sarsa",
    start: Pose | None = None,
    localiser: Localiser | None = None,
) -> Run:
    """The driver, which must be at rest, sees odometry; the run holds the true state."""
    start = start_pose(plan) if start is None else start
    base.reset(start)
    driver.follow(plan)
    truth, seen, commands, stops = [], [], [], []
    last, ticks_done = Command(), 0
    for tick in range(math.ceil(time_limit(plan, start, limits) / TICK)):
        time, odometry = tick * TICK, base.odometry()
        odometry = localiser.estimate(odometry) if localiser else odometry
        scan = base.scan()
        command = driver.step(*odometry) if scan is None else driver.step(*odometry, scan=scan)
        if command.status in (Status.STOPPED, Status.FAILED) and command.cause != last.cause:
            stops.append(Stop(time, command.reason))
        truth.append((time, *base.true_state()[1:]))
        seen.append((time, *odometry[1:]))
        commands.append(last := command)
        if command.status in (Status.ARRIVED, Status.FAILED) and command[:2] == (0.0, 0.0):
            ticks_done += 1
            if ticks_done > COASTING_TICKS:
                break
        base.command(command.linear, command.angular)
        base.advance(TICK)

    states = np.array(truth)
    arrival = arrival_index(states, plan)
    # Up to the timed arrival, which leaves out only the last braking and the final turn.
    learned = [command.learned for command in commands[:arrival]]
    return Run(
        name=name,
        controller=controller,
        status=_outcome(last.status, reached=arrival is not None),
        plan=plan,
        states=states,
        commands=np.column_stack([states[:, 0], [command[:2] for command in commands]]),
        stops=tuple(stops),
        contacts=base.contacts,
        learned_share=float(np.mean(learned)) if any(learned) else None,
        odometry=np.array(seen),
    )


def _outcome(status: Status, reached: bool) -> str:
    if status is Status.ARRIVED and not reached:
        return MISSED
    return str(status) if status in (Status.ARRIVED, Status.FAILED) else TIMEOUT
