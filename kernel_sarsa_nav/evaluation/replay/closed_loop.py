"""From a fit to a better policy: the fitted robot, and the recorded routes driven on it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.run import Run
from kernel_sarsa_nav.evaluation.baselines import PurePursuit
from kernel_sarsa_nav.evaluation.drive import PathController, drive
from kernel_sarsa_nav.evaluation.replay.analysis import unattended
from kernel_sarsa_nav.evaluation.replay.fit import Fit
from kernel_sarsa_nav.formats.bags.recording import route_of
from kernel_sarsa_nav.navigator import Navigator
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase
from kernel_sarsa_nav.task.policy import Policy


def fitted_robot(robot: Robot, fit: Fit) -> Robot:
    """The fit describes the whole base, so it must not be added to Gazebo's own response."""
    simulator = "none" if robot.simulator == "none" else "builtin"
    return replace(robot, simulator=simulator, base=fit.response or robot.base)


def drive_again(
    recorded: Sequence[Run], robot: Robot, policy: Policy | None, grid: OccupancyGrid | None = None
) -> Iterator[Run]:
    """Each run's plan, or else the route that it took, from where it began.

    The walls of `grid` are solid, and the laser sees them.
    """
    walls, robot = grid and Walls(grid=grid), robot if grid else replace(robot, sensors={})
    for run in recorded:
        plan = route_of(run.states) if run.plan is None else run.plan
        start = Pose(*run.states[0, 1:4].tolist())
        drivers: dict[str, PathController] = {"pure_pursuit": PurePursuit(robot.limits)}
        if policy is not None:
            drivers = {"kernel_sarsa": Navigator(policy, unattended(robot)), **drivers}
        for name, driver in drivers.items():
            base = WorldBase(robot, World(walls)) if walls else BuiltinBase(robot.base)
            yield drive(driver, base, plan, robot.limits, run.name, name, start)
