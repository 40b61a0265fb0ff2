"""What a robot with no rear sensor makes of motion that it was told to make, and did not."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernel_sarsa_nav.control.guard.rear_bump import RearBump
from kernel_sarsa_nav.core.records import TICK

BACK, LEFT, RIGHT, AHEAD, STAND = (-0.1, 0.0), (0.0, 0.5), (0.0, -0.5), (0.3, 0.0), (0.0, 0.0)


def drive(bump, speeds, seconds, share=1.0):
    """The base makes that share of the motion."""
    v, omega = speeds
    for _ in range(round(seconds / TICK)):
        bump.update((v * TICK, omega * TICK), (share * v, share * omega))


def forbidden(bump):
    return [speeds for speeds in (BACK, LEFT, RIGHT, AHEAD) if bump.forbids(speeds)]


def test_short_nudges_backwards_add_up():
    bump = RearBump()
    for _ in range(4):
        assert not forbidden(bump)
        drive(bump, BACK, 0.4, share=0)
        drive(bump, STAND, 5)
    assert forbidden(bump) == [BACK, LEFT, RIGHT]


def test_nudges_with_a_drive_between_them_do_not_add_up():
    bump = RearBump()
    for _ in range(4):
        drive(bump, BACK, 1, share=0)
        assert not forbidden(bump)
        drive(bump, AHEAD, 1)


@pytest.mark.parametrize("turn", [LEFT, RIGHT])
def test_a_held_turn_counts_only_after_reversing_and_leaves_the_other_way_open(turn):
    bump = RearBump()
    drive(bump, turn, 2, share=0)
    assert not forbidden(bump)
    drive(bump, BACK, 1)
    drive(bump, turn, 1, share=0)
    assert forbidden(bump) == [BACK, turn]


@pytest.mark.parametrize(("held", "wait"), [(BACK, 60), (LEFT, 300)])
def test_it_may_try_again_after_a_wait(held, wait):
    bump = RearBump()
    drive(bump, BACK, 1)
    drive(bump, held, 1.6, share=0)
    drive(bump, STAND, wait - 1)
    assert bump.forbids(held)
    drive(bump, STAND, 2)
    assert not forbidden(bump)


@given(st.lists(st.tuples(st.floats(-0.15, 0.5), st.floats(-1, 1), st.floats(0.5, 1.5))))
def test_a_base_that_makes_half_of_each_motion_is_never_held(moves):
    bump = RearBump()
    for v, omega, share in moves:
        drive(bump, (v, omega), 2, share)
        assert not forbidden(bump)
