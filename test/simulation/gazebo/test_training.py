"""`ksnav train` and `ksnav evaluate` on the PR2 in Gazebo."""

import json

import numpy as np
import pytest

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.cli.main import main
from kernel_sarsa_nav.core.resources import WORLDS

pytestmark = pytest.mark.usefixtures("gazebo")


def train(out, *flags):
    assert main(["train", "--robot", "gazebo", "--out", str(out), *flags]) == 0
    return Policy.load(out)


def evaluate(capsys, plan):
    flags = ["--robot", "gazebo", "--world", "corridor", "--plan", str(plan), "--json"]
    main(["evaluate", *flags])
    return json.loads(capsys.readouterr().out)["runs"]


def test_equal_seeds_learn_equal_policies(tmp_path):
    first, again, other = (
        train(tmp_path / f"{i}.npz", "--steps", "200", "--seed", seed).expansion
        for i, seed in enumerate("112")
    )
    assert np.array_equal(first.samples, again.samples)
    assert np.array_equal(first.weights, again.weights)
    assert not np.array_equal(first.weights, other.weights)


def test_training_goes_on_from_the_shipped_policy(tmp_path):
    shipped, file = Policy.load(), tmp_path / "shipped.npz"
    shipped.save(file)
    further = train(tmp_path / "further.npz", "--resume", str(file), "--steps", "100")
    assert further.training["robot"]["simulator"] == "gazebo"
    assert further.training["earlier_stages"][-1]["steps"] == shipped.training["steps"]
    kept = len(shipped.expansion.samples)
    assert np.array_equal(further.expansion.samples[:kept], shipped.expansion.samples)
    assert not np.array_equal(further.expansion.weights[:kept], shipped.expansion.weights)


def test_the_shipped_policy_turns_into_the_corridor(capsys):
    ours, _ = evaluate(capsys, WORLDS / "corridor_turn.csv")
    assert (ours["controller"], ours["status"], ours["contacts"]) == ("kernel_sarsa", "arrived", 0)
    assert ours["cross_track_rms_m"] < 0.05


def test_a_plan_too_near_a_wall_is_stopped_short_and_unguarded_it_counts_contacts(capsys, tmp_path):
    """Its end leaves 0.36 m, and the arms reach 0.445 m ahead."""
    plan = tmp_path / "plan.csv"
    plan.write_text("x,y\n8.5,0\n9.09,0\n")
    learned, pursuit = evaluate(capsys, plan)
    assert learned["contacts"] == 0 < pursuit["contacts"]
