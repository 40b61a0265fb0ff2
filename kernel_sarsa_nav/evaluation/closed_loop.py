"""A controller and a simulated base, stepped together, and the record of what they did."""

import math
from collections import Counter, deque
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Points
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.people import NOBODY
from kernel_sarsa_nav.core.records import TICK, Cause, Command, Odometry, Route, Scan, Status
from kernel_sarsa_nav.core.run import SCAN_PERIOD, PlannedRoute, Run, Stop
from kernel_sarsa_nav.evaluation.plan_view import plan_view
from kernel_sarsa_nav.simulation.base import Base
from kernel_sarsa_nav.simulation.localiser import Localiser
from kernel_sarsa_nav.simulation.obstacle_log import ObstacleLog
from kernel_sarsa_nav.simulation.world_base import WorldBase

COASTING_TICKS = 10  # after the last command, so that the goal error is taken at rest
TICKS_A_SCAN = round(SCAN_PERIOD / TICK)
RECENT = 600  # ticks and stops that a loop with `keep=False` still holds


class Stepper(Protocol):
    """A `Navigator` or a baseline. If it has a `route`, each new one is recorded."""

    def step(
        self,
        time: float,
        x: float,
        y: float,
        yaw: float,
        v: float,
        omega: float,
        scan: Scan | None = None,
    ) -> Command:
        """The next command, from an odometry sample and any new scan."""


class ClosedLoop:
    """Feeds `driver` the base's odometry and scans, and the base its commands, at 10 Hz.

    Give the driver its plan or goal yourself. The world may be changed between ticks.

    Args:
        driver: It must be at rest.
        base: With a laser and solid walls if it is a `WorldBase`, or Gazebo with its laser on.
        start: Where the base is put down. None leaves it as it is.
        localiser: Gives the pose that the driver sees. Without one, that pose is exact. A driver
            that `localises` gets the wheels' own pose instead.
        keep: False keeps no scans or obstacles and only the last minute of the rest, so that
            memory stays flat.

    Attributes:
        command: The driver's latest.
        distance: Truly driven, in m.
        stop_counts: How often it has stopped or failed, by cause.
    """

    def __init__(
        self,
        driver: Stepper,
        base: Base,
        start: Pose | None = None,
        localiser: Localiser | None = None,
        keep: bool = True,
    ) -> None:
        if start is not None:
            base.reset(Pose(*start))
        self.driver, self.base, self._keep = driver, base, keep
        self._localiser = localiser or Localiser(scale=0.0)
        self._localiser.restart()
        self.command, self.distance = Command(), 0.0
        self.stop_counts: Counter[Cause] = Counter()
        self._ticks, self._epoch = 0, base.true_state().time
        length = None if keep else RECENT
        self.commands: deque[Command] = deque(maxlen=length)
        self._truth: deque[tuple[float, ...]] = deque(maxlen=length)
        self._seen: deque[tuple[float, ...]] = deque(maxlen=length)
        self._stops: deque[Stop] = deque(maxlen=length)
        self._routes: deque[PlannedRoute] = deque(maxlen=None if keep else 1)
        self._route: Route | None = None
        self._scans: list[Scan] = []
        self._tracks: list[Array] = []
        self._other_returns: list[Points] = []
        self._arrived_at: float | None = None
        world = getattr(base, "world", None)
        self._obstacles = ObstacleLog(world) if world else None

    @property
    def time(self) -> float:
        """Seconds since the loop was made: the clock of its `Run`."""
        return self._ticks * TICK

    @property
    def state(self) -> Odometry:
        """The base's true state."""
        return self.base.true_state()

    def tick(self) -> Command:
        """Sense, decide, and let 0.1 s pass. Returns the command."""
        base, before = self.base, self.state
        odometry, scan = base.odometry(), base.scan()
        if not getattr(self.driver, "localises", False):
            odometry = self._localiser.estimate(before, odometry)
        sensors = getattr(base, "sensors", None)
        readings = sensors.read(before) if sensors else []
        seen: Any = [scan, *readings] if sensors else scan
        command = self.driver.step(*odometry, scan=seen) if seen else self.driver.step(*odometry)
        if believed := getattr(self.driver, "pose", None):
            odometry = odometry._replace(**believed._asdict())
        self._record(before, odometry, scan, command)
        if sensors and len(self._other_returns) < len(self._scans):
            self._other_returns.append(plan_view(readings, sensors.robot))
        base.command(command.linear, command.angular)
        base.advance(TICK)
        self.command = command
        self._ticks += 1
        self.distance += math.dist(before[1:3], self.state[1:3])
        return command

    def run(self, seconds: float, until: Callable[[], bool] | None = None) -> bool:
        """Tick for `seconds`, which may be infinite. True if `until` cut that short."""
        end = self.time + seconds - TICK / 2
        while self.time < end:
            self.tick()
            if until is not None and until():
                return True
        return False

    def run_to_end(self, seconds: float) -> None:
        """Tick until the driver has arrived or failed and the base is at rest, or time is up."""
        ended = (Status.ARRIVED, Status.FAILED)
        if self.run(seconds, lambda: self.command.status in ended and not any(self.command[:2])):
            self.run(COASTING_TICKS * TICK)

    def result(self, name: str, controller: str, status: str, **fields: Any) -> Run:
        """The run so far, from the true state. `fields` are further ones of `Run`."""
        states, base = np.array(self._truth).reshape(-1, 6), self.base
        speeds = np.array([command[:2] for command in self.commands]).reshape(-1, 2)
        recorded: dict[str, Any] = {
            "plan": None,
            "states": states,
            "commands": np.column_stack([states[:, 0], speeds]),
            "stops": tuple(self._stops),
            "contacts": base.contacts,
            "contact_log": tuple(c._replace(time=c.time - self._epoch) for c in base.contact_log),
            "odometry": np.array(self._seen),
            "arrived_at": self._arrived_at if status == Status.ARRIVED else None,
            "routes": tuple(self._routes),
            "scans": tuple(self._scans),
            "other_returns": tuple(self._other_returns),
            "tracks": np.reshape(self._tracks, (-1, 5)),
            "obstacles": self._obstacles.tracks() if self._obstacles else (),
        }
        if isinstance(base, WorldBase):
            recorded["laser_pose"] = base.robot.interface.laser_pose
            recorded["footprint"] = base.robot.guard.footprint
        return Run(name, controller, status, **recorded | fields)

    def _record(self, truth: Odometry, seen: Odometry, scan: Scan | None, command: Command) -> None:
        time, last = self.time, self.command
        self._truth.append((time, *truth[1:]))
        self._seen.append((time, *seen[1:]))
        self.commands.append(command)
        halted = command.status in (Status.STOPPED, Status.FAILED)
        if halted and (command.status, command.cause) != (last.status, last.cause):
            self._stops.append(Stop(time, command.reason))
            self.stop_counts[command.cause] += 1
        if command.status is Status.ARRIVED and last.status is not Status.ARRIVED:
            self._arrived_at = time
        route = getattr(self.driver, "route", None)
        if route is not self._route:
            self._route = route
            self._routes.append(PlannedRoute(time, route.poses if route else np.empty((0, 2))))
        if self._keep and self._ticks % TICKS_A_SCAN == 0:
            if scan:
                self._scans.append(scan._replace(time=time, ranges=scan.ranges.astype(np.float32)))
            people = getattr(self.driver, "people", NOBODY)
            self._tracks.extend(people.moved(truth.pose).logged(time))
            if self._obstacles:
                self._obstacles.sample(time)
