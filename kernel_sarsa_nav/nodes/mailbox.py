"""Hands work from any thread to the thread that spins a node."""

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node


class Mailbox:
    """Calls are made in the order in which they were posted."""

    def __init__(self, node: Node) -> None:
        self._calls: deque[Callable[[], Any]] = deque()
        self._bell = node.create_guard_condition(self._deliver)

    def post(self, function: Callable[..., Any], *arguments: Any) -> None:
        """Have the node's executor call `function` with `arguments`."""
        self._calls.append(partial(function, *arguments))
        self._bell.trigger()

    def _deliver(self) -> None:
        while self._calls:
            self._calls.popleft()()
