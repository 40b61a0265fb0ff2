"""Action servers that share one goal at a time, and take no time from their node.

They run on a hidden node in a thread of their own, because rclpy unpacks a goal before any
callback sees it, and a long path takes it several ticks.
"""

import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from rclpy.action import ActionServer, CancelResponse
from rclpy.node import Node
from rclpy.task import Future

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.nodes.hidden_node import HiddenNode

T = TypeVar("T")

RESULT_LIFETIME = 30  # s for which a client can ask for a result
KEPT_RESULTS = 10  # the latest, which it can ask for after that too
PARTING_TIME = 0.3  # s for the last result to go out


def filled(message: Any, **values: Any) -> Any:
    """`message`, with those of `values` that this distribution's definition has fields for."""
    for name in values.keys() & message.get_fields_and_field_types().keys():
        setattr(message, name, values[name])
    return message


class _ActionServer(ActionServer):
    """Humble counts a result's lifetime from the goal's start, so a long goal's goes at once."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._expired: deque[Any] = deque()
        super().__init__(*args, **kwargs)

    async def _execute_expire_goals(self, expired_goals: Any) -> None:
        self._expired.extend(expired_goals)
        while len(self._expired) > KEPT_RESULTS:
            await super()._execute_expire_goals([self._expired.popleft()])


class ActionServers:
    """A new goal, of any of the actions, aborts the one before.

    Every method is for `node`'s own thread, on which `on_cancel` is called too.
    """

    def __init__(self, node: Node, on_cancel: Callable[[], None]) -> None:
        self.host = HiddenNode(node, "actions")
        self._to_node, self._to_host = self.host.to_owner, self.host.to_self
        self._on_cancel = on_cancel
        self._goal: Any = None
        self._action: Any = None
        self._endings: dict[bytes, Future] = {}
        self._servers: list[ActionServer] = []

    @property
    def active(self) -> bool:
        """Whether there is a goal that has not ended."""
        return self._goal is not None

    def offer(
        self,
        action: Any,
        name: str,
        read: Callable[[Any], T],
        on_goal: Callable[[T | InputError], None],
    ) -> None:
        """Serve `action` under `name`.

        `read` converts each request, on the servers' thread. `on_goal` gets what it returns, or
        the InputError that it raises.
        """

        def accept(goal: Any) -> None:
            self._endings[bytes(goal.goal_id.uuid)] = Future()
            goal.execute()
            request: T | InputError
            try:
                request = read(goal.request)
            except InputError as error:
                request = error
            self._to_node.post(self._begin, action, goal, partial(on_goal, request))

        def serve() -> None:
            server = _ActionServer(
                self.host,
                action,
                name,
                self._execute,
                handle_accepted_callback=accept,
                cancel_callback=self._ask_to_cancel,
                result_timeout=RESULT_LIFETIME,
            )
            self._servers.append(server)

        self._to_host.post(serve)

    def give_feedback(self, **values: Any) -> None:
        """Send the active goal those of `values` that its feedback has fields for."""
        feedback = filled(self._action.Feedback(), **values)
        self._to_host.post(self._goal.publish_feedback, feedback)

    def succeed(self, **values: Any) -> None:
        """End the active goal, with those of `values` that its result has fields for."""
        self._finish("succeed", **values)

    def abort(self, **values: Any) -> None:
        """The same, as a failure."""
        self._finish("abort", **values)

    def close(self, **values: Any) -> None:
        """Abort any goal: a client is not told when its server goes, and would wait for ever."""
        if self.active:
            self.abort(**values)
            time.sleep(PARTING_TIME)
        self.host.close()

    def _begin(self, action: Any, goal: Any, announce: Callable[[], None]) -> None:
        if self.active:
            self.abort(error_msg="replaced by a new goal")
        self._action, self._goal = action, goal
        announce()

    def _cancel(self, goal: Any) -> None:
        if goal is self._goal:
            self._finish("canceled")
            self._on_cancel()

    def _finish(self, transition: str, **values: Any) -> None:
        goal, self._goal = self._goal, None
        ending = transition, filled(self._action.Result(), **values)
        self._to_host.post(self._endings[bytes(goal.goal_id.uuid)].set_result, ending)

    # The rest runs on the servers' thread.

    def _ask_to_cancel(self, goal: Any) -> CancelResponse:
        self._to_node.post(self._cancel, goal)
        return CancelResponse.ACCEPT

    async def _execute(self, goal: Any) -> Any:
        key = bytes(goal.goal_id.uuid)
        transition, result = await self._endings[key]
        del self._endings[key]
        getattr(goal, transition)()
        return result
