"""Nav2's clients wait for ever for a server, so what we cannot do is offered and refused."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from nav2_msgs import action, srv
from rclpy.action import ActionServer
from rclpy.node import Node

from kernel_sarsa_nav.nodes.action_servers import RESULT_LIFETIME, filled
from kernel_sarsa_nav.nodes.hidden_node import HiddenNode

# The type of each name. A distribution that lacks a type has no client for it either.
NEVER_SERVED = {
    "assisted_teleop": "AssistedTeleop",
    "backup": "BackUp",
    "compute_and_track_route": "ComputeAndTrackRoute",
    "compute_route": "ComputeRoute",
    "dock_robot": "DockRobot",
    "drive_on_heading": "DriveOnHeading",
    "smooth_path": "SmoothPath",
    "spin": "Spin",
    "undock_robot": "UndockRobot",
    "local_costmap/clear_costmap_around_pose": "ClearCostmapAroundPose",
    "local_costmap/clear_costmap_around_robot": "ClearCostmapAroundRobot",
    "local_costmap/clear_costmap_except_region": "ClearCostmapExceptRegion",
}
GPS = {"follow_gps_waypoints": "FollowGPSWaypoints"}
LOCAL_COSTMAP = {
    "local_costmap/clear_entirely_local_costmap": "ClearEntireCostmap",
    "local_costmap/get_costmap": "GetCostmap",
}


def refuse(owner: Node, host: HiddenNode, calls: Iterable[tuple[str, str]]) -> None:
    """On `host`, abort each goal and answer each request with nothing. `calls` are name and type.

    A goal is aborted and not rejected, since only a result can give the reason.
    """

    def log(name: str) -> str:
        reason = f"{name} is not supported; see docs/nav2.md"
        owner.get_logger().error(reason)
        return reason

    def abort(name: str, result: Any, goal: Any) -> Any:
        goal.abort()
        code = getattr(result, "UNKNOWN", 0)
        return filled(result(), error_code=code, error_msg=log(name), success=False)

    def answer(name: str, request: Any, response: Any) -> Any:
        log(name)
        return response

    for name, type_name in calls:
        if kind := getattr(action, type_name, None):
            execute = partial(abort, name, kind.Result)
            serve = partial(ActionServer, result_timeout=RESULT_LIFETIME)
            host.to_self.post(serve, host, kind, name, execute)
        elif kind := getattr(srv, type_name, None):
            host.to_self.post(host.create_service, kind, name, partial(answer, name))
