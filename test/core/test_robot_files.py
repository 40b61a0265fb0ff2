"""Robot files as people type them: read as meant, or refused with the cause."""

from dataclasses import replace
from pathlib import Path

import pytest

from kernel_sarsa_nav import Navigator
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.robot import Robot, bundled_robots, load_robot, save_robot

TRIANGLE = "guard: {footprint: [[0.3, 0], [-0.2, 0.2], [-0.2, -0.2]]}"
SAVED_PR2 = Path(__file__).parents[1] / "data" / "saved_pr2_v1.yaml"


@pytest.fixture
def load(tmp_path):
    def load_text(text):
        (tmp_path / "robot.yaml").write_bytes(text.encode())
        return load_robot(tmp_path / "robot.yaml")

    return load_text


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffbase:\r\n  delay: 0.05\r\n",
        "---\nbase: {delay: 5e-2}  # s\n---\n",
        "base:\n  delay: '0.05'",
        "limits:\n  # max_linear_velocity: 0.3\nbase:\n  delay: .05",
    ],
)
def test_ways_to_write_one_setting(load, text):
    assert load(text).base.delay == 0.05


def test_a_footprint_may_be_a_list_of_points(load):
    robot = load("guard: {footprint: [[0.3, 0], [-0.2, 0.2], [-0.2, -0.2]]}")
    assert robot.guard.footprint == (0.3, 0, -0.2, 0.2, -0.2, -0.2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("base:\n  delay: 0,05", "delay must be a finite number"),
        ("base:\n  delay: 50 ms", "delay must be a finite number"),
        ("base:\n  delay: 50", "from 0 to 1 s"),
        ("base:\n  delay:", "delay must be a finite number"),
        ("base:\n  dealy: 0.05", "unknown setting 'dealy'"),
        ("base:\ndelay: 0.05", "not 'delay'"),
        ("base:\n  delay: 0.05\nbase:\n  lag: 0.1", "'base' is given twice"),
        ("base:\n\tdelay: 0.05", "line 2"),
        ("guard:\n  require_scan: 'false'", "true or false"),
        ("", "one set of 'name: value' lines"),
    ],
)
def test_a_slip_is_refused_and_never_replaced_by_the_default(load, text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)


@pytest.mark.parametrize("text", ["simulator: none", "extends: builtin\nsimulator: none"])
def test_a_real_robot_without_a_footprint_is_refused_with_the_remedy(load, text):
    with pytest.raises(InputError, match=r"needs its own footprint; add .* or 'extends: pr2'"):
        load(text)


@pytest.mark.parametrize(
    "rest", [TRIANGLE, f"extends: builtin\n{TRIANGLE}", "extends: gazebo", "extends: jackal"]
)
def test_a_real_robot_starts_disabled_and_needs_its_laser(load, rest):
    guard = load(f"simulator: none\n{rest}").guard
    assert (guard.start_enabled, guard.require_scan) == (False, True)


@pytest.mark.parametrize(
    ("said", "drives"),
    [
        ("", False),
        ("start_enabled: true", False),
        ("require_scan: false", False),
        ("start_enabled: true, require_scan: false", True),
    ],
)
def test_a_real_robot_drives_blind_and_unasked_only_if_its_file_says_both(tmp_path, said, drives):
    (tmp_path / "a.yaml").write_text(f"simulator: none\n{TRIANGLE[:-1]}, {said}}}")
    navigator = Navigator.load(robot=tmp_path / "a.yaml")
    navigator.follow([(0, 0), (3, 0)])
    speeds = [navigator.step(tick / 10, tick / 100, 0, 0, 0.1, 0).linear for tick in range(8)]
    assert (max(speeds) > 0) == drives


def test_a_pr2_saved_in_format_1_opens_whole():
    saved, pr2 = load_robot(SAVED_PR2), load_robot("pr2")
    assert (saved.base.delay, saved.base.lag) == (0.21, 0.12)
    then = replace(pr2, sensors={}, interface=replace(pr2.interface, mains_cable=False))
    assert replace(saved, name="pr2", base=pr2.base) == then


def test_choices_and_names_are_read_in_any_letter_case(load):
    assert load("simulator: BUILTIN").simulator == "builtin"
    assert load("extends: PR2\nsimulator: None") == replace(load_robot("pr2"), name="robot")
    assert load("policy: Jackal").policy == load_robot("JACKAL").policy


@pytest.mark.parametrize("over", [None, *bundled_robots()])
@pytest.mark.parametrize("robot", [*map(load_robot, bundled_robots()), Robot(simulator="none")])
def test_a_saved_robot_loads_back_the_same(tmp_path, robot, over):
    if over:
        (tmp_path / "a.yaml").write_text(f"extends: {over}\n")
    save_robot(robot, tmp_path / "a.yaml")
    assert load_robot(tmp_path / "a.yaml") == replace(robot, name="a")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "# Küche\nextends: pr2  # ours\nbase:\n    delay: 0.2  # s\n\n# end\n",
            "# Küche\nextends: pr2  # ours\nbase:\n    delay: 0.3  # s\n    lag: 0.4\n\n# end\n",
        ),
        (
            "\ufeffpolicy: mine.npz\t# ours\r\n",
            "\ufeffpolicy: mine.npz\t# ours\r\nbase:\r\n  delay: 0.3\r\n  lag: 0.4\r\n",
        ),
        ("---\nbase: {delay: 5e-2} # s\n---\n", "---\nbase: {lag: 0.4, delay: 0.3} # s\n---\n"),
        ("base: # later\n  # lag: 1", "base: # later\n  delay: 0.3\n  lag: 0.4\n  # lag: 1"),
        ("base: null", "base: {lag: 0.4, delay: 0.3}"),
    ],
)
def test_saving_over_the_users_file_changes_only_the_new_values(load, tmp_path, before, after):
    robot = load(before)
    robot = replace(robot, base=robot.base.updated({"delay": 0.3, "lag": 0.4}))
    save_robot(robot, tmp_path / "robot.yaml")
    assert (tmp_path / "robot.yaml").read_bytes().decode() == after


def test_saving_replaces_a_list_that_has_a_line_for_each_point(load, tmp_path):
    load("guard:\n  footprint:\n  - [0.3, 0]\n  - [-0.2, 0.2]\n  - [-0.2, -0.2]\n# end\n")
    save_robot(Robot(), tmp_path / "robot.yaml")
    assert load_robot(tmp_path / "robot.yaml") == Robot(name="robot")
    assert (tmp_path / "robot.yaml").read_text().endswith("# end\n")


def test_saving_through_a_link_keeps_the_link_and_the_mode(tmp_path):
    own, link = tmp_path / "own.yaml", tmp_path / "link.yaml"
    own.write_text("# ours\nextends: builtin\n")
    own.chmod(0o640)
    link.symlink_to(own)
    Navigator.load(robot=link).save_robot(link)
    assert (link.readlink(), own.stat().st_mode & 0o777) == (own, 0o640)
    assert own.read_text().startswith("# ours\nextends: builtin\n")


@pytest.mark.parametrize(
    "text", ["image: map.pgm", "base: {dealy: 0.1}", "base: {delay: &same 0.2, lag: *same}"]
)
def test_a_file_that_cannot_be_updated_is_left_as_it_was(tmp_path, text):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match="give another name"):
        save_robot(Robot(), tmp_path / "a.yaml")
    assert (tmp_path / "a.yaml").read_text() == text
