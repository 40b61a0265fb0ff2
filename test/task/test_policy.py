import json
from pathlib import Path

import numpy as np
import pytest

from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.cli.main import main
from kernel_sarsa_nav.core.errors import KsnavError
from kernel_sarsa_nav.core.resources import SHIPPED_POLICY

SAMPLES = Path(__file__).parent / "data"


def rewritten(path, change_header=dict, **arrays):
    with np.load(SHIPPED_POLICY) as content:
        header = change_header(json.loads(str(content["header"])))
        np.savez(path, **{**content, "header": json.dumps(header), **arrays})
    return path


def test_saving_and_loading_loses_nothing(tmp_path):
    policy = Policy.load()
    policy.save(tmp_path / "copy")
    copy = Policy.load(tmp_path / "copy")
    assert (copy.training, copy.task.describe()) == (policy.training, policy.task.describe())
    assert np.array_equal(copy.values((1, 0.3, 0.2, 0)), policy.values((1, 0.3, 0.2, 0)))


@pytest.mark.parametrize(
    "name", ["format_1_default", "format_1_paper", "format_2_default", "format_3_own_kernel"]
)
def test_a_policy_of_each_released_format_has_the_values_that_it_had(name):
    policy = Policy.load(SAMPLES / f"{name}.npz")
    for observation, values in json.loads((SAMPLES / f"{name}.json").read_text()):
        assert policy.values(observation) == pytest.approx(values, abs=1e-5)


@pytest.mark.parametrize("name", ["format_2_default", "format_3_own_kernel"])
def test_a_policy_of_a_later_format_drives(name):
    assert (
        main(["evaluate", f"--policy={SAMPLES / name}.npz", "--routes=1", "--require-arrival"]) == 0
    )


@pytest.mark.parametrize("profile", [[], [1.0], [2.0, 0.0], [1.0, np.nan, 0.0], [[1.0, 0.0]], 1.0])
def test_a_damaged_kernel_is_refused(tmp_path, profile):
    def tabulated(header):
        return header | {"kernel": "tabulated"}

    with pytest.raises(ValueError, match="profile is damaged"):
        Policy.load(rewritten(tmp_path / "changed.npz", tabulated, profile=profile))


@pytest.mark.parametrize("kept", [0, 0.001, 0.5, 0.999])
def test_a_file_cut_short_is_refused(tmp_path, kept):
    whole = SHIPPED_POLICY.read_bytes()
    (tmp_path / "cut.npz").write_bytes(whole[: int(kept * len(whole))])
    with pytest.raises(ValueError, match=r"cut\.npz: it is damaged"):
        Policy.load(tmp_path / "cut.npz")


def test_a_flipped_bit_is_refused(tmp_path):
    content = bytearray(SHIPPED_POLICY.read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / "flipped.npz").write_bytes(content)
    with pytest.raises(ValueError, match="damaged"):
        Policy.load(tmp_path / "flipped.npz")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda header: header | {"version": 4}, "newer.*upgrade"),
        (lambda header: header | {"format": "other"}, "no policy file"),
        (lambda header: header | {"task": {}}, "header is damaged"),
        (lambda header: header | {"task": header["task"] | {"time_step": 0.05}}, "every 0.05 s"),
    ],
)
def test_a_header_that_cannot_be_honoured_is_refused(tmp_path, change, cause):
    with pytest.raises(ValueError, match=cause):
        Policy.load(rewritten(tmp_path / "changed.npz", change))


def test_a_pickled_array_is_not_unpickled(tmp_path):
    with pytest.raises(ValueError, match="allow_pickle"):
        Policy.load(rewritten(tmp_path / "pickled.npz", weights=np.array([{}], dtype=object)))


def test_a_policy_bolder_than_its_robot_is_refused():
    with pytest.raises(ValueError, match=r"max_linear_velocity 0\.55 m/s .* allows 0\.22"):
        Navigator.load(robot="turtlebot")


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(stream, **_):
        stream.write(b"half a file")
        raise OSError(28, "No space left on device")

    path = tmp_path / "policy.npz"
    path.write_bytes(b"old")
    monkeypatch.setattr(np, "savez_compressed", full_disk)
    with pytest.raises(KsnavError, match="No space"):
        Policy.load().save(path)
    assert [(file, file.read_bytes()) for file in tmp_path.iterdir()] == [(path, b"old")]


@pytest.mark.parametrize("observation", [(1, 0, 0), (1, np.nan, 0, 0)])
def test_a_bad_observation_is_refused(observation):
    with pytest.raises(ValueError, match="four finite numbers"):
        Policy.load().act(observation)
