import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.learning import storage
from kernel_sarsa_nav.simulation.environments.play import evaluate
from kernel_sarsa_nav.simulation.environments.training import GymAgent

# Written once, by `ksnav train --env CartPole-v1`. Never make it again: it stands for users' files.
SAMPLE = Path(__file__).parent / "data" / "cart_pole_v1.npz"


def test_a_version_1_policy_still_balances_and_resumes():
    policy, env = Policy.load(SAMPLE), gym.make("CartPole-v1")
    assert evaluate(policy, env, 3).mean() == 500
    assert GymAgent.resume(env, policy, {"steps": 50}).train().training["steps"] == 50


def test_saving_writes_what_version_1_holds(tmp_path):
    Policy.load(SAMPLE).save(tmp_path / "copy.npz")
    with np.load(SAMPLE) as old, np.load(tmp_path / "copy.npz") as new:
        assert sorted(old) == sorted(new)
        assert all(np.array_equal(old[name], new[name]) for name in storage.ARRAYS["gaussian"])
        headers = [
            json.loads(str(file["header"])) | {"release": "", "version": 0} for file in (old, new)
        ]
    assert headers[0] == headers[1]


@pytest.mark.parametrize(
    ("header", "arrays", "message"),
    [
        ({"version": 4}, {}, "newer than this release"),
        ({"format": "other"}, {}, "no policy file"),
        ({"kernel": "laplace"}, {}, "kernel 'laplace' is unknown"),
        ({"task": {"kind": "box"}}, {}, "description is damaged"),
        ({}, {"widths": np.full(4, np.nan)}, "not all finite"),
        ({}, {"widths": np.ones(3)}, "shapes"),
        ({}, {"widths": np.array([None] * 4)}, "damaged"),  # would need a pickle
        ({}, {"samples": np.ones((1, 4)), "weights": np.ones((1, 3))}, "shape that its task needs"),
    ],
)
def test_a_file_that_is_not_a_whole_policy_is_refused(tmp_path, header, arrays, message):
    with np.load(SAMPLE) as content:
        text = json.dumps(json.loads(str(content["header"])) | header)
        np.savez(tmp_path / "p.npz", **{**content, "header": text, **arrays})
    with pytest.raises(InputError, match=message):
        Policy.load(tmp_path / "p.npz")


@pytest.mark.parametrize("length", [0, 10, 1000, -10])
def test_a_file_cut_short_is_refused(tmp_path, length):
    (tmp_path / "p.npz").write_bytes(SAMPLE.read_bytes()[:length])
    with pytest.raises(InputError, match="damaged"):
        Policy.load(tmp_path / "p.npz")


def test_a_file_past_the_size_limit_is_refused(monkeypatch):
    monkeypatch.setattr(storage, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        Policy.load(SAMPLE)


@pytest.mark.parametrize("observation", [[0, 0, 0], [0, 0, np.nan, 0]])
def test_a_bad_observation_is_refused(observation):
    with pytest.raises(InputError, match="is 4 finite numbers"):
        Policy.load(SAMPLE).act(observation)
