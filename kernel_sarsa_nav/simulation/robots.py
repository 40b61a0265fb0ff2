"""The simulated base that stands in for a robot."""

from pathlib import Path

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.simulation.base import Base
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.sensors import SimulatedSensors
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

TRAINING_PHYSICS_STEP = 0.01  # s


def check_simulator(robot: Robot, world: str | Path | None) -> None:
    """Raise `InputError` if `open_base` cannot simulate this robot in this Gazebo world."""
    if robot.simulator == "gazebo_classic":
        raise InputError("Gazebo Classic runs only through ros2 launch; use the robot gazebo")
    if world is not None and robot.simulator != "gazebo":
        raise InputError(f"a world needs the robot gazebo; give {robot.name} a map instead")


def open_base(
    robot: Robot,
    seed: int = 0,
    world: str | Path | None = None,
    physics_step: float | None = None,
    laser: bool = False,
    gui: bool = False,
    scene: World | None = None,
) -> Base:
    """Gazebo if the robot names it; for any other, the built-in base with its response.

    Args:
        seed: Of the base's and the laser's noise.
        world: For Gazebo: a bundled world's name, or an SDF file.
        physics_step: Gazebo's, in s.
        laser, gui: Whether Gazebo renders the laser, and shows its window.
        scene: Solid walls, boxes and people. It also gives the built-in base its laser.

    Raises:
        InputError: The robot's simulator cannot do what is asked.
    """
    check_simulator(robot, world)
    if robot.simulator == "gazebo":
        from kernel_sarsa_nav.simulation.gazebo import GazeboBase

        step = physics_step or TRAINING_PHYSICS_STEP
        sensors = (
            SimulatedSensors(robot, scene or World(), seed) if laser and robot.sensors else None
        )
        return GazeboBase(robot.base, seed, world, step, laser, gui, scene, sensors)
    return BuiltinBase(robot.base, seed) if scene is None else WorldBase(robot, scene, seed)
