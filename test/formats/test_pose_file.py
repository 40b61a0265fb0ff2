"""The file that keeps the robot's pose."""

from pathlib import Path

import pytest

from kernel_sarsa_nav import Navigator
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.formats.pose_file import PoseFile

SAMPLE = (Path(__file__).parents[1] / "data" / "pose_v1.json").read_text()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_format_1_opens(tmp_path, encoding):
    (path := tmp_path / "pose.json").write_text(SAMPLE, encoding, newline="\r\n")
    assert PoseFile(path).pose == (0.25, -0.125, 0.1)


def test_only_a_pose_that_has_moved_is_written(tmp_path):
    file = PoseFile(path := tmp_path / "new" / "pose.json")
    assert file.pose is None
    for pose in (Pose(0, 0, 3.1), Pose(0.6, 0, 3.1), Pose(0.8, 0, -3.1)):
        file.keep(pose)
    file.close()
    assert PoseFile(path).pose == (0.6, 0, 3.1)


@pytest.mark.parametrize("last", [Pose(0.1, 0, 0), None], ids=["at rest", "lost"])
def test_a_stop_is_written_exactly_and_a_lost_pose_is_not_kept(tmp_path, last):
    file = PoseFile(path := tmp_path / "pose.json")
    file.keep(Pose())
    file.keep(last, moving=False)
    file.close()
    assert PoseFile(path).pose == last


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no file of a pose"),
        ("[1, 2, 3]", "no file of a pose"),
        (SAMPLE.replace(".pose", ".base"), "no file of a pose"),
        (SAMPLE.replace("0.25", "NaN"), "damaged"),
        (SAMPLE.replace("0.25", "1e30"), "damaged"),
        (SAMPLE.replace('"version": 1', '"version": 2'), "upgrade"),
    ],
)
def test_another_file_is_refused_and_left_as_it_was(tmp_path, text, cause):
    (path := tmp_path / "pose.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        PoseFile(path)
    assert path.read_text() == text


def test_a_failing_disk_is_told_of_once(tmp_path):
    warnings = []
    file = PoseFile(tmp_path / "folder" / "pose.json", warnings.append)
    (tmp_path / "folder").touch()
    for x in range(3):
        file.keep(Pose(x, 0, 0))
    file.close()
    assert len(warnings) == 1
    assert "a restart will not begin from the present pose" in warnings[0]


def test_it_needs_the_robots_own_localisation(tmp_path):
    with pytest.raises(InputError, match="needs localise=True"):
        Navigator.load().keep_pose(tmp_path / "pose.json")
