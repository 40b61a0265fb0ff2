"""Starts the learner, the waypoint follower and, unless the robot is real, its simulator.

ros2 launch kernel_sarsa_nav navigate.launch.py --show-args
"""

import signal
import sys
from pathlib import Path

from ament_index_python import PackageNotFoundError, get_package_share_directory
from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetEnvironmentVariable,
    Shutdown,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.logging import get_logger
from launch_ros.actions import Node

from kernel_sarsa_nav.core.errors import KsnavError
from kernel_sarsa_nav.core.resources import CONFIG
from kernel_sarsa_nav.nodes import node_environment
from kernel_sarsa_nav.nodes.bringup.misspellings import unknown_argument_warnings
from kernel_sarsa_nav.nodes.bringup.wiring import LaunchArguments, wire

DECLARATIONS = LaunchArguments.declarations()
REMEDIES = {
    "gazebo_ros": "on Humble, apt install ros-humble-gazebo-ros-pkgs; later, use robot:=gazebo",
    "rviz2": "apt install ros-$ROS_DISTRO-rviz2, or drop rviz:=true",
}


def end_all(event, context):
    """The learner then sends its zero command and saves. Raising sets the exit status."""
    if context.is_shutdown:
        return None
    if event.returncode < 0:
        raise KsnavError(f"{event.process_name} died: {signal.strsignal(-event.returncode)}")
    if event.returncode > 0:
        raise KsnavError(f"{event.process_name} failed; its last line above says why")
    return Shutdown(reason=f"{event.process_name} has ended")


def require(package):
    """Before anything starts: launch does not clean up after a failure half-way."""
    try:
        get_package_share_directory(package)
    except PackageNotFoundError:
        raise KsnavError(f"{package} is not installed; {REMEDIES[package]}") from None


def gazebo_classic(world, gui):
    folder = Path(get_package_share_directory("gazebo_ros")) / "launch"

    def include(name, **arguments):
        source = PythonLaunchDescriptionSource(str(folder / name))
        action = IncludeLaunchDescription(source, launch_arguments=arguments.items())
        offline = SetEnvironmentVariable("GAZEBO_MODEL_DATABASE_URI", "")
        # It has arguments named record, seed and params_file too, which must not inherit ours.
        return GroupAction([offline, action], forwarding=False)

    clock = str(CONFIG / "params" / "gazebo_classic.yaml")
    return [
        include("gzserver.launch.py", world=str(world), params_file=clock, server_required="true"),
        *([include("gzclient.launch.py")] if gui else []),
    ]


def warn_of_misspellings(context):
    included = Path(__file__).name not in [Path(word).name for word in sys.argv]
    for warning in unknown_argument_warnings(context.launch_configurations, DECLARATIONS, included):
        get_logger("kernel_sarsa_nav").warning(warning)


def start(context):
    warn_of_misspellings(context)
    words = {name: context.launch_configurations[name] for name in DECLARATIONS}
    arguments = LaunchArguments.from_text(words)
    wiring = wire(arguments)
    for package in REMEDIES.keys() & {node.package for node in wiring.nodes}:
        require(package)
    files = [wiring.params_file] if wiring.params_file else []
    nodes = [
        Node(
            package=node.package,
            executable=node.executable,
            namespace=wiring.namespace or None,
            arguments=list(node.arguments),
            parameters=[node.parameters, *files] if node.parameters else None,
            remappings=wiring.remappings,
            additional_env=node_environment(),
            output="screen",
            on_exit=end_all if node.essential else None,
        )
        for node in wiring.nodes
    ]
    if wiring.classic_world is not None:
        return [*gazebo_classic(wiring.classic_world, arguments.gui), *nodes]
    return nodes


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(
            name,
            default_value=str(declaration.default).lower(),
            description=declaration.description,
            choices=list(declaration.choices) or None,
        )
        for name, declaration in DECLARATIONS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])
