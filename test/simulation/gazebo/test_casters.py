"""The base controller's arithmetic, which needs no Gazebo."""

import cmath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernel_sarsa_nav.simulation.gazebo import casters
from kernel_sarsa_nav.simulation.gazebo.world import read_robot

speeds = st.floats(-1.0, 1.0)


@given(speeds, speeds, st.floats(-50, 50), st.floats(-50, 50))
def test_ramp_keeps_to_the_pr2s_limits(v, omega, linear, angular):
    new_v, new_omega = casters.ramp((v, omega), linear, angular)
    assert max(abs(new_v - v), abs(new_omega - omega)) <= 2.0 * 0.01 + 1e-12
    assert abs(new_v) <= 1.0 + 1e-12
    assert abs(new_omega) <= 2.0 + 1e-12


def test_ramp_keeps_the_curvature_from_rest():
    assert casters.ramp((0.0, 0.0), 0.2, 0.8) == pytest.approx((0.005, 0.02))


@given(speeds, speeds, st.integers(-3, 3))
def test_aligned_wheels_roll_without_slipping(v, omega, half_turns):
    """Each wheel's place comes from the model file, and its velocity from complex numbers."""
    robot = read_robot()

    def place(link):
        return complex(*map(float, robot.findtext(f"link[@name='{link}']/pose").split()[:2]))

    axes = {name: place(f"{name}_caster") for name in casters.CASTERS}
    steering = {n: cmath.phase(v + 1j * omega * z) + half_turns * cmath.pi for n, z in axes.items()}
    rates = casters.joint_rates(v, omega, list(steering.values()))
    for joint, rate in zip(casters.JOINTS, rates, strict=True):
        name, part = joint.split("_")
        if part == "steer":
            assert rate == pytest.approx(0.0, abs=1e-9)
            continue
        heading = cmath.exp(1j * steering[name])
        wheel = axes[name] + (place(f"{joint}_wheel") - axes[name]) * heading
        radius = float(robot.findtext(f"link[@name='{joint}_wheel']/collision//radius"))
        assert rate * radius * heading == pytest.approx(v + 1j * omega * wheel, abs=1e-6)
