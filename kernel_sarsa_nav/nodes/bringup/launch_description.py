"""Turns the wiring into what `ros2 launch` runs. Only the launch files import this."""

import signal
import sys
from functools import partial
from pathlib import Path
from typing import Any

from ament_index_python import PackageNotFoundError, get_package_share_directory
from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
    SetEnvironmentVariable,
    Shutdown,
)
from launch.event_handlers import OnProcessIO
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.logging import get_logger
from launch_ros.actions import Node

from kernel_sarsa_nav.core.errors import KsnavError
from kernel_sarsa_nav.core.resources import CONFIG
from kernel_sarsa_nav.nodes import FOLLOWER_READY, local_network, node_environment
from kernel_sarsa_nav.nodes.bringup.arguments import LaunchArguments, as_text
from kernel_sarsa_nav.nodes.bringup.misspellings import unknown_argument_warnings
from kernel_sarsa_nav.nodes.bringup.specs import PACKAGE, NodeSpec, Wiring
from kernel_sarsa_nav.nodes.bringup.wiring import wire

DECLARATIONS = LaunchArguments.declarations()
REMEDIES = {
    "gazebo_ros": "on Humble, apt install ros-humble-gazebo-ros-pkgs; later, use robot:=gazebo",
    "rviz2": "apt install ros-$ROS_DISTRO-rviz2, or drop rviz:=true",
}
NAV2_REMEDY = "apt install ros-$ROS_DISTRO-navigation2"


def describe(launch_file: str, nav2: str = "", **defaults: str) -> LaunchDescription:
    """The description for the file at `launch_file`. `nav2` is as for `wire`."""
    arguments = [
        DeclareLaunchArgument(
            name,
            default_value=defaults.get(name, as_text(declaration.default)),
            # Launch's own `choices` would insist on the letter case.
            description=f"{declaration.description} {'|'.join(declaration.choices)}".strip(),
        )
        for name, declaration in DECLARATIONS.items()
    ]
    start = partial(_start, Path(launch_file).name, nav2)
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def _start(file_name: str, nav2: str, context: Any) -> list[Any]:
    given = context.launch_configurations
    included = file_name not in [Path(word).name for word in sys.argv]
    for warning in unknown_argument_warnings(given, DECLARATIONS, included):
        get_logger(PACKAGE).warning(warning)
    arguments = LaunchArguments.from_text({name: given[name] for name in DECLARATIONS})
    wiring = wire(arguments, nav2=nav2)
    for node in wiring.nodes:
        _require(node.package)
    if wiring.simulated and "ROS_LOCALHOST_ONLY" in local_network():
        get_logger(PACKAGE).info("To reach this simulation, export ROS_LOCALHOST_ONLY=1")
    actions = [_node(node, wiring) for node in wiring.nodes if not node.after_follower]
    if later := [_node(node, wiring) for node in wiring.nodes if node.after_follower]:
        actions.insert(0, _when_follower_is_ready(later))
    if wiring.classic_world is not None:
        return [*_gazebo_classic(wiring.classic_world, arguments.gui), *actions]
    return actions


def _require(package: str) -> None:
    """Before anything starts: launch does not clean up after a failure half-way."""
    try:
        get_package_share_directory(package)
    except PackageNotFoundError:
        remedy = NAV2_REMEDY if package.startswith("nav2") else REMEDIES.get(package, "build it")
        raise KsnavError(f"{package} is not installed; {remedy}") from None


def _node(node: NodeSpec, wiring: Wiring) -> Node:
    # ROS lets the section that it saw last win, so ours must be a single one, and the first.
    sources = [node.parameters, wiring.params_file]
    return Node(
        package=node.package,
        executable=node.executable,
        name=node.name or None,
        namespace=wiring.namespace or None,
        arguments=list(node.arguments),
        parameters=[source for source in sources if source] if node.parameters else None,
        remappings=wiring.remappings,
        additional_env=node_environment() | (local_network() if wiring.simulated else {}),
        output="screen",
        on_exit=_end_all if node.essential else None,
    )


def _when_follower_is_ready(actions: list[Any]) -> RegisterEventHandler:
    waiting = [actions]

    def read(event: Any) -> list[Any] | None:
        return waiting.pop() if waiting and FOLLOWER_READY.encode() in event.text else None

    return RegisterEventHandler(OnProcessIO(on_stdout=read, on_stderr=read))


def _end_all(event: Any, context: Any) -> Shutdown | None:
    """The learner then sends its zero command and saves. Raising sets the exit status."""
    if context.is_shutdown:
        return None
    if event.returncode < 0:
        raise KsnavError(f"{event.process_name} died: {signal.strsignal(-event.returncode)}")
    if event.returncode > 0:
        raise KsnavError(f"{event.process_name} failed; its last line above says why")
    return Shutdown(reason=f"{event.process_name} has ended")


def _gazebo_classic(world: Path, gui: bool) -> list[GroupAction]:
    folder = Path(get_package_share_directory("gazebo_ros")) / "launch"

    def include(name: str, **arguments: str) -> GroupAction:
        source = PythonLaunchDescriptionSource(str(folder / name))
        action = IncludeLaunchDescription(source, launch_arguments=arguments.items())
        variables = local_network() | {"GAZEBO_MODEL_DATABASE_URI": ""}
        offline = [SetEnvironmentVariable(*variable) for variable in variables.items()]
        # It has arguments named record, seed and params_file too, which must not inherit ours.
        return GroupAction([*offline, action], forwarding=False)

    clock = str(CONFIG / "params" / "gazebo_classic.yaml")
    return [
        include("gzserver.launch.py", world=str(world), params_file=clock, server_required="true"),
        *([include("gzclient.launch.py")] if gui else []),
    ]
