"""One drive, simulated or recorded: what metrics and reports are made from.

All times of a run are on the clock of its `states`, and all positions are in their frame.
"""

from dataclasses import dataclass
from typing import NamedTuple

from kernel_sarsa_nav.core.arrays import Array, Points
from kernel_sarsa_nav.core.records import Scan

SCAN_PERIOD = 0.5  # s; a report shows no more scans than this, so a run need keep no more


class Stop(NamedTuple):
    """The moment at which the robot stopped or failed, and why."""

    time: float  # s
    reason: str


class PlannedRoute(NamedTuple):
    """A route, from the moment at which it was handed to the follower until the next one."""

    time: float  # s
    poses: Array  # (N, 2) or (N, 3) in m and rad; no rows where the route was withdrawn


class Visit(NamedTuple):
    """How a mission's attempt at one place ended."""

    name: str
    status: str  # "arrived", or else why not, such as "skipped"
    time: float  # s
    reason: str = ""
    position: tuple[float, float] | None = None  # m, of the place; None if it is not known


class Contact(NamedTuple):
    """One touch. Scraping along a wall, or pushing at it, is one."""

    time: float  # s, when it began
    x: float  # m, where the robot truly was
    y: float  # m
    at_fault: bool  # the robot drove into it, and was not just walked into
    speed: float = 0.0  # m/s, the robot's forward speed as it began
    touched: str = ""  # the thing's name, where the simulator has one


class ObstacleTrack(NamedTuple):
    """Something that the map lacks. It is there from the first time of `track` to the last."""

    outline: Array  # (K, 2) m, a polygon round its own position
    track: Array  # (M, 3): time, x, y, joined by straight lines; two rows if it stands still
    person: bool = False


@dataclass(frozen=True, eq=False)
class Run:
    """What the robot did along one plan, or on one mission."""

    name: str  # of the plan or mission
    controller: str  # kernel_sarsa, the name of a baseline, or recorded
    status: str
    plan: Array | None  # (N, 2) or (N, 3); None if there was no one plan
    states: Array  # (T, 6): time, x, y, yaw, v, omega
    commands: Array  # (C, 3): time, linear, angular
    stops: tuple[Stop, ...] = ()
    contacts: int = 0
    learned_share: float | None = None  # of the commands before the final turn
    odometry: Array | None = None  # (T, 6): what the controller saw, if `states` is the truth
    errors: Array | None = None  # (T,) m from the plan then in force, if it changed on the way
    arrived_at: float | None = None  # s; when the status became `arrived`, after any final turn
    routes: tuple[PlannedRoute, ...] = ()
    visits: tuple[Visit, ...] = ()
    obstacles: tuple[ObstacleTrack, ...] = ()
    # (K, 5): time, x, y, vx, vy; a row for each person that the robot tracked at each logged time
    tracks: Array | None = None
    scans: tuple[Scan, ...] = ()
    other_returns: tuple[Points, ...] = ()  # of the listed sensors at each scan, in the base frame
    laser_pose: tuple[float, ...] = (0.0, 0.0, 0.0)  # x, y, yaw in the base frame
    footprint: tuple[float, ...] = ()  # x, y, x, y, … in m in the base frame, as in a robot file
    contact_log: tuple[Contact, ...] = ()  # empty where a simulator only counts them
    stops_recorded: bool = True  # false for a recording that does not say when it stopped
    stop_lengths: tuple[float, ...] = ()  # s for each stop, if they may outlast `commands`
    foreseen_stops: tuple[Stop, ...] = ()  # those that a replayed guard would have made
    places: tuple[tuple[str, tuple[float, float]], ...] = ()  # a mission's: name, and x y in m
    visits_left: int = 0  # those of a mission that it had not come to when the run ended
    is_leg: bool = False  # part of a recorded mission, which another run holds as a whole
    lacks: str = ""  # what its recording is without, such as "the laser and the map"

    @property
    def is_mission(self) -> bool:
        """Whether it had places to visit."""
        return bool(self.visits or self.places)

    @property
    def contacts_at_fault(self) -> int:
        """The contacts, less those in which something is known to have walked into the robot."""
        return self.contacts - sum(not contact.at_fault for contact in self.contact_log)
