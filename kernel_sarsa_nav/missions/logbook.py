"""What goes into the journal: each event with where it happened, and the stops that matter."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from kernel_sarsa_nav.core.records import Cause, Command, State, Status
from kernel_sarsa_nav.missions.battery import Battery
from kernel_sarsa_nav.missions.journal import Bookmark, Journal

NOTABLE = 1.0  # s of standing that make a stop worth an entry
CLEAR = 5.0  # s of driving that end a stop; a halt sooner than that is part of the same one
HEARTBEAT = 600.0  # s; with no entry for so long one is made, which dates a power cut
FASTEST = 3.0  # m/s; a pose that moves faster has jumped


class Logbook:
    """Adds the position, the battery's level and the distance driven to each event.

    Attributes:
        position: The robot's x and y in m; None while they are unknown.
        listener: Is told each event and its fields, with or without a journal.
    """

    def __init__(
        self, journal: Journal | None, battery: Battery, bookmark: Callable[[], Bookmark | None]
    ) -> None:
        self._journal, self._battery, self._bookmark = journal, battery, bookmark
        self.position: tuple[float, float] | None = None
        self.listener: Callable[[str, dict[str, Any]], object] = lambda event, fields: None
        self._driven = self._quiet = 0.0  # m and s since the last entry
        self._stood = self._clear = 0.0  # s: in the present stop, and since it last stood
        self._causes: set[Cause] = set()  # those of the present stop that have an entry

    def move_to(self, pose: Sequence[float] | None, elapsed: float) -> float:
        """Take a tick's pose. Returns the metres driven in it."""
        before = self.position
        known = pose is not None and math.isfinite(pose[0] + pose[1])
        self.position = (float(pose[0]), float(pose[1])) if pose is not None and known else None
        step = math.dist(before, self.position) if before and self.position else 0.0
        step = step if step <= FASTEST * elapsed else 0.0
        self._driven += step
        return step

    def write(self, event: str, **fields: Any) -> None:
        """Make an entry. Fields that are empty are left out."""
        if self.position:
            fields |= {"x": round(self.position[0], 2), "y": round(self.position[1], 2)}
        if self._battery.level is not None:
            fields["battery"] = round(self._battery.level, 3)
        if driven := round(self._driven, 1):
            fields["driven"], self._driven = driven, self._driven - driven
        fields, self._quiet = {key: value for key, value in fields.items() if value != ""}, 0.0
        if self._journal:
            self._journal.write(event, self._bookmark(), **fields)
        self.listener(event, fields)

    def update(self, elapsed: float, state: State | Command, heading_for: str) -> None:
        """Take a tick of a mission. `heading_for` is empty unless the robot ought to be driving."""
        if heading_for and state.status in (Status.STOPPED, Status.FAILED):
            self._stood, self._clear = self._stood + elapsed, 0.0
            if self._stood > NOTABLE - 1e-6 and state.cause not in self._causes:
                self._causes.add(state.cause)
                why = {"cause": str(state.cause), "reason": state.reason}
                self.write("stop", place=heading_for, **why, seconds=round(self._stood, 1))
        else:
            self._clear += elapsed
            if self._clear > CLEAR or not heading_for:
                self.end_stop()
        self._quiet += elapsed
        if self._quiet > HEARTBEAT:
            self.write("heartbeat")

    def end_stop(self) -> None:
        """The robot is no longer kept from driving."""
        if self._causes:
            self.write("stop_ended", seconds=round(self._stood, 1))
        self._stood, self._causes = 0.0, set()
