"""A second node in a thread of its own, whose servers take no time from the first."""

import threading
from collections.abc import Callable
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.task import Future

from kernel_sarsa_nav.nodes.mailbox import Mailbox


class HiddenNode(Node):
    """Named `_OWNER_job`, which ROS's tools do not list.

    Attributes:
        to_owner, to_self: Hand calls to the owner's thread, and to this node's.
    """

    def __init__(self, owner: Node, job: str) -> None:
        name = f"_{owner.get_name()}_{job}"
        super().__init__(
            name,
            cli_args=["--ros-args", "-r", f"__node:={name}"],  # or a renaming would make twins
            start_parameter_services=False,
            enable_rosout=False,
        )
        self.to_owner, self.to_self = Mailbox(owner), Mailbox(self)
        self._closed = False
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    async def ask_owner(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """What `function` returns on the owner's thread. This node serves others meanwhile."""
        answer = Future()
        self.to_owner.post(lambda: self.to_self.post(answer.set_result, function(*arguments)))
        return await answer

    def close(self) -> None:
        """End the thread, and wait for it."""
        self.to_self.post(setattr, self, "_closed", True)
        self._thread.join()

    def _spin(self) -> None:
        executor = SingleThreadedExecutor()
        executor.add_node(self)
        while not self._closed:
            executor.spin_once()
        self.destroy_node()
