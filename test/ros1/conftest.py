import os

import pytest

from nodes.interfaces import generate
from ros1 import robot as ros1_side


@pytest.fixture(scope="session")
def variables():
    """Those with which a node finds tf2_msgs, once both versions of ROS are known to be here."""
    missing = generate.missing_tool() or (not ros1_side.installed() and ros1_side.PACKAGES)
    if missing and not os.environ.get("CI"):
        pytest.skip(f"the tests of the ROS 1 link need {missing}")
    return generate.provide()


@pytest.fixture
def rig(tmp_path, variables, monkeypatch):
    from nodes.rig import Rig

    for name in ("ROS_IP", "ROS_HOSTNAME"):  # the link then picks its address: loopback
        monkeypatch.delenv(name, raising=False)
    with Rig(tmp_path, variables) as rig:
        yield rig


@pytest.fixture
def robot(rig, tmp_path):
    """Not yet started."""
    with ros1_side.Ros1Robot(tmp_path, rig.wait_until) as robot:
        yield robot
