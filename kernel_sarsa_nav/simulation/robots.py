"""The simulated base that stands in for a robot."""

from pathlib import Path

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.simulation.base import Base
from kernel_sarsa_nav.simulation.builtin import BuiltinBase

TRAINING_PHYSICS_STEP = 0.01  # s


def open_base(
    robot: Robot,
    seed: int = 0,
    world: str | Path | None = None,
    physics_step: float | None = None,
    laser: bool = False,
    gui: bool = False,
) -> Base:
    """Gazebo if the robot names it; for any other, the built-in base with its response."""
    if robot.simulator == "gazebo":
        from kernel_sarsa_nav.simulation.gazebo import GazeboBase

        step = physics_step or TRAINING_PHYSICS_STEP
        return GazeboBase(robot.base, seed, world=world, physics_step=step, laser=laser, gui=gui)
    if robot.simulator == "gazebo_classic":
        raise InputError("Gazebo Classic runs only through ros2 launch; use the robot gazebo")
    if world is not None:
        raise InputError(f"the robot {robot.name} drives on open floor; a world needs gazebo")
    return BuiltinBase(robot.base, seed)
