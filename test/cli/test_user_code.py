"""`ksnav train` with the user's own reward and kernel."""

import math
from pathlib import Path

import pytest

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.cli.main import main

MINE = """import math

def kernel(r):
    return 1 / (1 + r * r)

def reward(step):
    if step.moving:
        return math.exp(-10 * abs(step.turn_error)) - (step.top_speed - step.linear)
    return -1 + 18 * step.progress - 0.3 * abs(step.theta) + 6 * step.arrived - 20 * step.strayed

def nothing(step):
    return 0

def misspelt(step):
    return step.speed

def forgetful(step):
    step.default
"""


@pytest.fixture(autouse=True)
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MINE)


def train(words):
    return main(["train", "--out=p.npz", *words.split()])


def test_the_policy_drives_without_the_users_file():
    assert train("--reward=mine.py --kernel=mine.py") == 0
    Path("mine.py").unlink()
    assert main(["evaluate", "--policy=p.npz", "--require-arrival", "--max-rms=0.03"]) == 0
    expansion = Policy.load("p.npz").expansion
    three_away = expansion.samples[:1] + 3 / math.sqrt(5)
    assert expansion.kernel(three_away)[0, 0] == pytest.approx(0.1)


@pytest.mark.parametrize("preset", ["default", "svr"])
def test_both_learners_learn_from_the_users_reward_alone(preset):
    Path("plain.yaml").write_text("steering_cost: 0")
    flags = f"--preset={preset} --steps=300 --settings=plain.yaml --kernel=mine.py"
    for reward, learns in (("mine.py:nothing", False), ("mine.py", True)):
        assert train(f"{flags} --reward={reward}") == 0
        expansion = Policy.load("p.npz").expansion
        assert (expansion.kernel_kind, len(expansion.samples) > 0) == ("tabulated", True)
        assert expansion.weights.any() == learns


def test_resuming_keeps_the_kernel_and_asks_for_the_reward_again(capsys):
    assert train("--steps=100 --reward=mine.py --kernel=mine.py") == 0
    first = Path("p.npz").read_bytes()
    assert train("--steps=100 --resume=p.npz") == 2
    assert "name it again" in capsys.readouterr().err
    assert Path("p.npz").read_bytes() == first
    assert train("--steps=100 --resume=p.npz --reward=mine.py") == 0
    policy = Policy.load("p.npz")
    assert (policy.expansion.kernel_kind, policy.training["reward"]) == ("tabulated", "reward")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--reward=gone.py", "no file gone.py"),
        ("--reward=mine.py:other", "no function 'other'"),
        ("--kernel=broken.py", "cannot run broken.py: ZeroDivisionError at line 2"),
        ("--kernel=p.npz", "also an input"),
        ("--reward=mine.py:misspelt", "at line 15 of mine.py, given RewardStep(d="),
        ("--reward=mine.py:forgetful", "must return a finite number, not None"),
        ("--kernel=mine.py --resume=p.npz", "keeps its kernel"),
        ("--reward=mine.py --env=CartPole-v1", "are for driving"),
    ],
)
def test_a_mistake_is_named_and_leaves_the_earlier_policy(capsys, words, cause):
    Path("broken.py").write_text("import math\nWIDTH = 1 / 0\n")
    Policy.load().save("p.npz")
    earlier = Path("p.npz").read_bytes()
    assert train(words) == 2
    assert cause in capsys.readouterr().err.splitlines()[-1]
    assert Path("p.npz").read_bytes() == earlier
