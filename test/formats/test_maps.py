import numpy as np
import pytest
from PIL import Image

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.formats.maps import (
    read_map,
    resampled_mask,
    rescaled_speed_mask,
    upright,
    write_map,
)

METADATA = "image: floor.png\nresolution: 0.5\norigin: [1.0, -1.0, 0.0]\n"


@pytest.fixture
def read(tmp_path):
    def read_pixels(pixels, more="", metadata=METADATA, **options):
        image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(np.uint8(pixels))
        image.save(tmp_path / "floor.png", **options)
        (tmp_path / "floor.yaml").write_text(metadata + more)
        return read_map(tmp_path / "floor.yaml")

    return read_pixels


@pytest.mark.parametrize(
    ("more", "cells"),
    [
        ("made_by: someone", [100, 100, -1, -1, 0]),
        ("free_thresh: 0.5", [100, 100, 0, -1, 0]),
        ("negate: true", [0, -1, -1, 100, 100]),
        ("negate: 1\nfree_thresh: 0.1\noccupied_thresh: 0.2", [0, 100, 100, 100, 100]),
        ("mode: Scale", [100, 100, 67, 0, 0]),
        ("mode: scale\nfree_thresh: 0\noccupied_thresh: 1", [100, 80, 50, 20, 0]),
        ("mode: raw\nnegate: 1", [0, 51, -1, -1, -1]),
    ],
)
def test_grey_levels_mean_what_they_do_to_map_server(read, more, cells):
    assert read([[0, 51, 128, 205, 254]], more).data.tolist() == [cells]


def test_map_saved_on_humble_keeps_its_unknown_grey_unless_the_user_calls_it_floor(read, tmp_path):
    saved = "mode: trinary\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.25\n"
    assert read([[0, 205, 254]], saved).data.tolist() == [[100, -1, 0]]
    assert read_map(tmp_path / "floor.yaml", grey_is_floor=True).data.tolist() == [[100, 0, 0]]
    assert read([[0, 205, 254]], saved + "grey_is_floor: true").data.tolist() == [[100, 0, 0]]


@pytest.mark.parametrize(
    ("old", "new"),
    [("0.0]", "-nan]"), ("0.0]", ".NaN]"), ("floor.png", "/home/someone/maps/floor.png")],
)
def test_yaw_of_nan_and_stale_image_path_are_refused_with_a_line_that_mends_them(read, old, new):
    with pytest.raises(InputError, match="change the line to") as refusal:
        read([[0, 254]], metadata=METADATA.replace(old, new))
    line = str(refusal.value).split("'")[-2]
    others = [each for each in METADATA.splitlines() if old not in each]
    grid = read([[0, 254]], metadata="\n".join([*others, line]))
    assert (grid.data.tolist(), grid.origin) == ([[100, 0]], (1, -1, 0))


def test_map_for_amcl_has_no_yaw_and_its_walls_in_the_same_places(tmp_path):
    cells = np.zeros((100, 300), np.int8)
    cells[40:50, 200:210], cells[:10] = 100, -1
    turned = OccupancyGrid(cells, 0.05, Pose(1.0, -1.0, 0.3))
    grid = read_map(write_map(upright(turned), tmp_path))
    assert grid.origin.yaw == 0
    rows, columns = np.nonzero(grid.occupied)
    seen_by_amcl = grid.origin.x + (columns + 0.5) * 0.05, grid.origin.y + (rows + 0.5) * 0.05
    assert np.mean(seen_by_amcl, axis=1) == pytest.approx(
        turned.origin.to_parent(10.25, 2.25), abs=0.01
    )
    assert grid.free.sum() == pytest.approx(turned.free.sum(), rel=0.002)


@pytest.mark.parametrize(
    ("base", "multiplier", "allowed"),
    [
        (0, 1, [100, 100, 20, 80, 100]),
        (100, -1, [100, 100, 80, 20, 100]),
        (0, 0.01, [100, 100, 1, 1, 1]),
        (30.5, -0.5, [100, 100, 20, 100, 100]),
    ],
)
def test_speed_mask_allows_what_nav2s_filter_allows(base, multiplier, allowed):
    mask = OccupancyGrid(np.int8([[-1, 0, 20, 80, 100]]), 1.0)
    assert (100 - rescaled_speed_mask(mask, base, multiplier).data[0]).tolist() == allowed


def test_the_images_bottom_left_corner_is_the_origin(read):
    grid = read([[0, 254], [254, 254]], metadata=METADATA.replace("0.0]", "1.5707963]"))
    assert grid.centres(*np.nonzero(grid.occupied))[0] == pytest.approx([0.25, -0.75])


def test_colours_count_by_their_luminance(read):
    assert read([[(255, 0, 0), (0, 255, 0), (255, 255, 0)]]).data.tolist() == [[100, -1, 0]]


@pytest.mark.parametrize(
    ("mode", "cells"), [("trinary", [100, -1, -1]), ("scale", [100, -1, -1]), ("raw", [0, 0, -1])]
)
def test_what_is_not_opaque_is_unknown(read, mode, cells):
    pixels = [[(0, 0, 0, 255), (0, 0, 0, 254), (255, 255, 255, 0)]]
    assert read(pixels, f"mode: {mode}").data.tolist() == [cells]


def test_palettes_and_other_depths(read):
    grey = Image.fromarray(np.uint8([[0, 205, 255]]))
    assert read(grey.convert("P"), transparency=0).data.tolist() == [[-1, -1, 0]]
    assert read(Image.fromarray(np.uint16(grey) * 257)).data.tolist() == [[100, -1, 0]]
    assert read(Image.fromarray(np.array([[False, True]]))).data.tolist() == [[100, 0]]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("floor.png", "gone.pgm", "cannot read its image"),
        ("floor.png", "floor.yaml", "cannot read its image"),
        ("0.5", "0,5", "resolution must be a finite number"),
        ("1.0, -1.0, 0.0", "1,0, -1,0, 0,0", "origin must be"),
        ("resolution", "Resolution", "no resolution"),
        ("image", "free_thresh: 0.7\nimage", "swapped"),
        ("image", "mode: binary\nimage", "trinary, scale, raw"),
    ],
)
def test_a_bad_map_is_refused_with_the_cause(read, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read([[0]], metadata=METADATA.replace(old, new))


@pytest.mark.parametrize(
    ("side", "cause"), [(9, "cannot read"), (11_000, "100,000,000"), (90_000, "100,000,000")]
)
def test_size_is_checked_before_the_pixels_are_read(read, tmp_path, side, cause):
    (tmp_path / "floor.pgm").write_bytes(f"P5\n{side} {side}\n255\n".encode() + bytes(5))
    with pytest.raises(InputError, match=cause):
        read([[0]], metadata=METADATA.replace("png", "pgm"))


@pytest.mark.parametrize(
    ("file", "counts"),
    [
        ("nav2_depot/depot.yaml", (179_481, 5_947, 0)),
        ("tb4_warehouse/warehouse.yaml", (1_422_292, 30_951, 230_801)),
        ("aws_warehouse/map.yaml", (93_698, 3_673, 23_607)),
        ("intel_lab/intel.yaml", (192_948, 29_942, 113_509)),
        ("mir_maze/maze.yaml", (150_968, 6_064, 2_968)),
    ],
)
def test_public_maps_have_their_free_occupied_and_unknown_cells(shared_data, file, counts):
    cells = read_map(shared_data / "maps" / file, grey_is_floor="depot" in file).data
    assert tuple((cells == value).sum() for value in (0, 100, -1)) == counts


def test_public_map_has_the_public_plans_on_free_floor(shared_data):
    willow = read_map(shared_data / "maps/willow-2010-02-18-0.10.yaml")
    points = np.loadtxt(shared_data / "plans/willow_02.csv", delimiter=",", skiprows=1)
    assert not willow.values_at(points).any()


def test_a_mask_is_redrawn_on_other_cells_without_losing_a_thin_line():
    fine = np.zeros((10, 10), np.int8)
    fine[0], fine[5:, 5:], fine[5:, :5] = 100, 40, -1  # turned, row 0 lies along x = 2
    mask = OccupancyGrid(fine, 0.2, Pose(2, 0, np.pi / 2))
    redrawn = resampled_mask(mask, OccupancyGrid(np.zeros((2, 3), np.int8), 1.0))
    assert redrawn.data.tolist() == [[0, 100, 0], [40, 100, 0]]
