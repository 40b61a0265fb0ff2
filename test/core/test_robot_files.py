"""Robot files as people type them: read as meant, or refused with the cause."""

import pytest

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.robot import load_robot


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
