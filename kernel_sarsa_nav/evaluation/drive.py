"""One controller drives one simulated base: along a plan, to a goal, or on a mission.

The controller sees odometry and scans. The `Run` holds the true state, and an arrival counts
only if the true state bears it out.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol, cast

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import GOAL_TOLERANCE, Limits
from kernel_sarsa_nav.core.records import TICK, Status
from kernel_sarsa_nav.core.run import Run, Visit
from kernel_sarsa_nav.evaluation.closed_loop import COASTING_TICKS, ClosedLoop, Stepper
from kernel_sarsa_nav.evaluation.metrics import arrival_index
from kernel_sarsa_nav.evaluation.tally import with_places
from kernel_sarsa_nav.missions.executor import MissionExecutor
from kernel_sarsa_nav.missions.mission import Mission, MissionSettings
from kernel_sarsa_nav.missions.progress import ARRIVED, MissionProgress
from kernel_sarsa_nav.missions.tour import VISITS_KEPT, GoalTaker
from kernel_sarsa_nav.simulation.base import Base
from kernel_sarsa_nav.simulation.localiser import Localiser
from kernel_sarsa_nav.simulation.scene import start_pose

TIMEOUT = "timeout"  # the status of a run that neither arrived nor failed in time
MISSED = "missed"  # of one whose controller claims an arrival that the true state denies
SPARE_TIME = 40.0  # s allowed beyond three times the plan's length at top speed
TRIP_TIME = 600.0  # s allowed for finding the way to a goal


class PathController(Stepper, Protocol):
    """A `Navigator` or a baseline."""

    def follow(self, poses: ArrayLike) -> None:
        """Drive along (N, 2) x y or (N, 3) x y yaw."""


class GoalController(Stepper, GoalTaker, Protocol):
    """A `Navigator`, or a baseline behind a planner."""


def journey_length(plan: Array, start: Pose) -> float:
    """Metres from `start` to the plan's first point, and along it to the last."""
    return float(np.hypot(*np.diff(plan[:, :2], axis=0, prepend=[start[:2]]).T).sum())


def time_limit(plan: Array, start: Pose, limits: Limits) -> float:
    """Seconds after which a drive along `plan` counts as a timeout."""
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
    *,
    avoid: bool = False,
    seconds: float | None = None,
    tolerance: float = GOAL_TOLERANCE,
) -> Run:
    """Follow `plan` with a driver that is at rest.

    Args:
        limits: Its top speed sets the time limit, unless `seconds` does.
        name, controller: The run's labels.
        start: By default, `start_pose(plan)`.
        localiser: Adds its error to the pose that the driver sees.
        avoid: Passed to a `Navigator`'s `follow`.
        tolerance: The driver's goal tolerance in m, if it is wider than the usual one.

    Returns:
        A run whose status is arrived, failed, missed or timeout.
    """
    start = start_pose(plan) if start is None else Pose(*start)
    loop = ClosedLoop(driver, base, start, localiser)
    driver.follow(plan, **({"avoid": True} if avoid else {}))
    loop.run_to_end(time_limit(plan, start, limits) if seconds is None else seconds)
    return replace(_judged(loop, plan, name, controller, tolerance), plan=plan)


def drive_to(
    driver: GoalController,
    base: Base,
    start: Pose,
    goal: Sequence[float],
    name: str = "goal",
    controller: str = "kernel_sarsa",
    localiser: Localiser | None = None,
    *,
    seconds: float = TRIP_TIME,
    tolerance: float = GOAL_TOLERANCE,
) -> Run:
    """Find the way from `start` to `goal`, which is x, y and perhaps a yaw. Else as `drive`.

    Raises:
        InputError: The driver refuses the goal.
    """
    loop = ClosedLoop(driver, base, start, localiser)
    driver.go_to(*goal)
    loop.run_to_end(seconds)
    return _judged(loop, np.array([goal[:2]]), name, controller, tolerance)


def drive_mission(
    loop: ClosedLoop,
    mission: Mission,
    name: str = "mission",
    controller: str = "kernel_sarsa",
    *,
    seconds: float = math.inf,
    settings: MissionSettings | None = None,
    tolerance: float = GOAL_TOLERANCE,
    on_tick: Callable[[MissionProgress, Visit | None], object] | None = None,
) -> Run:
    """Run `mission` in a loop whose driver is a `GoalController`.

    Its tasks are done at once, and the battery never runs low.

    Args:
        seconds: When to give up. A mission that goes on for ever needs it.
        tolerance: A visit that is claimed from further than this, in m, is `missed`.
        on_tick: Is told the progress after every tick, and any visit that has just ended.

    Returns:
        A run with its visits. It has `arrived` only if every visit has; otherwise it has
        `failed`, or, if it has an end and did not reach it, ended in a `timeout`.

    Raises:
        InputError: The driver's `check_place` refuses a place. Nothing has moved.
    """
    tasks = dict.fromkeys(mission.tasks, lambda place: True)
    executor = MissionExecutor(cast(GoalController, loop.driver), tasks=tasks)
    executor.start(mission, settings)
    visits: list[Visit] = []

    def update() -> bool:
        if visit := executor.update(loop.time, loop.command):
            away = math.dist(loop.state[1:3], visit.position or ())
            if visit.status == ARRIVED and away > tolerance:
                visit = visit._replace(status=MISSED, reason=f"it stopped {away:.2f} m away")
            visits.append(visit)
            del visits[: 0 if mission.laps else -VISITS_KEPT]
        if on_tick:
            on_tick(executor.progress, visit)
        return not executor.active

    if ended := loop.run(seconds, update):
        loop.run(COASTING_TICKS * TICK)
    status = mission_status(visits) if ended or (visits and not mission.laps) else TIMEOUT
    learned = [command.learned for command in loop.commands if command.linear]
    share = float(np.mean(learned)) if any(learned) else None
    run = loop.result(name, controller, status, visits=tuple(visits), learned_share=share)
    return with_places(run, mission)


def mission_status(visits: Sequence[Visit]) -> str:
    """The status of a run whose mission has ended with these visits."""
    return str(Status.ARRIVED if all(v.status == ARRIVED for v in visits) else Status.FAILED)


def _judged(loop: ClosedLoop, plan: Array, name: str, controller: str, tolerance: float) -> Run:
    status = loop.command.status
    ended = status in (Status.ARRIVED, Status.FAILED)
    run = loop.result(name, controller, str(status) if ended else TIMEOUT)
    arrival = arrival_index(run.states, plan)
    near = math.dist(loop.state[1:3], plan[-1, :2]) <= tolerance
    if status is Status.ARRIVED and arrival is None and not near:
        run = replace(run, status=MISSED, arrived_at=None)
    # Up to the timed arrival, which leaves out only the last braking and the final turn.
    learned = [command.learned for command in loop.commands][:arrival]
    return replace(run, learned_share=float(np.mean(learned)) if any(learned) else None)
