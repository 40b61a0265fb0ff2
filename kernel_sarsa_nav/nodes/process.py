"""A node's life as a process: parameters, signals, and an end that can still publish."""

import os
import signal
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import Empty

from kernel_sarsa_nav.core.errors import InputError, KsnavError
from kernel_sarsa_nav.core.robot import SECTIONS, Robot, load_robot
from kernel_sarsa_nav.core.settings import Declaration, Settings
from kernel_sarsa_nav.nodes import LAUNCHER, options, simulated_topic

try:
    from rclpy import event_handler as events
except ImportError:  # Humble
    from rclpy import qos_event as events  # type: ignore[no-redef]

S = TypeVar("S", bound=Settings)

CHANGEABLE = ("speed_cap", "mission", "first_place")
REAL_ROBOT = "_real_robot"  # a hidden topic, which each node of a real robot advertises
SWITCH_INTERVAL = 2e-4  # s for which a thread that unpacks a plan can keep a tick waiting
SIGNAL_LATENCY = 0.1  # s; Python sees a signal only once the executor's wait returns
TEARDOWN_LIMIT = 10  # s for ROS to let go of a node that has closed


class ConfiguredNode(Node):
    """A node whose parameters are declared settings, and default to those of its robot.

    A simulated `robot` has a command topic that no real base listens to.
    """

    def __init__(self, name: str, *sections: str, makes_time: bool = False) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        self.finished = False
        self._warn_of_unknown_parameters()
        chosen = self.declare(options.RobotOption())
        robot = load_robot(chosen.robot)
        robot = robot if chosen.use_sensors else replace(robot, sensors={})
        changed = {section: self.declare(getattr(robot, section)) for section in sections}
        self.robot: Robot = replace(robot, **changed)
        self.sim_time: bool = self.get_parameter("use_sim_time").value
        # The system's clock can be stepped, which would blind or trip a watchdog.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(SIGNAL_LATENCY, self._end_if_orphaned, clock=steady)
        if robot.simulator != "none":
            real = self.robot.interface.command_topic
            interface = replace(self.robot.interface, command_topic=simulated_topic(real))
            self.robot = replace(self.robot, interface=interface)
            self.create_timer(SIGNAL_LATENCY, self._end_beside_a_real_robot, clock=steady)
        else:
            self.create_publisher(Empty, REAL_ROBOT, 1)
        self._watch_clock = self.get_clock() if self.sim_time and not makes_time else steady

    def declare(self, defaults: S) -> S:
        """Declare each setting as a parameter, and return the checked values."""
        given = {}
        for name in defaults.declarations():
            if self.has_parameter(name):
                given[name] = self.get_parameter(name).value
                self.undeclare_parameter(name)
        settings = defaults.updated(given)
        for name, value in settings.as_dict().items():
            declaration = settings.declarations()[name]
            self.declare_parameter(
                name, value, _descriptor(name, declaration), ignore_override=True
            )
        return settings

    # rclpy gives each topic event handlers, which double the cost of every wait. What they warn
    # of, incompatible QoS, these nodes avoid by their choice of profiles.
    def create_publisher(self, *args: Any, **kwargs: Any) -> Any:
        """As `Node`'s, without event handlers."""
        kwargs["event_callbacks"] = events.PublisherEventCallbacks(use_default_callbacks=False)
        return super().create_publisher(*args, **kwargs)

    def create_subscription(self, *args: Any, **kwargs: Any) -> Any:
        """As `Node`'s, without event handlers."""
        kwargs["event_callbacks"] = events.SubscriptionEventCallbacks(use_default_callbacks=False)
        return super().create_subscription(*args, **kwargs)

    def now(self) -> float:
        """s, for measuring silences; never compared with a message's stamp."""
        return self._watch_clock.now().nanoseconds * 1e-9

    def every(self, period: float, callback: Callable[[], None]) -> None:
        """Call `callback` each `period` seconds of the clock that `now` reads."""
        self.create_timer(period, callback, clock=self._watch_clock)

    def close(self) -> None:
        """Runs at every end but a kill, while publishing still works."""

    def _end_if_orphaned(self) -> None:
        """A launch that was killed must not leave the robot driving, with nothing to stop it."""
        try:
            os.kill(int(os.environ.get(LAUNCHER, os.getpid())), 0)  # signal 0 only asks
        except ProcessLookupError:
            self.finished = True

    def _end_beside_a_real_robot(self) -> None:
        """Our nodes for a real robot would take the simulation's goals and guidance for theirs."""
        if self.count_publishers(REAL_ROBOT):
            raise KsnavError(
                "a real robot's nodes run under the same names; "
                "simulate with namespace:=NAME, or under another ROS_DOMAIN_ID"
            )

    def _warn_of_unknown_parameters(self) -> None:
        # One file often serves all the nodes, so a name that any of them knows is no mistake.
        groups: list[Any] = [*options.ALL, *(getattr(Robot(), section) for section in SECTIONS)]
        known = {"use_sim_time", "start_type_description_service"}
        known.update(*(group.declarations() for group in groups))
        for name in self.get_parameters_by_prefix(""):
            if name not in known and not name.startswith("qos_overrides"):
                self.get_logger().warning(f"Unknown parameter {name!r}; see docs/settings.md")


def _descriptor(name: str, declaration: Declaration) -> ParameterDescriptor:
    span = "{:g} to {:g}".format(*declaration.limits) if declaration.limits else ""
    allowed = f"{', '.join(declaration.choices) or span} {declaration.unit}".strip()
    return ParameterDescriptor(
        description=declaration.description,
        additional_constraints=allowed,
        read_only=name not in CHANGEABLE,
        dynamic_typing=name in CHANGEABLE,  # so that 0 will do for 0.0
    )


def run(make_node: Callable[[], ConfiguredNode], ros_arguments: Sequence[str]) -> None:
    """Spin until the node has finished or a signal comes."""
    sys.setswitchinterval(SWITCH_INTERVAL)
    signalled = []

    def note_signal(number: int, frame: Any) -> None:
        signalled.append(number)

    # rclpy's own handlers shut the context down, after which no zero command could be sent.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, note_signal)
    try:
        rclpy.init(args=["ksnav", *ros_arguments], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(f"ROS could not start: {' '.join(str(error).split())}") from error
    try:
        node = make_node()
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        try:
            while not (signalled or node.finished):
                executor.spin_once()
        finally:
            node.close()
            _destroy_or_die(node)
    finally:
        rclpy.shutdown()


def _destroy_or_die(node: Node) -> None:
    # Some builds of Fast DDS spin for ever here if a peer leaves at the same moment. The
    # interpreter's lock is held meanwhile, so only a signal's default action can end that.
    signal.alarm(TEARDOWN_LIMIT)
    try:
        node.destroy_node()
    finally:
        signal.alarm(0)
