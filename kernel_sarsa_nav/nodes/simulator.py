"""The simulator node: any simulated base, with the topics, frames and rates of its robot."""

import math
import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry as OdometryMessage
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK, Odometry
from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.nodes.options import SimulatorOptions
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.simulation.base import SUBSTEP
from kernel_sarsa_nav.simulation.robots import open_base

TF_PERIOD = 1 / 30  # s, that of the PR2's odometry filter
ASK_AGAIN = 0.25  # s of wall time without a decision, in lockstep
LONG_WAIT = 30.0  # s of it that are worth a warning
LASER_FRAME = "base_laser_link"


class Simulator(ConfiguredNode):
    def __init__(self) -> None:
        super().__init__("simulator", "base", "interface", makes_time=True)
        self._options = options = self.declare(SimulatorOptions())
        if len(options.start) != len(Pose._fields):
            raise InputError(f"start must be x, y and yaw, not {list(options.start)}")
        if options.real_time_factor == 0 and not options.lockstep:
            raise InputError("a real_time_factor of 0 needs lockstep, or no node could keep up")
        self._base = open_base(
            self.robot,
            options.seed,
            options.world or None,
            options.physics_step,
            options.laser,
            **({"gui": True} if options.gui else {}),
        )
        self._base.reset(Pose(*options.start))
        self._advertise()
        if hasattr(self._base, "place_box"):
            self._offer_box(self._base)
        if options.lockstep:
            self._run_in_lockstep()
        else:
            self._run_paced()
        pace = "in lockstep" if options.lockstep else f"at {options.real_time_factor:g}× real time"
        self.get_logger().info(f"Ready, simulating {self.robot.name} {pace}")

    def close(self) -> None:
        self._base.close()

    def _advertise(self) -> None:
        interface = self.robot.interface
        self._clock_topic = self.create_publisher(Clock, "/clock", 10)
        self._odometry = self.create_publisher(OdometryMessage, interface.odom_topic, 10)
        self._scans = self.create_publisher(LaserScan, interface.scan_topic, 10)
        self._scan_time = self._tf_due = -math.inf
        if self.robot.guard.require_run_stop:
            run_stop = self.create_publisher(Bool, interface.run_stop_topic, topics.LATCHED)
            run_stop.publish(Bool(data=False))
            self.every(1.0, lambda: run_stop.publish(Bool(data=False)))
        self._tf: Any = None
        if topics.TFMessage is not None:
            self._tf = self.create_publisher(topics.TFMessage, "/tf", 100)
            static = self.create_publisher(topics.TFMessage, "/tf_static", topics.LATCHED)
            base = messages.header(0.0, interface.base_frame)
            mounts = {LASER_FRAME: Pose(*interface.laser_pose), "base_link": Pose()}
            mounts.pop(interface.base_frame, None)
            transforms = [messages.transform_message(v, base, k) for k, v in mounts.items()]
            static.publish(topics.TFMessage(transforms=transforms))

    def _offer_box(self, base: Any) -> None:
        def place(message: PointStamped) -> None:
            try:
                if math.isfinite(message.point.x + message.point.y):
                    base.place_box(message.point.x, message.point.y)
            except InputError as error:
                self.get_logger().warning(str(error))

        def remove(request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            base.remove_box()
            response.success = True
            return response

        self.create_subscription(PointStamped, "box", place, topics.RELIABLE)
        self.create_service(Trigger, "remove_box", remove)

    def _run_paced(self) -> None:
        interface = self.robot.interface
        period = round(1 / interface.odom_rate / SUBSTEP) * SUBSTEP

        def obey(message: Any) -> None:
            velocities = messages.read_velocities(message)
            if all(map(math.isfinite, velocities)):
                self._base.command(*velocities)

        kind = messages.command_type(interface.stamped_commands)
        self.create_subscription(kind, interface.command_topic, obey, topics.NEWEST)
        # A late timer skips its calls, so a slow machine slows the clock and sends no bursts.
        self.every(period / self._options.real_time_factor, lambda: self._advance(period))

    def _run_in_lockstep(self) -> None:
        self._episode: int | None = None
        self._asked_at = time.monotonic()
        self._publish()
        self.create_subscription(DiagnosticStatus, topics.DECISION, self._on_decision, 10)
        self.every(ASK_AGAIN, self._ask_again)

    def _on_decision(self, message: DiagnosticStatus) -> None:
        decision, options = messages.read_decision(message), self._options
        if decision.time != messages.seconds(self._sample.header.stamp):
            return
        if options.vary and decision.episode != self._episode:
            self._episode = decision.episode
            self._base.vary()
        self._base.command(decision.command.linear, decision.command.angular)
        if options.real_time_factor:
            time.sleep(max(self._asked_at + TICK / options.real_time_factor - time.monotonic(), 0))
        self._asked_at = time.monotonic()
        self._advance(TICK)

    def _ask_again(self) -> None:
        waited = time.monotonic() - self._asked_at
        if waited > ASK_AGAIN:
            self._odometry.publish(self._sample)
        if waited > LONG_WAIT:
            self.get_logger().warning(
                f"No decision for {waited:.0f} s; time waits for the learner and the follower",
                throttle_duration_sec=LONG_WAIT,
            )

    def _advance(self, seconds: float) -> None:
        self._base.advance(seconds)
        self._publish()

    def _publish(self) -> None:
        interface, odometry = self.robot.interface, self._base.odometry()
        # Like the PR2's, odometry whose frame is not in TF names no child frame.
        child_frame = interface.base_frame if interface.tf_odom_frame == "odom" else ""
        self._sample = messages.odometry_message(odometry, "odom", child_frame)
        if self._clock_topic.get_subscription_count():  # in training, nobody listens
            self._clock_topic.publish(Clock(clock=self._sample.header.stamp))
        if self._tf and self._tf.get_subscription_count() and odometry.time >= self._tf_due:
            self._tf_due = max(self._tf_due + TF_PERIOD, odometry.time)
            self._publish_tf(odometry)
        scan = self._base.scan()
        if scan is not None and scan.time != self._scan_time:
            self._scan_time = scan.time
            self._scans.publish(messages.scan_message(scan, LASER_FRAME))
        self._odometry.publish(self._sample)

    def _publish_tf(self, odometry: Odometry) -> None:
        interface, map_frame = self.robot.interface, self._options.map_frame
        links = [(odometry.pose, interface.tf_odom_frame, interface.base_frame)]
        if map_frame:
            correction = self._base.true_state().pose.compose(odometry.pose.inverse())
            links.append((correction, map_frame, interface.tf_odom_frame))
        transforms = [
            messages.transform_message(pose, messages.header(odometry.time, parent), child)
            for pose, parent, child in links
        ]
        self._tf.publish(topics.TFMessage(transforms=transforms))
