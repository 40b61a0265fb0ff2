from dataclasses import replace

import numpy as np
import pytest
from recordings import command, driven, odometry, save, straight

from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.robot import BaseResponse, Robot, load_robot, save_robot
from kernel_sarsa_nav.evaluation.baselines import PurePursuit
from kernel_sarsa_nav.evaluation.drive import drive
from kernel_sarsa_nav.evaluation.replay.analysis import replay
from kernel_sarsa_nav.evaluation.replay.closed_loop import fitted_robot
from kernel_sarsa_nav.formats.bags import write_bag
from kernel_sarsa_nav.simulation.builtin import BuiltinBase

ZIGZAG = np.array([[0.0, 0.0], [1.5, 0.0], [1.5, 1.5], [3.0, 1.5]])
TRUE_WHEELS = {"scale_drift": 0.0, "heading_drift": 0.0}  # a fit knows only what the wheels say


def fit_of(bag, robot=None):
    return replay(bag, robot or Robot(), None).fit


def assert_recovered(fitted, true):
    assert (fitted.delay, fitted.lag) == pytest.approx((true.delay, true.lag), abs=0.02)
    assert fitted.linear_gain == pytest.approx(true.linear_gain, abs=0.02)
    assert fitted.angular_gain == pytest.approx(true.angular_gain, abs=0.02)
    assert fitted.noise == pytest.approx(true.noise, abs=0.015)


@pytest.mark.parametrize(
    "true",
    [
        BaseResponse(),
        BaseResponse(delay=0.0, lag=0.0, noise=0.0),
        BaseResponse(delay=0.3, lag=0.05, angular_gain=0.7),
        BaseResponse(delay=0.04, lag=0.45, linear_gain=0.85, angular_gain=1.3, noise=0.01),
    ],
)
def test_known_values_are_recovered_at_100_hz(tmp_path, true):
    messages = driven(PurePursuit(Limits()), ZIGZAG, true)
    assert_recovered(fit_of(save(tmp_path / "a", messages)).response, true)


def test_known_values_are_recovered_from_several_runs_at_10_hz(tmp_path):
    true = BaseResponse(delay=0.23, lag=0.2, linear_gain=1.1, **TRUE_WHEELS)
    runs = [drive(PurePursuit(Limits()), BuiltinBase(true, s), ZIGZAG, Limits()) for s in (0, 1)]
    write_bag(tmp_path / "a", runs)
    assert_recovered(fit_of(tmp_path / "a").response, true)


def test_a_base_that_is_quicker_than_its_odometry_is_not_called_gentle(tmp_path):
    true = BaseResponse(delay=0.0, lag=0.0, angular_gain=0.8, noise=0.01, **TRUE_WHEELS)
    write_bag(tmp_path / "a", [drive(PurePursuit(Limits()), BuiltinBase(true), ZIGZAG, Limits())])
    fit = fit_of(tmp_path / "a")
    assert fit.response.delay + fit.response.lag < 0.1
    assert fit.response.angular_gain == pytest.approx(0.8, abs=0.01)
    assert "within 0.1 s" in fit.remark


def test_a_straight_run_leaves_the_turning_gain_as_configured(tmp_path):
    messages = driven(PurePursuit(Limits()), np.array([[0.0, 0.0], [2.0, 0.0]]))
    fit = fit_of(save(tmp_path / "a", messages), Robot(base=BaseResponse(angular_gain=0.6)))
    assert fit.response.angular_gain == 0.6
    assert "angular_gain" in fit.remark
    assert "angular_gain" not in fit.errors


@pytest.mark.parametrize("swell", [0.0, 0.02])
def test_a_steady_run_is_too_gentle_to_tell(tmp_path, swell):
    times, random = np.arange(400) / 20, np.random.default_rng(0)
    speeds = 0.3 + swell * np.sin(times / 3)
    messages = [command(t, v) for t, v in zip(times, speeds, strict=True)]
    measured = speeds + random.normal(0, 0.005, len(times))
    messages += [odometry(t, 0.3 * t, v=v) for t, v in zip(times, measured, strict=True)]
    fit = fit_of(save(tmp_path / "a", messages))
    assert fit.response is None
    assert "too gentle" in fit.remark


def test_commands_that_the_base_never_got_are_not_fitted(tmp_path):
    commands = [command(t, 0.5 * (t % 2 > 1)) for t in np.arange(200) / 10]
    fit = fit_of(save(tmp_path / "a", straight(20) + commands))
    assert fit.response is None
    assert "does not follow" in fit.remark


@pytest.mark.parametrize(("name", "simulator"), [("pr2", "none"), ("gazebo", "builtin")])
def test_the_written_robot_differs_only_in_its_base(tmp_path, name, simulator):
    robot = load_robot(name)
    fit = fit_of(save(tmp_path / "a", driven(PurePursuit(Limits()))), robot)
    save_robot(fitted_robot(robot, fit), tmp_path / f"{name}.yaml")
    expected = replace(robot, base=fit.response, simulator=simulator)
    assert load_robot(tmp_path / f"{name}.yaml") == expected
