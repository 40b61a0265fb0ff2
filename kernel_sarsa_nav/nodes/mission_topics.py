"""A mission's progress and visits, on topics and in the log, and the services that hold it."""

from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import Trigger

from kernel_sarsa_nav.core.run import Visit
from kernel_sarsa_nav.missions.dispatcher import MISSIONS, Dispatcher
from kernel_sarsa_nav.missions.progress import MissionPhase, MissionProgress
from kernel_sarsa_nav.nodes import messages, topics

LOGGED = {  # those of a journal's events that no other line of the log tells
    "restored": "Going on with the journal's mission",
    "task": "Task",
    "battery_low": "Leaving the mission for the charger",
    "battery_silent": "The battery is silent",
    "charger_unreached": "The charger was not reached",
    "at_charger": "At the charger",
    "charged": "Charged",
}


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
        self._offer(node, "resume", dispatcher.resume)
        self._offer(node, "cancel", cancel)

    def show_visit(self, visit: Visit) -> None:
        """Publish how a place ended."""
        self._visits.publish(messages.visit_message(visit, self._dispatcher.frame))
        if self._is_mission() and visit.reason:
            self._log.warning(f"{visit.name}: {visit.status}, {visit.reason}")
        elif self._is_mission():
            self._log.info(f"{visit.name}: {visit.status}")
        self._shown = None  # so that a second mission's end is news, even if it took no time

    def show_event(self, event: str, fields: dict[str, Any]) -> None:
        """Log one of a journal's events."""
        if event in LOGGED:
            details = ", ".join(f"{name} {value}" for name, value in fields.items())
            self._log.info(f"{LOGGED[event]}: {details}")

    def show_progress(self) -> None:
        """Publish the progress if it has changed, and log a mission's end."""
        tour, progress, before = self._dispatcher.tour, self._dispatcher.progress, self._shown
        if progress == before:
            return
        self._shown = progress
        self._progress.publish(String(data=str(progress)))
        counts = ", ".join(f"{count} {status}" for status, count in tour.counts.items())
        if self._is_mission() and progress.phase is MissionPhase.COMPLETE:
            self._log.info(f"Mission complete: {counts}")
        elif self._is_mission() and progress.phase is MissionPhase.FAILED:
            self._log.error(f"Mission failed: {counts}")

    def _is_mission(self) -> bool:
        return self._dispatcher.order is not None and self._dispatcher.order.kind in MISSIONS

    def _offer(self, node: Node, name: str, act: Callable[[], None]) -> None:
        def serve(request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            act()
            response.success = name == "cancel" or self._dispatcher.executor.active
            self.show_progress()
            response.message = str(self._shown) if response.success else "no mission is running"
            self._log.info(f"Asked to {name}; {response.message}")
            return response

        node.create_service(Trigger, f"~/{name}", serve)
