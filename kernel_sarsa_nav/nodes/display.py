"""What the follower shows to RViz and to a recording. Messages are made only when wanted."""

import math
from collections import deque
from typing import TYPE_CHECKING

import numpy as np
from geometry_msgs.msg import Point32, Polygon, PolygonStamped, PoseStamped
from nav_msgs.msg import Path

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.frames import FrameError, TransformTree
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Odometry, Phase, TrackingState
from kernel_sarsa_nav.nodes import topics
from kernel_sarsa_nav.nodes.messages import header, pose_message
from kernel_sarsa_nav.nodes.paths import path_bytes
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.tracking.follower import WaypointFollower
from kernel_sarsa_nav.tracking.plan import Plan

if TYPE_CHECKING:
    from kernel_sarsa_nav.training.episode_sampler import EpisodeSampler

TRAIL_SPACING = 0.1  # m
TRAIL_POINTS = 500
DRAWN_POINTS = 5000  # a longer plan is thinned
REDRAW_SHIFT = 0.03  # m, or rad, by which a plan must have moved in TF to be drawn again
REDRAW_PERIOD = 2.0  # s, the least time between two drawings of one plan


class Display:
    """Publishes the plan as it was received, and drawings in frames that RViz can find in TF."""

    def __init__(
        self,
        node: ConfiguredNode,
        follower: "WaypointFollower | EpisodeSampler",
        tree: TransformTree,
    ) -> None:
        self._follower, self._tree = follower, tree
        self._footprint = node.create_publisher(PolygonStamped, "footprint", 1)
        self._waypoint = node.create_publisher(PoseStamped, "waypoint", 1)
        self._local_plan = node.create_publisher(Path, "local_plan", 1)
        self._trail = node.create_publisher(Path, "trail", 1)
        self._drawn_plan = node.create_publisher(Path, "drawn_plan", topics.LATCHED)
        self._received_plan = node.create_publisher(Path, topics.RECEIVED_PLAN, topics.LATCHED)
        corners = np.reshape(node.robot.guard.footprint, (-1, 2)).astype(float).tolist()
        self._outline = Polygon(points=[Point32(x=x, y=y) for x, y in corners])
        self._plan: Plan | None = None
        self._unsent: tuple[float, str] | None = None  # time and frame of a plan to be published
        self._drawn: tuple[float, str, Pose] | None = None  # its time, frame and origin
        self._frame = ""
        self._track: deque[Pose] = deque(maxlen=TRAIL_POINTS)
        self._last_point = (math.inf, math.inf)

    def show(self, guidance: TrackingState, frame: str, located: Odometry | None) -> None:
        """Call once a tick. `located` is the odometry in the plan's `frame`, if that is known."""
        on_base = header(guidance.time, self._tree.base_frame)
        if self._footprint.get_subscription_count():
            self._footprint.publish(PolygonStamped(header=on_base, polygon=self._outline))
        if self._follower.plan is not self._plan:
            self._plan, self._unsent = self._follower.plan, (guidance.time, frame)
            self._drawn = None
        if self._unsent is not None and self._received_plan.get_subscription_count():
            self._received_plan.publish(path_bytes(self._plan_poses(), *self._unsent))
            self._unsent = None
        try:
            frame, origin = self._tree.place_in_tf(frame, located)
        except FrameError:
            return
        self._draw_plan(guidance.time, frame, origin)
        if located is None or guidance.phase not in (Phase.TRACK, Phase.SETTLE, Phase.TURN):
            return

        if self._waypoint.get_subscription_count():
            waypoint = Pose(guidance.x, guidance.y, math.atan2(guidance.y, guidance.x))
            self._waypoint.publish(pose_message(waypoint, on_base))
        if self._local_plan.get_subscription_count():
            self._local_plan.publish(
                _moved_path(self._follower.local_plan(), origin, guidance.time, frame)
            )
        self._extend_trail(origin.compose(located.pose), guidance.time, frame)

    def _plan_poses(self) -> Array:
        return self._plan.poses if self._plan else np.empty((0, 2))

    def _draw_plan(self, time: float, frame: str, origin: Pose) -> None:
        if not self._drawn_plan.get_subscription_count():
            return
        if self._drawn is not None:
            drawn_at, drawn_in, drawn_origin = self._drawn
            still = math.dist(origin, drawn_origin) < REDRAW_SHIFT
            if frame == drawn_in and (still or time - drawn_at < REDRAW_PERIOD):
                return
        self._drawn = time, frame, origin
        poses = self._plan_poses()
        kept = np.linspace(0, len(poses) - 1, min(len(poses), DRAWN_POINTS)).round().astype(int)
        # A zero stamp means "now" to RViz, which may start after TF has forgotten the plan's time.
        self._drawn_plan.publish(_moved_path(poses[kept], origin, 0.0, frame))

    def _extend_trail(self, pose: Pose, time: float, frame: str) -> None:
        if frame != self._frame:
            self._frame = frame
            self._track.clear()
        if math.dist(self._last_point, pose[:2]) >= TRAIL_SPACING:
            self._last_point = pose.x, pose.y
            self._track.append(pose)
            if self._trail.get_subscription_count():
                self._trail.publish(path_bytes(np.array(self._track), time, frame))


def _moved_path(poses: Array, origin: Pose, time: float, frame: str) -> bytes:
    """The line through `poses`, whose own frame lies at `origin` in `frame`."""
    return path_bytes(np.column_stack(origin.to_parent(*poses[:, :2].T)), time, frame)
