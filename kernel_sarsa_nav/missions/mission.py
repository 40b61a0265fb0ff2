"""A mission: named places to visit in order, for a number of laps."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kernel_sarsa_nav.core.errors import InputError


class Waypoint(NamedTuple):
    """One place of a mission, in the mission's frame."""

    name: str
    x: float  # m
    y: float  # m
    yaw: float | None = None  # rad to face on arrival; None leaves the heading free
    wait: float = 0.0  # s to stand there


@dataclass(frozen=True)
class Mission:
    """Places to visit in order.

    Attributes:
        waypoints: One or more places. One without a name is named by its number, from 1.
        laps: How often to visit them all; 0 is for ever.
        frame: The frame of the coordinates; empty if none was named.
        settings: Those of `retries`, `retry_delay` and `stop_on_failure` that the mission gives.

    Raises:
        InputError: There is no place, a number is not finite, or a wait or `laps` is negative.
    """

    waypoints: tuple[Waypoint, ...]
    laps: int = 1
    frame: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        named = tuple(
            place._replace(name=place.name or str(number))
            for number, place in enumerate(self.waypoints, start=1)
        )
        object.__setattr__(self, "waypoints", named)
        if not named:
            raise InputError("a mission needs at least one waypoint")
        if isinstance(self.laps, bool) or not isinstance(self.laps, int) or self.laps < 0:
            raise InputError(f"laps must be a whole number, or 0 for ever, not {self.laps!r}")
        for place in named:
            if not all(map(math.isfinite, (place.x, place.y, place.yaw or 0.0))):
                raise InputError(f"waypoint {place.name!r} must have a finite x, y and yaw")
            if not 0 <= place.wait < math.inf:
                raise InputError(
                    f"the wait at {place.name!r} must be 0 or more seconds, not {place.wait:g}"
                )

    @property
    def positions(self) -> list[tuple[float, float]]:
        """The x and y of each place, in m."""
        return [(place.x, place.y) for place in self.waypoints]
