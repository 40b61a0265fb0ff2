"""A tick does no work that grows with the plan. Such work would show as allocations."""

import tracemalloc

import numpy as np
import pytest
from rig import Rig

from kernel_sarsa_nav.tracking.plan import Plan


def slalom(count):
    x = 0.05 * (np.arange(count) - count // 2)
    return np.column_stack([x, 0.5 * np.cos(x) - 0.5])


def test_joining_driving_and_repeating_a_long_plan_allocate_little():
    poses = slalom(400_000)
    rig, copy = Rig(poses), Plan(poses)
    tracemalloc.start()
    for _ in range(20):
        rig.run(0.1)
        rig.navigator.guide.follow(copy)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rig.state.x > 0.5
    assert peak < poses.nbytes / 10


def test_an_array_that_is_sent_again_is_not_made_into_a_plan_again():
    poses = slalom(100)
    rig = Rig(poses)
    rig.run(0.1)
    manager = rig.navigator.guide.plans
    assert manager.as_plan(poses.copy()) is manager.follower.plan
    poses[70, 1] += 0.01
    assert manager.as_plan(poses) is not manager.follower.plan


@pytest.mark.parametrize("seed", range(5))
def test_the_search_by_blocks_finds_all_that_the_whole_search_does(seed):
    random = np.random.default_rng(seed)
    plan = Plan(random.normal(0, 0.05, (5000, 2)).cumsum(axis=0) + slalom(5000))
    x, y = plan.points[random.integers(len(plan.points))] + random.normal(0, 1, 2)
    some, whole = (np.column_stack(plan.project(x, y, margin)) for margin in (0.3, np.inf))
    limit = whole[:, 1].min() + 0.3
    assert len(some) < len(whole)
    assert np.array_equal(some[some[:, 1] <= limit], whole[whole[:, 1] <= limit])


def test_one_moved_pose_among_very_many_makes_another_plan():
    poses = slalom(50_000)
    plan = Plan(poses)
    poses[12_347, 1] += 0.2
    assert not plan.matches(Plan(poses))
