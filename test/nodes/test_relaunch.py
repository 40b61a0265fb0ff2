"""A real robot outlives its launch, and so does a fault of its odometry."""

from contextlib import ExitStack

import pytest

from kernel_sarsa_nav.core.records import Status

from nodes.bench import STRAIGHT, UNGUARDED_ROBOT, Bench

FROZEN = {"x": 0.0, "y": 0.0, "yaw": 0.0, "v": 0.0, "omega": 0.0}


def launch(rig, tmp_path):
    (robot := tmp_path / "robot.yaml").write_text(UNGUARDED_ROBOT)
    rig.launch(robot=str(robot), parameters={"learner": {"lockstep": True}})
    return Bench(rig)


def drive_blind(rig, tmp_path):
    """The metres that one launch drives before it is killed."""
    bench = launch(rig, tmp_path)
    bench.follow(STRAIGHT)
    for _ in range(120):
        bench.tick(**FROZEN)
    for process in rig.nodes.processes.values():
        process.kill()
        process.wait()
    return bench.distance_to((0, 0))


@pytest.fixture
def new_rig(tmp_path, monkeypatch):
    from nodes.rig import Rig, claim_domain

    def same_domain(stack):
        return domain

    with ExitStack() as stack:
        domain = claim_domain(stack)
        monkeypatch.setattr("nodes.rig.claim_domain", same_domain)
        yield lambda: Rig(tmp_path)


def test_launching_again_does_not_clear_frozen_odometry_but_mending_it_does(new_rig, tmp_path):
    ways = []
    for _ in range(2):
        with new_rig() as rig:
            ways.append(drive_blind(rig, tmp_path))
    assert ways[0] > 0.5
    assert sum(ways) < 1.0

    with new_rig() as rig:
        bench = launch(rig, tmp_path)
        bench.follow([(0.0, 0.0), (1.0, 0.0)])
        assert bench.run(400)[-1].status is Status.ARRIVED
