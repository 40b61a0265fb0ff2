"""What every plan reader returns, and the last step of reading, which they all share."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.formats.plans.ambiguities import check_not_geographic, check_unused_column
from kernel_sarsa_nav.formats.plans.columns import is_frame, layout_of
from kernel_sarsa_nav.formats.plans.mission_keys import is_for_mission, is_for_place

MAX_BYTES = 20_000_000  # about 70,000 poses as `ros2 topic echo` prints them
EMPTY = "it holds no waypoints; a plan needs at least one x and y"


class Entry(NamedTuple):
    """One waypoint as the file gives it: a row of a table, or the keys of a pose."""

    where: str  # for messages, such as "line 3"
    names: tuple[str, ...]
    values: Sequence[str]  # one for each name; empty where none is given


@dataclass(frozen=True, eq=False)
class PlanFile:
    """A plan, and what else its file says, from which a mission is read."""

    poses: Array  # (N, 2) x y, or (N, 3) where the last pose has a yaw; m, rad
    frame: str = ""  # empty unless the file names one
    form: str = ""  # how the file was understood, for people
    yaws: Array | None = None  # (N,) rad, NaN where a waypoint has none of its own
    entries: Sequence[Entry] = ()
    settings: Sequence[tuple[str, str]] = ()  # the names and values given for the whole file

    @property
    def length(self) -> float:
        """Metres from the first point to the last."""
        return float(np.hypot(*np.diff(self.poses[:, :2], axis=0).T).sum())


def assemble(
    entries: Sequence[Entry],
    form: str,
    settings: Iterable[tuple[str, str]] = (),
    to_number: Callable[[str], float] = float,
) -> PlanFile:
    """The plan that the entries describe.

    Args:
        entries: The waypoints, in order.
        form: How the file was understood. The other names, and their use, are added to it.
        settings: Names and values given for the whole file, such as its frame.
        to_number: Reads a value, or raises `ValueError`.
    """
    if not entries:
        raise InputError(EMPTY)
    settings, rows = list(settings), []
    for where, names, values in entries:
        try:
            rows.append(layout_of(names).pose(values, to_number))
        except InputError as error:
            raise InputError(f"{where}: {error}") from error
    waypoints = np.array(rows)
    check_not_geographic(waypoints[:, :2])

    layouts = {entry.names: layout_of(entry.names) for entry in entries}
    others = dict.fromkeys(name for layout in layouts.values() for name in layout.other_names)
    frames = [value for name, value in settings if is_frame(name)]
    for name in others:
        values = [e.values[e.names.index(name)] if name in e.names else "" for e in entries]
        check_unused_column(name, values)
        if is_frame(name):
            frames += [value for value in values if not value.isdigit()]  # not a video's frames
    used = {name: is_for_place(name) for name in others}
    used |= {name: is_for_mission(name) for name, _ in settings if name not in used}
    for heading, wanted in (("for a mission", True), ("not used", False)):
        if listed := [name for name in used if used[name] == wanted and not is_frame(name)]:
            form += f"; {heading}: {', '.join(listed)}"

    final_yaw = waypoints[-1, 2]
    poses = waypoints[:, :2] if math.isnan(final_yaw) else np.nan_to_num(waypoints, nan=final_yaw)
    return PlanFile(poses.copy(), _one_frame(frames), form, waypoints[:, 2], entries, settings)


def _one_frame(frames: Iterable[str]) -> str:
    named = sorted({frame.strip().lstrip("/") for frame in set(frames)} - {""})
    if len(named) > 1:
        raise InputError(f"its poses are in several frames ({', '.join(named)}); use one")
    return named[0] if named else ""
