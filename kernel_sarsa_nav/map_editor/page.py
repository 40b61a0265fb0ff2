"""Puts the page together from its template, its scripts and what they need to know."""

import html
import json
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import atomic_write, read_text
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.formats.maps import read_map, resampled_mask
from kernel_sarsa_nav.formats.missions import read_mission
from kernel_sarsa_nav.formats.plans.columns import PLACE_NAMES, ROLES
from kernel_sarsa_nav.formats.plans.plan_file import MAX_BYTES
from kernel_sarsa_nav.map_editor.mission_text import mission_text
from kernel_sarsa_nav.map_editor.room import least_distance, room_grid
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.places import SPARE_ROOM
from kernel_sarsa_nav.planning.static_layer import StaticLayer

FOLDER = Path(__file__).parent
SCRIPTS = ("mission.js", "mask.js", "view.js", "gestures.js", "files.js", "editor.js")
MAX_PLACES = 1000


def write_map_page(
    path: Path,
    map_file: Path,
    robot: Robot,
    mission: Path | None = None,
    keepout: Path | None = None,
) -> None:
    """Write the page for a map and a robot, with a mission and a keep-out mask already open.

    Raises:
        InputError: A file cannot be read, or the page cannot be written.
    """
    grid = read_map(map_file)
    data: dict[str, Any] = {"mission": mission and _mission(mission), "maxPlaces": MAX_PLACES}
    mask = keepout and read_map(keepout)
    costmap = Costmap(robot.guard, StaticLayer(grid))
    room = room_grid(grid, costmap)
    data |= {
        "rows": room.data.shape[0],
        "columns": room.data.shape[1],
        "resolution": room.resolution,
        "origin": room.origin,
        "room": _runs(room),
        "mask": _runs(resampled_mask(mask, room)) if mask else [],
        "maskName": keepout.stem if keepout else "keepout",
        "footprint": np.reshape(robot.guard.footprint, (-1, 2)).tolist(),
        "leastDistance": least_distance(costmap),
        "turningDistance": costmap.footprint.radius + costmap.margin + SPARE_ROOM,
        "poseWords": [*ROLES, *PLACE_NAMES, "w", "id", "pose", "position", "euler", "rpy"],
    }
    page = Template(_asset("page.html")).substitute(
        map=html.escape(map_file.name),
        robot=html.escape(robot.name),
        style=_asset("page.css"),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        script="\n".join(map(_asset, SCRIPTS)),
    )
    with atomic_write(path) as stream:
        stream.write(page.encode(errors="replace"))


def _mission(path: Path) -> dict[str, Any]:
    """The file's own text, and the same mission in the page's form, in case the text is not."""
    mission, is_yaml = read_mission(path), path.suffix.lower() in (".yaml", ".yml")
    if len(mission.waypoints) > MAX_PLACES:
        count = len(mission.waypoints)
        raise InputError(f"{path} has {count:,} places, and the page takes {MAX_PLACES:,}")
    own = read_text(path.expanduser(), MAX_BYTES) if is_yaml else ""
    return {"name": path.name, "text": own, "converted": mission_text(mission)}


def _runs(grid: OccupancyGrid) -> list[int]:
    """The cells, bottom row first, as value, count, value, count, …"""
    cells = grid.data.ravel()
    starts = np.concatenate([[0], np.flatnonzero(cells[1:] != cells[:-1]) + 1])
    return np.column_stack([cells[starts], np.diff(starts, append=len(cells))]).ravel().tolist()


def _asset(name: str) -> str:
    return (FOLDER / name).read_text("utf-8")
