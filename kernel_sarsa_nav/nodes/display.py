"""What the follower shows to RViz and to a recording. Paths are made only when wanted."""

import math
from collections import deque

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.node import Node

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Odometry, Phase, TrackingState
from kernel_sarsa_nav.nodes import topics
from kernel_sarsa_nav.nodes.messages import header, path_message, pose_message
from kernel_sarsa_nav.tracking.follower import WaypointFollower
from kernel_sarsa_nav.tracking.plan import Plan
from kernel_sarsa_nav.training.episode_sampler import EpisodeSampler

TRAIL_SPACING = 0.1  # m
TRAIL_POINTS = 500


class Display:
    def __init__(self, node: Node, follower: WaypointFollower | EpisodeSampler) -> None:
        self._follower = follower
        self._waypoint = node.create_publisher(PoseStamped, "waypoint", 1)
        self._local_plan = node.create_publisher(Path, "local_plan", 1)
        self._trail = node.create_publisher(Path, "trail", 1)
        self._received_plan = node.create_publisher(Path, topics.RECEIVED_PLAN, topics.LATCHED)
        self._plan: Plan | None = None
        self._plan_header = None  # set while the plan in force is still to be published
        self._frame = ""
        self._track: deque[PoseStamped] = deque(maxlen=TRAIL_POINTS)
        self._last_point = (math.inf, math.inf)

    def show(
        self, guidance: TrackingState, base_frame: str, frame: str, located: Odometry | None
    ) -> None:
        """Once a tick. `located` is the odometry in the plan's `frame`."""
        head = header(guidance.time, frame)
        if self._follower.plan is not self._plan:
            self._plan, self._plan_header = self._follower.plan, head
        if self._plan_header is not None and self._received_plan.get_subscription_count():
            poses = self._plan.poses if self._plan else np.empty((0, 2))
            self._received_plan.publish(path_message(poses, self._plan_header))
            self._plan_header = None
        if frame != self._frame:
            self._frame = frame
            self._track.clear()
        if located is None or guidance.phase not in (Phase.TRACK, Phase.SETTLE, Phase.TURN):
            return

        if self._waypoint.get_subscription_count():
            waypoint = Pose(guidance.x, guidance.y, math.atan2(guidance.y, guidance.x))
            self._waypoint.publish(pose_message(waypoint, header(guidance.time, base_frame)))
        if self._local_plan.get_subscription_count():
            self._local_plan.publish(path_message(self._follower.local_plan(), head))
        if math.dist(self._last_point, located[1:3]) >= TRAIL_SPACING:
            self._last_point = located.x, located.y
            self._track.append(pose_message(located.pose, head))
            if self._trail.get_subscription_count():
                self._trail.publish(Path(header=head, poses=list(self._track)))
