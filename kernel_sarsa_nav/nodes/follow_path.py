"""Nav2's follow_path action, so that the follower can stand in for its controller server."""

import time
from typing import Any

from nav2_msgs.action import FollowPath
from rclpy.action import ActionServer, CancelResponse
from rclpy.task import Future

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.records import Cause, State, Status
from kernel_sarsa_nav.nodes import messages
from kernel_sarsa_nav.nodes.options import FollowerOptions
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.tracking.plan_manager import PlanManager

# The codes of Jazzy and Kilted. Humble's result has no fields for them.
UNKNOWN, TF_ERROR, INVALID_PATH, PATIENCE_EXCEEDED = 100, 102, 103, 104
FAILED_TO_MAKE_PROGRESS, NO_VALID_CONTROL, CONTROLLER_TIMED_OUT = 105, 106, 107
CODES = {
    Cause.UNLOCATED: TF_ERROR,
    Cause.OFF_PLAN: INVALID_PATH,
    Cause.NO_PROGRESS: FAILED_TO_MAKE_PROGRESS,
    Cause.NOT_COVERED: NO_VALID_CONTROL,
    Cause.NOT_FINITE: NO_VALID_CONTROL,
    Cause.STALE: CONTROLLER_TIMED_OUT,
}
RESULT_LIFETIME = 30  # s; a finished goal holds its whole path, and Nav2 sends one a second
PARTING_TIME = 0.3  # s for the last result to go out


def filled(message: Any, **values: Any) -> Any:
    """Sets those fields that this distribution's definition has."""
    for name in values.keys() & message.get_fields_and_field_types().keys():
        setattr(message, name, values[name])
    return message


class FollowPathServer:
    """One goal at a time: a new one aborts the old, and the robot drives on."""

    def __init__(
        self, node: ConfiguredNode, plan_manager: PlanManager, options: FollowerOptions
    ) -> None:
        self._node, self._plan_manager, self._patience = node, plan_manager, options.patience
        self._goal: Any = None
        self._endings: dict[bytes, Future] = {}
        self._stopped_at: float | None = None
        self._server = ActionServer(
            node,
            FollowPath,
            options.action_name,
            self._execute,
            handle_accepted_callback=self._on_goal,
            cancel_callback=self._on_cancel,
            result_timeout=RESULT_LIFETIME,
        )

    @property
    def active(self) -> bool:
        return self._goal is not None

    def give_feedback(self, remaining: float, speed: float) -> None:
        if self.active and not self._plan_manager.waiting:
            feedback = filled(FollowPath.Feedback(), distance_to_goal=remaining, speed=speed)
            self._goal.publish_feedback(feedback)

    def review(self) -> None:
        """End the goal if its plan has ended, or has stood still for too long."""
        if not self.active:
            self._stopped_at = None
            return
        state, now = self._plan_manager.state, self._node.now()
        if self._plan_manager.waiting and state.status is not Status.STOPPED:
            state = State(Status.STOPPED, Cause.STALE, "no odometry to start from")
        if state.status is Status.ARRIVED:
            self._finish("succeed")
        elif state.status is Status.FAILED:
            self.abort(state)
        elif state.status is not Status.STOPPED:
            self._stopped_at = None
        elif self._stopped_at is None or now < self._stopped_at:
            self._stopped_at = now
        elif now - self._stopped_at > self._patience:
            self.abort(state)

    def abort(self, state: State, code: int | None = None) -> None:
        self._plan_manager.end(state._replace(status=Status.FAILED))
        self._finish("abort", code or CODES.get(state.cause, PATIENCE_EXCEEDED), state.reason)

    def close(self) -> None:
        """A client is not told when its server goes, and would wait for ever."""
        executor = self._node.executor
        if self.active and executor is not None:
            self.abort(State(reason="the waypoint follower was shut down"), UNKNOWN)
            deadline = time.monotonic() + PARTING_TIME
            while time.monotonic() < deadline:
                executor.spin_once(timeout_sec=PARTING_TIME / 10)

    def _on_goal(self, goal: Any) -> None:
        if self.active:
            self._finish("abort", reason="replaced by a new goal")
        self._goal, self._endings[bytes(goal.goal_id.uuid)] = goal, Future()
        goal.execute()
        path = goal.request.path
        try:
            poses = messages.read_poses(path.poses, always_turn=True)
            self._plan_manager.submit(poses, messages.path_frame(path))
        except InputError as error:
            self.abort(State(Status.FAILED, Cause.NONE, f"plan refused: {error}"), INVALID_PATH)

    def _on_cancel(self, goal: Any) -> CancelResponse:
        if goal is not self._goal:
            return CancelResponse.REJECT
        self._plan_manager.end(State())
        self._finish("canceled")
        return CancelResponse.ACCEPT

    def _finish(self, transition: str, code: int = 0, reason: str = "") -> None:
        goal, self._goal = self._goal, None
        result = filled(FollowPath.Result(), error_code=code, error_msg=reason)
        self._endings[bytes(goal.goal_id.uuid)].set_result((transition, result))

    async def _execute(self, goal: Any) -> Any:
        key = bytes(goal.goal_id.uuid)
        transition, result = await self._endings[key]
        del self._endings[key]
        getattr(goal, transition)()
        return result
