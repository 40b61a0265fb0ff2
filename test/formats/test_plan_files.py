import math
import subprocess
import sys

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from recordings import odometry, save, straight

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.formats.plans import read_plan

POINTS = [[0.5, -1.25], [2.0, 3.5]]
POSES = [[0.5, -1.25, 0.0], [2.0, 3.5, math.pi / 2]]


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="plan.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return read_plan(tmp_path / name)

    return read_text


TABLES = {
    "plain": "x,y\n0.5,-1.25\n2,3.5\n",
    "no header": "0.5,-1.25\n2,3.5",
    "Windows": "\ufeffX,Y\r\n0.5,-1.25\r\n2,3.5\r\n",
    "other order, extra and ragged": "id,Y,note,X\n1,-1.25,a b,0.5,,\n2,3.5,,2,door,wait\n",
    "semicolons": "sep=;\nx;y\n0,5;-1,25\n2;3,5\n",
    "semicolons, no header": "0,5;-1,25\n2;3,5\n",
    "quoted decimal commas": 'x,y\n"0,5","-1,25"\n2,"3,5"\n',
    "tabs": "x\ty\n0,5\t-1,25\n2\t3,5\n",
    "spaces": "  0.5   -1.25\n  2.0    3.5\n",
    "spaces, decimal commas": "0,5 -1,25\n2 3,5\n",
    "title and empty rows": "Route 7,,\nExported,2024,5\n,,\ny,x,\n-1.25,0.5\n,,\n\n3.5,2\n",
    "title, no header": "Route to the lab\n0.5,-1.25\n2,3.5\n",
    "comments": "# x is east, y is north\nx,y\n0.5,-1.25 # door 3,4\n# 9,9\n2,3.5\n",
    "NumPy's header": "# y x\n-1.25e+00 5.0e-01\n3.5e+00 2.0e+00\n",
    "NumPy's header over commas": "# columns: y x\n-1.25,0.5\n3.5,2\n",
    "pandas' index": ",x,y\n0,0.5,-1.25\n1,2,3.5\n",
    "a column named #": "#,y,x\n1,-1.25,0.5\n2,3.5,2\n",
    "labels, no header": "dock,0.5,-1.25\nlab,2,3.5\n",
    "units": "X (mm);Y [cm]\n500;-125\n2.000,0;350\n",
    "units under spaces": "y [mm] x [mm]\n-1250 500\n3500 2000\n",
    "a row of units": "x,y\nmm,mm\n500,-1250\n2000,3500\n",
    "rostopic echo -p": "%time,field.pose.position.x,field.pose.position.y\n1,.5,-1.25\n2,2,3.5\n",
    "z is no yaw": "x,y,z\n0.5,-1.25,1\n2,3.5,1\n",
    "metres beside degrees": "lat,lon,easting,northing\n48.1,11.5,0.5,-1.25\n48.2,11.6,2,3.5\n",
    "a line break in a cell": 'note,x,y\n"up\n1,2",0.5,-1.25\n,2,3.5\n',
    "thousands between tabs": "x (mm)\ty (mm)\n500\t-1 250\n2 000\t3 500\n",
    "both decimal marks": "x;y\n0,5;-1.25\n2;3,5\n",
    "two files joined": "x,y\n0.5,-1.25\nx,y\n2,3.5\n",
    "a row of totals": "name,x,y\ndock,0.5,-1.25\nlab,2,3.5\nTotal,2.5,2.25\nMean,1.25,1.125\n",
    "a waypoint commented out": "id,x,y\n1,0.5,-1.25\n#2,9,9\n3,2,3.5\n",
    "a unit in the title and the header": "Route in cm\nx_cm,y\n50,-125\n200,350\n",
    "a date format is no unit": "Made 01/02 (mm/dd)\nx,y\n0.5,-1.25\n2,3.5\n",
    "a number beyond the header": "x,y\n0.5,-1.25\n2.0,3.5,10\n",
    "no final yaw": "x,y,yaw\n0.5,-1.25,1\n2,3.5,\n",
}


@pytest.mark.parametrize("text", TABLES.values(), ids=TABLES)
def test_tables_as_people_save_them(read, text):
    assert read(text).poses == pytest.approx(np.array(POINTS))


@pytest.mark.parametrize(
    "text",
    [
        "0.5,-1.25,0\n2,3.5,1.5707963",
        "0.5,-1.25\n2,3.5,1.5707963",
        "Theta,x,y\n0,0.5,-1.25\n1.5707963,2,3.5",
        "x;y;Heading (°)\n0,5;-1,25;0\n2;3,5;90",
        "x,y,qw,qx,qy,qz\n0.5,-1.25,1,0,0,0\n2,3.5,0.7071,0,0,0.7071",
        "x,y,z,w\n0.5,-1.25,0,1\n2,3.5,0.7071,0.7071",
    ],
)
def test_final_yaw_of_a_table(read, text):
    assert read(text).poses[-1] == pytest.approx(POSES[-1])


@pytest.mark.parametrize(
    "line", ["# Frame: map (from AMCL)", "frame,map", "# global_frame = 'map'", "Frame ID:,map,"]
)
def test_a_frame_named_above_a_table(read, line):
    assert read(f"{line}\r\nx,y\r\n0,0\r\n1,1").frame == "map"


def test_keys_of_yaml_that_bear_on_the_route(read):
    text = "global_frame: map\nrobot_frame: base\nwaypoints: [{x: 0, y: 0, order: 2}, %s]"
    assert read(text % "{x: 1, y: 1, order: 3}", "plan.yaml").frame == "map"
    with pytest.raises(InputError, match="do not follow 'order'"):
        read(text % "{x: 1, y: 1, order: 1}", "plan.yaml")


REFUSED_TABLES = {
    "": "no waypoints",
    "x,y\n": "no waypoints",
    "Latitude,Longitude\n48.1,11.5\n48.2,11.6": "latitude and longitude",
    "# lat lon\n48.1 11.5\n48.2 11.6": "latitude and longitude",
    "48.137154,11.576124\n48.137254,11.576524": "latitude and longitude",
    "a,b\n1,2\n3,4": "no x and y among a, b",
    "x,y,pose_x\n1,2,3": "both 'x' and 'pose_x'",
    "1,2,3,4\n5,6,7,8": "add a header",
    "0,5,1,5\n2,5,3,5": "add a header",
    "x,y\n0,5,1,5\n2,5,3,5": "decimal commas",
    "1,10,20\n2,11,21": "too large for a yaw",
    "0,0.0,0.0\n1,0.5,0.1\n2,1.0,0.9\n3,1.1,2.0": "row number",
    '"x" "y"\n"1" 0.5 0.3\n"2" 0.7 0.4': "number the rows",
    "x,y,yaw\n0,0,0\n1,1,90": "yaw_deg",
    "x (deg),y (deg)\n1,2": "must be in one of m",
    "x\ty\n1,250\t950\n1,500\t900": "decimals or thousands",
    "x;y\n1,5;2.125": "decimals or thousands",
    "x;y\n1.250;950": "decimals or thousands",
    "x,y\n0,0\n1,\n2,2": "line 3: y is missing",
    "x,y\n0,0\nnan,1": "line 3: x must be a finite number, not 'nan'",
    "x,y\n0,0\n1e999,1": "must be a finite number",
    "x,y\n0,0\n#REF!,1\n2,2": "line 3: x .* '#REF!'",
    "1.O,2\n3,4": "line 1",
    "n/a,0.5,0.1\n1.5,0.5,0.2": "which numbers are x and y",
    'x,y,note\n0,0,"open\n1,1': "never closed",
    "x,y,frame_id\n0,0,map\n1,1,odom": "several frames",
    "# units: mm\nx,y\n0,0\n1000,500": "line 1 speaks of mm",
    "# heading in degrees\n0,0,0\n1,1,5": "line 1 speaks of degrees",
    "x,y,Yaw (Grad)\n0,0,0\n1,1,90": "the unit of",
    "x,y\n0.5,0.0\n1,5,2.0\n3.0,3.0": "line 3 has more numbers",
    "name,x,y\n#1,0,0\nlab,2,2": "line 2 may be a comment or a waypoint",
    "order,x,y\n2,1,1\n1,0,0": "do not follow 'order'",
    "x,y,unit\n0,0,mm\n900,0,mm": "'unit' is not read",
    "# Frame: the lab's map\nx,y\n0,0": "names no one frame",
    "0,1\n0.0,0.0\n1.5,0.0": "number the columns",
    "path_id,x,y\n1,0,0\n1,1,0\n2,5,5": "several plans",
    "x,0,1,2\ny,0,1,4": "transpose",
    "1,0.5,0.5\n2,1.5,0.7\n3,2.5,3.0": "row number",
    "(0, 0)\n(1.5, 2)": "no line holds plain numbers",
    "x,y,qz,qw\n0,0,3,1": "no unit quaternion",
}


@pytest.mark.parametrize(("text", "cause"), REFUSED_TABLES.items())
def test_a_table_that_could_mean_something_else_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@given(
    poses=st.lists(
        st.tuples(st.floats(-1e7, 1e7), st.floats(-1e7, 1e7), st.floats(-3, 3)), min_size=1
    ),
    order=st.permutations(range(3)),
    style=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", " .", " ,"]),
    digits=st.sampled_from([".0f", ".2f", ".3f", "e"]),
)
def test_a_table_reads_back_or_is_refused(tmp_path_factory, poses, order, style, digits):
    delimiter, mark = style
    rows = [("x", "y", "yaw"), *([format(value, digits) for value in pose] for pose in poses)]
    path = tmp_path_factory.mktemp("plans") / "plan.txt"
    text = "\n".join(delimiter.join(row[i].replace(".", mark) for i in order) for row in rows)
    path.write_text(text)
    if _refusal(path) is None:
        assert np.array_equal(read_plan(path).poses, np.array(rows[1:], dtype=float))
    else:
        assert "latitude" in _refusal(path)


def _refusal(path):
    try:
        read_plan(path)
    except InputError as error:
        return str(error)


def stamped(x, y, yaw):
    turn = {"x": 0.0, "y": 0.0, "z": math.sin(yaw / 2), "w": math.cos(yaw / 2)}
    pose = {"position": {"x": x, "y": y, "z": 0.0}, "orientation": turn}
    return {"header": {"stamp": {"sec": 1, "nanosec": 0}, "frame_id": "map"}, "pose": pose}


def echoed(poses, *more):
    path = {"header": {"frame_id": "map"}, "poses": [*(stamped(*pose) for pose in poses), *more]}
    return yaml.safe_dump(path, sort_keys=False) + "---\n"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (echoed(POSES), "plan.yaml"),
        (echoed(POSES) * 3, "plan.txt"),
        (yaml.safe_dump_all([stamped(*pose) for pose in POSES]), "goals.yaml"),
        ("frame: map\nwaypoints: [[.5, -1.25, 0], [2, 35e-1, 1.5707963]]", "plan.yml"),
        ('{"frame": "map", "x": [0.5, 2], "y": [-1.25, 3.5], "yaw_deg": [0, 90]}', "plan.json"),
    ],
)
def test_yaml_forms(read, text, name):
    plan = read(text, name)
    assert plan.poses == pytest.approx(np.array(POSES))
    assert plan.frame == "map"


@pytest.mark.parametrize(
    "turn",
    [
        "Orientation: {X: 0, Y: 0, Z: 0.7071, W: 0.7071}",
        "quaternion: {z: 0.7071, w: 0.7071}",
        "euler_angles: {x: 0, y: 0, z: 1.5707963}",
        "rpy: [0, 0, 1.5707963]",
    ],
)
def test_final_yaw_of_yaml(read, turn):
    text = f"Frame_ID: map\nunits: m\nwaypoints: [{{Position: {{X: 2, Y: 3.5}}, {turn}}}]"
    plan = read(text, "a.yaml")
    assert (plan.frame, plan.poses[0]) == ("map", pytest.approx(POSES[-1]))


def test_what_was_left_out_of_a_table_is_said(read):
    plan = read("Frame: map\nname,x,y,bearing\na,0,0,0\nb,1,1,90\nTotal,1,1,90")
    assert plan.frame == "map"
    assert plan.form.endswith("line 5 on is left out; for a mission: name; not used: bearing")


def test_a_path_with_default_orientations_has_no_final_yaw(read):
    assert read(echoed([(*point, 0.0) for point in POINTS]), "a.yaml").poses.tolist() == POINTS


def test_nav2s_panel_has_w_first_and_numbered_waypoints(read):
    saved = {
        f"waypoint{n}": {"pose": [n, 0, 0], "orientation": [0.8776, 0, 0, 0.4794]}
        for n in range(12)
    }
    plan = read(yaml.safe_dump({"waypoints": saved}, sort_keys=True), "a.yaml")
    assert plan.poses[:, 0].tolist() == list(range(12))
    assert plan.poses[-1, 2] == pytest.approx(1.0, abs=1e-3)


def test_a_leading_zero_is_not_octal(read):
    assert read("- {x: 010, y: 09}", "a.yaml").poses.tolist() == [[10, 9]]


REFUSED_YAML = {
    "": "no waypoints",
    "waypoints:": "no waypoints",
    echoed(POSES, "..."): "--full-length",
    echoed(POSES) + echoed(POSES[:1]): "2 plans that differ",
    "a: {points: [[0, 0]]}\nb: {points: [[1, 1]]}": "several plans",
    "x: [1, 2]\ny: [1]": "differ in length",
    "waypoints: [{latitude: 48.1, longitude: 11.5}]": "latitude and longitude",
    "waypoints: [{x: 1, y: .nan}]": "pose 1: y must be a finite number",
    "waypoints: [{x: 1, y: 1:30}]": "finite number",
    "waypoints: [{x: 1, y: 2, x: 3}]": "given twice",
    "waypoints: [{x: 1,5, y: 2}]": "decimal comma",
    "waypoints: [{pose: [1, 2, 1.5]}]": "z or a yaw",
    "waypoints: [{position: [1, 2], orientation: [0, 0, 0, 1]}]": "order of its orientation",
    "waypoints: [{pose: [1, 2, 0], orientation: [0, 0, 0.7, 0.7]}]": "not upright",
    "units: mm\nwaypoints: [[0, 0], [1000, 0]]": "'units' is not read",
    "waypoints: [{x: 1, y: 2}]\ngoal: {x: 5, y: 5}": "'goal' stands beside",
    "limits: {}": "no list of poses",
    "waypoints: [": "not valid YAML",
}


@pytest.mark.parametrize(("text", "cause"), REFUSED_YAML.items(), ids=REFUSED_YAML.values())
def test_yaml_that_could_mean_something_else_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text, "plan.yaml")


def test_a_taught_route_leaves_out_the_jitter_of_standing(tmp_path):
    standing = [odometry(4.05 + n / 20, 2 + 0.004 * (n % 2), yaw=1.0) for n in range(199)]
    plan = read_plan(save(tmp_path / "a", straight() + standing))
    assert (plan.length, plan.frame) == (pytest.approx(2.0), "odom")
    assert plan.poses[-1] == pytest.approx([2, 0, 1])


def test_a_bag_with_a_reset_is_no_route(tmp_path):
    with pytest.raises(InputError, match=r"jumps after 4\.0 s"):
        read_plan(save(tmp_path / "a", straight() + straight(start=4.05)))


def test_reading_text_plans_needs_no_rosbags():
    code = "import sys, kernel_sarsa_nav.formats.plans; sys.exit('rosbags' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("file", "count", "end"),
    [
        ("waypoints/waypoint_editor/sample_wp.csv", 19, (-7.66195, 5.55622)),
        ("waypoints/waypoint_editor/test.yaml", 19, (-7.66195, 5.55622)),
        ("waypoints/orne/waypoints_alpha.yaml", 157, (47.9886, -24.3821)),
        ("waypoints/orne/waypoints.yaml", 2, (49.7796, -10.3798)),
        ("waypoints/nature_stack/waypoints.yaml", 3, (50, 0)),
        ("plans/willow_01.csv", 191, (30.85, 24.45)),
    ],
)
def test_public_waypoint_files(shared_data, file, count, end):
    poses = read_plan(shared_data / file).poses
    assert (len(poses), tuple(poses[-1, :2])) == (count, end)


def test_public_file_without_waypoints(shared_data):
    with pytest.raises(InputError, match="no waypoints"):
        read_plan(shared_data / "waypoints/nature_stack/no_waypoints.yaml")


def test_one_row_with_decimal_commas_between_spaces(tmp_path):
    (tmp_path / "a.txt").write_text("x y yaw\n1,50 2,50 0,10")
    assert read_plan(tmp_path / "a.txt").poses.tolist() == [[1.5, 2.5, 0.1]]
