import json
import signal
import subprocess
import sys
import time

import pytest

from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.cli.main import main


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_policy_says_how_it_was_trained(capsys, tmp_path):
    (tmp_path / "mine.yaml").write_text("tolerance: 2e-1\n")
    train = "train --out p.npz --seed 3 --steps 300 --robot turtlebot --settings mine.yaml"
    assert main(train.split()) == 0
    assert main(["policy", "p.npz", "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)
    training = shown["training"]
    assert (training["seed"], training["steps"], training["robot"]["name"]) == (3, 300, "turtlebot")
    assert training["learner"]["tolerance"] == 0.2
    assert shown["task"]["limits"]["max_linear_velocity"] == 0.22
    Navigator.load("p.npz", robot="turtlebot")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--preset fast", "choose from default, paper"),
        ("--out .", "is a folder"),
        ("--settings p.npz", "also an input"),
        ("--robot r2d2", "no robot 'r2d2'"),
        ("--resume gone.npz", "gone.npz"),
        ("--settings gone.yaml", "gone.yaml"),
        ("--env CartPole-v1 --robot pr2", "drop --env or --robot"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_the_output_alone(capsys, tmp_path, arguments, cause):
    (tmp_path / "p.npz").write_text("precious")
    out = [] if "--out" in arguments else ["--out", "p.npz"]
    assert main(["train", *out, *arguments.split()]) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert (tmp_path / "p.npz").read_text() == "precious"


def test_an_earlier_policy_is_replaced_only_by_a_training_that_succeeds(capsys, tmp_path):
    Policy.load().save("p.npz")
    (tmp_path / "wild.yaml").write_text("{learning_rate: 5, discount: 1, trace_decay: 1}")
    assert main(["train", "--out", "p.npz", "--settings", "wild.yaml"]) != 0
    assert "diverged" in capsys.readouterr().err
    assert Policy.load("p.npz").training == Policy.load().training
    unfinished = (tmp_path / "p.partial.npz").read_bytes()
    assert main(["train", "--out", "p.npz", "--steps", "100"]) == 0
    assert Policy.load("p.npz").training["steps"] == 100
    assert {file.name for file in tmp_path.glob("*.npz")} == {"p.npz", "p.partial.npz"}
    assert (tmp_path / "p.partial.npz").read_bytes() == unfinished


def test_a_policy_resumed_in_place_survives_divergence(capsys, tmp_path):
    Policy.load().save("p.npz")
    (tmp_path / "wild.yaml").write_text("{learning_rate: 10, discount: 1, trace_decay: 1}")
    assert main(["train", "--resume=p.npz", "--out=p.npz", "--settings=wild.yaml"]) == 2
    assert "diverged" in capsys.readouterr().err
    assert (Policy.load("p.npz").expansion.weights == Policy.load().expansion.weights).all()


def test_a_base_that_brakes_gently_keeps_its_top_speed_unless_its_goal_is_at_a_fixed_distance(
    capsys, tmp_path
):
    limits = "limits: {max_linear_velocity: 1.5, max_linear_acceleration: 0.5}"
    (tmp_path / "fast.yaml").write_text(limits)
    assert main(["train", "--out=p.npz", "--steps=50", "--robot=fast.yaml", "--preset=paper"]) == 0
    assert "keep to 0.88 m/s" in capsys.readouterr().err
    assert Policy.load("p.npz").navigation_task().top[0] == 0.88
    assert main(["train", "--out=q.npz", "--steps=50", "--robot=fast.yaml"]) == 0
    assert Policy.load("q.npz").navigation_task().top[0] == 1.5


def test_training_and_reading_a_table_need_no_rosbags(tmp_path):
    (tmp_path / "plan.csv").write_text("x,y\n0,0\n1,1")
    script = (
        "import sys; sys.modules.update(rosbags=None)\n"
        "from kernel_sarsa_nav.cli.main import main\n"
        "sys.exit(main(['plan', 'plan.csv']) or main(['train', '--out=p.npz', '--steps=10']))"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_a_preset_in_the_settings_must_agree_with_the_flag(capsys, tmp_path):
    (tmp_path / "best.yaml").write_text("preset: paper")
    train = ["train", "--out=p.npz", "--steps=50", "--settings=best.yaml"]
    assert main([*train, "--preset=paper"]) == 0
    assert main([*train, "--resume=p.npz"]) == 0
    assert main([*train, "--preset=default"]) == 2
    assert "is for the preset 'paper'" in capsys.readouterr().err


def test_ctrl_c_leaves_a_policy_and_says_how_to_go_on(tmp_path):
    program = (
        "import signal, sys; from kernel_sarsa_nav.cli.main import main;"
        "signal.signal(signal.SIGINT, signal.default_int_handler); sys.exit(main())"
    )
    command = [sys.executable, "-c", program, "train", "--out", "p.npz", "--steps", "100000000"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "p.npz").exists() and process.poll() is None:
            time.sleep(0.1)
        time.sleep(1)
        process.send_signal(signal.SIGINT)
        message = process.communicate(timeout=60)[1]
    assert process.returncode != 0
    assert "--resume p.npz" in message
    assert "Traceback" not in message
    assert Policy.load("p.npz").training["steps"] > 0


def test_driving_imports_neither_ros_nor_the_compiler():
    program = (
        "import sys; from kernel_sarsa_nav import Navigator; n = Navigator.load();"
        "n.follow([(1, 0)]); n.step(0, 0, 0, 0, 0, 0); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "numpy" in modules
    assert not {"rclpy", "numba", "matplotlib"} & set(modules)
