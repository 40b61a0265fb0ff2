"""A mission's progress and visits, on topics and in the log, and the services that hold it."""

from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import Trigger

from kernel_sarsa_nav.core.run import Visit
from kernel_sarsa_nav.missions.dispatcher import MISSIONS, Dispatcher
from kernel_sarsa_nav.missions.executor import MissionPhase, MissionProgress
from kernel_sarsa_nav.nodes import messages, topics


class MissionTopics:
    """A single goal counts as a mission of one place, but is not logged as one."""

    def __init__(self, node: Node, dispatcher: Dispatcher, cancel: Callable[[], None]) -> None:
        self._dispatcher, self._log = dispatcher, node.get_logger()
        self._progress = node.create_publisher(String, topics.MISSION_PROGRESS, topics.LATCHED)
        self._visits = node.create_publisher(
            DiagnosticStatus, topics.MISSION_VISITS, topics.LATCHED_HISTORY
        )
        self._shown: MissionProgress | None = None
        self._offer(node, "pause", lambda: dispatcher.executor.pause())
        self._offer(node, "resume", lambda: dispatcher.executor.resume())
        self._offer(node, "cancel", cancel)
        self.show_progress()

    def show_visit(self, visit: Visit) -> None:
        """Publish how a place ended."""
        self._visits.publish(messages.visit_message(visit, self._dispatcher.frame))
        if self._is_mission() and visit.reason:
            self._log.warning(f"{visit.name}: {visit.status}, {visit.reason}")
        elif self._is_mission():
            self._log.info(f"{visit.name}: {visit.status}")
        self._shown = None  # so that a second mission's end is news, even if it took no time

    def show_progress(self) -> None:
        """Publish the progress if it has changed, and log a mission's end."""
        executor = self._dispatcher.executor
        progress, before = executor.progress, self._shown
        if progress == before:
            return
        self._shown = progress
        self._progress.publish(String(data=str(progress)))
        counts = ", ".join(f"{count} {status}" for status, count in executor.counts.items())
        if self._is_mission() and progress.phase is MissionPhase.COMPLETE:
            self._log.info(f"Mission complete: {counts}")
        elif self._is_mission() and progress.phase is MissionPhase.FAILED:
            self._log.error(f"Mission failed: {counts}")

    def _is_mission(self) -> bool:
        return self._dispatcher.order is not None and self._dispatcher.order.kind in MISSIONS

    def _offer(self, node: Node, name: str, act: Callable[[], None]) -> None:
        def serve(request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            response.success = name == "cancel" or self._dispatcher.executor.active
            act()
            self.show_progress()
            response.message = str(self._shown) if response.success else "no mission is running"
            self._log.info(f"Asked to {name}; {response.message}")
            return response

        node.create_service(Trigger, f"~/{name}", serve)
