"""Whatever goes into `Navigator`, what comes out keeps to the limits."""

from functools import cache

from hypothesis import given
from hypothesis import strategies as st
from rig import Rig, assert_within_limits

from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.core.records import Command

shipped = cache(Policy.load)
near = st.floats(-3, 3)
plans = st.lists(st.tuples(near, near), min_size=1, max_size=5) | st.lists(
    st.tuples(near, near, near), min_size=1, max_size=5
)
anything = st.floats() | near


@given(plans, st.lists(st.tuples(*[anything] * 6), max_size=20))
def test_any_samples_give_commands_within_the_limits(plan, samples):
    navigator, before = Navigator(shipped()), Command()
    navigator.follow(plan)
    under_way = [(0.1 * tick, 0, 0, 0, 0.3, 0) for tick in range(6)]
    for sample in under_way + samples:
        command = navigator.step(*sample)
        assert_within_limits(before, command)
        assert command.reason or command.status not in ("stopped", "failed")
        before = command


@given(st.lists(st.tuples(st.none() | plans, st.floats(0.1, 4)), min_size=1, max_size=4))
def test_changing_and_cancelling_plans_keeps_to_the_limits(orders):
    rig = Rig([(5, 0)])
    rig.run(1)
    for plan, seconds in orders:
        if plan is None:
            rig.navigator.cancel()
        else:
            rig.navigator.follow(plan)
        rig.run(seconds)  # asserts the limits at each tick
    rig.navigator.cancel()
    assert rig.run(1.1)[-1][:3] == (0, 0, "idle")
