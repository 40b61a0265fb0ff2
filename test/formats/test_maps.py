import numpy as np
import pytest
from PIL import Image

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.formats.maps import read_map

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
        ("free_thresh: 0.25", [100, 100, -1, 0, 0]),
        ("negate: true", [0, -1, -1, 100, 100]),
        ("negate: 1\nfree_thresh: 0.1\noccupied_thresh: 0.2", [0, 100, 100, 100, 100]),
        ("mode: Scale", [100, 100, 67, 0, 0]),
        ("mode: scale\nfree_thresh: 0\noccupied_thresh: 1", [100, 80, 50, 20, 0]),
        ("mode: raw\nnegate: 1", [0, 51, -1, -1, -1]),
    ],
)
def test_grey_levels_mean_what_they_do_to_map_server(read, more, cells):
    assert read([[0, 51, 128, 205, 254]], more).data.tolist() == [cells]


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
    cells = read_map(shared_data / "maps" / file).data
    assert tuple((cells == value).sum() for value in (0, 100, -1)) == counts


def test_public_map_has_the_public_plans_on_free_floor(shared_data):
    willow = read_map(shared_data / "maps/willow-2010-02-18-0.10.yaml")
    points = np.loadtxt(shared_data / "plans/willow_02.csv", delimiter=",", skiprows=1)
    assert not willow.values_at(points).any()
