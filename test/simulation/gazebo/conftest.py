from importlib.util import find_spec

import pytest

from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.simulation.gazebo import GazeboBase

IDEAL = BaseResponse(delay=0.0, lag=0.0, noise=0.0)


@pytest.fixture
def gazebo():
    """Skips only where Gazebo is absent; one that is there but broken fails the tests."""
    if find_spec("gz") is None:
        pytest.skip("Gazebo is not installed; `./run test` installs it")


@pytest.fixture
def make_base(gazebo):
    bases = []

    def make(response=IDEAL, **options):
        bases.append(GazeboBase(response, **options))
        return bases[-1]

    yield make
    for base in bases:
        base.close()
