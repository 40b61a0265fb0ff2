"""Nav2's follow_path action, so that the follower can stand in for its controller server."""

from collections.abc import Callable
from typing import Any

from nav2_msgs.action import FollowPath

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.records import Cause, State, Status
from kernel_sarsa_nav.nodes import nav2_refusals, paths
from kernel_sarsa_nav.nodes.action_servers import ActionServers
from kernel_sarsa_nav.nodes.options import FollowerOptions
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.tracking.plan import Plan
from kernel_sarsa_nav.tracking.plan_manager import PlanManager

# The codes of Jazzy and later. Nav2 answers 100 and 104 to 106 with recoveries, which spin and
# back up past the guard. So whatever must keep the robot still has the code TIMED_OUT.
TF_ERROR, INVALID_PATH, PATIENCE_EXCEEDED = 102, 103, 104
FAILED_TO_MAKE_PROGRESS, NO_VALID_CONTROL, TIMED_OUT = 105, 106, 107
CODES = {
    Cause.UNLOCATED: TF_ERROR,
    Cause.OFF_PLAN: INVALID_PATH,
    Cause.OBSTACLE: PATIENCE_EXCEEDED,
    Cause.NO_PROGRESS: FAILED_TO_MAKE_PROGRESS,
    Cause.NOT_COVERED: NO_VALID_CONTROL,
}
# Humble's result has no code, and its trees recover from any abort. There such a goal stays open.
HAS_CODES = "error_code" in FollowPath.Result.get_fields_and_field_types()


class FollowPathServer:
    """One goal at a time: a new one aborts the old, and the robot drives on.

    `take_charge` is called before each goal goes to `plan_manager`.
    """

    def __init__(
        self,
        node: ConfiguredNode,
        plan_manager: PlanManager,
        options: FollowerOptions,
        take_charge: Callable[[], None],
    ) -> None:
        self._node, self._plan_manager, self._patience = node, plan_manager, options.patience
        self._take_charge = take_charge
        self._stopped_at: float | None = None
        self._servers = ActionServers(node, plan_manager.end)
        self._servers.offer(FollowPath, options.action_name, _read_goal, self._on_goal)
        if options.under_nav2:
            self._servers.offer(FollowPath, "follow_path", _read_goal, self._on_goal)
            calls = nav2_refusals.NEVER_SERVED | nav2_refusals.LOCAL_COSTMAP
            nav2_refusals.refuse(node, self._servers.host, calls.items())

    @property
    def active(self) -> bool:
        """Whether there is a goal that has not ended."""
        return self._servers.active

    def give_feedback(self, remaining: float, speed: float) -> None:
        """Metres to the path's end, and the speed in m/s."""
        if self.active and not self._plan_manager.waiting:
            self._servers.give_feedback(distance_to_goal=remaining, speed=speed)

    def review(self) -> None:
        """End the goal if its plan has ended, or has stood still for too long."""
        if not self.active:
            self._stopped_at = None
            return
        state, now = self._plan_manager.state, self._node.now()
        if self._plan_manager.waiting and state.status is not Status.STOPPED:
            state = State(Status.STOPPED, Cause.STALE, "no odometry to start from")
        if state.status is Status.ARRIVED:
            self._servers.succeed()
        elif state.status is Status.FAILED:
            self.fail(state)
        elif state.status is not Status.STOPPED:
            self._stopped_at = None
        elif self._stopped_at is None or now < self._stopped_at:
            self._stopped_at = now
        elif now - self._stopped_at > self._patience:
            self.fail(state)

    def fail(self, state: State, code: int | None = None) -> None:
        """Drop the plan and abort the goal, unless that would have Nav2 move a halted robot."""
        code = code or CODES.get(state.cause, TIMED_OUT)
        if HAS_CODES or code != TIMED_OUT:
            self._plan_manager.end(state._replace(status=Status.FAILED))
            self._servers.abort(error_code=code, error_msg=state.reason)

    def give_way(self) -> None:
        """Abort the goal, as the planner has been given another."""
        self._servers.abort(error_msg="replaced by a new goal")

    def close(self) -> None:
        """Abort any goal, and stop serving."""
        self._servers.close(error_code=TIMED_OUT, error_msg="the waypoint follower was shut down")

    def _on_goal(self, goal: tuple[Plan, str] | InputError) -> None:
        self._take_charge()
        if isinstance(goal, InputError):
            self.fail(State(reason=f"plan refused: {goal}"), INVALID_PATH)
        else:
            self._plan_manager.submit(*goal, repeats=False)


def _read_goal(request: Any) -> tuple[Plan, str]:
    path = request.path
    poses, frame = paths.read_poses(path.poses, always_turn=True), paths.path_frame(path)
    while path.poses:  # rclpy keeps a goal long after its end; all at once would hold up a tick
        path.poses.pop()
    return Plan(poses), frame
