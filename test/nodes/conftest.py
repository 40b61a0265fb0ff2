import os

import pytest

from nodes.interfaces import generate


@pytest.fixture(scope="session")
def interfaces():
    """The variables with which a node finds tf2_msgs and nav2_msgs."""
    missing = generate.missing_tool()
    if missing and not os.environ.get("CI"):
        pytest.skip(f"generating tf2_msgs and nav2_msgs needs {missing}")
    return generate.provide()


@pytest.fixture
def rig(tmp_path):
    from nodes.rig import Rig

    with Rig(tmp_path) as rig:
        yield rig
