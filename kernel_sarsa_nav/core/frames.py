"""Where the robot is in a plan's frame: the one transform path of the nodes and of bag replay."""

import math
from collections import deque
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Cause, Odometry

# Ages are measured on the odometry's clock from when a transform came, never from its stamp,
# so that an offset between two computers' clocks does no harm.
MOTION_TIMEOUT = 0.5  # s, for the transform that moves with the robot
CORRECTION_TIMEOUT = 5.0  # s, for those above it, such as a localiser's
HISTORY = 100  # transforms kept of each frame, for placing a sensor that moves
LATEST_HOLDS = 0.005  # s
MAX_EXTRAPOLATION = 0.2  # s; stamps further apart than this are taken to be of different clocks


class FrameError(InputError):
    """A frame is unknown, unconnected or no longer published."""

    cause = Cause.UNLOCATED


class TransformPendingError(FrameError):
    """A transform has yet to come for the moment that was asked for."""


class LostError(FrameError):
    """The robot's scans do not say where it is on the map."""

    cause = Cause.LOST


def frame_name(name: str) -> str:
    """ROS 1 allows a leading slash."""
    return name.lstrip("/")


@dataclass
class _Link:
    """The latest transform from a frame's parent to the frame."""

    parent: str
    transform: tuple[float, ...]  # the translation's x, y, z and the rotation's x, y, z, w
    stamp: float | None  # s; None if static
    first_used: float | None = None  # s, on the odometry's clock
    history: deque[tuple[float, tuple[float, ...]]] = field(default_factory=deque)  # stamps too

    def at(self, time: float) -> "_Link":
        """As it was at a stamp. Raises TransformPendingError for one that it has yet to reach."""
        if self.stamp is None or 0 <= time - self.stamp <= LATEST_HOLDS:
            return self
        for (end, b), (start, a) in pairwise(reversed(self.history)):
            if start <= time <= end and start < end:
                before, after = np.array(a), np.array(b)
                after[3:] *= math.copysign(1.0, before[3:] @ after[3:])  # q and −q are one turn
                between = before + (after - before) * (time - start) / (end - start)
                return replace(self, transform=tuple(between.tolist()))
        if time > self.stamp:
            raise TransformPendingError(
                f"TF from {self.parent!r} is {time - self.stamp:.1f} s behind it"
            )
        raise FrameError(f"it is older than all that TF has from {self.parent!r}")

    def matrix(self) -> Array:
        tx, ty, tz, x, y, z, w = self.transform
        norm = x * x + y * y + z * z + w * w
        s = 2 / norm if norm > 0 else math.nan
        return np.array(
            [
                [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), tx],
                [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), ty],
                [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), tz],
                [0.0, 0.0, 0.0, 1.0],
            ]
        )


class TransformTree:
    """The latest transform of each frame, and the frames that the odometry names.

    Feed it in the order that messages came; memory does not grow with time.
    """

    def __init__(self, base_frame: str = "base_footprint") -> None:
        self.odom_frame = ""
        self._base_names = (frame_name(base_frame), "")
        self._links: dict[str, _Link] = {}
        self._pinned: tuple[str, Pose | str] | None = None

    def add(self, message: Any, static: bool = False) -> None:
        """Take a geometry_msgs/TransformStamped, from rclpy or from a bag."""
        stamp = None if static else message.header.stamp.sec + message.header.stamp.nanosec * 1e-9
        child, parent = frame_name(message.child_frame_id), frame_name(message.header.frame_id)
        t, q = message.transform.translation, message.transform.rotation
        known = self._links.get(child)
        history = known.history if known and known.history else deque(maxlen=HISTORY)
        transform = t.x, t.y, t.z, q.x, q.y, q.z, q.w
        link = self._links[child] = _Link(parent, transform, stamp, None, history)
        if stamp is not None:
            history.append((stamp, transform))
        if known and known.stamp == stamp:  # a repeated stamp is no sign of life
            link.first_used = known.first_used

    def add_planar(self, parent: str, child: str, pose: Pose, stamp: float) -> None:
        """Take the pose of `child` within `parent`, at `stamp` in s."""
        half = pose.yaw / 2 if math.isfinite(pose.yaw) else math.nan
        transform = pose.x, pose.y, 0.0, 0.0, 0.0, math.sin(half), math.cos(half)
        self._links[child] = _Link(parent, transform, stamp)

    def name_odometry(self, frame: str, child_frame: str) -> None:
        """Take the two frames of an odometry message. Neither needs to be in TF."""
        self.odom_frame = frame_name(frame)
        self._base_names = (self._base_names[0], frame_name(child_frame))

    def pin(self, frame: str, pose: Pose | str) -> None:
        """Until `unpin`, the base is at `pose` in `frame`, whatever TF says; or why it is lost."""
        self._pinned = frame, pose

    def unpin(self) -> None:
        """Go by TF alone."""
        self._pinned = None

    def is_pinned(self, frame: str) -> bool:
        """Whether `frame` is the pinned one, or is fixed to it."""
        if self._pinned is None or not frame:
            return False
        pinned, frame = self._pinned[0], frame_name(frame)
        if frame in (pinned, self.odom_frame) or not self._connected(frame, pinned):
            return frame == pinned
        between = set(self._ancestry(frame)) ^ set(self._ancestry(pinned))
        return all(self._links[name].stamp is None for name in between)

    @property
    def base_frame(self) -> str:
        """The configured base frame, or the odometry's child frame if only that is in TF."""
        configured, child = self._base_names
        return child if self._knows(child) and not self._knows(configured) else configured

    def locate(self, frame: str, odometry: Odometry) -> Odometry:
        """`odometry` with its pose in `frame`; an empty name means the odometry's own frame."""
        frame = frame_name(frame)
        if self._pinned is not None and self.is_pinned(frame):
            pinned, pose = self._pinned
            if isinstance(pose, str):
                raise LostError(pose)
            if frame != pinned:
                pose = _planar(self._lookup(frame, pinned)[0]).compose(pose)
            return Odometry(odometry.time, *pose, odometry.v, odometry.omega)
        if frame in ("", self.odom_frame):
            return odometry
        # The base's own transform comes first: a PR2's odometry frame is not in TF, and under a
        # filter the frame of that name is not the one that the wheels report in.
        through_base = self._connected(frame, self.base_frame)
        use_odometry = not through_base and self._connected(frame, self.odom_frame)
        source = self.odom_frame if use_odometry else self.base_frame
        matrix, up, down = self._lookup(frame, source)
        moving = [name for name in up if self._links[name].stamp is not None]
        own = moving[0] if moving and through_base else None
        for name in up + down:
            self._check_age(name, odometry, MOTION_TIMEOUT if name == own else CORRECTION_TIMEOUT)
        since = odometry.pose if use_odometry else self._motion_since(own, odometry)
        pose = _planar(matrix).compose(since)
        return odometry._replace(x=pose.x, y=pose.y, yaw=pose.yaw)

    def anchor(self, poses: Array, frame: str, odometry: Odometry) -> tuple[Array, str]:
        """A plan's (N, 2) or (N, 3) poses, and their frame, fit to be followed.

        A plan in a frame that rides on the robot is fixed to the ground where it now lies, or it
        could never be reached. Any other plan stays in its frame, and moves with corrections.
        """
        frame = frame_name(frame) or self.odom_frame
        if frame == self.odom_frame or not self.rides_on_base(frame):
            self.locate(frame, odometry)
            return poses, frame
        origin = odometry.pose.compose(self.mount(frame)[0])
        cos, sin = math.cos(origin.yaw), math.sin(origin.yaw)
        fixed = np.array(poses, dtype=float)
        fixed[:, :2] = fixed[:, :2] @ np.array([[cos, sin], [-sin, cos]]) + (origin.x, origin.y)
        fixed[:, 2:] += origin.yaw
        return fixed, self.odom_frame

    def place_in_tf(self, frame: str, odometry: Odometry | None) -> tuple[str, Pose]:
        """A frame that TF knows, in which to draw what lies in `frame`, and `frame`'s pose in it.

        That is `frame` itself, unless it is an odometry frame that is not in TF, as on a PR2.

        Raises:
            FrameError: The robot's transform is not valid, or no longer published.
        """
        root = self._ancestry(self.base_frame)[-1]
        outside = frame == self.odom_frame and not self._knows(frame) and root != self.base_frame
        if not outside:
            return frame, Pose()
        if odometry is None:
            return root, Pose()
        return root, self.locate(root, odometry).pose.compose(odometry.pose.inverse())

    def mount(self, frame: str) -> tuple[Pose, bool]:
        """Where a sensor's frame is on the base, and whether it is upside down."""
        frame = frame_name(frame)
        if frame in self._base_names and not self._connected(self.base_frame, frame):
            return Pose(), False
        matrix, _, _ = self._lookup(self.base_frame, frame)
        return _planar(matrix), bool(matrix[2, 2] < 0)

    def reaches(self, frame: str) -> bool:
        """Whether TF connects the base to `frame`."""
        return self._connected(self.base_frame, frame_name(frame))

    def on_base(self, frame: str, time: float | None = None) -> Array:
        """The (4, 4) pose of a sensor's frame in the base frame, at a stamp in s or else now."""
        frame = frame_name(frame)
        if frame and frame == self.base_frame:
            return np.eye(4)
        return self._lookup(self.base_frame, frame, time)[0]

    def rides_on_base(self, frame: str) -> bool:
        """Whether `frame` is fixed to the robot, as a sensor's is."""
        body = [self.base_frame]
        for name in self._ancestry(self.base_frame)[1:]:
            if self._links[body[-1]].stamp is not None or name == self.odom_frame:
                break
            body.append(name)
        return frame in self._base_names or body[-1] in self._ancestry(frame)

    def _knows(self, frame: str) -> bool:
        return frame in self._links or any(link.parent == frame for link in self._links.values())

    def _ancestry(self, frame: str) -> list[str]:
        """`frame`, its parent, and so on to the root."""
        names = [frame]
        while names[-1] in self._links and self._links[names[-1]].parent not in names:
            names.append(self._links[names[-1]].parent)
        return names

    def _connected(self, first: str, second: str) -> bool:
        return not set(self._ancestry(first)).isdisjoint(self._ancestry(second))

    def _lookup(
        self, target: str, source: str, time: float | None = None
    ) -> tuple[Array, list[str], list[str]]:
        """`source` within `target`, and the links from each up to their common ancestor."""
        up, down = self._ancestry(source), self._ancestry(target)
        common = next((name for name in up if name in down), None)
        if common is None:
            raise FrameError(f"no transform between frames {target!r} and {source!r}")
        up, down = up[: up.index(common)], down[: down.index(common)]
        source_in_common, target_in_common = self._product(up, time), self._product(down, time)
        return np.linalg.solve(target_in_common, source_in_common).astype(float), up, down

    def _product(self, names: list[str], time: float | None) -> Array:
        product = np.eye(4)
        for name in names:
            link = self._links[name]
            matrix = (link if time is None else link.at(time)).matrix()
            if not np.isfinite(matrix).all():
                raise FrameError(f"the transform {self._describe(name)} is not valid")
            product = matrix @ product
        return product

    def _check_age(self, name: str, odometry: Odometry, timeout: float) -> None:
        link = self._links[name]
        if link.first_used is None or odometry.time < link.first_used:
            link.first_used = odometry.time
        if link.stamp is not None and odometry.time - link.first_used > timeout:
            raise FrameError(f"the transform {self._describe(name)} is no longer published")

    def _motion_since(self, name: str | None, odometry: Odometry) -> Pose:
        """How the base has moved from a transform's stamp to the odometry's."""
        stamp = self._links[name].stamp if name else None
        if stamp is None or not odometry.finite or abs(odometry.time - stamp) > MAX_EXTRAPOLATION:
            return Pose()
        distance, turn = (speed * (odometry.time - stamp) for speed in (odometry.v, odometry.omega))
        return Pose().stepped(distance, 0.0, turn)

    def _describe(self, name: str) -> str:
        return f"from {self._links[name].parent!r} to {name!r}"


def _planar(matrix: Array) -> Pose:
    return Pose(float(matrix[0, 3]), float(matrix[1, 3]), math.atan2(matrix[1, 0], matrix[0, 0]))
