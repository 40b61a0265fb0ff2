"""The manual's robot with two lasers and a camera, through the nodes and back from its bag."""

from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.evaluation.replay.analysis import replay
from kernel_sarsa_nav.task.policy import Policy

from nodes.office import Office
from nodes.rig import Rig

BEYOND_THE_TABLE = (5.0, 0.0)


def test_it_goes_round_a_table_and_its_recording_has_every_sensor(tmp_path, interfaces):
    bag, slowly = tmp_path / "bag", {"simulator": {"real_time_factor": 1.0}}
    with Rig(tmp_path, interfaces) as rig:
        office = Office(rig, slowly, robot="two_lasers", table_at=(2.8, 0.3), record=str(bag))
        office.go_to(*BEYOND_THE_TABLE)
        office.wait_for_status("arrived")
        assert office.distance_to(BEYOND_THE_TABLE) < 0.1
        assert min(state.y for state in office.track) < -0.4
        assert "Contact" not in rig.log("simulator")
    replayed = replay(bag, load_robot("two_lasers"), Policy.load(), watch=True)
    assert not [note for note in replayed.notes if "not replayed" in note]
    # With a sensor missing, replay would only ever brake, and agree in 2% of the ticks. It is
    # mostly over 90% here, and sometimes as low as 35%.
    assert replayed.shadow.comparison().agreement > 0.2
    assert any(map(len, replayed.footage.runs(replayed.runs)[-1].other_returns))
