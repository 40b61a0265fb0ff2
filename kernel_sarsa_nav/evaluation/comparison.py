"""A policy and the baselines on the same plans and the same base."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.run import Run
from kernel_sarsa_nav.evaluation.baselines import PurePursuit, PursuitSettings
from kernel_sarsa_nav.evaluation.drive import drive
from kernel_sarsa_nav.evaluation.metrics import score
from kernel_sarsa_nav.navigator import Navigator
from kernel_sarsa_nav.simulation.base import Base
from kernel_sarsa_nav.task.policy import Policy

LEARNED, BASELINE = "kernel_sarsa", "pure_pursuit"
Row = dict[str, Any]


def policy_runs(
    policy: Policy, robot: Robot, base: Base, plans: Mapping[str, Array]
) -> Iterator[Run]:
    """The policy on each plan in turn. The laser guard is on if the base has a laser."""
    for name, plan in plans.items():
        navigator = Navigator(policy, unattended(robot))
        yield drive(navigator, base, plan, capped_limits(robot), name, LEARNED)


def pursuit_runs(
    settings: PursuitSettings, robot: Robot, base: Base, plans: Mapping[str, Array]
) -> Iterator[Run]:
    """Pure pursuit with the given settings, on each plan in turn."""
    limits = capped_limits(robot)
    for name, plan in plans.items():
        yield drive(PurePursuit(limits, settings), base, plan, limits, name, BASELINE)


def rows_of(runs: Iterable[Run], limits: Limits) -> list[Row]:
    """The figures of each run, as JSON and CSV name them."""
    return [
        {
            "plan": run.name,
            "controller": run.controller,
            "status": run.status,
            **score(run, limits)._asdict(),
            "contacts": run.contacts,
            "learned_share": run.learned_share,
            "stops": "; ".join(dict.fromkeys(stop.reason for stop in run.stops)),
        }
        for run in runs
    ]


def summarise(rows: Sequence[Row]) -> Row:
    """One controller's runs together. Those that did not arrive are in every figure too."""
    return {
        "runs": len(rows),
        "arrivals": sum(row["status"] == "arrived" for row in rows),
        "mean_time_s": fmean(row["time_s"] for row in rows),
        "mean_rms_m": fmean(row["cross_track_rms_m"] or 0.0 for row in rows),
        "mean_max_m": fmean(row["cross_track_max_m"] or 0.0 for row in rows),
        "worst_m": max(row["cross_track_max_m"] or 0.0 for row in rows),
        "mean_steering_change_rad_s2": fmean(row["steering_change_rad_s2"] or 0.0 for row in rows),
        "contacts": sum(row["contacts"] for row in rows),
    }


def unattended(robot: Robot, sees: bool = False) -> Robot:
    """`robot` with no run-stop and nobody to enable it. Its laser is checked if scans come.

    It keeps its listed sensors only if it `sees`: if its base was opened with the laser on.
    One without a pose is always left out, as only the real robot's TF knows where it is.
    """
    guard = replace(robot.guard, require_scan=False, require_run_stop=False, start_enabled=True)
    sensors = {name: sensor for name, sensor in robot.sensors.items() if sees and sensor.pose}
    return replace(robot, guard=guard, sensors=sensors)


def capped_limits(robot: Robot) -> Limits:
    """The robot's speed cap binds both controllers."""
    slowest = Limits.declarations()["max_linear_velocity"].limits or (0.0,)
    top = min(robot.limits.max_linear_velocity, max(robot.guard.speed_cap, slowest[0]))
    return replace(robot.limits, max_linear_velocity=top)
