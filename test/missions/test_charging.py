import math
from random import Random

import pytest
from floor_plans import HALL, loop_in
from missions.patrol import A, B, Patrol, entries

from kernel_sarsa_nav import MissionExecutor
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.records import State, Status
from kernel_sarsa_nav.missions.mission import Charger, Mission, Waypoint

CHARGER = Charger(9, 0)
DOCK = CHARGER._replace(task="dock", undock="undock")


def docking(calls, works=True):
    def dock(place):
        calls.append("dock")
        return works or 1 / 0

    return {"dock": dock, "undock": lambda place: not calls.append("undock")}


@pytest.mark.parametrize("full", [1, 100])
def test_it_docks_when_low_and_goes_back_to_its_place_when_charged(full):
    patrol = Patrol(B, A, charger=DOCK, tasks=docking(calls := []))
    patrol.run(1.5, battery=0.21 * full)
    assert patrol.run(0.5, battery=0.18 * full).startswith("to_charger: then back to a")
    assert patrol.run(60, battery=0.89 * full).startswith("charging")
    assert calls == ["dock"]
    assert (patrol.run(5, battery=0.9 * full), calls) == ("complete", ["dock", "undock"])
    assert [goal[0] for goal in patrol.goals] == [2, 1, 9, 1]
    assert patrol.outcomes == ["b arrived", "a arrived"]


@pytest.mark.parametrize("reading", [None, math.nan, -1, math.inf, "low"])
def test_what_is_no_level_changes_nothing(reading):
    assert Patrol(A, B, charger=CHARGER).run(6, battery=reading) == "complete"


def test_a_charger_without_room_is_refused_with_the_mission():
    with pytest.raises(InputError, match="'charger': it is off the map"):
        Patrol(A, charger=Charger(200, 0))


def test_a_pause_holds_against_a_low_battery_and_against_a_full_one():
    patrol = Patrol(A, charger=CHARGER)
    for level, then in ((0.1, "charging"), (1.0, "complete")):
        patrol.executor.pause()
        assert (patrol.run(10, battery=level)[:6], patrol.goal) == ("paused", None)
        patrol.executor.resume()
        assert patrol.run(5).startswith(then)


def test_an_errand_from_the_charger_undocks_and_comes_back_to_it():
    patrol = Patrol(A, charger=DOCK, tasks=docking(calls := []))
    patrol.run(5, battery=0.1)
    patrol.executor.errand(3, 0)
    assert patrol.run(10).startswith("charging")
    assert calls == ["dock", "undock", "dock"]
    assert [goal[0] for goal in patrol.goals] == [1, 9, 3, 9]


def test_resume_ends_the_charging_early_unless_the_battery_is_still_low():
    patrol = Patrol(A, charger=CHARGER)
    for level, then in ((0.1, "charging"), (0.5, "complete")):
        patrol.run(5, battery=level)
        patrol.executor.resume()
        assert patrol.run(5).startswith(then)


def test_it_keeps_trying_a_charger_that_it_cannot_reach_and_patrols_no_more(tmp_path):
    patrol = Patrol(A, laps=0, charger=Charger(-9, 0), journal=(file := tmp_path / "j.jsonl"))
    patrol.run(120, battery=0.1)
    assert (len(entries(file, "charger_unreached")), patrol.visits) == (3, [])


def test_after_the_last_failure_to_dock_it_waits_there():
    patrol = Patrol(A, charger=DOCK, tasks=docking(calls := [], works=False), retries=2)
    assert (patrol.run(100, battery=0.1)[:8], calls) == ("charging", ["dock"] * 3)


def test_a_restart_at_the_charger_neither_docks_again_nor_leaves(tmp_path):
    options = {"charger": DOCK, "journal": tmp_path / "j.jsonl", "tasks": docking(calls := [])}
    Patrol(A, **options).run(5, battery=0.1)
    patrol = Patrol(A, **options)
    assert (patrol.run(30, battery=0.5)[:8], patrol.goals) == ("charging", [])
    assert (patrol.run(5, battery=0.95), calls) == ("complete", ["dock", "undock"])


def test_far_from_the_charger_it_turns_back_with_enough_for_the_way():
    patrol = Patrol(A, charger=CHARGER)
    patrol.held, away = State(Status.FOLLOWING), 0.0
    while not patrol.run(0.1, battery=1 - away / 100).startswith("to_charger"):  # 100 m a charge
        away += 0.05
        patrol.pose = 9 + away, 0
    assert 25 < away < 50  # at 20%, it would be 80 m away


def test_docking_may_drive_the_base_and_is_no_take_over():
    def drive(speed):
        ticks = iter(range(25))

        def task(place):
            tick = next(ticks)
            loop.base.command = (lambda *_: obey(speed, 0.0)) if tick < 20 else obey
            return tick == 24

        return task

    loop = loop_in(HALL, (2, 4, 0))
    obey, tasks = loop.base.command, {"dock": drive(0.2), "undock": drive(-0.2)}
    executor = MissionExecutor(loop.driver, tasks=tasks)
    executor.start(Mission((Waypoint("a", 4, 4),), charger=DOCK._replace(x=3, y=4, yaw=0)))
    loop.run(10, lambda: executor.update(loop.time, loop.command, 0.1))
    assert (executor.progress.phase, loop.state.x > 3.25) == ("charging", True)
    assert loop.run(10, lambda: executor.update(loop.time, loop.command, 1.0))


@pytest.mark.parametrize("told", ["executor", "navigator"])
def test_a_robot_that_is_plugged_in_stands_though_it_is_charged(told):
    loop = loop_in(HALL, (2, 4, 0))
    executor = MissionExecutor(loop.driver)
    executor.start(Mission((Waypoint("a", 5, 4),), charger=Charger(3, 4)))

    def metres_in(seconds, battery, plugged_in):
        cable = {"plugged_in": plugged_in} if told == "executor" else {}
        if told == "navigator":
            loop.driver.mains_cable(plugged_in)
        executor.update(loop.time, loop.command, battery, **cable)
        before = loop.distance
        loop.run(seconds, lambda: executor.update(loop.time, loop.command, battery, **cable))
        return loop.distance - before

    assert (metres_in(2, 0.5, True), loop.command.cause) == (0, "plugged_in")
    assert metres_in(6, 0.1, False) == pytest.approx(1, abs=0.1)
    assert metres_in(1, 0.1, True) + metres_in(65, 1.0, True) < 0.01
    assert metres_in(10, 1.0, False) == pytest.approx(2, abs=0.2)
    assert executor.counts == {"arrived": 1}


def test_noise_in_the_level_does_not_send_it_home_early():
    patrol, noise = Patrol(A, charger=CHARGER), Random(0)
    patrol.held, level = State(Status.FOLLOWING), 1.0
    while not patrol.run(0.1, battery=level + noise.gauss(0, 0.005)).startswith("to_charger"):
        level -= 2e-5  # 2.5 km a charge
        patrol.pose = 49, 0.05 * (patrol.ticks % 2)
    assert level < 0.23


def test_one_false_reading_does_not_end_the_patrol():
    patrol = Patrol(A, B, charger=CHARGER)
    assert patrol.run(0.1, battery=0.0).startswith("to_charger")
    assert patrol.run(8, battery=0.8) == "complete"


def test_a_charger_that_does_not_charge_is_a_stop_in_the_journal(tmp_path):
    patrol = Patrol(A, charger=CHARGER, journal=(file := tmp_path / "j.jsonl"))
    for level in (0.1, 0.2, 0.3):
        patrol.run(500, battery=level)
    assert not entries(file, "stop")
    patrol.run(200, battery=0.3)
    assert [stop["reason"] for stop in entries(file, "stop")] == ["the battery is not charging"]


def test_it_pauses_if_it_cannot_undock():
    tasks = docking([]) | {"undock": lambda place: 1 / 0}
    patrol = Patrol(A, charger=DOCK, tasks=tasks)
    patrol.run(5, battery=0.1)
    assert (patrol.run(5, battery=1.0)[:6], patrol.goal) == ("paused", None)
    patrol.executor.resume()
    assert patrol.run(5) == "complete"


def test_another_mission_after_a_restart_still_undocks(tmp_path):
    options = {"charger": DOCK, "journal": tmp_path / "j.jsonl", "tasks": docking(calls := [])}
    Patrol(A, **options).run(5, battery=0.1)
    assert (Patrol(A, B, **options).run(8, battery=1.0), calls) == ("complete", ["dock", "undock"])


def test_neither_a_restart_nor_an_errand_drives_it_off_with_its_cable_in(tmp_path):
    options = {"charger": CHARGER, "journal": tmp_path / "j.jsonl"}
    patrol = Patrol(A, **options)
    patrol.run(5, battery=0.1)
    patrol.run(5, battery=0.5, plugged_in=True)
    patrol.run(5, battery=1.0, plugged_in=True)
    patrol = Patrol(A, **options)
    patrol.run(10)
    patrol.executor.errand(3, 0)
    patrol.run(100, battery=1.0, plugged_in=True)
    assert patrol.goals == []
    assert patrol.run(8, plugged_in=False) == "complete"
    assert [goal[0] for goal in patrol.goals] == [3, 1]
