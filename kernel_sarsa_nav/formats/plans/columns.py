"""What the name of a column, or of a YAML key, means."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.formats.plans.plan_file import plain_yaw, upright_yaw


def _table(**spellings: str) -> dict[str, str]:
    return {word: meaning for meaning, words in spellings.items() for word in words.split()}


QUATERNION = ("qx", "qy", "qz", "qw")
ROLES = _table(
    x="x px posx xpos easting east",
    y="y py posy ypos northing north",
    yaw="yaw theta heading angle orientation rotation psi phi th θ ψ yawangle headingangle",
    frame="frame frameid",
    **{
        role: " ".join(
            prefix + role[1]
            for prefix in ("q", "o", "quat", "quaternion", "rot", "rotation", "ori", "orientation")
        )
        for role in QUATERNION
    },
)
UNITS = _table(
    m="m metre metres meter meters",
    cm="cm centimetres centimeters",
    mm="mm millimetres millimeters",
    ft="ft feet",
    rad="rad radian radians",
    deg="deg degree degrees °",
)
LENGTHS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048}
ANGLES = {"rad": 1.0, "deg": math.pi / 180}
# Words that leave the meaning alone: pose_x, field.pose.position.x, "X coordinate in mm".
FILLERS = re.compile(
    "field|header|poses?|pos|position|points?|waypoints?|wp|coord|coordinate|translation"
    "|location|goal|target|final|ref|map|odom|world|local|global|utm|robot|path"
)


class Column(NamedTuple):
    name: str
    role: str  # a value of ROLES, or empty
    unit: str = ""


def words_of(name: str) -> list[str]:
    return re.findall(r"[^\W_]+|°", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


@lru_cache(maxsize=1024)
def column_named(name: str) -> Column:
    words = [word for word in words_of(name) if not FILLERS.fullmatch(word)]
    unit = ""
    if len(words) > 1 and words[-1] in UNITS:
        unit = UNITS[words.pop()]
        words = words[:-1] if words[-1] == "in" else words
    return Column(name, ROLES.get("".join(words), ""), unit)


def find_roles(names: Sequence[str]) -> dict[str, int]:
    """The place of each role among `names`."""
    columns = [column_named(name) for name in names]
    places: dict[str, int] = {}
    for place, column in enumerate(columns):
        if column.role in places:
            first = names[places[column.role]]
            raise InputError(f"both {first!r} and {column.name!r} could be {column.role}; keep one")
        if column.role:
            places[column.role] = place
    plain = [name.lower() for name in names]
    if "z" in plain and "w" in plain and not places.keys() & {"yaw", *QUATERNION}:
        places |= {"qz": plain.index("z"), "qw": plain.index("w")}  # x, y, z, w: a planar pose
    if "yaw" in places or not places.keys() >= {"qz", "qw"}:
        if "yaw" not in places and "qz" in places:
            raise InputError(
                f"{names[places['qz']]!r} has no w beside it; if an angle, name it yaw"
            )
        places = {role: place for role, place in places.items() if role not in QUATERNION}
    for name in names if not places.keys() & {"yaw", "qw"} else ():
        if column_named(re.split(r"[\[(]", name)[0]).role == "yaw":
            raise InputError(f"the unit of {name!r} is not known; name it yaw_deg or yaw_rad")
    return places


def pose_of(values: Mapping[str, float], names: Mapping[str, str]) -> tuple[float, float, float]:
    """x, y and yaw in metres and radians, from numbers and names by role. No yaw is NaN."""
    if "x" not in values or "y" not in values:
        raise InputError(f"{'y' if 'x' in values else 'x'} is missing")
    # A unit on only one of x and y holds for both.
    units = [column_named(names[role]).unit for role in "xy"]
    x = values["x"] * _scale(names["x"], units[0] or units[1] or "m", LENGTHS)
    y = values["y"] * _scale(names["y"], units[1] or units[0] or "m", LENGTHS)
    if "yaw" in values:
        unit = column_named(names["yaw"]).unit
        yaw = values["yaw"]
        return x, y, yaw * _scale(names["yaw"], unit, ANGLES) if unit else plain_yaw(yaw)
    return x, y, upright_yaw(*(values.get(role, 0.0) for role in QUATERNION))


def _scale(name: str, unit: str, scales: Mapping[str, float]) -> float:
    if unit not in scales:
        raise InputError(f"{name!r} must be in one of {', '.join(scales)}, not {unit}")
    return scales[unit]
