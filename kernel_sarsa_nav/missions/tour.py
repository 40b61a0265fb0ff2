"""A list of places, driven in order: which is the goal, and when to wait, retry or give up."""

from collections import Counter, deque
from collections.abc import Callable
from typing import Protocol

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.records import Command, State, Status
from kernel_sarsa_nav.core.run import Visit
from kernel_sarsa_nav.missions.mission import Mission, MissionSettings, Waypoint
from kernel_sarsa_nav.missions.progress import (
    ARRIVED,
    CANCELLED,
    FAILED,
    SKIPPED,
    MissionPhase,
    MissionProgress,
)
from kernel_sarsa_nav.missions.tasks import TaskRunner

VISITS_KEPT = 10_000  # the latest of an endless mission; a finite one keeps them all
TRAVELLING = (MissionPhase.DRIVING, MissionPhase.RETRYING)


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


class SharedTarget:
    """A `GoalTaker` that the tours of one executor share, and that others may give goals too.

    Attributes:
        time: Of the latest tick, in s.
    """

    def __init__(self, target: GoalTaker) -> None:
        self._target, self.time = target, 0.0
        self.claim()

    @property
    def taken(self) -> bool:
        """Whether someone else has given it a goal, or cancelled ours."""
        return self._target.goal_number != self._number

    def claim(self) -> None:
        """Count its present goal as ours."""
        self._number = self._target.goal_number

    def is_current(self, state: State | Command) -> bool:
        """False for a state that is still about the goal before."""
        return state.status is self._target.state.status

    def go_to(self, place: Waypoint) -> str:
        """Set off. Returns the reason if the place is refused, as after a change of map."""
        self._target.cancel()  # or the same place twice would be taken for a repeat
        try:
            self._target.go_to(place.x, place.y, place.yaw)
        except InputError as error:
            return str(error)
        finally:
            self.claim()
        return ""

    def cancel(self) -> None:
        """Drop the goal, and brake."""
        self._target.cancel()
        self.claim()


class Tour:
    """The places of a mission, of an errand, or of a trip to the charger.

    It gives the target a goal only in `proceed`, so several can take turns.

    Attributes:
        phase: What it is doing while it has the robot, or how it ended.
        visits: How each place ended, in order.
        counts: The number of visits by status, which also covers those no longer kept.
    """

    def __init__(
        self, target: SharedTarget, tasks: TaskRunner, on_visit: Callable[[Visit], None]
    ) -> None:
        self._target, self._tasks, self._on_visit = target, tasks, on_visit
        self._waypoints: tuple[Waypoint, ...] = ()
        self._settings, self.phase = MissionSettings(), MissionPhase.IDLE
        self._number = self._total = 0  # of the place in hand, and of all, through the laps
        self._failures = self._skips = 0  # in a row: attempts at that place, and places
        self._wait_left, self._refusal = 0.0, ""
        self._sent = self._visited = False  # of the place in hand
        self.visits: deque[Visit] = deque()
        self.counts: Counter[str] = Counter()

    @property
    def active(self) -> bool:
        """It has begun, and has not ended."""
        return self.phase in (*TRAVELLING, MissionPhase.WORKING, MissionPhase.WAITING)

    @property
    def place(self) -> Waypoint:
        """The one in hand."""
        return self._waypoints[self._number % len(self._waypoints)]

    @property
    def done(self) -> int:
        """How many places, through all laps, lie behind it."""
        return self._number + self._visited

    @property
    def progress(self) -> MissionProgress:
        """The phase, and the place that it concerns."""
        if not self._waypoints:
            return MissionProgress()
        lap, index = divmod(self._number, len(self._waypoints))
        return MissionProgress(self.phase, self.place.name, index, lap)

    def begin(self, mission: Mission, settings: MissionSettings, done: int = 0) -> None:
        """Take up `mission`, with `done` of its places behind it."""
        self._waypoints, self._settings = mission.waypoints, settings
        self._total = mission.laps * len(mission.waypoints)
        self.visits, self.counts = deque(maxlen=None if self._total else VISITS_KEPT), Counter()
        if 0 < self._total <= done:  # only the last wait was left
            self._number, self._visited = self._total - 1, True
        else:
            self._number, self._visited = done, False
        self.reopen()

    def reopen(self) -> None:
        """Go on from where it ended."""
        self.phase = MissionPhase.WAITING if self._visited else MissionPhase.DRIVING
        self._failures = self._skips = 0
        self.leave()

    def proceed(self) -> None:
        """Hand the target its goal, if one is due."""
        if self.phase is MissionPhase.DRIVING and not self._sent:
            self._sent, self._refusal = True, self._target.go_to(self.place)

    def hold(self) -> None:
        """The target has dropped the goal. A task will be begun again, and a wait goes on."""
        self._sent = False
        if self.phase is MissionPhase.WORKING:
            self.phase = MissionPhase.DRIVING
            self._tasks.abandon()

    def leave(self) -> None:
        """The robot goes elsewhere for a while, which also ends a wait."""
        self.hold()
        self._wait_left = 0.0
        if self.phase is MissionPhase.WAITING and self._number + 1 != self._total:
            self._next_place()

    def cancel(self) -> Visit | None:
        """End it. Returns the visit that this cuts short, if any."""
        if not self.active:
            return None
        self.hold()
        self.phase = MissionPhase.CANCELLED
        return None if self._visited else self._record(CANCELLED)

    def update(self, elapsed: float, state: State | Command) -> Visit | None:
        """One tick in which it has the robot. Returns the visit that has just ended, if any."""
        if self.phase is MissionPhase.WORKING:
            return self._work(elapsed)
        if self.phase is MissionPhase.DRIVING:
            return self._drive(state) if self._sent else None
        self._wait(elapsed)
        return None

    def pass_place(self, reason: str = "") -> Visit:
        """Count the place in hand as visited."""
        self._skips = 0
        self.phase, self._wait_left, self._visited = MissionPhase.WAITING, self.place.wait, True
        return self._record(ARRIVED, reason)

    def _drive(self, state: State | Command) -> Visit | None:
        current = self._target.is_current(state)
        if self._refusal or (current and state.status is Status.FAILED):
            return self._fail(self._refusal or state.reason)
        if current and state.status is Status.ARRIVED:
            if not self.place.task:
                return self.pass_place()
            self.phase = MissionPhase.WORKING
        return None

    def _work(self, elapsed: float) -> Visit | None:
        place = self.place
        failure = self._tasks.run(place.task, place, elapsed, self._settings.task_timeout)
        self._target.claim()  # a task may drive the robot itself
        if failure is None or not self.active or place is not self.place:  # or end the mission
            return None
        return self.pass_place(failure and f"the task {place.task} failed: {failure}")

    def _wait(self, elapsed: float) -> None:
        self._wait_left -= elapsed
        if self._wait_left > 1e-6:
            return
        if self.phase is MissionPhase.RETRYING:
            self.phase, self._sent = MissionPhase.DRIVING, False
        else:
            self._next_place()

    def _fail(self, reason: str) -> Visit | None:
        self._failures += 1
        if self._failures <= self._settings.retries:
            self.phase, self._wait_left = MissionPhase.RETRYING, self._settings.retry_delay
            return None
        if self._settings.stop_on_failure:
            self.phase = MissionPhase.FAILED
            return self._record(FAILED, reason)
        self._visited, self._skips = True, self._skips + 1
        visit = self._record(SKIPPED, reason)
        self._next_place()
        if self.active and self._skips >= len(self._waypoints):  # or skips would flood the journal
            self.phase, self._wait_left = MissionPhase.RETRYING, self._settings.retry_delay
        return visit

    def _next_place(self) -> None:
        if self._number + 1 == self._total:
            self.phase = MissionPhase.COMPLETE
        else:
            self._number, self._failures, self._visited = self._number + 1, 0, False
            self.phase, self._sent = MissionPhase.DRIVING, False

    def _record(self, status: str, reason: str = "") -> Visit:
        place = self.place
        visit = Visit(place.name, status, self._target.time, reason, (place.x, place.y))
        self.visits.append(visit)
        self.counts[status] += 1
        self._on_visit(visit)
        return visit
