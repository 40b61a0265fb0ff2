import os
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

NEED_ROS = {Path(__file__).parent / folder for folder in ("nodes", "ros1")}


class WithoutRos(pytest.Module):
    """A file of tests that cannot be imported here, and says so."""

    def collect(self):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("rclpy is not installed; `./run test` installs it")


def pytest_pycollect_makemodule(parent, module_path):
    if NEED_ROS.intersection(module_path.parents) and not find_spec("rclpy"):
        return WithoutRos.from_parent(parent, path=module_path)
    return None


@pytest.fixture(scope="session")
def shared_data():
    """Public bags, maps and plans, kept beside the checkout and not in it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public test files are not in ../shared/data")
    return folder
