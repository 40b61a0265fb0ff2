"""The planner node: goals, missions, maps and the follower's reports in; routes out."""

from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.parameter import Parameter
from std_msgs.msg import Float64MultiArray

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.frames import TransformTree
from kernel_sarsa_nav.core.run import Visit
from kernel_sarsa_nav.formats.missions import read_mission
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.missions.dispatcher import Dispatcher
from kernel_sarsa_nav.missions.mission import MissionSettings
from kernel_sarsa_nav.missions.orders import Order, OrderKind
from kernel_sarsa_nav.missions.route_server import RouteServer
from kernel_sarsa_nav.nodes import link_messages, topics
from kernel_sarsa_nav.nodes.battery_topics import BatteryTopics
from kernel_sarsa_nav.nodes.grid_topics import GridTopics
from kernel_sarsa_nav.nodes.kept_files import open_journal
from kernel_sarsa_nav.nodes.mission_topics import MissionTopics
from kernel_sarsa_nav.nodes.options import PlannerOptions
from kernel_sarsa_nav.nodes.plan_topics import SURVEY_PERIOD, PlanTopics
from kernel_sarsa_nav.nodes.planner_display import PlannerDisplay
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.nodes.task_services import TaskServices
from kernel_sarsa_nav.tracking.plan import Plan

if TYPE_CHECKING:
    from kernel_sarsa_nav.nodes.navigation_actions import NavigationActions
    from kernel_sarsa_nav.nodes.planning_services import PlanningServices


class PlannerNode(ConfiguredNode):
    """Runs a `RouteServer` at the follower's ticks, and skips those that come during a search."""

    def __init__(self) -> None:
        super().__init__("planner", "limits", "guard", "tracking", "interface")
        self._options = options = self.declare(PlannerOptions())
        settings, interface = self.declare(MissionSettings()), self.robot.interface
        self._dispatcher = dispatcher = Dispatcher(
            self.robot,
            settings,
            self._on_visit,
            self.get_logger().error,
            options.wait_for_map,
            open_journal(self, options.journal),
            TaskServices(self),
            self._on_event,
        )
        self._server = RouteServer(dispatcher, self.robot.guard.resume_timeout, self._end_action)
        self._heard_at = self.now()
        self._actions: NavigationActions | None = None
        self._planning_services: PlanningServices | None = None
        grids = GridTopics(self, options, dispatcher.set_grid)
        self._missions = MissionTopics(self, dispatcher, self._cancel)
        self._load_files()
        self._missions.show_progress()
        BatteryTopics(self, dispatcher.take_battery)
        self._tree = TransformTree(interface.base_frame)
        self._display = PlannerDisplay(self, dispatcher, self._tree)
        topics.listen_to_tf(self, self._tree.add, static=True)
        self._answers = self.create_publisher(Float64MultiArray, topics.ROUTE, topics.LAST)
        self.create_subscription(
            Float64MultiArray, topics.ROUTE_REPORT, self._on_report, topics.LAST
        )
        self.every(SURVEY_PERIOD, self._survey)
        self._topics = PlanTopics(self, self._on_plan, self._on_bad_plan, options.avoid, goals=True)
        self.add_on_set_parameters_callback(self._on_parameters)
        if find_spec("nav2_msgs") and options.replace_nav2:
            from kernel_sarsa_nav.nodes import navigation_actions, planning_services

            self._actions = navigation_actions.NavigationActions(self, dispatcher, self._submit)
            stop = partial(self._on_plan, None, "")
            self._planning_services = planning_services.PlanningServices(
                self, dispatcher, grids, stop
            )
        where = f"on {options.map}" if options.map else "with no map until one is published"
        self.get_logger().info(f"Ready for goals, {where}")

    def close(self) -> None:
        """Tell any action client that its goal has ended."""
        self._dispatcher.executor.log.write("closed")
        self._topics.close()
        if self._actions is not None:
            self._actions.close()
        if self._planning_services is not None:
            self._planning_services.close()

    def _load_files(self) -> None:
        options = self._options
        if options.mission or options.first_place:
            order = self._mission_order(options)
        elif options.plan:
            file = read_plan(options.plan)
            order = replace(
                _order(Plan(file.poses), options.plan_frame or file.frame), patient=True
            )
        else:
            return
        if options.wait_for_recorder:
            topics.when_recording(self, partial(self._submit, order))
        else:
            self._submit(order)

    def _mission_order(self, options: PlannerOptions) -> Order:
        if not (path := options.mission):
            raise InputError("first_place needs a mission; set that first")
        mission = read_mission(path)
        try:
            first = mission.index_of(options.first_place) if options.first_place else None
            order = Order(OrderKind.MISSION, mission.frame, mission, first=first, patient=True)
            self._dispatcher.check(order)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        return order

    def _submit(self, order: Order, repeats: bool = False) -> None:
        self._server.submit(order, repeats)

    def _cancel(self, reason: str = "cancelled") -> None:
        self._end_action(reason)
        self._dispatcher.cancel()

    def _end_action(self, reason: str = "replaced by a new goal") -> None:
        if self._actions is not None:
            self._actions.abort(reason)

    def _on_plan(self, plan: Plan | None, frame: str) -> None:
        if plan is None:
            self._end_action("cancelled")
            self._server.cancel()
            return
        order = _order(plan, frame)
        try:
            self._dispatcher.check(order)
        except InputError as error:
            self._on_bad_plan(str(error))
        else:
            self._end_action()
            self._submit(order, repeats=True)

    def _on_bad_plan(self, reason: str) -> None:
        self._dispatcher.refuse("goal", reason)

    def _on_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        given = {parameter.name: parameter.value for parameter in parameters}
        first = str(given.get("first_place", ""))  # a place may be named by its number
        try:
            if "speed_cap" in given:
                raise InputError("speed_cap is changed on the learner")
            if "mission" in given or first:
                mission = given.get("mission", self._options.mission)
                self._replace_mission(
                    self._options.updated({"mission": mission, "first_place": first})
                )
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _replace_mission(self, options: PlannerOptions) -> None:
        if options.mission or options.first_place:
            order = self._mission_order(options)
            self._end_action()
            self._submit(order)
        else:
            self._cancel()
        self._options = options

    def _on_event(self, event: str, fields: dict[str, Any]) -> None:
        self._missions.show_event(event, fields)

    def _on_visit(self, visit: Visit) -> None:
        self._missions.show_visit(visit)
        if self._actions is not None:
            self._actions.note(visit)

    def _on_report(self, message: Float64MultiArray) -> None:
        report, self._heard_at = link_messages.read_report(message), self.now()
        self._tree.name_odometry(report.where.odom_frame, report.base_frame)
        self._answers.publish(link_messages.answer_message(self._server.answer(report)))
        self._review()

    def _survey(self) -> None:
        self._server.hear_nothing(self.now() - self._heard_at)
        self._review()

    def _review(self) -> None:
        self._missions.show_progress()
        if self._actions is not None:
            self._actions.review()


def _order(plan: Plan, frame: str) -> Order:
    """A plan of one pose is a goal."""
    if len(plan.poses) == 1:
        return Order.to_places(OrderKind.GOAL, list(plan.poses), frame)
    return Order(OrderKind.PLAN, frame, poses=plan.poses)
