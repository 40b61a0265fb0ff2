import json

import pytest

from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.cli.main import main


@pytest.fixture
def train(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        return main(["train", "--out", "p.npz", *words]), *capsys.readouterr()

    return run


def test_it_writes_a_policy_for_the_task_that_cannot_drive(train, tmp_path):
    (tmp_path / "s.yaml").write_text("budget: 12\nsteps: 5\n")
    words = "--env KernelSarsaNav/MountainCar-v0 --steps 3000 --seed 4 --settings s.yaml --json"
    status, out, _ = train(*words.split())
    summary = json.loads(out)
    assert (status, summary["samples"]) == (0, 12)
    assert (summary["training"]["steps"], summary["training"]["seed"]) == (3000, 4)
    assert Policy.load("p.npz").act([-0.5, 0.0]) in range(3)
    with pytest.raises(ValueError, match="cannot drive"):
        Navigator.load("p.npz")


def test_resuming_finds_the_environment_in_the_policy_and_adds_a_stage(train):
    train("--env", "CartPole-v1", "--steps", "500")
    status, out, _ = train("--resume", "p.npz", "--steps", "300", "--json")
    training = json.loads(out)["training"]
    assert (status, training["earlier_steps"], training["steps"]) == (0, 500, 300)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--env Pendulum-v1", "needs Discrete"),
        ("--env Nothing-v0", "cannot make"),
        ("--env CartPole-v1 --preset paper", "for driving"),
        ("--env MountainCar-v0 --resume p.npz", "the policy is for CartPole-v1"),
        ("--resume p.npz --settings wider.yaml", "width cannot change"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_the_old_policy(train, tmp_path, words, message):
    train("--env", "CartPole-v1", "--steps", "100")
    (tmp_path / "wider.yaml").write_text("width: 2")
    before = (tmp_path / "p.npz").read_bytes()
    status, _, err = train(*words.split())
    assert (status, err.count("\n")) == (2, 1)
    assert message in err
    assert (tmp_path / "p.npz").read_bytes() == before
