import math

import pytest

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.records import State, Status
from kernel_sarsa_nav.missions import executor as mission_executor
from kernel_sarsa_nav.missions.executor import MissionExecutor, MissionSettings
from kernel_sarsa_nav.missions.mission import Mission, Waypoint

A, B, SHUT = Waypoint("a", 1, 0, 1.5, wait=2), Waypoint("b", 2, 0), Waypoint("shut", -1, 0)


class Patrol:
    """An executor whose target takes a second over each goal, and fails left of the origin."""

    def __init__(self, *places, laps=1, **settings):
        self.ticks, self.goals, self.goal, self.edge = 0, [], None, 100
        self.goal_number, self.state = 0, State()
        self.executor = MissionExecutor(self, self.check_place)
        self.executor.start(Mission(places, laps), MissionSettings(**settings))

    def check_place(self, x, y, yaw):
        if x > self.edge:
            raise InputError("it is off the map")

    def go_to(self, x, y, yaw=None):
        self.check_place(x, y, yaw)
        self.goal, self.since = (x, y, yaw), self.ticks
        self.goals.append(self.goal)

    def cancel(self):
        self.goal = None

    def run(self, seconds):
        for _ in range(round(10 * seconds)):
            self.ticks += 1
            state = self.state = State(Status.FOLLOWING if self.goal else Status.IDLE)
            if self.goal and self.ticks >= self.since + 10:
                state = self.state = State(
                    Status.ARRIVED if self.goal[0] > 0 else Status.FAILED, reason="no way"
                )
            self.executor.update(self.ticks / 10, state)
        return str(self.executor.progress)

    @property
    def visits(self):
        return [visit[:3] for visit in self.executor.visits]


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


def test_a_cancelled_mission_brakes_and_cannot_be_resumed():
    patrol = Patrol(B, A)
    patrol.run(1.5)
    patrol.executor.pause()
    patrol.executor.cancel()
    patrol.executor.resume()
    assert (patrol.run(5), patrol.goal) == ("cancelled: a (place 2, lap 1)", None)
    assert patrol.visits == [("b", "arrived", 1.0), ("a", "cancelled", 1.5)]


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
    monkeypatch.setattr(mission_executor, "VISITS_KEPT", 5)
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
