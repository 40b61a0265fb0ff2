"""What the planner can be asked to do, and where the robot is in the frames that this concerns."""

from dataclasses import dataclass, field, replace
from enum import Enum
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.frames import FrameError, TransformTree
from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.records import Odometry
from kernel_sarsa_nav.planning.mission import Mission, Waypoint


class OrderKind(Enum):
    """How an order's places are driven. The value is its name in a message."""

    GOAL = "goal"  # one place, tried once
    THROUGH = "route"  # places to pass without stopping, and a last one to stop at
    WAYPOINTS = "waypoint list"  # a mission whose bad places are skipped, as Nav2 skips them
    MISSION = "mission"  # refused whole if the map has no room at one of its places
    PLAN = "plan"  # a taught route, left only for what is in its way


@dataclass(frozen=True, eq=False)
class Order:
    """A job for the planner.

    Attributes:
        frame: Of its coordinates; empty for the map's, or without a map the odometry's.
        mission: Its places, for every kind but PLAN.
        poses: (N, 2) x y or (N, 3) x y yaw, for a PLAN.
        first: The index of the place to begin with.
        patient: It waits for its frame for ever.
    """

    kind: OrderKind
    frame: str
    mission: Mission | None = None
    poses: Array | None = None
    first: int = 0
    patient: bool = False

    @classmethod
    def to_places(cls, kind: OrderKind, poses: list[Array], frame: str, laps: int = 1) -> "Order":
        """Places named by their numbers, each x y or x y yaw. Raises InputError as `Mission`."""
        places = tuple(Waypoint("", *pose.tolist()) for pose in poses)
        return cls(kind, frame, Mission(places, laps))

    def same_as(self, other: "Order") -> bool:
        """Whether the two ask for exactly the same."""
        alike = (self.kind, self.frame, self.mission) == (other.kind, other.frame, other.mission)
        return alike and np.array_equal(self.poses, other.poses)  # type: ignore[arg-type]

    def moved(self, origin: Pose, frame: str) -> "Order":
        """The same order in `frame`, within which its present frame lies at `origin`."""
        if self.mission is not None:
            places = tuple(_moved(place, origin) for place in self.mission.waypoints)
            return replace(self, frame=frame, mission=replace(self.mission, waypoints=places))
        poses = np.array(self.poses)
        poses[:, 0], poses[:, 1] = origin.to_parent(*poses[:, :2].T)
        poses[:, 2:] += origin.yaw
        return replace(self, frame=frame, poses=poses)


def _moved(place: Waypoint, origin: Pose) -> Waypoint:
    x, y = origin.to_parent(place.x, place.y)
    yaw = None if place.yaw is None else wrap_angle(place.yaw + origin.yaw)
    return place._replace(x=x, y=y, yaw=yaw)


class FrameFix(NamedTuple):
    """The robot's pose in one frame, or why it is unknown."""

    pose: Pose | None
    error: str = ""
    on_robot: bool = False  # the frame moves with the robot


@dataclass(frozen=True)
class Whereabouts:
    """Where the robot is at one tick, in the odometry's frame and in some others."""

    odometry: Odometry
    odom_frame: str
    fixes: dict[str, FrameFix] = field(default_factory=dict)

    @classmethod
    def look_up(cls, tree: TransformTree, odometry: Odometry, frames: list[str]) -> "Whereabouts":
        """For those `frames`, from a sample in the odometry's own frame."""
        fixes = {}
        for frame in frames:
            try:
                if frame != tree.odom_frame and tree.rides_on_base(frame):
                    fixes[frame] = FrameFix(tree.mount(frame)[0].inverse(), on_robot=True)
                else:
                    fixes[frame] = FrameFix(tree.locate(frame, odometry).pose)
            except FrameError as error:
                fixes[frame] = FrameFix(None, str(error))
        return cls(odometry, tree.odom_frame, fixes)

    def fix(self, frame: str) -> FrameFix:
        """For any frame. One that was not looked up has neither a pose nor an error."""
        if not self.odometry.finite:
            return FrameFix(None, "the odometry is not finite")
        if frame in ("", self.odom_frame):
            return FrameFix(self.odometry.pose)
        return self.fixes.get(frame, FrameFix(None))
