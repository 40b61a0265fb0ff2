"""When a mission breaks off for the charger, and what the robot does there."""

import math
from dataclasses import replace
from enum import Enum, auto

from kernel_sarsa_nav.core.progress_checker import ProgressChecker
from kernel_sarsa_nav.core.records import Command, State
from kernel_sarsa_nav.core.run import Visit
from kernel_sarsa_nav.missions.battery import STEP, Battery
from kernel_sarsa_nav.missions.logbook import Logbook
from kernel_sarsa_nav.missions.mains_cable import MainsCable
from kernel_sarsa_nav.missions.mission import Charger, Mission, MissionSettings
from kernel_sarsa_nav.missions.progress import ARRIVED, SKIPPED
from kernel_sarsa_nav.missions.tasks import TaskRunner
from kernel_sarsa_nav.missions.tour import SharedTarget, Tour

DETOUR = 2.0  # a route's length over the straight line, at worst
RESERVE = 0.03  # of a full battery, to be left on arriving
NEAR = 2.0  # m from the charger, beyond which the robot is not docked
REST = 30.0  # s between two rounds of attempts at a charger that cannot be reached
NO_CHARGE = 600.0  # s at the charger in which the level must rise
SILENCE = 60.0  # s without a reading that are worth an entry; a PR2 reports every 10 s


class ChargingStage(Enum):
    """How far the robot has come with charging."""

    AWAY = auto()
    GOING = auto()
    DOCKING = auto()
    DOCKED = auto()
    UNDOCKING = auto()


class Charging:
    """Call `watch` every tick of a mission, and `update` whenever the robot may move.

    Attributes:
        needed: The battery has run low, and is not yet charged.
        trip: The drive to the charger.
    """

    def __init__(
        self,
        target: SharedTarget,
        tasks: TaskRunner,
        battery: Battery,
        cable: MainsCable,
        log: Logbook,
    ) -> None:
        self._target, self._tasks, self._log = target, tasks, log
        self._battery, self._cable = battery, cable
        self._charger: Charger | None = None
        self._dock = Charger(0.0, 0.0)  # the last one gone to, perhaps in an earlier mission
        self._settings, self.trip = MissionSettings(), Tour(target, tasks, self._on_visit)
        self.needed, self.stage = False, ChargingStage.AWAY
        self._rest_left, self._dockings = 0.0, 0
        self._silent = self._plugged_in = False
        self._charge = ProgressChecker(NO_CHARGE, STEP / 2)

    @property
    def docked(self) -> bool:
        """The robot has docked, and has not yet undocked."""
        return self.stage in (ChargingStage.DOCKED, ChargingStage.UNDOCKING)

    @property
    def stalled(self) -> bool:
        """It waits at the charger, and the level does not rise."""
        return self.needed and self.docked and self._charge.expired

    def use(
        self, charger: Charger | None, settings: MissionSettings, needed: bool, docked: bool
    ) -> None:
        """Take a new mission's charger, and what a journal says of it."""
        self._charger, self._settings = charger, replace(settings, stop_on_failure=False)
        self.needed = charger is not None and (needed or self.needed)
        if charger and docked:
            self._dock, self.stage = charger, ChargingStage.DOCKED

    def watch(self) -> None:
        """Decide whether the battery needs the charger."""
        charger, battery, position = self._charger, self._battery, self._log.position
        if charger is None:
            return
        was_silent, self._silent = self._silent, battery.silence > SILENCE
        if self._silent and not was_silent:
            self._log.write("battery_silent", reason=f"no reading for {SILENCE:g} s")
        if battery.level is None:
            return
        away = math.dist(position, charger[:2]) if position else 0.0
        way_home = battery.cost_of(DETOUR * away)
        low = battery.level <= max(charger.below, way_home and way_home + RESERVE)
        charged = battery.level >= charger.until - 1e-6  # a float32 0.9 is a little less
        if self.needed and charged:
            self.needed = False
            self._log.write("charged")
        elif low and not (self.needed or charged):
            self.needed, self._dockings = True, 0
            self._log.write("battery_low")
        elif self.needed and battery.dipped and not (low or self.docked):
            self.needed = False
            self._log.write("battery_recovered")

    def cut_short(self) -> bool:
        """End the charging now, unless the battery is still low. Returns whether it did."""
        level, charger = self._battery.level, self._charger
        enough = charger is not None and level is not None and level > charger.below
        if ends := self.needed and self.docked and enough:
            self.needed = False
        return ends

    def hold(self) -> None:
        """The robot is paused. A drive or a task will be begun again."""
        if self.stage in (ChargingStage.DOCKING, ChargingStage.UNDOCKING):
            self._tasks.abandon()
        self.stage = ChargingStage.DOCKED if self.docked else ChargingStage.AWAY

    def update(self, elapsed: float, state: State | Command, errand: bool) -> str:
        """One tick. For an `errand` it makes way. The robot is free once `stage` is AWAY.

        Returns why the robot may still be in its dock, if undocking has just failed.
        """
        plugged_in, position = self._cable.plugged_in, self._log.position
        was_plugged_in, self._plugged_in = self._plugged_in, plugged_in
        leaving = errand or not self.needed
        if self.stage is ChargingStage.DOCKED:
            self._charge.update(-(self._battery.level or 0.0), elapsed)
            moved = position and math.dist(position, self._dock[:2]) > NEAR
            if not plugged_in and (moved or (was_plugged_in and self.needed)):
                self._leave()
            elif leaving and not plugged_in:
                self.stage = ChargingStage.UNDOCKING
        if self.stage is ChargingStage.UNDOCKING:
            if (failure := self._run(self._dock.undock, elapsed)) is not None:
                self._leave()
                return failure and f"the task {self._dock.undock} failed: {failure}"
        elif self.stage is ChargingStage.DOCKED or leaving:
            if self.stage is ChargingStage.GOING:
                self._target.cancel()
            self.hold()
        elif plugged_in and self.stage is not ChargingStage.DOCKING:
            self._target.cancel()
            self._dock = self._charger or self._dock
            self._begin_charging()
        elif self.stage is ChargingStage.DOCKING:
            self._finish_docking(self._run(self._dock.task, elapsed))
        else:
            self._go(elapsed, state)
        return ""

    def _go(self, elapsed: float, state: State | Command) -> None:
        assert self._charger is not None
        if self.stage is ChargingStage.GOING and self.trip.active:
            self.trip.update(elapsed, state)
            self.trip.proceed()
        elif self.stage is ChargingStage.GOING and self._rest_left > 0:
            self._rest_left -= elapsed
        else:
            self._dock, self.stage = self._charger, ChargingStage.GOING
            self.trip.begin(Mission((self._charger.place,)), self._settings)
            self.trip.proceed()

    def _on_visit(self, visit: Visit) -> None:
        if visit.status == ARRIVED:
            self._target.cancel()  # with no goal, a task that drives the base is no take-over
            self.stage = ChargingStage.DOCKING
        elif visit.status == SKIPPED:
            self._rest_left = REST
            self._log.write("charger_unreached", reason=visit.reason)

    def _run(self, task: str, elapsed: float) -> str | None:
        if not task:
            return ""
        failure = self._tasks.run(task, self._dock.place, elapsed, self._settings.task_timeout)
        self._target.claim()
        return failure

    def _finish_docking(self, failure: str | None) -> None:
        """After the last attempt it stays, where someone can dock it by hand."""
        if failure and self._dockings < self._settings.retries:
            self._dockings += 1
            self.stage, self._rest_left = ChargingStage.GOING, self._settings.retry_delay
            self.trip.cancel()
        elif failure is not None:
            self._begin_charging()

    def _begin_charging(self) -> None:
        self.stage = ChargingStage.DOCKED
        self._charge.restart()
        self._log.write("at_charger")

    def _leave(self) -> None:
        self.stage = ChargingStage.AWAY
        self._log.write("left_charger")
