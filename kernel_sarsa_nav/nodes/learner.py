"""The learner node: guidance in, velocity commands out."""

import math
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import Odometry as OdometryMessage
from rcl_interfaces.msg import SetParametersResult
from rclpy.parameter import Parameter
from std_msgs.msg import Bool, Float64MultiArray
from std_srvs.srv import SetBool

from kernel_sarsa_nav.control.controller import Controller
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.records import TICK, Cause, Command, State, Status
from kernel_sarsa_nav.nodes import link_messages, messages, topics
from kernel_sarsa_nav.nodes.battery_topics import BatteryTopics
from kernel_sarsa_nav.nodes.command_topic import CommandReader, CommandWriter
from kernel_sarsa_nav.nodes.diagnostics import Diagnostics
from kernel_sarsa_nav.nodes.options import ControlOptions, LearnerOptions
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.nodes.service_relay import relay_trigger
from kernel_sarsa_nav.nodes.watchdog import Watchdog
from kernel_sarsa_nav.task.policy import Policy

if TYPE_CHECKING:
    from kernel_sarsa_nav.nodes.training_session import TrainingSession

REPEAT_PERIOD = 1 / 30  # s; several commands may be lost within the PR2's timeout of 0.2 s
SURVEY_PERIOD = 0.5  # s
STAMP = slice(4, 12)  # bytes of a serialised message that starts with a header


class LearnerNode(ConfiguredNode):
    """Answers each guidance record with the `Controller`'s command, and brakes without one."""

    def __init__(self) -> None:
        super().__init__("learner", "limits", "guard", "interface")
        self._control, options = self.declare(ControlOptions()), self.declare(LearnerOptions())
        self._practising = self._control.practises(self.robot, self.sim_time)
        self._training: TrainingSession | None = None
        self._highest_cap = math.inf  # m/s
        self._controller = self._make_controller(options)
        self._set_speed_cap(self.robot.guard.speed_cap)
        self._warned: set[str] = set()

        self._base = (CommandReader if self._control.mode == "shadow" else CommandWriter)(self)
        self._decisions = self.create_publisher(DiagnosticStatus, topics.DECISION, topics.RELIABLE)
        self._diagnostics = Diagnostics(self, self._details)
        self._connect_guard()
        relay_trigger(self, "~/improve", "waypoint_follower/improve")
        self.create_subscription(
            Float64MultiArray, topics.GUIDANCE, self._on_guidance, topics.RELIABLE
        )
        self._watchdog = Watchdog(self.now())
        self._odometry_stamp, self._odometry_at = b"", -math.inf
        if not self._control.lockstep:
            topic = self.robot.interface.odom_topic
            self.create_subscription(
                OdometryMessage, topic, self._on_odometry, topics.NEWEST, raw=True
            )
            self.every(REPEAT_PERIOD, self._watch)
        self.every(SURVEY_PERIOD, self._survey)
        top_speed = min(self._controller.speed_cap, self.robot.limits.max_linear_velocity)
        ready = f"Ready in mode {self._control.mode}, at up to {top_speed:g} m/s"
        if not self.robot.guard.start_enabled:
            ready += f"; disabled until {self.resolve_service_name('~/enable')} is called"
        self.get_logger().info(ready)
        if self._training is None:  # training names its own files
            policy = self._control.policy or self.robot.policy
            self.get_logger().info(f"Driving the robot {self.robot.name} with {policy}")
        else:
            self.get_logger().info(f"Training for the robot {self.robot.name}")

    def close(self) -> None:
        """Send zero, and save if training."""
        self._base.close()
        if self._training is not None:
            self._training.close()

    def _make_controller(self, options: LearnerOptions) -> Controller:
        limits, guard = self.robot.limits, self.robot.guard
        if self._control.mode != "train":
            return Controller(Policy.load(self._control.policy or self.robot.policy), limits, guard)
        from kernel_sarsa_nav.nodes.training_session import (
            TrainingSession,  # driving needs no compiler
        )

        self._training = TrainingSession(self, self._control, options, real=not self._practising)
        if not self._practising:
            self._highest_cap = options.learning_speed_cap
        return Controller(self._training.agent, limits, guard, trusting=self._practising)

    def _connect_guard(self) -> None:
        interface = self.robot.interface
        self.create_service(SetBool, "~/enable", self._on_enable)
        self.add_on_set_parameters_callback(self._on_parameters)
        self._run_stop = topics.AnyPublisher(
            self, Bool, interface.run_stop_topic, self._on_run_stop
        )
        battery = BatteryTopics(self, self._on_battery)
        if self.robot.simulator == "none":  # it may be enabled at once, with the cable in
            battery.expect_latched()
        if find_spec("nav2_msgs"):
            from nav2_msgs.msg import SpeedLimit

            self.create_subscription(SpeedLimit, "speed_limit", self._on_limit, topics.RELIABLE)

    def _on_guidance(self, message: Float64MultiArray) -> None:
        try:
            guidance = link_messages.read_guidance(message)
        except link_messages.MALFORMED:
            self._warn_once(f"Ignoring what is no guidance record on {topics.GUIDANCE}")
            return
        if (
            guidance.odometry.time == self._controller.decision.time
        ):  # in lockstep: the answer was lost
            self._decisions.publish(messages.decision_message(self._controller.decision))
            return
        if not (self._control.lockstep or self._in_time()):
            return
        self._controller.step(guidance, self._base.applied())
        self._act()
        if self._practising and self._training is not None:
            self.finished |= self._training.agent.finished

    def _in_time(self) -> bool:
        now = self.now()
        if self.sim_time and now == 0:  # no timer runs, so nothing would notice a silence
            self._controller.miss("time on /clock, which use_sim_time needs")
            self._act()
            return False
        self._miss_ticks(now)
        command = self._controller.command
        silence = command.status is Status.STOPPED and command.cause is Cause.STALE
        return self._watchdog.admit(now, after_silence=silence)

    def _watch(self) -> None:
        """Repeats a fresh command, and stands in for each tick that does not come."""
        if not self._miss_ticks(self.now()):
            self._base.send(self._controller.command)

    def _miss_ticks(self, now: float) -> bool:
        count = self._watchdog.missed(now)
        if count == 0:
            return False
        if abs(now - self._odometry_at) < TICK + REPEAT_PERIOD:
            silent = f"waypoint on {self.resolve_topic_name(topics.GUIDANCE)}"
        else:
            silent = f"odometry on {self.resolve_topic_name(self.robot.interface.odom_topic)}"
        for _ in range(count):
            self._controller.miss(silent)
        if self._controller.command.cause in (Cause.RUN_STOP, Cause.DISABLED):
            self._warn_once(f"There is also no fresh {silent}")  # before someone enables it
        self._act()
        return True

    def _act(self) -> None:
        command = self._controller.command
        self._base.send(command)
        self._decisions.publish(messages.decision_message(self._controller.decision))
        state = State(command.status, command.cause, self._with_topic(command))
        self._diagnostics.report(State(Status.FOLLOWING) if self._practising else state)

    def _with_topic(self, command: Command) -> str:
        interface = self.robot.interface
        topic = {Cause.SCAN_SILENT: interface.scan_topic, Cause.RUN_STOP: interface.run_stop_topic}
        if command.cause not in topic or command.reason.startswith("sensor "):  # it names its own
            return command.reason
        return f"{command.reason} ({self.resolve_topic_name(topic[command.cause])})"

    def _on_odometry(self, data: bytes) -> None:
        """Only to tell which input is silent: the sample to act on comes with its guidance."""
        if data[STAMP] != self._odometry_stamp:
            self._odometry_stamp, self._odometry_at = data[STAMP], self.now()

    def _on_run_stop(self, message: Bool) -> None:
        self._controller.run_stop(message.data)
        if message.data:
            self._act()

    def _on_battery(self, level: float, plugged_in: bool | None) -> None:
        if plugged_in is not None:
            self._controller.guard.interlock.plugged_in = plugged_in

    def _on_limit(self, message: Any) -> None:
        top_speed = self.robot.limits.max_linear_velocity
        self._controller.limit_speed(messages.read_speed_limit(message, top_speed))

    def _on_enable(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        enabled = self._controller.enable(request.data)
        response.success = enabled == request.data
        response.message = "enabled" if enabled else "disabled"
        if not response.success:
            response.message += ": the run-stop is pressed, or has not reported"
        self.get_logger().info(f"Driving is {response.message}")
        return response

    def _on_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            for parameter in parameters:
                if parameter.name == "speed_cap":
                    self._set_speed_cap(parameter.value)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _set_speed_cap(self, wanted: Any) -> None:
        checked = self.robot.guard.updated({"speed_cap": wanted}).speed_cap
        self._controller.speed_cap = min(checked, self._highest_cap)

    def _survey(self) -> None:
        self._run_stop.adapt()
        if mismatch := self._base.mismatch():
            self._warn_once(mismatch)

    def _warn_once(self, warning: str) -> None:
        if warning not in self._warned:
            self._warned.add(warning)
            self.get_logger().warning(warning)

    def _details(self) -> dict[str, Any]:
        controller = self._controller
        details = {
            "mode": self._control.mode,
            "enabled": controller.enabled,
            "speed_cap": controller.speed_cap,
            "linear": controller.command.linear,
            "angular": controller.command.angular,
        }
        if self._training is not None:
            agent = self._training.agent
            details |= {"steps": agent.steps, "samples": agent.learner.size}
        return details
