import shutil
from datetime import datetime
from pathlib import Path

import pytest
from missions.patrol import SHUT, A, B, Patrol, entries

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.records import Cause, State, Status
from kernel_sarsa_nav.missions import journal
from kernel_sarsa_nav.missions.executor import MissionExecutor
from kernel_sarsa_nav.missions.mission import Mission

BLOCKED = State(Status.STOPPED, Cause.OBSTACLE, "an obstacle is in the way")
FORMAT_1 = Path(__file__).parents[1] / "data" / "journal_v1.jsonl"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "logs" / "night.jsonl"


def test_each_line_is_dated_and_later_runs_only_append(file):
    Patrol(A, SHUT, journal=file, retries=0).run(10)
    before = file.read_bytes()
    assert Patrol(A, SHUT, journal=file).run(0.1) == "driving: a (place 1, lap 1)"
    assert file.read_bytes().startswith(before)
    assert all(datetime.fromisoformat(entry["time"]).tzinfo for entry in entries(file))
    visits = [(e["place"], e["status"], e.get("reason")) for e in entries(file, "visit")]
    assert visits == [("a", "arrived", None), ("shut", "skipped", "no way")]


def test_after_a_kill_at_any_byte_no_place_is_missed_and_none_is_visited_twice(file):
    Patrol(A, B, laps=2, journal=file).run(7.5)
    whole = file.read_bytes()
    for length in [*range(0, len(whole), 7), len(whole) - 1]:
        file.write_bytes(whole[:length] + b"\0" * (length % 3))  # as a power cut may leave
        assert Patrol(A, B, laps=2, journal=file).run(9) == "complete"
        assert [entry["place"] for entry in entries(file, "visit")] == list("abab"), length


@pytest.mark.parametrize("cut", [0, 1, 40])
@pytest.mark.parametrize("when", [1.5, 3.5])  # on the way, and in the very last wait
def test_a_pause_stays_a_pause_through_any_number_of_restarts(file, cut, when):
    patrol = Patrol(B, A, journal=file)
    patrol.run(when)
    patrol.executor.pause()
    file.write_bytes(file.read_bytes()[: -cut or None])
    MissionExecutor(patrol, journal=file).errand(7, 0)
    for _ in range(2):
        patrol = Patrol(B, A, journal=file)
        assert (patrol.run(10), patrol.goals) == ("paused: a (place 2, lap 1)", [])
    patrol.executor.resume()
    assert patrol.run(5) == "complete"


def test_a_cancelled_mission_another_mission_and_a_named_place_begin_anew(file):
    patrol = Patrol(B, A, laps=0, journal=file)
    patrol.run(1.5)
    assert Patrol(B, A._replace(wait=9), laps=0, journal=file).run(0).startswith("driving: a")
    patrol.executor.start(Mission((B, A), 0), first="b")
    assert patrol.run(0).startswith("driving: b")
    patrol.run(1.5)
    patrol.executor.cancel()
    assert Patrol(B, A, laps=0, journal=file).run(1.5).startswith("driving: a")
    assert Patrol(B, A._replace(x=3), laps=0, journal=file).run(0).startswith("driving: b")


def test_it_is_bounded_and_keeps_the_missions_place(file, monkeypatch):
    monkeypatch.setattr(journal, "MAX_BYTES", 3000)
    before = Patrol(B, A._replace(wait=0), laps=0, journal=file).run(110.5)
    sizes = [part.stat().st_size for part in file.parent.iterdir()]
    assert (len(sizes), max(sizes) <= 3000) == (2, True)
    assert Patrol(B, A, laps=0, journal=file).run(0) == before == "driving: b (place 1, lap 51)"


def test_a_flickering_stop_is_one_stop_with_its_reason_and_place(file):
    patrol = Patrol(B, A, journal=file)
    patrol.run(1.2)
    for held, seconds in [(BLOCKED, 0.3), (State(Status.FOLLOWING), 6)] + 100 * [
        (BLOCKED, 0.2),
        (State(Status.FOLLOWING), 0.3),
    ]:
        patrol.held = held
        patrol.run(seconds)
    patrol.run(6)
    stop, end = entries(file, "stop", "stop_ended")
    assert (stop["cause"], stop["reason"], stop["place"]) == (*BLOCKED[1:], "a")
    assert (stop["x"], stop["y"], end["seconds"]) == (2, 0, 20)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("waypoints: [[1, 0]]", "is no journal"),
        ('{"time": "2030-01-01T00:00:00Z", "event": "opened", "format": 2}\n', "format 2"),
    ],
)
def test_another_file_is_refused_and_left_as_it_is(tmp_path, text, cause):
    (file := tmp_path / "night.jsonl").write_text(text)
    with pytest.raises(InputError, match=cause):
        Patrol(A, journal=file)
    assert file.read_text() == text
    with pytest.raises(InputError, match="is a folder"):
        Patrol(A, journal=tmp_path)


def test_a_journal_that_can_no_longer_be_written_stops_no_robot(file, caplog):
    patrol = Patrol(B, A, laps=0, journal=file)
    shutil.rmtree(file.parent)
    patrol.run(10)
    assert len(caplog.records) == 1
    file.parent.mkdir()
    patrol.run(1.5)
    patrol.executor.pause()
    assert entries(file)[0]["format"] == journal.FORMAT
    assert Patrol(B, A, laps=0, journal=file).run(1).endswith("lap 4)")


def test_format_1_is_gone_on_from(tmp_path):
    file = Path(shutil.copy(FORMAT_1, tmp_path))
    places = B, A._replace(task="photo"), SHUT
    patrol = Patrol(*places, laps=0, journal=file, tasks={"photo": print})
    assert patrol.run(1) == "paused: a (place 2, lap 3)"


def test_a_pause_is_a_stop_only_if_nobody_asked_for_it(file):
    patrol = Patrol(B, laps=0, journal=file)
    patrol.executor.pause()
    patrol.run(100)
    patrol.executor.resume()
    patrol.held = State(Status.FAILED, Cause.INTERRUPTED, "something else has driven the robot")
    patrol.run(100)
    patrol.held = None
    patrol.executor.resume()
    patrol.run(10)
    assert [entry["seconds"] for entry in entries(file, "stop_ended")] == [pytest.approx(100)]


def test_places_that_all_fail_at_once_do_not_flood_it(file):
    patrol = Patrol(A, B, laps=0, journal=file, retries=0, retry_delay=5)
    patrol.edge = 0
    patrol.run(60)
    assert 10 < len(entries(file, "visit")) < 16


def test_going_to_a_named_place_keeps_the_lap(file):
    patrol = Patrol(B, A._replace(wait=0), laps=3, journal=file)
    assert patrol.run(4.5).endswith("lap 3)")
    patrol.executor.start(Mission((B, A), 3), first="a")
    assert patrol.run(0) == "driving: a (place 2, lap 3)"
