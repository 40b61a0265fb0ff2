"""The learner's service `improve`."""

from std_srvs.srv import Trigger

from nodes.bench import Bench


def test_it_answers_from_another_process_while_the_robot_drives(rig):
    rig.start("learner", lockstep=True)
    alone = rig.call(Trigger, "learner/improve")
    assert (alone.success, alone.message) == (
        False,
        "nothing answers on /waypoint_follower/improve",
    )

    rig.start("waypoint_follower", lockstep=True)
    bench = Bench(rig)
    bench.follow([(0, 0), (900, 0)])
    client = rig.node.create_client(Trigger, "learner/improve")
    rig.wait_until(client.service_is_ready)
    answer = client.call_async(Trigger.Request())
    bench.run(5)
    assert not answer.done()
    rig.wait_until(answer.done)
    assert not answer.result().success
    assert "drive for at least 60 s" in answer.result().message
