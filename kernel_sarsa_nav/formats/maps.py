"""A map_server map, as a backdrop for paths."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import read_yaml_mapping
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.settings import Settings, setting

OCCUPIED, UNKNOWN, FREE = 70, 215, 255  # shades of grey
REQUIRED = ("image", "resolution", "origin")


@dataclass(frozen=True)
class _Description(Settings):
    image: str = setting("", "The picture, relative to the YAML file")
    resolution: float = setting(0.05, "Side of a cell", "m", (1e-4, 100.0))
    origin: tuple[float, ...] = setting((0.0, 0.0, 0.0), "x, y and yaw of the lower left corner")
    negate: int = setting(0, "White is occupied", "", (0, 1))
    occupied_thresh: float = setting(0.65, "Occupancy above which a cell is a wall", "", (0, 1))
    free_thresh: float = setting(0.196, "Occupancy below which a cell is free", "", (0, 1))
    mode: str = setting("trinary", "How to read a pixel", choices=("trinary", "scale", "raw"))


@dataclass(frozen=True, eq=False)
class Map:
    shades: NDArray[np.uint8]  # (rows, columns), the bottom row first
    resolution: float  # m
    origin: Pose


def read_map(path: str | Path) -> Map:
    """The map that a map_server YAML file describes."""
    path = Path(path).expanduser()
    if path.suffix.lower() in (".pgm", ".png", ".bmp"):
        raise InputError(f"{path} is a map's picture; give the YAML file that describes it")
    description = _describe(path)
    picture = path.parent / Path(description.image).expanduser()
    try:
        with Image.open(picture) as image:
            pixels = np.asarray(image.convert("L"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot read its image {picture}: {cause}") from error
    levels = np.arange(256)
    if description.mode == "raw":
        occupancy = np.where(levels <= 100, levels / 100, np.nan)
    else:
        occupancy = levels / 255 if description.negate else 1 - levels / 255
    kinds = [occupancy > description.occupied_thresh, occupancy < description.free_thresh]
    shades = np.select(kinds, [OCCUPIED, FREE], UNKNOWN).astype(np.uint8)
    return Map(shades[pixels[::-1]], description.resolution, Pose(*description.origin))


def _describe(path: Path) -> _Description:
    content = read_yaml_mapping(path)
    if missing := [key for key in REQUIRED if key not in content]:
        raise InputError(f"{path} is not a map_server map: it has no {' or '.join(missing)}")
    if isinstance(content.get("negate"), bool):
        content["negate"] = int(content["negate"])
    try:  # like map_server, ignore keys that other tools add
        known = {key: content[key] for key in _Description.declarations() if key in content}
        description = _Description(**known)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    if len(description.origin) != 3:
        raise InputError(f"{path}: origin must be [x, y, yaw], not {content['origin']}")
    return description
