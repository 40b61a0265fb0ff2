"""What the name of a column, or of a YAML key, means."""

import math
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import yaw_of_quaternion


def _meanings(**spellings: str) -> dict[str, str]:
    return {word: meaning for meaning, words in spellings.items() for word in words.split()}


QUATERNION = ("qx", "qy", "qz", "qw")
QUATERNION_PREFIXES = "q o quat quaternion rot rotation ori orientation qrs"
ROLES = _meanings(  # tx is TUM's name, and p_RS_R_x and q_RS_x are EuRoC's
    x="x px posx xpos easting east tx prsrx",
    y="y py posy ypos northing north ty prsry",
    yaw="yaw theta heading angle orientation rotation psi phi th θ ψ yawangle headingangle",
) | {prefix + role[1]: role for role in QUATERNION for prefix in QUATERNION_PREFIXES.split()}
UNITS = _meanings(
    m="m metre metres meter meters",
    cm="cm centimetres centimeters",
    mm="mm millimetres millimeters",
    ft="ft feet",
    rad="rad radian radians",
    deg="deg degree degrees °",
    s="s sec secs second seconds",
    ms="ms millisecond milliseconds",
    min="min mins minute minutes",
)
LENGTHS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048}
ANGLES = {"rad": 1.0, "deg": math.pi / 180}
FULL_TURN = math.tau + 0.01  # rad, with room for rounding
# Words that leave the meaning alone: pose_x, field.pose.position.x, "X coordinate in mm".
FILLERS = re.compile(
    "field|header|poses?|pos|position|points?|waypoints?|wp|coord|coordinate|translation"
    "|location|goal|target|final|ref|map|odom|world|local|global|utm|robot|path"
)
# The column that names the places of a mission. Of several, the earliest here wins.
PLACE_NAMES = ("name", "label", "place", "station", "room", "location", "waypoint", "goal", "point")
GEOGRAPHIC = "latitude and longitude; project them to x and y in metres first"
GEOGRAPHIC_NAMES = frozenset({"lat", "latitude", "lon", "long", "lng", "longitude"})


class Column(NamedTuple):
    """What a name says: a value of `ROLES` and one of `UNITS`. Either may be empty."""

    role: str
    unit: str


def words_of(name: str) -> list[str]:
    """The lower-case words of a name in any style, such as poseX, pose_x or 'Pose X'."""
    return re.findall(r"[^\W_]+|°", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def column_named(name: str) -> Column:
    """The role and unit in a name such as 'Position X (mm)'."""
    words = [word for word in words_of(name) if not FILLERS.fullmatch(word)]
    unit = ""
    if len(words) > 1 and words[-1] in UNITS:
        unit = UNITS[words.pop()]
        words = words[:-1] if words[-1] == "in" else words
    return Column(ROLES.get("".join(words), ""), unit)


def is_frame(name: str) -> bool:
    """Whether this key says where the plan lies, as robot_frame and child_frame_id do not."""
    owner = "field|header|poses?|global|world|map|fixed|reference|coordinate|plan|goal|waypoint"
    return re.fullmatch(f"({owner})*frame(id)?", "".join(words_of(name))) is not None


def names_a_place(name: str) -> bool:
    """Whether this column holds the places' names, as 'Label' and 'waypoint_name' do."""
    words = words_of(name)
    return bool(words) and set(words) <= set(PLACE_NAMES)


class Layout:
    """Where a pose's numbers stand among named values, and in which units.

    Attributes:
        places: The index of each role that is used: x, y, and a yaw or a quaternion.
        other_names: The names that have no part in the pose.
    """

    def __init__(self, names: tuple[str, ...]) -> None:
        self._names, self.places = names, _find_roles(names)
        self.other_names = [n for i, n in enumerate(names) if n and i not in self.places.values()]
        units = {role: column_named(names[place]).unit for role, place in self.places.items()}
        self._yaw_has_unit = bool(units.get("yaw"))
        # A trajectory's poses are a camera's or a drone's, which need not be upright.
        self._may_tilt = any("timestamp" in name.lower() for name in names)
        length = units.get("x") or units.get("y") or "m"  # a unit on one holds for both
        self._scales = dict.fromkeys(self.places, 1.0)
        for role in units.keys() - set(QUATERNION):
            scales, unit = (ANGLES, "rad") if role == "yaw" else (LENGTHS, length)
            if (unit := units[role] or unit) not in scales:
                name = names[self.places[role]]
                raise InputError(f"{name!r} must be in one of {', '.join(scales)}, not {unit}")
            self._scales[role] = scales[unit]

    def pose(self, values: Sequence[str], to_number: Callable[[str], float]) -> list[float]:
        """x and y in m, and a yaw in rad that is NaN where none is given."""
        numbers = {
            role: finite_number(self._names[place], values[place], to_number) * self._scales[role]
            for role, place in self.places.items()
            if values[place]
        }
        if "x" not in numbers or "y" not in numbers:
            raise InputError(f"{'y' if 'x' in numbers else 'x'} is missing")
        if "qw" in self.places:
            yaw = self._upright_yaw(*(numbers.get(role, 0.0) for role in QUATERNION))
        elif abs(yaw := numbers.get("yaw", math.nan)) > FULL_TURN and not self._yaw_has_unit:
            raise InputError(
                f"{yaw:g} is too large for a yaw in radians; name it yaw_deg or yaw_rad"
            )
        return [numbers["x"], numbers["y"], yaw]

    def _upright_yaw(self, x: float, y: float, z: float, w: float) -> float:
        norm = math.hypot(x, y, z, w)
        if norm and abs(norm - 1) > 0.05:
            raise InputError(f"the orientation has length {norm:.3g}, so it is no unit quaternion")
        if math.hypot(x, y) <= norm / 2:  # tilted by at most 60°
            return yaw_of_quaternion(x, y, z, w)
        if self._may_tilt:
            return math.nan
        raise InputError("the orientation is not upright; check the order of w, x, y and z")


layout_of = lru_cache(maxsize=256)(Layout)


def finite_number(name: str, value: str, to_number: Callable[[str], float]) -> float:
    """The number in `value`, or an `InputError` that says what `name` must be."""
    try:
        if math.isfinite(number := to_number(value)):
            return number
    except ValueError:
        pass
    raise InputError(f"{name} must be a finite number, not {value!r}")


def _find_roles(names: Sequence[str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, name in enumerate(names):
        if (role := column_named(name).role) in places:
            raise InputError(f"both {names[places[role]]!r} and {name!r} could be {role}; keep one")
        if role:
            places[role] = place
    plain = [name.lower() for name in names]
    if "x" not in places and GEOGRAPHIC_NAMES & {name.rpartition("_")[2] for name in plain}:
        raise InputError(f"it gives {GEOGRAPHIC}")
    if "z" in plain and "w" in plain and not places.keys() & {"yaw", *QUATERNION}:
        places |= {"qz": plain.index("z"), "qw": plain.index("w")}  # x, y, z, w: a planar pose
    if "yaw" not in places:
        if places.keys() >= {"qz", "qw"}:
            return places
        if "qz" in places:
            name = names[places["qz"]]
            raise InputError(f"{name!r} has no w beside it; if an angle, name it yaw")
        for name in names:
            if column_named(re.split(r"[\[(]", name)[0]).role == "yaw":
                raise InputError(f"the unit of {name!r} is not known; name it yaw_deg or yaw_rad")
    return {role: place for role, place in places.items() if role not in QUATERNION}
