"""The records that flow along the control path: odometry → tracking state → command."""

import math
from enum import Enum, IntEnum
from typing import NamedTuple

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose

TICK = 0.1  # s between decisions
MAX_SPEED = 20.0  # m/s or rad/s; no base reports more unless its odometry is broken
COMMAND_TIMEOUT = 0.2  # s without a command, after which the PR2 stops

Velocities = tuple[float, float]  # m/s forward, and rad/s


class Odometry(NamedTuple):
    """One sample of the base's state."""

    time: float  # s, the sample's own stamp
    x: float  # m
    y: float  # m
    yaw: float  # rad
    v: float  # m/s, forward
    omega: float  # rad/s

    @property
    def pose(self) -> Pose:
        """The position and heading alone."""
        return Pose(self.x, self.y, self.yaw)

    @property
    def finite(self) -> bool:
        """Whether no field is NaN or infinite."""
        return all(map(math.isfinite, self))


class Scan(NamedTuple):
    """One sweep of a planar laser, in its own frame, with LaserScan's meanings.

    Beam i points `angle_min + i * angle_increment` to the left of the laser's x axis. A range of
    +inf is free space, −inf is too near to measure, and NaN or 0 is no reading.
    """

    time: float  # s
    ranges: Array  # m
    angle_min: float  # rad
    angle_increment: float  # rad
    range_min: float  # m
    range_max: float  # m
    source: str = ""  # its name among the robot file's sensors; empty for the laser of `interface`
    pose: tuple[float, ...] = ()  # where that sensor was, if not as in the file; in the same form


class Cloud(NamedTuple):
    """One reading of a depth camera or a 3-D laser, in its own frame."""

    time: float  # s
    points: Array  # (N, 3) x, y and z in m; NaN for no return
    source: str = ""  # its name among the robot file's sensors
    pose: tuple[float, ...] = ()  # where that sensor was, if not as in the file; in the same form


class Route(NamedTuple):
    """A plan, with what its planner knows about driving it. Entry i holds from pose i on."""

    poses: Array  # (N, 2) x y or (N, 3) x y yaw, in m and rad; only the last yaw counts
    tolerances: Array | None = None  # (N,) m that the robot may stray; inf where there is room
    speed_limits: Array | None = None  # (N,) m/s; inf where there is none
    reverse: bool = False  # drive it backwards


class Phase(IntEnum):
    """What the follower asks of the controller."""

    IDLE = 0  # no plan
    TRACK = 1  # drive at the waypoint
    SETTLE = 2  # brake: at the goal, but not yet at rest
    TURN = 3  # turn on the spot to the final yaw
    ARRIVED = 4
    UNLOCATED = 5  # the robot's pose in the plan's frame is unknown
    STRAYED = 6  # a practice episode ends: too far from the goal or the path
    EXPIRED = 7  # a practice episode ends: out of time


class TrackingState(NamedTuple):
    """The follower's record of one tick."""

    time: float  # s, the stamp of the odometry that it answers
    episode: int = 0  # changes with each new plan, but not when the running plan is sent again
    phase: Phase = Phase.IDLE
    x: float = 0.0  # m, the waypoint in the base frame
    y: float = 0.0  # m
    final: bool = False  # the waypoint has stopped at the plan's end
    progress: float = 0.0  # m gained since the episode began
    remaining: float = 0.0  # m to the plan's end
    cross_track: float = 0.0  # m from the plan; 0 for a point goal
    yaw_error: float = 0.0  # rad left of the final turn
    turn_speed: float = 0.0  # rad/s that the final turn asks for, or a lost robot's look round
    moving: bool = False  # the waypoint slides along the plan, and is no place to stop at
    reverse: bool = False  # backing up: x and y are in the base frame turned by half a turn
    speed_limit: float = MAX_SPEED  # m/s that the route allows here


class Status(str, Enum):
    """How the plan is going. It compares equal to its text."""

    IDLE = "idle"
    FOLLOWING = "following"
    ARRIVED = "arrived"
    STOPPED = "stopped"  # resumes by itself
    FAILED = "failed"  # needs a new plan

    def __str__(self) -> str:
        return self.value


UNDER_WAY = (Status.FOLLOWING, Status.STOPPED)


class Cause(str, Enum):
    """The kind of a stop or failure, for programs; `Command.reason` is for people."""

    NONE = "none"
    DISABLED = "disabled"
    RUN_STOP = "run_stop"
    PLUGGED_IN = "plugged_in"
    NOT_FINITE = "not_finite"
    STALE = "stale"
    TIME_JUMP = "time_jump"
    POSE_JUMP = "pose_jump"
    UNLOCATED = "unlocated"
    LOST = "lost"
    OFF_PLAN = "off_plan"
    NO_PROGRESS = "no_progress"
    NOT_COVERED = "not_covered"
    OBSTACLE = "obstacle"
    SCAN_SILENT = "scan_silent"
    UNSEEN = "unseen"
    ODOMETRY_FROZEN = "odometry_frozen"
    NO_ROUTE = "no_route"
    INTERRUPTED = "interrupted"

    def __str__(self) -> str:
        return self.value


class Fault(NamedTuple):
    """Why the robot may not move."""

    cause: Cause
    reason: str  # a sentence for people


class Command(NamedTuple):
    """Velocities for the base, always finite and inside the limits."""

    linear: float = 0.0  # m/s
    angular: float = 0.0  # rad/s
    status: Status = Status.IDLE
    reason: str = ""  # why it stopped or failed
    cause: Cause = Cause.NONE  # that, for programs: a cause from the guard's page
    learned: bool = False  # the policy's action went out unchanged


class State(NamedTuple):
    """A status with its explanation, as it is shown to the user."""

    status: Status = Status.IDLE
    cause: Cause = Cause.NONE
    reason: str = ""

    def __str__(self) -> str:
        return f"{self.status}: {self.reason}" if self.reason else str(self.status)


class Decision(NamedTuple):
    """The learner's answer to one tick's tracking state."""

    time: float  # s, the stamp of that tick's odometry
    episode: int
    command: Command
    enablings: int = 0  # how often this learner has been told to enable driving
