"""The `charger` of a mission file."""

import json
import math
from pathlib import Path
from typing import Any

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import read_text, yaml_documents
from kernel_sarsa_nav.formats.plans.columns import finite_number, layout_of
from kernel_sarsa_nav.formats.plans.documents import SURROGATES
from kernel_sarsa_nav.formats.plans.mission_keys import CHARGER, key_of
from kernel_sarsa_nav.formats.plans.plan_file import MAX_BYTES
from kernel_sarsa_nav.missions.mission import Charger

EXAMPLE = "charger: {x: 0, y: 0, yaw: 0, below: 0.2, until: 0.9}"


def read_charger(path: Path) -> Charger:
    """From a YAML or JSON file. Raises `InputError` for a key or value that it cannot have."""
    text = SURROGATES.sub(lambda pair: json.loads(f'"{pair[0]}"'), read_text(path, MAX_BYTES))
    document = yaml_documents(text, path, as_text=True)[0]
    given = next((value for key, value in document.items() if key_of(str(key)) == CHARGER), None)
    if not isinstance(given, dict) or any(isinstance(v, dict | list) for v in given.values()):
        raise InputError(f"give one charger at the top of the file, as in '{EXAMPLE}'")
    try:
        return _charger({str(key): str(value or "").strip() for key, value in given.items()})
    except InputError as error:
        raise InputError(f"charger: {error}") from error


def _charger(fields: dict[str, str]) -> Charger:
    layout = layout_of(tuple(fields))
    x, y, yaw = layout.pose(list(fields.values()), float)
    others: dict[str, Any] = {}
    for name in layout.other_names:
        key, value = key_of(name), fields[name]
        if key in ("below", "until"):
            scale = 100 if value.endswith("%") else 1
            others[key] = finite_number(name, value.removesuffix("%").strip(), float) / scale
        elif key in ("task", "undock"):
            others[key] = value
        elif key not in ("name", "note", "z"):
            raise InputError(f"{name!r} is not read; it has {', '.join(Charger._fields)}")
    return Charger(x, y, None if math.isnan(yaw) else yaw, **others)
