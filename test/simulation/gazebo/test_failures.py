"""Where Gazebo alone would crash or carry on in silence, the user gets one clear error."""

import signal
import subprocess
import sys

import pytest

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.resources import WORLDS
from kernel_sarsa_nav.simulation.gazebo import GazeboBase, GazeboError, bindings
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.training.loop import train
from kernel_sarsa_nav.training.sarsa_agent import SarsaAgent

NO_ENGINE = """<plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics">
  <engine><filename>no-such-engine</filename></engine></plugin>"""


def floor_with(tmp_path, old, new):
    path = tmp_path / "world.sdf"
    path.write_text((WORLDS / "floor.sdf").read_text().replace(old, new))
    return path


def test_without_gazebo_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(bindings, "RELEASES", {"Absent": ("gz.math0", "gz.sim0")})
    bindings.load_bindings.cache_clear()
    with pytest.raises(GazeboError, match=r"\./run --gazebo"):
        GazeboBase()


@pytest.mark.parametrize("step", [0.003, 0.02, 0.0, float("nan")])
def test_a_physics_step_must_divide_the_control_period(step):
    with pytest.raises(InputError, match="must divide"):
        GazeboBase(physics_step=step)


def test_a_physics_engine_that_did_not_load(make_base, tmp_path):
    with pytest.raises(GazeboError, match="physics engine did not load"):
        make_base(world=floor_with(tmp_path, "<scene>", NO_ENGINE + "<scene>"))


def test_a_world_that_gazebo_rejects(make_base, tmp_path):
    with pytest.raises(GazeboError, match="could not load the world"):
        make_base(world=floor_with(tmp_path, "<static>", "<joint name='j' type='fixed'/><static>"))


def test_a_window_without_a_display(make_base, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    with pytest.raises(GazeboError, match="needs a display"):
        make_base(gui=True)


def test_a_laser_without_a_renderer(gazebo, monkeypatch, tmp_path):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_FILENAMES", str(tmp_path / "none.json"))
    code = f"from {GazeboBase.__module__} import GazeboBase; GazeboBase(laser=True)"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.returncode == 1
    assert "apt install libegl-mesa0" in result.stderr


def test_a_fall_ends_training_with_the_policy_saved(make_base, tmp_path):
    base = make_base(world=floor_with(tmp_path, "2000 2000 1", "1 1 1"))
    with pytest.raises(GazeboError, match="has fallen"):
        train(SarsaAgent.new(Limits(), steps=2000), base, tmp_path / "policy.npz")
    assert 0 < Policy.load(tmp_path / "policy.npz").training["steps"] < 2000


@pytest.fixture
def interruptible():
    """A shell starts its background jobs with SIGINT ignored."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


def test_ctrl_c_during_a_step_reaches_python(interruptible, make_base):
    base = make_base()
    previous = signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    try:
        with pytest.raises(KeyboardInterrupt):
            base.advance(100.0)
    finally:
        signal.signal(signal.SIGALRM, previous)
