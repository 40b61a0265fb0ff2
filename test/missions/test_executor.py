import math

import pytest
from missions.patrol import SHUT, A, B, Patrol

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.missions import tour
from kernel_sarsa_nav.missions.mission import Mission, Waypoint


def test_places_are_visited_in_order_with_their_yaws_waits_and_laps():
    patrol = Patrol(A, B, laps=2)
    assert patrol.run(2) == "waiting: a (place 1, lap 1)"
    assert patrol.run(5.5) == "driving: b (place 2, lap 2)"
    assert patrol.run(5) == "complete"
    assert patrol.goals == [(1, 0, 1.5), (2, 0, None)] * 2
    assert [time for _, _, time in patrol.visits] == [1.0, 4.0, 5.1, 8.1]


def test_a_place_that_cannot_be_reached_is_retried_and_then_skipped():
    patrol = Patrol(SHUT, B, retries=2, retry_delay=3)
    assert patrol.run(20) == "complete"
    assert patrol.visits == [("shut", "skipped", 9.0), ("b", "arrived", 10.0)]
    assert patrol.executor.visits[0].reason == "no way"


def test_or_it_ends_the_mission():
    patrol = Patrol(SHUT, B, retries=0, stop_on_failure=True)
    assert patrol.run(20) == "failed: shut (place 1, lap 1)"
    assert (patrol.visits, len(patrol.goals)) == ([("shut", "failed", 1.0)], 1)


def test_a_pause_brakes_and_stops_the_clock_of_a_wait():
    patrol = Patrol(A, B)
    for before in (0.5, 2):  # on the way, and then half-way through the wait
        patrol.run(before)
        patrol.executor.pause()
        assert (patrol.run(10), patrol.goal) == ("paused: a (place 1, lap 1)", None)
        patrol.executor.resume()
    assert patrol.run(5) == "complete"
    assert patrol.visits == [("a", "arrived", 11.5), ("b", "arrived", 24.5)]


def test_a_cancelled_mission_brakes_and_can_be_resumed():
    patrol = Patrol(B, A)
    patrol.run(1.5)
    patrol.executor.pause()
    patrol.executor.cancel()
    assert (patrol.run(5), patrol.goal) == ("cancelled: a (place 2, lap 1)", None)
    patrol.executor.resume()
    assert patrol.run(5) == "complete"
    assert patrol.visits == [("b", "arrived", 1.0), ("a", "cancelled", 1.5), ("a", "arrived", 7.5)]
    patrol.executor.resume()
    assert patrol.run(5) == "complete"


@pytest.mark.parametrize("first", ["b", "B", 1])
def test_it_starts_at_a_named_place_and_refuses_a_name_that_it_lacks(first):
    patrol = Patrol(A)
    patrol.executor.start(Mission((A, B)), first=first)
    with pytest.raises(InputError, match="no place 'roof'; it has a, b"):
        patrol.executor.start(Mission((A, B)), first="roof")
    assert (patrol.run(5), patrol.visits) == ("complete", [("b", "arrived", 1.0)])


@pytest.mark.parametrize(("after", "then"), [(0.5, "ab"), (1.5, "b")])
@pytest.mark.parametrize(("x", "outcome"), [(7, "arrived"), (-7, "failed")])
def test_an_errand_is_followed_by_the_rest_of_the_mission(after, then, x, outcome):
    patrol = Patrol(A, B)
    patrol.run(after)
    patrol.goals.clear()
    for _ in range(5):  # as from a source that repeats itself
        patrol.executor.errand(x, 0)
        assert patrol.run(0.1).startswith(f"errand: then back to {then[0]}")
    assert patrol.run(10) == "complete"
    assert [goal[0] for goal in patrol.goals] == [x, *({"a": 1, "b": 2}[name] for name in then)]
    assert patrol.outcomes == ["a arrived", "b arrived"]
    assert [visit.status for visit in patrol.executor.errands.visits] == [outcome]


def test_an_errand_in_a_pause_is_driven_and_the_pause_stays():
    patrol = Patrol(A, B)
    patrol.executor.pause()
    patrol.executor.errand(7, 0)
    patrol.run(0.5)
    patrol.executor.pause()
    assert (patrol.run(5), patrol.goal) == ("paused: a (place 1, lap 1)", None)
    patrol.executor.errand(8, 0)
    assert (patrol.run(10), patrol.goal) == ("paused: a (place 1, lap 1)", (8, 0, None))
    patrol.executor.resume()
    assert (patrol.run(10), patrol.outcomes) == ("complete", ["a arrived", "b arrived"])


def test_an_errand_needs_no_mission_and_revives_none():
    patrol = Patrol(A)
    patrol.executor.cancel()
    patrol.executor.errand(7, 0)
    assert (patrol.run(0.5), patrol.executor.active) == ("errand", True)
    assert (patrol.run(5), patrol.goal) == ("cancelled: a (place 1, lap 1)", (7, 0, None))


@pytest.mark.parametrize("place", [(200, 0), (math.nan, 0), (1, 0, math.inf), ("here", None)])
def test_a_bad_errand_is_refused_and_spoils_nothing(place):
    patrol = Patrol(A, B)
    with pytest.raises(InputError):
        patrol.executor.errand(*place)
    assert (patrol.run(10), len(patrol.goals)) == ("complete", 2)


def test_a_new_mission_replaces_the_running_one_unless_a_place_is_bad():
    patrol = Patrol(A, laps=0)
    with pytest.raises(InputError, match=r"'2': it is off the map; place 'roof'"):
        patrol.executor.start(Mission((B, Waypoint("", 200, 0), Waypoint("roof", 300, 0))))
    assert patrol.run(1.5) == "waiting: a (place 1, lap 1)"
    patrol.executor.start(Mission((B,)))
    assert (patrol.run(2), patrol.visits) == ("complete", [("b", "arrived", 2.5)])


def test_a_place_that_a_new_map_rules_out_is_skipped_and_not_taken_as_reached():
    patrol = Patrol(A, B, retries=0)
    patrol.edge = 1.5
    patrol.run(5)
    assert [status for _, status, _ in patrol.visits] == ["arrived", "skipped"]


def test_an_endless_mission_keeps_the_latest_visits_and_counts_them_all(monkeypatch):
    monkeypatch.setattr(tour, "VISITS_KEPT", 5)
    patrol = Patrol(B, laps=0)
    patrol.run(110)
    assert (len(patrol.visits), patrol.executor.counts) == (5, {"arrived": 100})


@pytest.mark.parametrize(
    ("places", "laps"),
    [((), 1), ((A,), -1), ((A,), 1.5), ((A._replace(wait=-1),), 1), ((A._replace(x=math.nan),), 1)],
)
def test_a_mission_that_makes_no_sense_is_refused(places, laps):
    with pytest.raises(InputError):
        Mission(places, laps)
