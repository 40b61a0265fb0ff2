"""Files that were once misread, or refused with no remedy."""

import math
import subprocess
import sys

import numpy as np
import pytest
from recordings import plan, save

from kernel_sarsa_nav.cli.main import main
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.formats.plans import read_plan


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="plan.csv"):
        (tmp_path / name).write_text(text)
        return read_plan(tmp_path / name)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        'x_mm,y_mm\n0,0\n"1,500","2,000"',
        "X (mm);Y (mm)\n0;0\n1.500;2.000",
        "x_cm\ty_cm\tyaw\n1,500\t2,000\t0,5",
        "x;y\n1.500;1.250.000",
        "x;y\n1.500;2.000,5",
    ],
)
def test_grouped_thousands_are_not_taken_for_decimals(read, text):
    with pytest.raises(InputError, match="decimals or thousands"):
        read(text)


def arc(third):
    angles = np.linspace(0, 2, 40)
    return "\n".join(f"{5 * math.sin(a):.3f},{-5 * math.cos(a):.3f},{third(a):.3f}" for a in angles)


@pytest.mark.parametrize(
    "text", [arc(lambda a: 2.8 + 0.7 * a), arc(lambda a: 0.5), "0,0,2.8\n5,0,3.5\n5,4,4.2"]
)
def test_a_speed_is_not_taken_for_a_yaw(read, text):
    with pytest.raises(InputError, match="may be a yaw, a speed or a height; add a header"):
        read(text)


@pytest.mark.parametrize("text", [arc(lambda a: a), "0,0,3.14\n5,0,1.57\n5,4,0\n0,4,2"])
def test_a_yaw_without_a_header_is_still_read(read, text):
    assert read(text).poses[-1, 2] == 2


TUM = "# ground truth trajectory\n# file: 'desk.bag'\n# timestamp tx ty tz qx qy qz qw\n"
EUROC = (
    "#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], "
    "q_RS_z [], v_RS_R_x [m s^-1], v_RS_R_y [m s^-1], v_RS_R_z [m s^-1], b_w_RS_S_x [rad s^-1]\n"
)


@pytest.mark.parametrize(
    ("text", "pose"),
    [
        (TUM + "1305031098.6659 1.35 0.63 1.6 0 0 0.4794 0.8776", [1.35, 0.63, 1.0]),
        (TUM + "1305031098.6659 1.35 0.63 1.6 0.6132 0.5962 -0.3311 -0.3986", [1.35, 0.63]),
        (EUROC + "1403636580838555648,4.6,-1.7,0.7,0.8776,0,0,0.4794,0,0,0,0", [4.6, -1.7, 1.0]),
        (EUROC + "1403636580838555648,4.6,-1.7,0.7,0.534,-0.153,-0.827,-0.08,0,0,0,0", [4.6, -1.7]),
    ],
)
def test_tum_and_euroc_trajectories_have_a_yaw_only_if_upright(read, text, pose):
    assert read(text).poses[-1] == pytest.approx(pose, abs=1e-3)


@pytest.mark.parametrize("header", ["x,y,yaw", "x y yaw", "# x y yaw", "x;y"])
def test_a_header_over_rows_of_more_numbers_is_refused(read, header):
    delimiter = header[-2] if ";" in header else header[-4]
    rows = [delimiter.join(f"{time} 1.5 2.5 0.0 0.0 0.0 0.0 1.0".split()) for time in (10.1, 10.2)]
    with pytest.raises(InputError, match="more numbers than the header has names"):
        read("\n".join([header, *rows]))


@pytest.mark.parametrize(
    "text", ["route,x,y\nA,0,0\nA,1,0\nB,5,5", "Route name,x,y\nA,0,0\n,1,0\nB,5,5\n,6,5"]
)
def test_two_routes_are_not_joined(read, text):
    with pytest.raises(InputError, match="several plans"):
        read(text)


def test_a_frame_in_a_block_of_settings_is_read_and_other_blocks_are_named(read):
    found = read("config: {map_frame: map}\nlaser: {frame_id: eye}\nwaypoints: [[0, 0]]", "a.yaml")
    assert (found.frame, found.form) == ("map", "YAML, poses from waypoints; not used: laser")


def test_the_remedy_for_degrees_in_a_bare_list_can_be_followed(read):
    with pytest.raises(InputError) as refusal:
        read("waypoints: [[2, 2, 90.0]]", "a.yaml")
    remedy = str(refusal.value).partition("write ")[2]
    assert read(f"waypoints: [{remedy}]", "a.yaml").poses[0] == pytest.approx([2, 2, math.pi / 2])


def test_a_bag_of_paths_gives_its_last(tmp_path):
    paths = [plan(0, [[0, 0], [1, 0]]), plan(1, [[0, 0], [2, 2]], "map"), plan(2, [])]
    found = read_plan(save(tmp_path / "a", paths))
    assert (found.poses.tolist(), found.frame) == ([[0, 0], [2, 2]], "map")


@pytest.mark.parametrize(("row", "name"), [("0,0\n", "a.csv"), ("- [0,0]\n", "a.yaml")])
def test_over_a_million_poses_are_refused_unparsed(read, row, name):
    with pytest.raises(InputError, match="more than the limit"):
        read('"never closed\n' + row * 1_000_002, name)


@pytest.mark.parametrize(
    "text", ["name,x,y\n#1,0,0\n2,1,1", "Room,x,y\n101,0,0\n#2,1,1", "#1,0,0\nlab,1,1"]
)
def test_a_name_such_as_number_one_is_not_taken_for_a_comment(read, text):
    with pytest.raises(InputError, match="may be a comment or a waypoint"):
        read(text)


def test_a_footprint_as_nav2_writes_it(tmp_path):
    outline = "[[0.3, 0.2], [0.3, -.2], [ -0.3, -0.2 ], [-0.3, 0.2]]"
    (tmp_path / "a.yaml").write_text(f'guard:\n  footprint: "{outline}"')
    footprint = load_robot(tmp_path / "a.yaml").guard.footprint
    assert footprint == (0.3, 0.2, 0.3, -0.2, -0.3, -0.2, -0.3, 0.2)


@pytest.mark.parametrize("room", [100, 60_000])
def test_a_recording_on_a_full_disk_is_one_line_and_leaves_no_folder(tmp_path, room):
    limited = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    script = f"from kernel_sarsa_nav.cli.main import main; {limited}; raise SystemExit(main())"
    (tmp_path / "a.csv").write_text("x,y\n0,0\n6,0")
    words = ["evaluate", f"--plan={tmp_path}/a.csv", f"--record={tmp_path}/bag"]
    done = subprocess.run([sys.executable, "-Bc", script, *words], capture_output=True, text=True)
    assert (done.returncode, (tmp_path / "bag").exists()) == (2, False)
    assert done.stderr.splitlines()[-1].startswith(f"ksnav: cannot write {tmp_path}/bag: ")


@pytest.mark.parametrize("command", [["evaluate"], ["replay", "run.bag"]])
def test_a_report_never_replaces_a_maps_picture(tmp_path, capsys, command):
    (tmp_path / "a.pgm").write_text("P2 1 1 255 254")
    (tmp_path / "a.yaml").write_text("{image: a.pgm, resolution: 1, origin: [0, 0, 0]}")
    assert main([*command, f"--map={tmp_path}/a.yaml", f"--report={tmp_path}/a.pgm"]) == 2
    assert "a.pgm is also an input" in capsys.readouterr().err
