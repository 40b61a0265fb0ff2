"""Which keys and columns of a plan file matter only when it is read as a mission."""

import re

from kernel_sarsa_nav.formats.plans.columns import names_a_place, words_of
from kernel_sarsa_nav.missions.mission import MissionSettings

WAIT = re.compile(r"(?:wait(?:ing)?|pause|dwell)(?:_?time|_duration|_for)?(?:_in)?(?:_([^_]+))?")
CHARGER = "charger"
WHOLE_MISSION = ("laps", *MissionSettings.declarations())


def key_of(name: str) -> str:
    """One spelling of a name: retry_delay for 'Retry delay' and retryDelay."""
    return "_".join(words_of(name))


def is_for_place(name: str) -> bool:
    """Whether a mission takes a place's name, wait or task from this key."""
    key = key_of(name)
    return names_a_place(name) or key in ("id", "task") or bool(WAIT.fullmatch(key))


def is_for_mission(name: str) -> bool:
    """Whether a mission uses this key when it stands beside the list of places."""
    return key_of(name) in (*WHOLE_MISSION, CHARGER) or bool(WAIT.fullmatch(key_of(name)))
