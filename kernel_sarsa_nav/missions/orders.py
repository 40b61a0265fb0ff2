"""What the planner can be asked to do."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import TypeVar

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.missions.mission import Charger, Mission, Waypoint

Place = TypeVar("Place", Waypoint, Charger)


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
        first: The index of the place to begin with; None for the first, or as a journal says.
        patient: It waits for its frame for ever.
    """

    kind: OrderKind
    frame: str
    mission: Mission | None = None
    poses: Array | None = None
    first: int | None = None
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
            charger = self.mission.charger and _moved(self.mission.charger, origin)
            mission = replace(self.mission, waypoints=places, charger=charger, frame=frame)
            return replace(self, frame=frame, mission=mission)
        poses = np.array(self.poses)
        poses[:, 0], poses[:, 1] = origin.to_parent(*poses[:, :2].T)
        poses[:, 2:] += origin.yaw
        return replace(self, frame=frame, poses=poses)


def _moved(place: Place, origin: Pose) -> Place:
    x, y = origin.to_parent(place.x, place.y)
    yaw = None if place.yaw is None else wrap_angle(place.yaw + origin.yaw)
    return place._replace(x=x, y=y, yaw=yaw)
