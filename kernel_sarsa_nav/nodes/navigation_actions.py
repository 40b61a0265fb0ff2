"""Nav2's navigate_to_pose, navigate_through_poses and follow_waypoints, on the planner node."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from builtin_interfaces.msg import Duration
from nav2_msgs import action, msg

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Cause
from kernel_sarsa_nav.core.run import Visit
from kernel_sarsa_nav.missions.dispatcher import Dispatcher
from kernel_sarsa_nav.missions.orders import Order, OrderKind
from kernel_sarsa_nav.missions.progress import ARRIVED, MissionPhase
from kernel_sarsa_nav.nodes import messages, paths
from kernel_sarsa_nav.nodes.action_servers import ActionServers
from kernel_sarsa_nav.nodes.lifecycle_state import report_active
from kernel_sarsa_nav.nodes.process import ConfiguredNode

# An error code is the first of its action's range, plus the cause. Nav2's navigator passes on its
# planner server's codes. Humble's results have no field for them.
TO_POSE, THROUGH, WAYPOINTS = 200, 300, 600
UNKNOWN, TF_ERROR, NO_VALID_PATH = 0, 2, 8


class NavigationActions:
    """Turns each goal into an order for `submit`, and reports on how `dispatcher` drives it."""

    def __init__(
        self, node: ConfiguredNode, dispatcher: Dispatcher, submit: Callable[[Order], None]
    ) -> None:
        self._dispatcher, self._submit = dispatcher, submit
        self._top_speed = node.robot.limits.max_linear_velocity
        self._order: Order | None = None
        self._missed: list[int] = []
        self._began = math.nan  # s, on the odometry's clock
        self._servers = servers = ActionServers(node, dispatcher.cancel_goal)
        self._codes = TO_POSE
        for kind, name, read, codes in (
            (action.NavigateToPose, "navigate_to_pose", _read_pose, TO_POSE),
            (action.NavigateThroughPoses, "navigate_through_poses", _read_poses, THROUGH),
            (action.FollowWaypoints, "follow_waypoints", _read_waypoints, WAYPOINTS),
        ):
            servers.offer(kind, name, read, partial(self._on_goal, codes))
        report_active(node, "bt_navigator")

    def note(self, visit: Visit) -> None:
        """Take how a place ended. An action's places are named by their numbers."""
        ours = self._order is not None and visit in self._dispatcher.executor.errands.visits
        if self._servers.active and ours and visit.status != ARRIVED:
            self._missed.append(int(visit.name) - 1)

    def review(self) -> None:
        """Once a tick: give feedback, or end the goal if its order has ended."""
        dispatcher = self._dispatcher
        if not self._servers.active or dispatcher.waiting:
            return
        tour, failure = dispatcher.executor.errands, dispatcher.goal_failure
        if tour.active:
            self._give_feedback()
        elif failure is None and tour.phase is MissionPhase.COMPLETE:
            self._servers.succeed(missed_waypoints=self._missed_waypoints())
        else:
            _, cause, reason = failure or dispatcher.state
            self.abort(reason, TF_ERROR if cause is Cause.UNLOCATED else NO_VALID_PATH)

    def abort(self, reason: str, cause: int | None = None) -> None:
        """End the goal, if there is one, as a failure. With no `cause`, it has no error code."""
        if self._servers.active:
            missed, code = self._missed_waypoints(), 0 if cause is None else self._code(cause)
            self._servers.abort(error_code=code, error_msg=reason, missed_waypoints=missed)

    def close(self) -> None:
        """Abort any goal, and stop serving."""
        self._servers.close(error_code=self._code(UNKNOWN), error_msg="the planner was shut down")

    def _code(self, cause: int) -> int:
        """FollowWaypoints has no code for any of our causes."""
        return self._codes + (UNKNOWN if self._codes == WAYPOINTS else cause)

    def _on_goal(self, codes: int, order: Order | InputError) -> None:
        self._order, self._codes = None, codes
        self._dispatcher.cancel_goal()
        self._missed, self._began = [], math.nan
        if isinstance(order, InputError):
            self.abort(f"goal refused: {order}", UNKNOWN)
        else:
            self._order = order
            self._submit(order)

    def _give_feedback(self) -> None:
        dispatcher, located = self._dispatcher, self._dispatcher.located
        if located is None:
            return
        self._began = located.time if math.isnan(self._began) else self._began
        remaining, head = dispatcher.remaining, messages.header(located.time, dispatcher.frame)
        self._servers.give_feedback(
            current_pose=messages.pose_message(located.pose, head),
            navigation_time=_duration(located.time - self._began),
            estimated_time_remaining=_duration(remaining / self._top_speed),
            number_of_recoveries=min(dispatcher.planner.recoveries, 2**15 - 1),
            distance_remaining=float(remaining),
            number_of_poses_remaining=min(dispatcher.places_left, 2**15 - 1),
            current_waypoint=dispatcher.tour.progress.place,
        )

    def _missed_waypoints(self) -> list[Any]:
        if not {"MissedWaypoint", "WaypointStatus"} & set(dir(msg)):  # Humble lists only indices
            return self._missed
        return [self._missed_waypoint(index) for index in self._missed]

    def _missed_waypoint(self, index: int) -> Any:
        assert self._order is not None
        assert self._order.mission is not None
        place, head = self._order.mission.waypoints[index], messages.header(0, self._order.frame)
        goal = messages.pose_message(Pose(place.x, place.y, place.yaw or 0.0), head)
        code = TO_POSE + NO_VALID_PATH
        if kind := getattr(msg, "WaypointStatus", None):  # from Kilted on
            fields = {"waypoint_index": index, "waypoint_pose": goal, "error_code": code}
            return kind(waypoint_status=kind.FAILED, **fields)
        return msg.MissedWaypoint(index=index, goal=goal, error_code=code)


def _duration(seconds: float) -> Duration:
    sec, nanosec = divmod(round(min(max(seconds, 0.0), 2**31 - 1) * 1e9), 10**9)
    return Duration(sec=sec, nanosec=nanosec)


def _order(kind: OrderKind, stamped: list[Any], laps: int = 1) -> Order:
    frames = {pose.header.frame_id for pose in stamped} - {""}
    if len(frames) > 1:
        raise InputError(f"the poses must be in one frame, not in {', '.join(sorted(frames))}")
    poses = [paths.read_poses([pose], always_turn=True)[0] for pose in stamped]
    if kind is OrderKind.THROUGH:
        poses[:-1] = [pose[:2] for pose in poses[:-1]]
    return Order.to_places(kind, poses, frames.pop() if frames else "", laps)


def _read_pose(request: Any) -> Order:
    return _order(OrderKind.GOAL, [request.pose])


def _read_poses(request: Any) -> Order:
    return _order(OrderKind.THROUGH, getattr(request.poses, "goals", request.poses))  # Kilted's


def _read_waypoints(request: Any) -> Order:
    """Humble's goal has neither loops nor a first index."""
    loops, first = getattr(request, "number_of_loops", 0), getattr(request, "goal_index", 0)
    order = _order(OrderKind.WAYPOINTS, request.poses, laps=loops + 1)
    if first >= len(request.poses):
        raise InputError(f"goal_index is {first}, but there are {len(request.poses)} poses")
    return replace(order, first=first)
