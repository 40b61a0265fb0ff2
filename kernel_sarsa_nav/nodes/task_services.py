"""A mission's tasks in ROS: each is a Trigger service of the task's name."""

from rclpy.node import Node
from rclpy.task import Future
from std_srvs.srv import Trigger

from kernel_sarsa_nav.core.errors import InputError, KsnavError
from kernel_sarsa_nav.core.interface import ROS_NAME
from kernel_sarsa_nav.missions.mission import Waypoint


class TaskService:
    """Sends one request at each visit, and is done when that is answered."""

    def __init__(self, node: Node, name: str) -> None:
        self._client, self._log = node.create_client(Trigger, name), node.get_logger()
        self._name, self._warned = node.resolve_service_name(name), False
        self._answer: Future | None = None

    def __call__(self, place: Waypoint) -> bool:
        """Whether it has succeeded. Raises `KsnavError`, with its message, if it has failed."""
        if self._answer is None and self._client.service_is_ready():
            self._answer = self._client.call_async(Trigger.Request())
        elif self._answer is None and not self._warned:
            self._warned = True
            self._log.warning(f"{place.name}: waiting for a Trigger service on {self._name}")
        if self._answer is None or not self._answer.done():
            return False
        response, self._answer = self._answer.result(), None
        if not response.success:
            raise KsnavError(response.message or f"{self._name} answered false")
        return True

    def cancel(self) -> None:
        """Stop waiting, so that a late answer does not count for the next visit."""
        if self._answer is not None:
            self._client.remove_pending_request(self._answer)
        self._answer, self._warned = None, False


class TaskServices(dict[str, TaskService]):
    """Makes a client for each task that is looked up."""

    def __init__(self, node: Node) -> None:
        super().__init__()
        self._node = node

    def __missing__(self, name: str) -> TaskService:
        if not ROS_NAME.fullmatch(name) or len(name) > 200:
            raise InputError(f"a task must be a service's name, such as take_photo, not {name!r}")
        return self.setdefault(name, TaskService(self._node, name))
