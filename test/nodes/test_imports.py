"""What the nodes load on a robot, where only rosdep's packages are installed."""

import pytest

from kernel_sarsa_nav.core.extras import EXTRAS
from kernel_sarsa_nav.core.resources import OFFICE_MAP

OFF_THE_ROBOT = ("simulation", "training", "evaluation", "experiments")


@pytest.fixture
def rig(tmp_path, interfaces):
    from nodes.rig import Rig

    with Rig(tmp_path, interfaces | {"PYTHONVERBOSE": "1"}) as rig:
        yield rig


def test_driving_a_robot_loads_no_simulation_training_or_extra(rig):
    rig.launch(robot="pr2", map=str(OFFICE_MAP), plan="corners")
    assert rig.nodes.processes.keys() == {"learner", "waypoint_follower", "planner"}
    barred = [*EXTRAS, "matplotlib", *(f"kernel_sarsa_nav.{layer}" for layer in OFF_THE_ROBOT)]
    for node in rig.nodes.processes:
        rig.wait_for_log(node, "]: Ready")
        log = rig.log(node)
        assert "import 'kernel_sarsa_nav.core'" in log
        assert (node, [name for name in barred if f"import '{name}'" in log]) == (node, [])
