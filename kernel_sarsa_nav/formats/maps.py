"""Maps and masks in map_server's format: a YAML file that describes an image.

Pixels mean what they do to Nav2's `map_io` in Jazzy and later. Humble's differs in three corners:
it takes the mean of a colour's channels, averages alpha in with them in `trinary` mode, and counts
a pixel that is exactly at a threshold as between the two.
"""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import read_yaml_mapping
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.settings import Settings, setting
from kernel_sarsa_nav.planning.grid import (
    FREE,
    MAX_CELLS,
    OCCUPIED,
    UNKNOWN,
    OccupancyGrid,
    check_size,
)

REQUIRED = ("image", "resolution", "origin")
IMAGE_SUFFIXES = (".pgm", ".png", ".bmp", ".jpg", ".jpeg")


@dataclass(frozen=True)
class MapMetadata(Settings):
    """The keys of a map's YAML file."""

    image: str = setting("", "The image, relative to the YAML file")
    resolution: float = setting(0.05, "Side of a cell", "m", (1e-4, 100.0))
    origin: tuple[float, ...] = setting((0.0, 0.0, 0.0), "x, y and yaw of the lower left corner")
    negate: int = setting(0, "White is occupied", "", (0, 1))
    occupied_thresh: float = setting(0.65, "Occupancy from which a cell is a wall", "", (0, 1))
    free_thresh: float = setting(0.196, "Occupancy up to which a cell is free", "", (0, 1))
    mode: str = setting("trinary", "How to read a pixel", choices=("trinary", "scale", "raw"))

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.origin) != 3:
            raise InputError(f"origin must be [x, y, yaw], not {len(self.origin)} numbers")
        if self.mode != "raw" and self.free_thresh > self.occupied_thresh:
            raise InputError("free_thresh is above occupied_thresh; are the two swapped?")


def read_map(path: str | Path) -> OccupancyGrid:
    """The map, keep-out mask or speed mask that a YAML file describes.

    Raises:
        InputError: Either file cannot be used. An image of too many cells is refused undecoded.
    """
    path = Path(path).expanduser()
    metadata = _read_metadata(path)
    try:
        grey, transparent = _read_image(_locate_image(path, metadata))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    cells = _cell_values(metadata)[grey]
    if transparent is not None and metadata.mode != "raw":
        cells[transparent] = UNKNOWN
    bottom_row_first = np.ascontiguousarray(cells[::-1])
    return OccupancyGrid(bottom_row_first, metadata.resolution, Pose(*metadata.origin))


def image_of_map(path: Path) -> Path:
    """The image that a map's YAML file names. Raises `InputError` if the file is no map."""
    return _locate_image(path, _read_metadata(path))


def _locate_image(path: Path, metadata: MapMetadata) -> Path:
    return path.parent / Path(metadata.image).expanduser()


def _read_metadata(path: Path) -> MapMetadata:
    if path.suffix.lower() in IMAGE_SUFFIXES:
        raise InputError(f"{path} is a map's image; give the YAML file that describes it")
    content = read_yaml_mapping(path)
    if missing := [key for key in REQUIRED if key not in content]:
        raise InputError(f"{path} is not a map_server map: it has no {' or '.join(missing)}")
    if isinstance(content.get("negate"), bool):
        content["negate"] = int(content["negate"])
    if isinstance(content.get("mode"), str):
        content["mode"] = content["mode"].lower()
    known = {key: content[key] for key in MapMetadata.declarations() if key in content}
    try:  # like map_server, ignore keys that other tools add
        return MapMetadata(**known)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _read_image(path: Path) -> tuple[NDArray[np.uint8], NDArray[np.bool_] | None]:
    """Grey levels, top row first, and the pixels that are not opaque if there can be any."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # we have our own limit
            image = Image.open(path)
        with image:
            check_size(image.height, image.width)
            if image.mode.startswith("I"):  # 16 bits, which Pillow would clip and not scale
                return (np.asarray(image) // 257).astype(np.uint8), None
            if "A" not in image.getbands() and "transparency" not in image.info:
                return np.asarray(image.convert("L")), None
            rgba = image.convert("RGBA")
            return np.asarray(rgba.convert("L")), np.asarray(rgba.getchannel("A")) < 255
    except Image.DecompressionBombError as error:
        raise InputError(f"its image has more than the limit of {MAX_CELLS:,} cells") from error
    except (OSError, ValueError, SyntaxError) as error:  # SyntaxError: Pillow's for a broken PNG
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read its image {path}: {cause}") from error


def _cell_values(metadata: MapMetadata) -> NDArray[np.int8]:
    """The cell's value for each of the 256 grey levels."""
    levels = np.arange(256)
    if metadata.mode == "raw":
        return np.where(levels <= OCCUPIED, levels, UNKNOWN).astype(np.int8)
    # In single precision, as Nav2 has it: that decides a level that lies on a threshold.
    free, occupied = np.float32(metadata.free_thresh), np.float32(metadata.occupied_thresh)
    brightness = levels.astype(np.float32) / np.float32(255)
    occupancy = brightness if metadata.negate else 1 - brightness
    values = np.full(256, UNKNOWN, np.int8)
    if metadata.mode == "scale":
        between = (free < occupancy) & (occupancy < occupied)
        values[between] = np.floor((occupancy[between] - free) / (occupied - free) * 100 + 0.5)
    values[occupancy >= occupied] = OCCUPIED
    values[occupancy <= free] = FREE
    return values
