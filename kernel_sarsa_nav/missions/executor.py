"""Runs a mission: says which place is the goal, and when to wait, retry or give up."""

import math
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from numbers import Integral
from typing import NamedTuple, Protocol

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.records import TICK, Cause, Command, State, Status
from kernel_sarsa_nav.core.run import Visit
from kernel_sarsa_nav.core.settings import Settings, setting
from kernel_sarsa_nav.missions.mission import Mission, Waypoint

ARRIVED, SKIPPED, FAILED, CANCELLED = "arrived", "skipped", "failed", "cancelled"  # of a visit
VISITS_KEPT = 10_000  # the latest of an endless mission; a finite one keeps them all
LONGEST_STEP = 5.0  # s between two updates; a longer one is a jump of the clock
ON_THE_WAY = (Cause.NONE, Cause.OBSTACLE, Cause.NO_ROUTE)  # the stops that are part of driving
PLACES_NAMED = 5  # in an error


@dataclass(frozen=True)
class MissionSettings(Settings):
    """What to do about a place that cannot be reached."""

    retries: int = setting(2, "Further attempts at a place that was not reached", "", (0, 1000))
    retry_delay: float = setting(5.0, "Wait before each of them", "s", (0.0, 3600.0))
    stop_on_failure: bool = setting(False, "After the last, end the mission rather than skip it")


class MissionPhase(str, Enum):
    """What a mission is doing, or how it ended."""

    IDLE = "idle"
    DRIVING = "driving"
    STOPPED = "stopped"  # on the way, by a fault or the operator
    WAITING = "waiting"  # at a place
    RETRYING = "retrying"  # waiting before another attempt
    PAUSED = "paused"
    COMPLETE = "complete"  # every place was visited or skipped
    FAILED = "failed"
    CANCELLED = "cancelled"

    def __str__(self) -> str:
        return self.value


class MissionProgress(NamedTuple):
    """Where a mission stands. As text: "driving: kitchen (place 2, lap 1)"."""

    phase: MissionPhase = MissionPhase.IDLE
    name: str = ""  # of the place in hand
    place: int = 0  # its index among the waypoints, from 0
    lap: int = 0  # from 0

    def __str__(self) -> str:
        if self.phase in (MissionPhase.IDLE, MissionPhase.COMPLETE):
            return str(self.phase)
        return f"{self.phase}: {self.name} (place {self.place + 1}, lap {self.lap + 1})"


class GoalTaker(Protocol):
    """What finds its way to a goal: a `Navigator` or a `Planner`."""

    @property
    def goal_number(self) -> int:
        """Changes whenever a goal or a plan is given or cancelled."""

    @property
    def state(self) -> State:
        """How the latest of them is going."""

    def go_to(self, x: float, y: float, yaw: float | None = None) -> None:
        """Set off for a place. From now on, the status is that of this goal."""

    def cancel(self) -> None:
        """Drop the goal, and brake."""


class MissionExecutor:
    """Hands a mission's places to `target`, one at a time. Call `update` every tick.

    Any other goal or plan that the target is given, and its `cancel`, cancel the mission. A
    take-over or a long stop pauses it.

    Args:
        target: What drives to each place.
        check_place: Raises `InputError` for an x, y and yaw at which the robot cannot stand.
            By default it is the target's method of that name, if it has one.

    Attributes:
        visits: How each place of the latest mission ended, in order.
        counts: The number of its visits by status, which also covers those no longer kept.
    """

    def __init__(
        self,
        target: GoalTaker,
        check_place: Callable[[float, float, float | None], None] | None = None,
    ) -> None:
        self._target = target
        self._check_place = check_place or getattr(target, "check_place", None)
        self._waypoints: tuple[Waypoint, ...] = ()
        self._settings = MissionSettings()
        self._phase, self._paused = MissionPhase.IDLE, False
        self._leg = self._legs = self._failures = 0  # legs count on through the laps
        self._time, self._wait_left = math.nan, 0.0
        self._refusal = ""  # the target's reason for not taking the goal
        self._goal_number, self._stopped = target.goal_number, False
        self.visits: deque[Visit] = deque()
        self.counts: Counter[str] = Counter()

    @property
    def active(self) -> bool:
        """A mission is running or paused."""
        return self._phase in (MissionPhase.DRIVING, MissionPhase.WAITING, MissionPhase.RETRYING)

    @property
    def progress(self) -> MissionProgress:
        """The phase, and the place that it concerns."""
        if not self._waypoints:
            return MissionProgress()
        lap, place = divmod(self._leg, len(self._waypoints))
        phase = MissionPhase.PAUSED if self._paused else self._phase
        if phase is MissionPhase.DRIVING and self._stopped:
            phase = MissionPhase.STOPPED
        return MissionProgress(phase, self._place.name, place, lap)

    def start(
        self,
        mission: Mission,
        settings: MissionSettings | None = None,
        first: int = 0,
        check: bool = True,
    ) -> None:
        """Begin `mission` at the place with the index `first`, in place of any other.

        Without `check`, a place with no room for the robot fails only when its turn comes.
        What the mission itself says of retries wins over `settings`.

        Raises:
            InputError: A place fails `check_place`, or there is no place `first`. The running
                mission then goes on.
        """
        if not (isinstance(first, Integral) and 0 <= first < len(mission.waypoints)):
            last = len(mission.waypoints) - 1
            raise InputError(f"first must be the index of a place, from 0 to {last}, not {first!r}")
        if check and self._check_place:
            check_mission(mission, self._check_place)
        self._settings = (settings or MissionSettings()).updated(mission.settings)
        self._waypoints = mission.waypoints
        self._legs = mission.laps * len(mission.waypoints)
        self.visits, self.counts = deque(maxlen=self._legs or VISITS_KEPT), Counter()
        self._leg, self._failures, self._paused = first, 0, False
        self._set_off()

    def pause(self) -> None:
        """Brake, and stop the clock of any wait. Does nothing unless a mission is running."""
        if self.active and not self._paused:
            self._paused = True
            self._target.cancel()

    def resume(self) -> None:
        """Go on from where the robot now stands. Does nothing unless the mission is paused."""
        if self._paused:
            self._paused, self._goal_number = False, self._target.goal_number
            if self._phase is MissionPhase.DRIVING:
                self._set_off()

    def cancel(self) -> Visit | None:
        """Brake and end the mission. Returns the visit that this cuts short, if any."""
        if not self.active:
            return None
        self._target.cancel()
        return self._end()

    def update(self, time: float, state: State | Command) -> Visit | None:
        """Take the target's latest status and reason, at `time` in s.

        Returns the visit that has just ended, if any.
        """
        elapsed, self._time = time - self._time, time
        if self._paused or not self.active:
            return None
        if self._target.goal_number != self._goal_number:
            return self._end()
        self._stopped = state.status is Status.STOPPED and state.cause not in ON_THE_WAY
        current = state.status is self._target.state.status  # else it is of the goal before
        if current and state.cause is Cause.INTERRUPTED:
            self.pause()
        elif self._phase is not MissionPhase.DRIVING:
            self._wait(elapsed if 0 <= elapsed <= LONGEST_STEP else TICK)
        elif self._refusal or (current and state.status is Status.FAILED):
            return self._fail(self._refusal or state.reason)
        elif current and state.status is Status.ARRIVED:
            return self.pass_place(time)
        return None

    def pass_place(self, time: float) -> Visit:
        """Count the place in hand as reached, at `time` in s."""
        self._time, self._phase, self._wait_left = time, MissionPhase.WAITING, self._place.wait
        return self._record(ARRIVED)

    @property
    def _place(self) -> Waypoint:
        return self._waypoints[self._leg % len(self._waypoints)]

    def _set_off(self) -> None:
        self._phase, self._refusal = MissionPhase.DRIVING, ""
        self._target.cancel()  # or the same place twice would be taken for a repeat
        try:
            self._target.go_to(self._place.x, self._place.y, self._place.yaw)
        except InputError as error:  # the map has changed since the places were checked
            self._refusal = str(error)
        self._goal_number, self._stopped = self._target.goal_number, False

    def _end(self) -> Visit | None:
        on_the_way = self._phase is not MissionPhase.WAITING
        self._phase, self._paused = MissionPhase.CANCELLED, False
        return self._record(CANCELLED) if on_the_way else None

    def _wait(self, elapsed: float) -> None:
        self._wait_left -= elapsed
        if self._wait_left > 1e-6:
            return
        if self._phase is MissionPhase.RETRYING:
            self._set_off()
        else:
            self._next_place()

    def _fail(self, reason: str) -> Visit | None:
        self._failures += 1
        if self._failures <= self._settings.retries:
            self._phase, self._wait_left = MissionPhase.RETRYING, self._settings.retry_delay
            return None
        if self._settings.stop_on_failure:
            self._phase = MissionPhase.FAILED
            return self._record(FAILED, reason)
        visit = self._record(SKIPPED, reason)
        self._next_place()
        return visit

    def _next_place(self) -> None:
        if self._leg + 1 == self._legs:
            self._phase = MissionPhase.COMPLETE
        else:
            self._leg, self._failures = self._leg + 1, 0
            self._set_off()

    def _record(self, status: str, reason: str = "") -> Visit:
        place, time = self._place, self._time if math.isfinite(self._time) else 0.0
        self.visits.append(Visit(place.name, status, time, reason, (place.x, place.y)))
        self.counts[status] += 1
        return self.visits[-1]


def check_mission(
    mission: Mission, check_place: Callable[[float, float, float | None], None]
) -> None:
    """Raise one `InputError` that names the places which `check_place` refuses, and why."""
    faults = []
    for place in mission.waypoints:
        try:
            check_place(place.x, place.y, place.yaw)
        except InputError as error:
            faults.append(f"place {place.name!r}: {error}")
    if len(faults) > PLACES_NAMED:
        faults[PLACES_NAMED:] = [f"and {len(faults) - PLACES_NAMED} more"]
    if faults:
        raise InputError("; ".join(faults))
