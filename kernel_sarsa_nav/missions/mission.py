"""A mission: named places to visit in order, for a number of laps."""

import hashlib
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, NamedTuple

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.settings import Settings, as_listed, setting

PLACES_NAMED = 5  # in an error

PlaceCheck = Callable[[float, float, float | None], None]  # raises InputError for x, y and yaw


@dataclass(frozen=True)
class MissionSettings(Settings):
    """What to do about a place that cannot be reached, and a task that does not end."""

    retries: int = setting(2, "Further attempts at a place that was not reached", "", (0, 1000))
    retry_delay: float = setting(5.0, "Wait before each of them", "s", (0.0, 3600.0))
    stop_on_failure: bool = setting(False, "After the last, end the mission rather than skip it")
    task_timeout: float = setting(60.0, "A task that takes longer has failed", "s", (0.1, 86400.0))


class Waypoint(NamedTuple):
    """One place of a mission, in the mission's frame."""

    name: str
    x: float  # m
    y: float  # m
    yaw: float | None = None  # rad to face on arrival; None leaves the heading free
    wait: float = 0.0  # s to stand there, after any task
    task: str = ""  # the name of what is to be done there


class Charger(NamedTuple):
    """Where the robot charges, and when. Levels are shares of a full battery."""

    x: float  # m
    y: float  # m
    yaw: float | None = None  # rad
    below: float = 0.2  # the level at which it leaves the mission
    until: float = 0.9  # the level at which it goes back
    task: str = ""  # docks it, once it is there
    undock: str = ""  # a task that frees it again

    @property
    def place(self) -> Waypoint:
        """As a place to drive to."""
        return Waypoint("charger", self.x, self.y, self.yaw)


@dataclass(frozen=True)
class Mission:
    """Places to visit in order.

    Attributes:
        waypoints: One or more places. One without a name is named by its number, from 1.
        laps: How often to visit them all; 0 is for ever.
        frame: The frame of the coordinates; empty if none was named.
        settings: Those of the `MissionSettings` that the mission gives.
        charger: Where to go when the battery is low, if anywhere.

    Raises:
        InputError: There is no place, a number is not finite, a wait or `laps` is negative, or
            the charger's levels are out of order.
    """

    waypoints: tuple[Waypoint, ...]
    laps: int = 1
    frame: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict, hash=False)
    charger: Charger | None = None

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
        for place in self.places:
            if not all(map(math.isfinite, (place.x, place.y, place.yaw or 0.0))):
                raise InputError(f"waypoint {place.name!r} must have a finite x, y and yaw")
            if not 0 <= place.wait < math.inf:
                raise InputError(
                    f"the wait at {place.name!r} must be 0 or more seconds, not {place.wait:g}"
                )
        if (charger := self.charger) and not 0 <= charger.below < charger.until <= 1:
            raise InputError(
                "the charger's below must be less than its until, and both from 0 to 1, "
                f"such as 0.2 and 0.9, not {charger.below:g} and {charger.until:g}"
            )

    @property
    def places(self) -> tuple[Waypoint, ...]:
        """The waypoints, and then any charger."""
        return (*self.waypoints, self.charger.place) if self.charger else self.waypoints

    @property
    def positions(self) -> list[tuple[float, float]]:
        """The x and y of each waypoint, in m."""
        return [(place.x, place.y) for place in self.waypoints]

    @property
    def tasks(self) -> list[str]:
        """The names of all its tasks."""
        docking = (self.charger.task, self.charger.undock) if self.charger else ()
        return sorted({*(place.task for place in self.waypoints), *docking} - {""})

    @property
    def digest(self) -> str:
        """By which a journal knows it. Waits, tasks and the charger may change, and it stays."""
        places = [f"{p.name} {p.x + 0.0:.3f} {p.y + 0.0:.3f}" for p in self.waypoints]  # no -0.0
        return hashlib.sha256(ascii((self.laps, places)).encode()).hexdigest()[:12]

    def index_of(self, first: int | str) -> int:
        """Of the waypoint with that name or index. Raises `InputError` if there is none."""
        names = [place.name for place in self.waypoints]
        if isinstance(first, str):
            if (name := first if first in names else as_listed(first, names)) in names:
                return names.index(name)
            listed = ", ".join(names[:20]) + (", …" if names[20:] else "")
            raise InputError(f"the mission has no place {first!r}; it has {listed}")
        if not (isinstance(first, Integral) and 0 <= first < len(names)):
            raise InputError(
                f"first must be a place's name, or its index from 0 to {len(names) - 1}, "
                f"not {first!r}"
            )
        return int(first)


def check_mission(mission: Mission, check_place: PlaceCheck) -> None:
    """Raise one `InputError` that names the places which `check_place` refuses, and why."""
    faults = []
    for place in mission.places:
        try:
            check_place(place.x, place.y, place.yaw)
        except InputError as error:
            faults.append(f"place {place.name!r}: {error}")
    if len(faults) > PLACES_NAMED:
        faults[PLACES_NAMED:] = [f"and {len(faults) - PLACES_NAMED} more"]
    if faults:
        raise InputError("; ".join(faults))
