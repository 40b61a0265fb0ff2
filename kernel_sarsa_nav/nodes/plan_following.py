"""The waypoint follower's usual job: plans from every source in, and their status out."""

import math
from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING

from std_msgs.msg import Float64MultiArray, String

from kernel_sarsa_nav.core.frames import TransformTree
from kernel_sarsa_nav.core.guidance import Guidance
from kernel_sarsa_nav.core.records import TICK, Decision, Odometry, State, Status, TrackingState
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.nodes import FOLLOWER_READY, link_messages, topics
from kernel_sarsa_nav.nodes.base_estimate import BaseEstimateService
from kernel_sarsa_nav.nodes.base_keeper import BaseKeeper
from kernel_sarsa_nav.nodes.command_topic import CommandReader
from kernel_sarsa_nav.nodes.diagnostics import Diagnostics
from kernel_sarsa_nav.nodes.display import Display
from kernel_sarsa_nav.nodes.follower_map import FollowerMap
from kernel_sarsa_nav.nodes.kept_files import kept_file
from kernel_sarsa_nav.nodes.options import ControlOptions, FollowerOptions
from kernel_sarsa_nav.nodes.plan_topics import PlanTopics
from kernel_sarsa_nav.nodes.pose_topics import PoseTopics
from kernel_sarsa_nav.nodes.practice_service import PracticeService
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.nodes.sensor_topics import SensorTopics
from kernel_sarsa_nav.task.following import follower_for
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.tracking.guide import Guide
from kernel_sarsa_nav.tracking.plan import Plan

if TYPE_CHECKING:
    from kernel_sarsa_nav.nodes.follow_path import FollowPathServer

SURVEY_PERIOD = 2 * TICK  # s
LEARNER_TIMEOUT = 2.0  # s
HIGHEST_FEEDBACK = 1e6  # m/s; the field is single precision, and odometry may be broken


class PlanFollowing:
    """A `GuidanceSource` for a plan file, the topics, follow_path and the planner's routes.

    `on_ready` is called when `ready` may have become true.
    """

    def __init__(
        self,
        node: ConfiguredNode,
        tree: TransformTree,
        control: ControlOptions,
        options: FollowerOptions,
        on_ready: Callable[[], None],
    ) -> None:
        self._node, self._tree, self._log = node, tree, node.get_logger()
        self._lockstep, self._on_ready = control.lockstep, on_ready
        policy = Policy.load(control.policy or node.robot.policy)
        follower = follower_for(policy.navigation_task(), node.robot, correction=policy.correction)
        self._guide = guide = Guide(follower, tree, self._on_refusal)
        self._plan_manager, self._tracking = guide.plans, TrackingState(math.nan)
        self._reports = None
        if options.planner:
            self._reports = node.create_publisher(
                Float64MultiArray, topics.ROUTE_REPORT, topics.LAST
            )
            node.create_subscription(Float64MultiArray, topics.ROUTE, self._on_answer, topics.LAST)
        if options.plan:
            self._load_plan(options)
        self._display = Display(node, follower, tree)
        self._estimate = BaseEstimateService(node, follower)
        base_file = kept_file(node, options.base_file, "learned_base")
        self._keeper = BaseKeeper(node, follower, base_file) if base_file else None
        self._practice = PracticeService(node, policy, follower)
        self._diagnostics = Diagnostics(node, self._details)
        self._status = node.create_publisher(String, topics.STATUS, topics.LATCHED)
        self._status.publish(String(data=str(State())))
        self._other_controller = CommandReader(node) if control.mode == "shadow" else None
        self._heard_at = node.now()
        self._sample = Odometry(*[math.nan] * 6)
        self._poses = (
            PoseTopics(node, tree, guide.localisation, options) if options.localise else None
        )
        self._map = (
            FollowerMap(node, guide.localisation, options) if guide.localisation.wants_map else None
        )
        for static in (True, False):
            topics.listen_to_tf(node, self._poses.on_transform if self._poses else tree.add, static)
        self._sensors = SensorTopics(node, tree, guide.perception)
        plans, goals = options.listen_to_topics, options.listen_to_topics and not options.planner
        self._topics = PlanTopics(node, self._on_plan, self._on_bad_plan, plans, goals)
        self._action: FollowPathServer | None = None
        # In shadow mode the action belongs to the controller that drives.
        if find_spec("nav2_msgs") and control.mode != "shadow":
            from kernel_sarsa_nav.nodes import follow_path

            self._action = follow_path.FollowPathServer(
                node, guide.plans, options, self._take_charge
            )
        node.every(SURVEY_PERIOD, self._survey)
        no_tf = "; without tf2_msgs, plans must be in the odometry's or the base's frame"
        self._log.info(f"{FOLLOWER_READY}{no_tf if topics.TFMessage is None else ''}")

    def ready(self, asked_before: bool) -> bool:
        """Only in lockstep does a tick wait for the planner, so that a run is repeatable."""
        if not self._awaits_planner:
            return True
        if asked_before:
            self._tell_planner()
        return False

    def tick(self, odometry: Odometry) -> Guidance:
        """The learner's record for this sample."""
        self._sample = odometry
        self._sensors.before_tick()
        return self._guide.tick(odometry)

    def after_tick(self, guidance: Guidance) -> None:
        """Tell the planner, RViz, the action's client and `status` how the tick went."""
        manager, odometry, tracking = self._plan_manager, guidance.odometry, guidance.tracking
        self._tracking = tracking
        if self._poses is not None:
            self._poses.publish(self._sample)
        if self._reports is not None:
            self._guide.report()
            self._tell_planner()
        frame = manager.frame or self._tree.odom_frame
        self._display.show(tracking, frame, manager.located)
        if self._action is not None and manager.located is not None and odometry.finite:
            self._action.give_feedback(tracking.remaining, min(abs(odometry.v), HIGHEST_FEEDBACK))
        self._report()

    def hear(self, decision: Decision) -> None:
        """Take the learner's command, and its word on how the plan goes."""
        self._heard_at = self._node.now()
        sent = self._other_controller.applied() if self._other_controller else None
        self._guide.hear(decision, sent)
        self._report()

    def close(self) -> None:
        """Abort any follow_path goal, and store what has been learned."""
        self._practice.close()
        if self._keeper is not None:
            self._keeper.close()
        self._topics.close()
        if self._map is not None:
            self._map.close()
        if self._action is not None:
            self._action.close()

    def _load_plan(self, options: FollowerOptions) -> None:
        file = read_plan(options.plan)

        def begin() -> None:
            self._guide.follow(file.poses, options.plan_frame or file.frame, patient=True)

        if options.wait_for_recorder:
            topics.when_recording(self._node, begin)
        else:
            begin()

    @property
    def _awaits_planner(self) -> bool:
        return self._lockstep and not self._guide.planner.answered

    def _tell_planner(self) -> None:
        if self._reports is not None and (report := self._guide.planner.report()):
            self._reports.publish(link_messages.report_message(report))

    def _take_charge(self) -> None:
        self._guide.planner.take_charge()
        self._tell_planner()

    def _on_plan(self, plan: Plan | None, frame: str) -> None:
        if self._topics_are_heard():
            if plan is None:
                self._guide.cancel()
            else:
                self._guide.follow(plan, frame)
            self._tell_planner()
            self._report()

    def _on_bad_plan(self, reason: str) -> None:
        if self._topics_are_heard():
            self._plan_manager.refuse(reason)
            self._report()

    def _topics_are_heard(self) -> bool:
        if self._action is None or not self._action.active:
            return True
        self._log.warning(
            "Ignoring plan and goal_pose during a follow_path goal; "
            "with Nav2, set listen_to_topics to false",
            once=True,
        )
        return False

    def _on_refusal(self, state: State) -> None:
        if self._action is not None and self._action.active:
            self._action.fail(state)
        elif self._plan_manager.under_way:
            self._log.error(f"{state.reason}; the running plan goes on")

    def _on_answer(self, message: Float64MultiArray) -> None:
        self._guide.planner.obey(link_messages.read_answer(message))
        if self._guide.planner.in_charge and self._action and self._action.active:
            self._action.give_way()
        self._report()
        self._on_ready()

    def _survey(self) -> None:
        node = self._node
        if self._guide.perception.estimator.gate.twist_missing:
            self._log.warning(
                "The odometry's twist does not match its poses; taking the speeds from the poses",
                once=True,
            )
        if self._awaits_planner:
            self._heard_at = node.now()
        elif node.now() - self._heard_at > LEARNER_TIMEOUT:
            silence = f"the learner is silent on {node.resolve_topic_name(topics.DECISION)}"
            self._plan_manager.hear_nothing(silence)
        self._report()

    def _report(self) -> None:
        if self._action is not None:
            self._action.review()
        state = self._guide.state
        if self._diagnostics.report(state):
            self._status.publish(String(data=str(state)))
            if state.status is Status.ARRIVED:
                self._log.info("Arrived at the goal")

    def _details(self) -> dict[str, object]:
        return {
            "frame": self._plan_manager.frame,
            "remaining": self._tracking.remaining,
            "cross_track": self._tracking.cross_track,
            "speeds_from_poses": self._guide.perception.estimator.gate.twist_missing,
            **self._estimate.details(),
        }
