"""What Nav2's planner server, costmaps, map server and lifecycle managers answer to clients."""

import os
import time
from array import array
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from nav2_msgs import action, srv
from nav_msgs.msg import Path as PathMessage
from rclpy.action import ActionServer
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.duration import Duration
from rclpy.serialization import deserialize_message
from std_srvs.srv import Trigger

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.frames import FrameError, frame_name
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.formats.maps import upright
from kernel_sarsa_nav.missions.dispatcher import Dispatcher
from kernel_sarsa_nav.nodes import messages, nav2_refusals, paths
from kernel_sarsa_nav.nodes.action_servers import RESULT_LIFETIME, filled
from kernel_sarsa_nav.nodes.grid_topics import GridTopics
from kernel_sarsa_nav.nodes.hidden_node import HiddenNode
from kernel_sarsa_nav.nodes.navigation_actions import NO_VALID_PATH, TF_ERROR, THROUGH, TO_POSE
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.planning.places import Destination

LETHAL, NO_INFORMATION = 254, 255  # a Nav2 costmap's cells
CENSUS_PERIOD = 1.0  # s
Commands = srv.ManageLifecycleNodes.Request


class PlanningServices:
    """Serves on a hidden node, and does the work on `node`'s thread, between two ticks.

    `stop` ends whatever the robot is driving.
    """

    def __init__(
        self,
        node: ConfiguredNode,
        dispatcher: Dispatcher,
        grids: GridTopics,
        stop: Callable[[], None],
    ) -> None:
        self._node, self._dispatcher, self._grids, self._stop = node, dispatcher, grids, stop
        self._host = host = HiddenNode(node, "services")
        self._stand_ins: dict[str, Any] = {}
        nav2_refusals.refuse(node, host, (nav2_refusals.NEVER_SERVED | nav2_refusals.GPS).items())
        host.to_self.post(self._offer_all)

    def close(self) -> None:
        """Stop serving."""
        self._host.close()

    def _offer_all(self) -> None:
        for kind, name, codes in (
            (action.ComputePathToPose, "compute_path_to_pose", TO_POSE),
            (action.ComputePathThroughPoses, "compute_path_through_poses", THROUGH),
        ):
            execute = partial(self._compute_path, kind.Result, codes)
            ActionServer(self._host, kind, name, execute, result_timeout=RESULT_LIFETIME)
        for costmap in ("global_costmap", "local_costmap"):
            self._offer(f"{costmap}/clear_entirely_{costmap}", srv.ClearEntireCostmap, self._clear)
            self._offer(f"{costmap}/get_costmap", srv.GetCostmap, self._get_costmap)
        manager = "lifecycle_manager_navigation"
        self._offer(f"{manager}/is_active", Trigger, lambda _: {"success": True})
        self._offer(f"{manager}/manage_nodes", srv.ManageLifecycleNodes, self._manage)
        self._host.create_timer(CENSUS_PERIOD, self._stand_in_for_localisation)

    def _stand_in_for_localisation(self) -> None:
        """The user's localiser may bring these nodes of Nav2's, before or after ours start."""
        present, manager = self._host.get_node_names_and_namespaces(), srv.ManageLifecycleNodes
        for name, kind, serve in (
            ("map_server/load_map", srv.LoadMap, self._load_map),
            ("lifecycle_manager_localization/is_active", Trigger, self._is_located),
            ("lifecycle_manager_localization/manage_nodes", manager, _only_start),
        ):
            theirs = (name.partition("/")[0], self._host.get_namespace()) in present
            if theirs and name in self._stand_ins:
                self._host.destroy_service(self._stand_ins.pop(name))
            elif not theirs and name not in self._stand_ins:
                self._stand_ins[name] = self._offer(name, kind, serve)

    def _offer(self, name: str, kind: Any, serve: Callable[[Any], dict[str, Any]]) -> Any:
        """`serve` gives the response's fields for a request."""

        async def answer(request: Any, response: Any) -> Any:
            return filled(response, **await self._host.ask_owner(serve, request))

        group = ReentrantCallbackGroup()  # so that no call waits for another
        return self._host.create_service(kind, name, answer, callback_group=group)

    async def _compute_path(self, result: Any, codes: int, goal: Any) -> Any:
        began = time.monotonic()
        route = await self._host.ask_owner(self._route, goal.request)
        if isinstance(route, InputError):
            goal.abort()
            code = codes + (TF_ERROR if isinstance(route, FrameError) else NO_VALID_PATH)
            return filled(result(), error_code=code, error_msg=str(route))
        goal.succeed()
        took = Duration(seconds=time.monotonic() - began).to_msg()
        return result(path=deserialize_message(route, PathMessage), planning_time=took)

    # The rest runs on the planner's thread.

    def _route(self, request: Any) -> bytes | InputError:
        dispatcher = self._dispatcher
        goals = [request.goal] if hasattr(request, "goal") else request.goals
        goals = getattr(goals, "goals", goals)  # Kilted's
        try:
            if not goals:
                raise InputError("give at least one goal")
            if request.use_start:
                start = self._place(request.start)
            elif dispatcher.located is not None:
                start = Destination(*dispatcher.located.pose)
            else:
                raise FrameError("the robot's pose is not known; give a start, and use_start")
            legs = [np.array([(start.x, start.y, start.yaw or 0.0)])]
            for goal in goals:
                end = self._place(goal)._replace(passing=goal is not goals[-1])
                legs.append(dispatcher.planner.route_between(Pose(*legs[-1][-1]), end))
        except InputError as error:
            return error
        poses = np.concatenate(legs[1:])
        if end.yaw is not None:
            poses[-1, 2] = end.yaw
        now = self._node.get_clock().now().nanoseconds * 1e-9
        return paths.path_bytes(poses, now, dispatcher.frame)

    def _place(self, stamped: Any) -> Destination:
        frame, ours = frame_name(stamped.header.frame_id), self._dispatcher.frame
        if frame not in ("", ours):
            wanted = f"in {ours!r}" if ours else "with no frame, as there is no map"
            raise FrameError(f"a pose is in the frame {frame!r}; give it {wanted}")
        pose = paths.read_poses([stamped], always_turn=True)[0]
        if not np.isfinite(pose).all():
            raise InputError("a pose is not finite")
        return Destination(*pose.tolist())

    def _clear(self, request: Any) -> dict[str, Any]:
        self._dispatcher.planner.clear_obstacles()
        return {}

    def _get_costmap(self, request: Any) -> dict[str, Any]:
        """The map with the obstacles on it, not inflated. It is empty without a map."""
        costmap = srv.GetCostmap.Response().map
        if "map" in self._grids.grids:
            grid = upright(self._grids.grids["map"][0])
            costs = np.zeros(grid.data.shape, np.uint8)
            costs[grid.data < 0], costs[grid.occupied] = NO_INFORMATION, LETHAL
            rows, columns = grid.cells(self._dispatcher.planner.obstacles)
            on_map = grid.values_at(self._dispatcher.planner.obstacles) >= 0
            costs[rows[on_map], columns[on_map]] = LETHAL
            costmap.data = array("B", costs.tobytes())
            costmap.header.frame_id, about = self._dispatcher.frame, costmap.metadata
            about.resolution, (about.size_y, about.size_x) = float(grid.resolution), grid.data.shape
            about.origin = messages.pose_message(grid.origin, costmap.header).pose
        return {"map": costmap}

    def _load_map(self, request: Any) -> dict[str, Any]:
        results, path = srv.LoadMap.Response, request.map_url
        try:
            if not self._node.get_parameter("map").value:
                raise InputError("the map comes on its topic; launch with map:=FILE to change it")
            self._grids.load("map", path)
        except InputError as error:
            self._node.get_logger().error(f"Keeping the map: {error}")
            if os.access(path, os.F_OK):
                return {"result": results.RESULT_UNDEFINED_FAILURE}
            return {"result": results.RESULT_MAP_DOES_NOT_EXIST}
        return {"map": messages.grid_message(*self._grids.grids["map"])}

    def _is_located(self, request: Any) -> dict[str, Any]:
        return {"success": self._dispatcher.located is not None}

    def _manage(self, request: Any) -> dict[str, Any]:
        """RViz shows a pause or a reset whatever we answer, so each must stop the robot."""
        executor = self._dispatcher.executor
        if request.command == Commands.PAUSE and executor.active:
            executor.pause()
        elif request.command == Commands.RESUME and executor.paused:  # not after a reset
            self._dispatcher.resume()
        elif request.command not in (Commands.STARTUP, Commands.RESUME):
            self._stop()
        return {"success": True}


def _only_start(request: Any) -> dict[str, Any]:
    """The localiser is not ours to stop."""
    return {"success": request.command in (Commands.STARTUP, Commands.RESUME)}
