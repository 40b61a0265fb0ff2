"""An atomic write changes a file's content and nothing else."""

import os

import pytest

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import atomic_write


def write(path, content):
    with atomic_write(path) as stream:
        stream.write(content)


def test_a_policy_saved_through_a_link_keeps_the_link_and_the_mode(tmp_path):
    own, link = tmp_path / "own.npz", tmp_path / "link.npz"
    own.touch(0o600)
    link.symlink_to("own.npz")
    Policy.load().save(link)
    assert (link.is_symlink(), own.stat().st_mode & 0o777) == (True, 0o600)
    assert Policy.load(own).training == Policy.load().training


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file away")
def test_root_leaves_a_file_with_its_owner(tmp_path):
    (path := tmp_path / "a").touch()
    os.chown(path, 1234, 5678)
    write(path, b"new")
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)


@pytest.mark.skipif(os.getuid() == 0, reason="root may write any file")
def test_a_read_only_file_is_not_replaced(tmp_path):
    (path := tmp_path / "a").touch(0o444)
    with pytest.raises(InputError, match="read-only"):
        write(path, b"new")


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(pipe, b"new")
        assert (reader.read(), pipe.is_fifo()) == (b"new", True)


def test_a_write_that_fails_leaves_the_old_file_and_no_other(tmp_path):
    (path := tmp_path / "a").write_text("old")
    with pytest.raises(TypeError):
        write(path, "not bytes")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
