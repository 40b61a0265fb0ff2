"""The simulator node: any simulated base, with the topics, frames and rates of its robot."""

import math
import time
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PointStamped
from nav_msgs.msg import Odometry as OdometryMessage
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool, Int32
from std_srvs.srv import Trigger

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK, Odometry
from kernel_sarsa_nav.core.scene_settings import SceneSettings
from kernel_sarsa_nav.core.sensors import LASER_HEIGHT
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.formats.missions import read_mission
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.nodes.options import SimulatorOptions
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.nodes.simulated_amcl import SimulatedAmcl
from kernel_sarsa_nav.nodes.simulated_sensor_topics import SimulatedSensorTopics
from kernel_sarsa_nav.simulation.base import SUBSTEP
from kernel_sarsa_nav.simulation.localiser import Localiser
from kernel_sarsa_nav.simulation.robots import open_base
from kernel_sarsa_nav.simulation.scene import Scene
from kernel_sarsa_nav.simulation.world_base import WorldBase

TF_PERIOD = 1 / 30  # s, that of the PR2's odometry filter
ASK_AGAIN = 0.25  # s of wall time without a decision, in lockstep
LONG_WAIT = 30.0  # s of it that are worth a warning
LASER_FRAME = "base_laser_link"


class Simulator(ConfiguredNode):
    """Takes commands, and publishes the clock, odometry, scans and TF. It logs every contact."""

    def __init__(self) -> None:
        super().__init__("simulator", "base", "interface", "laser", makes_time=True)
        self._options = options = self.declare(SimulatorOptions())
        settings = self.declare(SceneSettings())
        if len(options.start) not in (0, len(Pose._fields)):
            raise InputError(f"start must be x, y and yaw, not {list(options.start)}")
        if options.real_time_factor == 0 and not options.lockstep:
            raise InputError("a real_time_factor of 0 needs lockstep, or no node could keep up")
        if settings.localiser_error and not options.map_frame:
            raise InputError("a localiser_error needs a map_frame, in which the pose is wrong")
        self._localiser = Localiser(options.seed, settings.localiser_error)
        self._open_base(settings)
        self._contacts = 0
        self._advertise()
        if options.map_frame:
            SimulatedAmcl(self, self._base, self._localiser, options.map_frame)
        if hasattr(self._base, "place_box"):
            self._offer_box(self._base)
        if options.lockstep:
            self._run_in_lockstep()
        else:
            self._run_paced()
        pace = "in lockstep" if options.lockstep else f"at {options.real_time_factor:g}× real time"
        self.get_logger().info(f"Ready, simulating {self.robot.name} {pace}")

    def close(self) -> None:
        """End the simulation."""
        self._base.close()

    def _open_base(self, settings: SceneSettings) -> None:
        options = self._options
        grid = read_map(options.map) if options.map else None
        plan = read_plan(options.plan).poses if options.plan else None
        places = read_mission(options.mission).positions if options.mission else ()
        start = Pose(*options.start) if options.start else None
        scene = Scene(self.robot, grid, places, plan, start, options.seed)
        needs_world = options.laser and self.robot.simulator != "gazebo"
        world = scene.world(settings) if grid or settings.has_obstacles or needs_world else None
        self._base = open_base(
            self.robot,
            options.seed,
            options.world or None,
            options.physics_step,
            options.laser,
            options.gui,
            world,
        )
        self._base.reset(scene.start)
        # Gazebo's laser has a rate of its own; the built-in one sweeps whenever it is asked.
        self._scan_period = TICK if isinstance(self._base, WorldBase) else 0.0

    def _advertise(self) -> None:
        interface = self.robot.interface
        self._clock_topic = self.create_publisher(Clock, "/clock", 10)
        self._odometry = self.create_publisher(OdometryMessage, interface.odom_topic, 10)
        self._truth = self.create_publisher(OdometryMessage, topics.GROUND_TRUTH, topics.TRUTH)
        self._scans = self.create_publisher(LaserScan, interface.scan_topic, 10)
        self._contact_count = self.create_publisher(Int32, topics.CONTACTS, topics.LATCHED)
        self._scan_time = self._tf_due = -math.inf
        if self.robot.guard.require_run_stop:
            run_stop = self.create_publisher(Bool, interface.run_stop_topic, topics.LATCHED)
            run_stop.publish(Bool(data=False))
            self.every(1.0, lambda: run_stop.publish(Bool(data=False)))
        self._tf: Any = topics.TFMessage and self.create_publisher(topics.TFMessage, "/tf", 100)
        sensors = getattr(self._base, "sensors", None)
        self._sensors = SimulatedSensorTopics(self, sensors, self._tf) if sensors else None
        if self._tf:
            static = self.create_publisher(topics.TFMessage, "/tf_static", topics.LATCHED)
            base = messages.header(0.0, interface.base_frame)
            x, y, yaw = interface.laser_pose
            mounts = {LASER_FRAME: (x, y, LASER_HEIGHT, 0.0, 0.0, yaw), "base_link": (0.0,) * 6}
            mounts.pop(interface.base_frame, None)
            transforms = [messages.mount_message(v, base, k) for k, v in mounts.items()]
            transforms += self._sensors.mounts() if self._sensors else []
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
        before, self._contacts = self._contacts, self._base.contacts  # an initial pose resets it
        if self._contacts > before:
            self._log_contact()

    def _log_contact(self) -> None:
        contact = self._base.contact_log[-1]
        self._contact_count.publish(Int32(data=self._contacts))
        blame = "the robot's fault" if contact.at_fault else "something walked into the robot"
        place = f"({contact.x:.2f}, {contact.y:.2f})"
        self.get_logger().warning(f"Contact {self._contacts} at {place}: {blame}")

    def _publish(self) -> None:
        odometry = self._base.odometry()
        self._sample = self._odometry_message(odometry)
        if self._clock_topic.get_subscription_count():  # in training, nobody listens
            self._clock_topic.publish(Clock(clock=self._sample.header.stamp))
        if self._tf and self._tf.get_subscription_count() and odometry.time >= self._tf_due:
            self._tf_due = max(self._tf_due + TF_PERIOD, odometry.time)
            self._publish_tf(odometry)
        due = self._options.laser and odometry.time - self._scan_time > self._scan_period - 1e-6
        scan = self._base.scan() if due else None
        if scan is not None and scan.time != self._scan_time:
            self._scan_time = scan.time
            self._scans.publish(messages.scan_message(scan, LASER_FRAME))
        if self._sensors is not None:
            self._sensors.publish(self._base.true_state())
        self._publish_truth()
        self._odometry.publish(self._sample)

    def _publish_truth(self) -> None:
        frames = self._options.map_frame or "world", self.robot.interface.base_frame
        self._truth.publish(messages.odometry_message(self._base.true_state(), *frames))

    def _odometry_message(self, odometry: Odometry) -> OdometryMessage:
        interface, map_frame = self.robot.interface, self._options.map_frame
        if map_frame and not self._tf:  # nothing else can carry the localiser's pose
            estimate = self._localiser.estimate(self._base.true_state(), odometry)
            return messages.odometry_message(estimate, map_frame, interface.base_frame)
        # Like the PR2's, odometry whose frame is not in TF names no child frame.
        child_frame = interface.base_frame if interface.tf_odom_frame == "odom" else ""
        return messages.odometry_message(odometry, "odom", child_frame)

    def _publish_tf(self, odometry: Odometry) -> None:
        interface, map_frame = self.robot.interface, self._options.map_frame
        links = [(odometry.pose, interface.tf_odom_frame, interface.base_frame)]
        if map_frame:
            correction = self._localiser.map_to_odom(self._base.true_state(), odometry.pose)
            links.append((correction, map_frame, interface.tf_odom_frame))
        transforms = [
            messages.transform_message(pose, messages.header(odometry.time, parent), child)
            for pose, parent, child in links
        ]
        self._tf.publish(topics.TFMessage(transforms=transforms))
