"""The words in which a mission says where it stands."""

from enum import Enum
from typing import NamedTuple

ARRIVED, SKIPPED, FAILED, CANCELLED = "arrived", "skipped", "failed", "cancelled"  # of a visit


class MissionPhase(str, Enum):
    """What a mission is doing, or how it ended."""

    IDLE = "idle"
    DRIVING = "driving"
    STOPPED = "stopped"  # on the way, by a fault or the operator
    WORKING = "working"  # at a place's task
    WAITING = "waiting"  # at a place
    RETRYING = "retrying"  # waiting before another attempt
    ERRAND = "errand"
    TO_CHARGER = "to_charger"
    CHARGING = "charging"  # with any docking and undocking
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
        if self.phase is MissionPhase.COMPLETE or not self.name:
            return str(self.phase)
        away = self.phase in (MissionPhase.ERRAND, MissionPhase.TO_CHARGER, MissionPhase.CHARGING)
        place = f"{self.name} (place {self.place + 1}, lap {self.lap + 1})"
        return f"{self.phase}: {'then back to ' * away}{place}"
