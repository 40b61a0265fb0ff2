"""Maps and masks in map_server's format: a YAML file that describes an image.

Pixels mean what they do to Nav2's `map_io` in Jazzy and later. Humble's differs in three corners:
it takes the mean of a colour's channels, averages alpha in with them in `trinary` mode, and counts
a pixel that is exactly at a threshold as between the two.
The one exception is `SAVER_GREY`.
"""

import os
import warnings
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import yaml
from numpy.typing import NDArray
from PIL import Image

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import read_yaml_mapping
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import (
    FREE,
    MAX_CELLS,
    OCCUPIED,
    UNKNOWN,
    OccupancyGrid,
    check_size,
)
from kernel_sarsa_nav.core.settings import Settings, setting

REQUIRED = ("image", "resolution", "origin")
IMAGE_SUFFIXES = (".pgm", ".png", ".bmp", ".jpg", ".jpeg")
# Map savers draw unknown space in this grey. Humble's then writes a free_thresh that makes it free.
SAVER_GREY = 205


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
    grey_is_floor: bool = setting(False, "The map saver's grey is not unknown space")

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.origin) != 3:
            raise InputError(f"origin must be [x, y, yaw], not {len(self.origin)} numbers")
        if self.mode != "raw" and self.free_thresh > self.occupied_thresh:
            raise InputError("free_thresh is above occupied_thresh; are the two swapped?")


def read_map(path: str | Path, grey_is_floor: bool = False) -> OccupancyGrid:
    """The map, keep-out mask or speed mask that a YAML file describes.

    `grey_is_floor` says what that key would say in the file.

    Raises:
        InputError: Either file cannot be used. An image of too many cells is refused undecoded.
    """
    path = Path(os.path.expanduser(path))  # noqa: PTH111  # Path's raises for an unknown user
    metadata = _read_metadata(path)
    if grey_is_floor:
        metadata = replace(metadata, grey_is_floor=True)
    image = _locate_image(path, metadata)
    try:
        grey, transparent = _read_image(image)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    cells = _cell_values(metadata)[grey]
    if transparent is not None and metadata.mode != "raw":
        cells[transparent] = UNKNOWN
    bottom_row_first = np.ascontiguousarray(cells[::-1])
    return OccupancyGrid(bottom_row_first, metadata.resolution, Pose(*metadata.origin))


def write_map(grid: OccupancyGrid, folder: Path) -> Path:
    """Write files in which any map_server finds these very cells. Returns the YAML file."""
    Image.fromarray(grid.data[::-1].astype(np.uint8)).save(folder / "map.pgm")
    content = MapMetadata("map.pgm", grid.resolution, grid.origin, mode="raw").as_dict()
    (folder / "map.yaml").write_text(yaml.safe_dump(content), encoding="utf-8")
    return folder / "map.yaml"


def upright(grid: OccupancyGrid) -> OccupancyGrid:
    """The same map on cells that lie along the frame's axes, as AMCL and Nav2's costmaps assume."""
    if grid.origin.yaw == 0:
        return grid
    height, width = grid.data.shape
    corners = grid.centres(np.array([0, 0, height, height]) - 0.5, np.array([0, width] * 2) - 0.5)
    columns, rows = np.ceil(np.ptp(corners, axis=0) / grid.resolution - 1e-3).astype(int)
    origin = Pose(*corners.min(axis=0).tolist())
    turned = OccupancyGrid(np.empty((rows, columns), np.int8), grid.resolution, origin)
    for row in range(rows):  # all at once would take 50 bytes a cell
        turned.data[row] = grid.values_at(turned.centres(row, np.arange(columns)))
    return turned


def resampled_mask(mask: OccupancyGrid, onto: OccupancyGrid) -> OccupancyGrid:
    """A mask on another grid's cells, from 0 to 100. A zone thinner than those cells is kept."""
    cells = np.empty_like(onto.data)
    height, width = cells.shape
    for row in range(height):
        cells[row] = mask.values_at(onto.centres(row, np.arange(width))).clip(FREE)
    for row in np.flatnonzero(mask.data.max(axis=1) > FREE).tolist():
        marked = np.flatnonzero(mask.data[row] > FREE)
        i, j = onto.cells(mask.centres(row, marked))
        inside = (i >= 0) & (i < height) & (j >= 0) & (j < width)
        np.maximum.at(cells, (i[inside], j[inside]), mask.data[row, marked[inside]])
    return replace(onto, data=cells)


def rescaled_speed_mask(mask: OccupancyGrid, base: float, multiplier: float) -> OccupancyGrid:
    """From values v that allow base + multiplier × v percent, to values p that allow 100 − p.

    As in Nav2's speed filter, 0 and unknown set no limit, nor does a result outside 0 to 100.
    """
    values = np.arange(256).astype(np.int8)  # each at the index of its byte
    percent = base + multiplier * values.astype(float)
    limited = (values > FREE) & (percent > 0) & (percent < 100)
    table = np.where(limited, np.ceil(100 - percent - 1e-3).clip(max=OCCUPIED - 1), FREE)
    return replace(mask, data=table.astype(np.int8)[mask.data.view(np.uint8)])


def image_of_map(path: Path) -> Path:
    """The image that a map's YAML file names. Raises `InputError` if the file is no map."""
    return _locate_image(path, _read_metadata(path))


def _locate_image(path: Path, metadata: MapMetadata) -> Path:
    image = path.parent / os.path.expanduser(metadata.image)  # noqa: PTH111
    if not os.access(image, os.F_OK):  # Path.exists raises for another user's folder
        step = (
            "" if os.access(path.parent / image.name, os.F_OK) else "put it beside that file, and "
        )
        remedy = f"{step}change the line to 'image: {image.name}'"
        raise InputError(f"{path}: cannot read its image {image}, which does not exist; {remedy}")
    return image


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
    origin = content["origin"]
    if isinstance(origin, list) and len(origin) == 3 and "nan" in str(origin[2]).lower():
        remedy = f"change the line to 'origin: [{origin[0]}, {origin[1]}, 0]'"
        raise InputError(f"{path}: the map was saved with no yaw; {remedy}")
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
    if metadata.mode == "trinary" and values[SAVER_GREY] != OCCUPIED and not metadata.negate:
        values[SAVER_GREY] = FREE if metadata.grey_is_floor else UNKNOWN
    return values
