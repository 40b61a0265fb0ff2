"""A mission from any kind of file, as YAML in the form that the page edits."""

import json

from kernel_sarsa_nav.missions.mission import Charger, Mission, Waypoint


def mission_text(mission: Mission) -> str:
    """The text of a file that reads as `mission`."""
    keys = {"frame_id": mission.frame or None, "laps": mission.laps, **mission.settings}
    lines = [f"{key}: {_scalar(value)}" for key, value in keys.items() if value is not None]
    if mission.charger:
        lines.append(f"charger: {_mapping(mission.charger)}")
    lines += ["waypoints:", *(f"  - {_mapping(place)}" for place in mission.waypoints)]
    return "\n".join(lines) + "\n"


def _mapping(place: Waypoint | Charger) -> str:
    """On one line, without the values that are its defaults."""
    values = {k: v for k, v in place._asdict().items() if v != place._field_defaults.get(k)}
    return "{" + ", ".join(f"{key}: {_scalar(value)}" for key, value in values.items()) + "}"


def _scalar(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
