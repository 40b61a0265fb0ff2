"""With `localise`, the follower takes AMCL's place: a first pose in, and map → odom out."""

import math
from collections import deque
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseWithCovarianceStamped

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.frames import CORRECTION_TIMEOUT, FrameError, TransformTree, frame_name
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK, Odometry
from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.nodes.kept_files import open_pose_file
from kernel_sarsa_nav.nodes.lifecycle_state import report_active
from kernel_sarsa_nav.nodes.options import FollowerOptions
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.tracking.localisation import Localisation
from kernel_sarsa_nav.tracking.plan_manager import FRAME_PATIENCE

POST_DATING = 0.3  # s for which a transform holds, so that TF can place the newest odometry
PLANAR = np.ix_((0, 1, 5), (0, 1, 5))  # x, y and yaw within a message's covariance


class PoseTopics:
    """Gives way to any other node that publishes the odometry frame's place in TF."""

    def __init__(
        self,
        node: ConfiguredNode,
        tree: TransformTree,
        localisation: Localisation,
        options: FollowerOptions,
    ) -> None:
        self._tree, self._localisation, self._log = tree, localisation, node.get_logger()
        self._odom = frame_name(node.robot.interface.tf_odom_frame)
        self._own: deque[tuple[int, int, float]] = deque(maxlen=topics.TF.depth)  # transforms sent
        self._unlocated = 0  # ticks in a row
        self._rival_ticks = 0.0  # for which another localiser counts as alive
        self._given: Pose | None = None
        localisation.alone, localisation.frame = True, frame_name(options.map_frame)
        if file := open_pose_file(node, options.pose_file):
            localisation.keep_pose(file.pose, file.keep)
        if options.start:
            localisation.set_pose(Pose(*options.start))
        kind = PoseWithCovarianceStamped
        self._poses = node.create_publisher(kind, "amcl_pose", topics.LATCHED)
        self._tf = topics.TFMessage and node.create_publisher(topics.TFMessage, "/tf", 100)
        node.create_subscription(kind, "initialpose", self._on_pose, topics.RELIABLE)
        report_active(node, "amcl")

    def on_transform(self, transform: Any, static: bool) -> None:
        """Pass a transform on to the tree, and note if it is another localiser's."""
        if frame_name(transform.child_frame_id) == self._odom:
            if _mark(transform) not in self._own:
                self._give_way(transform.header.frame_id, static)
            elif not self._localisation.alone:
                return
        self._tree.add(transform, static)

    def publish(self, sample: Odometry) -> None:
        """Call after each tick, with its sample in the odometry's own frame."""
        localisation, localiser = self._localisation, self._localisation.localiser
        if not localisation.alone:
            self._rival_ticks -= 1
            localisation.alone = self._rival_ticks <= 0
        elif localiser is not None and (pose := localiser.pose) and sample.finite:
            covariance, self._given = np.zeros((6, 6)), None
            covariance[PLANAR] = localiser.covariance
            message = messages.estimate_message(
                pose, messages.header(sample.time, localisation.frame)
            )
            message.pose.covariance = covariance.ravel()
            self._poses.publish(message)
            if self._tf is not None:
                self._publish_transform(pose, sample)

    def _publish_transform(self, pose: Pose, sample: Odometry) -> None:
        try:
            in_odom = self._tree.locate(self._odom, sample).pose
        except FrameError as error:
            self._unlocated += 1
            if self._unlocated == FRAME_PATIENCE:  # at the start, TF may come after the odometry
                self._log.warning(f"Cannot publish the map's transform: {error}")
            return
        self._unlocated = 0
        head = messages.header(sample.time + POST_DATING, self._localisation.frame)
        transform = messages.transform_message(pose.compose(in_odom.inverse()), head, self._odom)
        self._own.append(_mark(transform))
        self._tf.publish(topics.TFMessage(transforms=[transform]))

    def _give_way(self, parent: str, for_ever: bool) -> None:
        if self._localisation.alone:
            self._log.error(
                f"Another node publishes the transform from {parent!r} to {self._odom!r}, so this "
                "one does not, and takes that node's pose; stop it, or drop localise:=true"
            )
        ticks = math.inf if for_ever else CORRECTION_TIMEOUT / TICK
        self._localisation.alone, self._rival_ticks = False, max(ticks, self._rival_ticks)

    def _on_pose(self, message: PoseWithCovarianceStamped) -> None:
        pose, frame = messages.read_estimate(message), self._localisation.frame
        # Nav2's commander repeats its pose until it hears ours, which would restart the search.
        if not self._localisation.alone or (pose == self._given and self._localisation.lost):
            return
        try:
            if frame_name(message.header.frame_id) not in ("", frame):
                raise InputError(f"it must be in {frame!r}, not {message.header.frame_id!r}")
            self._localisation.set_pose(pose)
            self._given = pose
        except InputError as error:
            self._log.error(f"Ignoring an initial pose: {error}")


def _mark(transform: Any) -> tuple[int, int, float]:
    stamp = transform.header.stamp
    return stamp.sec, stamp.nanosec, transform.transform.translation.x
