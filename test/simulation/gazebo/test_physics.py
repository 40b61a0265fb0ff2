"""The PR2 in Gazebo behaves as the real base does."""

import math
from itertools import count

import numpy as np
import pytest

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.simulation.gazebo.bindings import PREFIX
from kernel_sarsa_nav.simulation.gazebo.sensors import Laser


def hold(base, linear, angular, seconds):
    for _ in range(round(seconds / 0.1)):
        base.command(linear, angular)
        base.advance(0.1)
    return base.true_state()


@pytest.mark.parametrize(("v", "omega"), [(0.55, 0.0), (0.0, -1.0), (0.4, 0.8), (0.1, -1.0)])
def test_the_wheels_carry_it_along_the_commanded_arc(make_base, v, omega):
    base = make_base()
    before, after = hold(base, v, omega, 1.0), hold(base, v, omega, 1.0)
    chord = v * np.sinc(omega / 2 / math.pi)
    arc = Pose(chord * math.cos(omega / 2), chord * math.sin(omega / 2), omega)
    assert before.pose.inverse().compose(after.pose) == pytest.approx(arc, abs=0.005)
    assert (after.time, after.v, after.omega) == pytest.approx((2.0, v, omega), abs=0.005)


def test_commands_are_ramped_and_limited(make_base):
    base = make_base()
    assert hold(base, 5.0, 0.0, 0.2).v == pytest.approx(0.4, abs=0.02)
    assert hold(base, 5.0, 0.0, 0.8).v == pytest.approx(1.0, abs=0.01)


@pytest.mark.parametrize("afterwards", [None, (math.nan, 0.0)])
def test_it_stops_when_commands_do(make_base, afterwards):
    base = make_base()
    hold(base, 0.5, 0.0, 1.0)  # the last command went 0.1 s before this ends
    speeds = []
    for _ in range(5):
        if afterwards:
            base.command(*afterwards)
        base.advance(0.1)
        speeds.append(base.true_state().v)
    assert speeds[0] == pytest.approx(0.5, abs=0.01)
    assert speeds[1] < 0.28  # harder than the ramp would brake
    assert speeds[-1] == pytest.approx(0.0, abs=1e-3)


def test_it_skids_on_a_slippery_floor(make_base):
    base, distances = make_base(), []
    for floor in ("varied_floor", "slippery_floor", "varied_floor"):
        base.use_floor(floor)
        base.reset(Pose())
        start = hold(base, 1.0, 0.0, 1.5).x
        base.advance(1.0)
        distances.append(base.true_state().x - start - 0.1)
    torque_limited, grip_limited = 8 * 7 / 0.074792 / 257.1, 0.2 * 9.8  # m/s²
    expected = [0.5 / torque_limited, 0.5 / grip_limited, 0.5 / torque_limited]
    assert distances == pytest.approx(expected, abs=0.025)


def test_odometry_drifts_by_default_until_a_reset(make_base):
    exact = make_base(BaseResponse(scale_drift=0.0, heading_drift=0.0))
    truth = hold(exact, 0.5, 0.0, 10.0)
    assert exact.odometry() == truth
    base = make_base(BaseResponse())
    assert hold(base, 0.5, 0.0, 10.0) == truth
    seen = base.odometry()
    assert abs(math.hypot(seen.x, seen.y) / truth.x - 1) == pytest.approx(0.02, abs=0.01)
    assert abs(seen.yaw / truth.x) == pytest.approx(0.0175, abs=0.002)

    base.advance(2.0)
    at_rest = base.odometry().pose
    base.advance(10.0)
    assert base.odometry().pose == pytest.approx(at_rest, abs=1e-4)
    base.reset(Pose(3.0, -2.0, 1.0))
    assert base.odometry().pose == base.true_state().pose


def test_equal_seeds_give_equal_runs_and_episodes_vary(make_base):
    def episodes(seed):
        base, states = make_base(BaseResponse(), seed=seed), []
        for _ in range(3):
            base.vary()
            base.reset(Pose())
            states.append(hold(base, 0.5, 0.5, 0.7)[1:])
        return states

    first = episodes(seed=1)
    assert episodes(seed=1) == first != episodes(seed=2)
    assert np.ptp([x for x, *_ in first]) > 0.005


def test_a_run_does_not_depend_on_when_the_renderer_starts(make_base, monkeypatch):
    def run():
        base = make_base(world="corridor", laser=True)
        outcome = hold(base, 0.3, 0.5, 0.5), base.scan().ranges.tolist()
        base.close()
        return outcome

    prompt, receive, sweeps = run(), Laser._receive, count()
    monkeypatch.setattr(Laser, "_receive", lambda *args: next(sweeps) and receive(*args))
    assert run() == prompt


def test_resets_at_speed_leave_nothing_behind(make_base):
    base, start, ends = make_base(), Pose(3.0, -2.0, 1.0), []
    for _ in range(20):
        clock = base.odometry().time
        base.reset(start)
        assert base.odometry() == pytest.approx((clock, *start, 0.0, 0.0), abs=1e-4)
        ends.append(hold(base, 0.5, 1.0, 0.5)[1:])
    assert np.ptp(ends, axis=0).max() < 1e-4
    base.reset(start)
    base.advance(0.5)
    assert base.odometry().pose == pytest.approx(start, abs=1e-4)


@pytest.mark.parametrize("x", [5e6, 899.8])
def test_the_open_floor_has_no_edge(make_base, x):
    """Moving back to the middle of the slab costs one physics step: 5 mm in 900 m."""
    base = make_base()
    near = hold(base, 0.5, 0.0, 2.0)
    base.reset(Pose(x, 0.0, 0.0))
    assert hold(base, 0.5, 0.0, 2.0).x - x == pytest.approx(near.x, abs=0.006)


def test_it_drives_in_gazebos_own_empty_world(make_base):
    worlds = list(PREFIX.glob("share/gz/gz-sim*/worlds/empty.sdf"))
    if not worlds:
        pytest.skip("this Gazebo is not from conda-forge")
    base = make_base(world=worlds[0])
    base.vary()
    assert hold(base, 0.5, 0.0, 1.0).x == pytest.approx(0.5 - 0.5**2 / 4, abs=0.03)
    assert base.contacts == 0


def test_a_wall_stops_it_and_counts_as_one_contact(make_base):
    base = make_base(world="corridor")
    hold(base, 0.5, 0.0, 1.0)
    assert base.contacts == 0
    base.reset(Pose(0.0, 0.5, math.pi / 2))
    assert hold(base, 0.3, 0.0, 2.0).y == pytest.approx(1.25 - 0.445, abs=0.02)
    assert base.contacts == 1
    hold(base, -0.3, 0.0, 1.0)
    hold(base, 0.3, 0.0, 2.0)
    assert base.contacts == 2
    base.reset(Pose())
    assert base.contacts == 0


def test_the_laser_sees_walls_and_the_box_but_not_the_robot(make_base):
    base = make_base(world="corridor", laser=True)
    scan = base.scan()
    angles = scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))
    assert angles[[0, -1]] == pytest.approx([-2.2689, 2.2689])
    sideways = np.abs(angles) > 0.7
    assert np.abs(scan.ranges * np.sin(angles))[sideways] == pytest.approx(1.25, abs=0.04)

    base.place_box(2.0, 0.2)
    base.advance(0.04)
    assert base.scan() is scan
    base.advance(0.01)
    assert base.scan().time == pytest.approx(0.05)
    near = base.scan().ranges * np.exp(1j * angles)
    face = near[(np.abs(near.imag) < 1.0) & (np.abs(near.real - 1.475) < 0.05)]
    assert (face.imag.min(), face.imag.max()) == pytest.approx((-0.05, 0.45), abs=0.03)

    base.remove_box()
    base.advance(0.05)
    assert base.scan().ranges[len(angles) // 2] == pytest.approx(9.45 - 0.275, abs=0.05)
