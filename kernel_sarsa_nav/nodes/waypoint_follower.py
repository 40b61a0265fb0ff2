"""The waypoint follower node: plans, odometry and TF in, one guidance record a tick out."""

import math
from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry as OdometryMessage
from nav_msgs.msg import Path
from std_msgs.msg import Empty, Float64MultiArray, String

from kernel_sarsa_nav.core.errors import InputError, KsnavError
from kernel_sarsa_nav.core.frames import TransformTree
from kernel_sarsa_nav.core.records import TICK, Odometry, State, Status, TrackingState
from kernel_sarsa_nav.core.ticks import Ticker
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.nodes.diagnostics import Diagnostics
from kernel_sarsa_nav.nodes.display import Display
from kernel_sarsa_nav.nodes.options import ControlOptions, FollowerOptions
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.task.following import follower_for
from kernel_sarsa_nav.task.navigation_task import NavigationTask
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.tracking.plan_manager import PlanManager
from kernel_sarsa_nav.training.episode_sampler import EpisodeSampler

if TYPE_CHECKING:
    from kernel_sarsa_nav.nodes.follow_path import FollowPathServer

SURVEY_PERIOD = 2 * TICK  # s
LEARNER_TIMEOUT = 2.0  # s
NAME_PENDING = "_NODE_NAME_UNKNOWN_"  # ROS learns of a publisher before it learns whose it is


class WaypointFollowerNode(ConfiguredNode):
    def __init__(self) -> None:
        super().__init__("waypoint_follower", "limits", "guard", "tracking", "interface")
        control, options = self.declare(ControlOptions()), self.declare(FollowerOptions())
        self._tree, self._ticker = TransformTree(self.robot.interface.base_frame), Ticker()
        self._record: tuple[Odometry, TrackingState] | None = None
        self._records = self.create_publisher(Float64MultiArray, topics.GUIDANCE, topics.RELIABLE)
        self._action: FollowPathServer | None = None
        self._odometry_wanted = True
        self._tick: Callable[[Odometry], None]
        if control.practises(self.robot, self.sim_time):
            self._set_up_practice(control, options)
        else:
            self._set_up_following(control, options)
        odom_topic = self.robot.interface.odom_topic
        self.create_subscription(OdometryMessage, odom_topic, self._on_odometry, topics.SENSOR)

    def close(self) -> None:
        if self._action is not None:
            self._action.close()

    def _set_up_practice(self, control: ControlOptions, options: FollowerOptions) -> None:
        from kernel_sarsa_nav.task.presets import preset  # driving needs no compiler

        if control.policy:
            policy = Policy.load(control.policy)
            task, steps = policy.navigation_task(), policy.training.get("steps", 0)
        else:
            limits = self.robot.limits
            config = preset(control.preset, limits, self.robot.base.slowness)
            task, steps = NavigationTask(limits, config.task), 0
        self._sampler = EpisodeSampler(task, control.seed + steps)
        self._display, self._tick = Display(self, self._sampler, self._tree), self._practise
        if control.lockstep:
            self._odometry_wanted = False
            self.every(SURVEY_PERIOD, self._insist_on_simulator)
        unused = f"; {options.plan} only places the robot" if options.plan else ""
        self.get_logger().info(f"Ready, setting practice goals{unused}")

    def _insist_on_simulator(self) -> None:
        """The simulated PR2 has the real one's topics, and practice drives blind and at random."""
        topic = self.resolve_topic_name(self.robot.interface.odom_topic)
        names = {publisher.node_name for publisher in self.get_publishers_info_by_topic(topic)}
        self._odometry_wanted |= names == {"simulator"}  # a rediscovered node may stay nameless
        if others := names - {"simulator", NAME_PENDING}:
            raise KsnavError(
                f"{min(others)} publishes {topic}, and may be a real robot; "
                "train under another ROS_DOMAIN_ID, or with namespace:=NAME"
            )

    def _set_up_following(self, control: ControlOptions, options: FollowerOptions) -> None:
        task = Policy.load(control.policy or None).navigation_task()
        follower = follower_for(task, self.robot)
        self._plan_manager = PlanManager(follower, self._tree, self._on_refusal)
        if options.plan:
            self._load_plan(options)
        self._display, self._tick = Display(self, follower, self._tree), self._follow
        self._diagnostics = Diagnostics(self, self._details)
        self._status = self.create_publisher(String, "status", topics.LATCHED)
        self._status.publish(String(data=str(State())))
        self._heard_at = self.now()
        self.create_subscription(DiagnosticStatus, topics.DECISION, self._on_decision, 10)
        topics.listen_to_tf(self, self._tree.add, static=True)
        topics.listen_to_tf(self, self._tree.add, static=False)

        self._inputs = []
        if options.listen_to_topics:
            self._inputs.append(topics.AnyPublisher(self, Path, "plan", self._on_plan))
            self._inputs.append(topics.AnyPublisher(self, PoseStamped, "goal_pose", self._on_goal))
        # In shadow mode the action belongs to the controller that drives.
        if find_spec("nav2_msgs") and control.mode != "shadow":
            from kernel_sarsa_nav.nodes import follow_path

            self._action = follow_path.FollowPathServer(self, self._plan_manager, options)
        self.every(SURVEY_PERIOD, self._survey)
        no_tf = "; without tf2_msgs, plans must be in the odometry's or the base's frame"
        self.get_logger().info(f"Ready for plans{no_tf if topics.TFMessage is None else ''}")

    def _load_plan(self, options: FollowerOptions) -> None:
        plan = read_plan(options.plan)

        def begin() -> None:
            self._plan_manager.submit(plan.poses, options.plan_frame or plan.frame, patient=True)

        def begin_once(_: Empty) -> None:
            self.destroy_subscription(recording)
            begin()

        if options.wait_for_recorder:
            recording = self.create_subscription(
                Empty, topics.RECORDING, begin_once, topics.LATCHED
            )
        else:
            begin()

    def _on_odometry(self, message: OdometryMessage) -> None:
        if not self._odometry_wanted:
            return
        odometry = messages.read_odometry(message)
        if self._ticker.is_tick(odometry.time):
            self._tree.name_odometry(message.header.frame_id or "odom", message.child_frame_id)
            self._tick(odometry)
        elif self._record is not None and odometry.time == self._ticker.last_tick:
            self._send(*self._record)  # a simulator in lockstep asks again

    def _send(self, odometry: Odometry, guidance: TrackingState) -> None:
        self._record = odometry, guidance
        self._records.publish(messages.guidance_message(odometry, guidance))

    def _practise(self, odometry: Odometry) -> None:
        guidance = self._sampler.update(odometry)
        self._send(odometry, guidance)
        frame = self.robot.interface.tf_odom_frame
        self._display.show(guidance, frame, odometry)

    def _follow(self, odometry: Odometry) -> None:
        plan_manager = self._plan_manager
        odometry, guidance = plan_manager.tick(odometry)
        self._send(odometry, guidance)
        frame = plan_manager.frame or self._tree.odom_frame
        self._display.show(guidance, frame, plan_manager.located)
        if self._action is not None and plan_manager.located is not None and odometry.finite:
            self._action.give_feedback(guidance.remaining, min(abs(odometry.v), 1e6))
        self._report()

    def _on_plan(self, path: Path) -> None:
        self._submit(path.poses, messages.path_frame(path))

    def _on_goal(self, goal: PoseStamped) -> None:
        self._submit([goal], goal.header.frame_id)

    def _submit(self, stamped: list[PoseStamped], frame: str) -> None:
        if self._action is not None and self._action.active:
            self.get_logger().warning(
                "Ignoring plan and goal_pose during a follow_path goal; "
                "with Nav2, set listen_to_topics to false",
                once=True,
            )
        elif not stamped:
            self._plan_manager.end()
        else:
            try:
                self._plan_manager.submit(messages.read_poses(stamped, always_turn=False), frame)
            except InputError as error:
                self._plan_manager.refuse(str(error))
        self._report()

    def _on_refusal(self, state: State) -> None:
        if self._action is not None and self._action.active:
            self._action.abort(state)
        elif self._plan_manager.under_way:
            self.get_logger().error(f"{state.reason}; the running plan goes on")

    def _on_decision(self, message: DiagnosticStatus) -> None:
        self._heard_at = self.now()
        self._plan_manager.hear(messages.read_decision(message))
        self._report()

    def _survey(self) -> None:
        for subscription in self._inputs:
            subscription.adapt()
        if self.now() - self._heard_at > LEARNER_TIMEOUT:
            silence = f"the learner is silent on {self.resolve_topic_name(topics.DECISION)}"
            self._plan_manager.hear_nothing(silence)
        self._report()

    def _report(self) -> None:
        if self._action is not None:
            self._action.review()
        state = self._plan_manager.state
        if self._diagnostics.report(state):
            self._status.publish(String(data=str(state)))
            if state.status is Status.ARRIVED:
                self.get_logger().info("Arrived at the goal")

    def _details(self) -> dict[str, object]:
        guidance = self._record[1] if self._record else TrackingState(math.nan)
        return {
            "frame": self._plan_manager.frame,
            "remaining": guidance.remaining,
            "cross_track": guidance.cross_track,
        }
