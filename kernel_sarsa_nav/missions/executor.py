"""Runs a mission, and says who has the robot: an errand, else the charger, else the mission."""

import math
from collections import Counter, deque
from collections.abc import Callable, Sequence
from pathlib import Path

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.records import TICK, Cause, Command, State, Status
from kernel_sarsa_nav.core.run import Visit
from kernel_sarsa_nav.missions.battery import Battery
from kernel_sarsa_nav.missions.charging import Charging, ChargingStage
from kernel_sarsa_nav.missions.journal import Bookmark, Journal
from kernel_sarsa_nav.missions.logbook import Logbook
from kernel_sarsa_nav.missions.mains_cable import MainsCable
from kernel_sarsa_nav.missions.mission import (
    Mission,
    MissionSettings,
    PlaceCheck,
    Waypoint,
    check_mission,
)
from kernel_sarsa_nav.missions.progress import ARRIVED, MissionPhase, MissionProgress
from kernel_sarsa_nav.missions.tasks import TaskRunner, Tasks
from kernel_sarsa_nav.missions.tour import TRAVELLING, GoalTaker, SharedTarget, Tour

__all__ = ["ARRIVED", "MissionExecutor", "MissionSettings", "check_mission"]

LONGEST_STEP = 5.0  # s between two updates; a longer one is a jump of the clock
ON_THE_WAY = (Cause.NONE, Cause.OBSTACLE, Cause.NO_ROUTE)  # the stops that are part of driving
NOT_CHARGING = State(Status.STOPPED, Cause.NO_PROGRESS, "the battery is not charging")
ONE_ATTEMPT = MissionSettings(retries=0, stop_on_failure=True)


class MissionExecutor:
    """Hands a mission's places to `target`, one at a time. Call `update` every tick.

    Any other goal or plan that the target is given, and its `cancel`, cancel the mission. A
    take-over or a long stop pauses it.

    Args:
        target: What drives to each place.
        check_place: Raises `InputError` for an x, y and yaw at which the robot cannot stand.
            By default it is the target's method of that name, if it has one.
        journal: The file that records what happens, and from which a restart goes on.
        tasks: By name. Each is called with its place on every tick that the robot stands there,
            until it returns true. It fails by raising an exception, or at `task_timeout`.

    Attributes:
        patrol, errands: The tours of the mission and of the latest errand. Each has its `visits`.
        on_visit: Is told of each visit of either.

    Raises:
        InputError: The journal cannot be written, or the file holds something else.
    """

    def __init__(
        self,
        target: GoalTaker,
        check_place: PlaceCheck | None = None,
        journal: str | Path | Journal | None = None,
        tasks: Tasks | None = None,
    ) -> None:
        self._target, self._goals = target, SharedTarget(target)
        self._check_place = check_place or getattr(target, "check_place", None)
        self._journal = Journal(journal) if isinstance(journal, str | Path) else journal
        self._battery = Battery()
        self.log = Logbook(self._journal, self._battery, self._bookmark)
        self._tasks = TaskRunner({} if tasks is None else tasks, self.log)
        self.patrol = Tour(self._goals, self._tasks, self._on_patrol_visit)
        self.errands = Tour(self._goals, self._tasks, self._on_errand_visit)
        self._cable = MainsCable(target, self.log)
        self._charging = Charging(self._goals, self._tasks, self._battery, self._cable, self.log)
        self.on_visit: Callable[[Visit], object] = lambda visit: None
        self._digest, self._time = "", math.nan
        self._pause_reason = ""  # empty if an operator has asked for the pause
        self._paused = self._errand_paused = self._stopped = False

    @property
    def active(self) -> bool:
        """A mission or an errand is running or paused."""
        return self.patrol.active or self.errands.active

    @property
    def paused(self) -> bool:
        """The robot stands until `resume`."""
        return self._errand_paused if self.errands.active else self._paused and self.patrol.active

    @property
    def at_charger(self) -> bool:
        """The robot is docking, charging or undocking."""
        return self._charging.stage not in (ChargingStage.AWAY, ChargingStage.GOING)

    @property
    def going_to_charger(self) -> bool:
        """The robot is on its way there."""
        return self._charging.stage is ChargingStage.GOING

    @property
    def visits(self) -> deque[Visit]:
        """How each place of the latest mission ended, in order."""
        return self.patrol.visits

    @property
    def counts(self) -> Counter[str]:
        """The number of its visits by status, which also covers those no longer kept."""
        return self.patrol.counts

    @property
    def progress(self) -> MissionProgress:
        """The phase, and the mission's place in hand."""
        progress = self.progress_of(self.patrol)
        if self.errands.active:
            progress = progress if self.patrol.active else MissionProgress()
            phase = MissionPhase.PAUSED if self.paused else MissionPhase.ERRAND
            return progress._replace(phase=phase)
        if self.paused or not self.active or self._charging.stage is ChargingStage.AWAY:
            return progress
        going = MissionPhase.STOPPED if self._stopped else MissionPhase.TO_CHARGER
        return progress._replace(phase=MissionPhase.CHARGING if self.at_charger else going)

    def progress_of(self, tour: Tour) -> MissionProgress:
        """That of `patrol` or `errands`, as if it were the only one."""
        if tour.active and self.paused:
            return tour.progress._replace(phase=MissionPhase.PAUSED)
        stopped = tour.phase is MissionPhase.DRIVING and self._stopped
        return tour.progress._replace(phase=MissionPhase.STOPPED) if stopped else tour.progress

    def check(self, mission: Mission, places: bool = True) -> None:
        """Raise `InputError` for a task without a function, or a place without room."""
        if not isinstance(mission, Mission):
            raise InputError(f"expected a mission, as from read_mission(FILE), not {mission!r}")
        self._tasks.check(mission.tasks)
        if places and self._check_place:
            check_mission(mission, self._check_place)

    def start(
        self,
        mission: Mission,
        settings: MissionSettings | None = None,
        first: int | str | None = None,
        check: bool = True,
    ) -> None:
        """Begin `mission`, in place of any other mission or errand.

        If the journal has left it unfinished, it goes on from there, and a pause stays a pause.

        Args:
            settings: What the mission itself says wins over these.
            first: The name or the index of a place to begin with instead.
            check: If false, a place with no room for the robot fails only when its turn comes.

        Raises:
            InputError: As `check`, or there is no place `first`. The running mission then goes on.
        """
        self.check(mission, check)
        index = None if first is None else mission.index_of(first)
        settings = (settings or MissionSettings()).updated(mission.settings)
        last, restarted = self._bookmark() or Bookmark("", 0), not self._digest
        goes_on = self._journal is not None and last.mission == mission.digest
        done = last.done * goes_on if index is None else last.done_before(mission, index)
        self._hold()
        self.errands.cancel()
        if not goes_on:
            self._end("replaced by another mission")
        self._digest, self._pause_reason = mission.digest, ""
        self._paused = goes_on and last.paused and (index is None or restarted)
        self.patrol.begin(mission, settings, done)
        self._charging.use(mission.charger, settings, last.charging, last.docked)
        if restarted and last.plugged_in:  # a PR2 may take 10 s to say so again
            self._cable.tell(True)
        event = "restored" if goes_on and index is None else "started"
        self.log.write(event, place=self.patrol.place.name, status="paused" * self._paused)
        self._proceed()

    def errand(self, x: float, y: float, yaw: float | None = None) -> None:
        """Go to a place, and then back to the mission, or to its pause.

        It is tried once, and replaces any other errand. The same one, sent again, counts once.

        Raises:
            InputError: The place is not finite, or has no room. All then goes on as it was.
        """
        try:
            place = Waypoint("errand", float(x), float(y), None if yaw is None else float(yaw))
        except (TypeError, ValueError):
            raise InputError(f"x, y and yaw must be numbers, not {(x, y, yaw)}") from None
        self.check(errand := Mission((place,)))
        if self.paused or not (self.errands.active and self.errands.place == place):
            self.begin_errand(errand, ONE_ATTEMPT)

    def begin_errand(self, errand: Mission, settings: MissionSettings, first: int = 0) -> None:
        """As `errand`, for any number of places, which are not checked."""
        self.errands.cancel()
        self._hold()
        self.patrol.leave()
        self.errands.begin(errand, settings, first)
        self._errand_paused = False
        self.log.write("errand", reason="to ({:.2f}, {:.2f})".format(*errand.positions[-1]))
        self._proceed()

    def cancel_errand(self) -> None:
        """Drop any errand, and go back to the mission."""
        if self.errands.active:
            self.errands.cancel()
            self._hold()

    def pause(self, reason: str = "") -> None:
        """Brake, and stop the clock of any wait. Does nothing unless something is running."""
        if self.active and not self.paused:
            self._hold()
            self._paused, self._errand_paused, self._pause_reason = self.patrol.active, True, reason
            self.log.write("paused", reason=reason)

    def resume(self) -> None:
        """Go on from where the robot now stands: after a pause, or a cancelled or failed mission.

        At the charger it ends the charging early, unless the battery is still low.
        """
        if not self.paused and self.patrol.phase in (MissionPhase.CANCELLED, MissionPhase.FAILED):
            self.patrol.reopen()
        elif not (self.paused or self._paused or (self.active and self._charging.cut_short())):
            return
        self._paused = self._errand_paused = False
        self._goals.claim()
        self.log.write("resumed")
        self._proceed()

    def cancel(self, reason: str = "") -> Visit | None:
        """Brake, and end the mission and any errand. Returns the visit cut short, if any."""
        if self.active:
            self._goals.cancel()
        return self._end(reason)

    def update(
        self,
        time: float,
        state: State | Command,
        battery: float | None = None,
        plugged_in: bool | None = None,
        pose: Sequence[float] | None = None,
    ) -> Visit | None:
        """Take the target's latest status and reason, at `time` in s.

        Args:
            battery: Its level from 0 to 1, or None if there is no new reading.
            plugged_in: Whether the mains cable is in, or None if there is no news. A `Navigator`
                is told too, and does not drive while it is.
            pose: The robot's x and y in m, for a target that has no `pose` of its own.

        Returns:
            The mission's visit that has just ended, if any.
        """
        elapsed, self._time = time - self._time, time
        elapsed = elapsed if 0 <= elapsed <= LONGEST_STEP else TICK
        self._goals.time = time if math.isfinite(time) else self._goals.time
        pose = getattr(self._target, "pose", None) if pose is None else pose
        self._battery.update(battery, elapsed, self.log.move_to(pose, elapsed))
        self._cable.update(plugged_in, state)
        if self.patrol.active:
            self._charging.watch()
        visit = self._run(elapsed, state) if self.active and not self.paused else None
        if self.active:
            self.log.update(elapsed, *self._standstill(state))
        return visit

    def _run(self, elapsed: float, state: State | Command) -> Visit | None:
        if self._goals.taken:
            return self._end("another goal was given")
        if state.cause is Cause.INTERRUPTED and self._goals.is_current(state):
            self.pause(state.reason)
            return None
        self._stopped = state.status is Status.STOPPED and state.cause not in ON_THE_WAY
        errand = self.errands.active
        free = errand or self.patrol.phase is not MissionPhase.WORKING
        if free and (still_docked := self._charging.update(elapsed, state, errand)):
            self.pause(still_docked)
            return None
        if self._charging.stage is not ChargingStage.AWAY:
            self.patrol.leave()
            return None
        tour = self.errands if self.errands.active else self.patrol
        visit = tour.update(elapsed, state)
        self._proceed()
        if tour is self.patrol and tour.phase in (MissionPhase.COMPLETE, MissionPhase.FAILED):
            self.log.end_stop()
            self.log.write(str(tour.phase))
        return visit if tour is self.patrol else None

    def _standstill(self, state: State | Command) -> tuple[State | Command, str]:
        """What may keep the robot from a place, and its name; empty if it is meant to stand."""
        tour = self.errands if self.errands.active else self.patrol
        if self.paused:
            halted = State(Status.STOPPED, Cause.INTERRUPTED, self._pause_reason)
            return halted, tour.place.name if self._pause_reason else ""
        if self.at_charger:
            return NOT_CHARGING, "charger" if self._charging.stalled else ""
        if self.going_to_charger:
            return state, "charger"
        return state, tour.place.name if tour.phase in TRAVELLING else ""

    def _proceed(self) -> None:
        """Set off at once, so that the next command is already the new goal's."""
        if self.paused or self.at_charger:
            return
        if self.errands.active:
            self.errands.proceed()
        elif not self._charging.needed:
            self.patrol.proceed()

    def _hold(self) -> None:
        self._goals.cancel()
        self._stopped = False
        for part in (self.patrol, self.errands, self._charging):
            part.hold()

    def _end(self, reason: str) -> Visit | None:
        self.log.end_stop()
        self._charging.hold()
        self.errands.cancel()
        if not self.patrol.active:
            return None
        self._paused, visit = False, self.patrol.cancel()
        self.log.write("cancelled", reason=reason)
        return visit

    def _bookmark(self) -> Bookmark | None:
        if not self._digest:  # an errand before the mission's start must not lose its place
            return self._journal.bookmark if self._journal else None
        charging = self._charging.needed, self._charging.docked, self._cable.told
        mark = Bookmark(self._digest, self.patrol.done, self._paused, *charging)
        return mark if self.patrol.active else None

    def _on_patrol_visit(self, visit: Visit) -> None:
        lap = self.patrol.progress.lap + 1
        self.log.write("visit", place=visit.name, status=visit.status, reason=visit.reason, lap=lap)
        self.on_visit(visit)

    def _on_errand_visit(self, visit: Visit) -> None:
        self.log.write("errand_visit", status=visit.status, reason=visit.reason)
        self.on_visit(visit)
