"""The sample is a night with a skip, a failed task, a long stop, a charge and two kills."""

import json
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from kernel_sarsa_nav.cli.main import main

FORMAT_1 = Path(__file__).parents[1] / "data" / "journal_v1.jsonl"


def replay(capsys, *words, status=0):
    assert main(["replay", *map(str, words)]) == status
    printed = capsys.readouterr()
    return printed.out + printed.err


def words_of(text):
    return " ".join(text.split())


def test_it_tells_the_outcome_and_what_went_wrong_by_time_of_day(capsys):
    text = words_of(replay(capsys, FORMAT_1))
    for told in (
        "Mission paused",
        "5 made, 2 skipped",
        "Mon 23:58 The task photo failed at a: timed out after 5 s",
        "Mon 23:58 shut was skipped: no way (2 times, last at Tue 01:07)",
        "Mon 23:58 Stood 2 min at (1.0, 0.0), bound for b: an obstacle is in the way",
        "Tue 00:07 Charged",
        "Tue 01:07 Restarted, and went on, 60 min after",
        "passed over: 1",
    ):
        assert told in text


def test_json_csv_hours_and_the_exit_status(capsys, tmp_path):
    found = json.loads(replay(capsys, FORMAT_1, "--json", "--csv", tmp_path / "a.csv"))
    assert (len(found["visits"]), found["stood_s"], found["charges"]) == (7, 130.1, 1)
    assert (tmp_path / "a.csv").read_text().count(",visit,") == 7
    assert json.loads(replay(capsys, FORMAT_1, "--json", "--hours", 0.5))["made"] == 1
    assert "2 were not" in replay(capsys, FORMAT_1, "--require-arrival", status=1)
    assert "takes only" in replay(capsys, FORMAT_1, "--report", tmp_path / "a.html", status=2)


def test_a_stop_that_outlasts_the_journal_is_told_as_such(capsys, tmp_path):
    (file := tmp_path / "log").write_text("".join(FORMAT_1.read_text().splitlines(True)[:8]))
    assert "Stood at least 2 min" in replay(capsys, file)


@pytest.mark.parametrize("hours", [24, 1000])
def test_weeks_of_trouble_fit_on_one_screen(capsys, tmp_path, hours):
    times = (datetime(2026, 3, 1) + timedelta(minutes=10 * n) for n in range(3000))
    skip = {"event": "visit", "status": "skipped", "reason": "no\x1b[2J way"}
    lines = (json.dumps({"time": str(t), "place": f"p{t.hour}", **skip}) for t in times)
    (file := tmp_path / "night.jsonl").write_text("\n".join(lines))
    text = replay(capsys, file, "--hours", hours)
    assert (len(text.splitlines()) < 40, "\x1b" in text) == (True, False)


@pytest.mark.parametrize("text", ["", "x,y\n0,0", '{"time": 3, "event": "visit"}', "[]"])
def test_what_is_no_journal_is_refused(capsys, tmp_path, text):
    (file := tmp_path / "night.jsonl").write_text(text)
    assert "holds no journal" in replay(capsys, file, status=2)


def test_a_stop_from_days_ago_that_still_lasts_is_told_with_each_of_its_causes(capsys, tmp_path):
    def line(hour, event, **fields):
        time = datetime(2026, 3, 6) + timedelta(hours=hour)
        return json.dumps({"time": str(time), "event": event, "place": "a", **fields})

    stops = [line(0, "stop", reason="a person"), line(0.01, "stop", reason="lost")]
    visit, beats = line(-1, "visit", status="arrived"), [line(h, "heartbeat") for h in (30, 60)]
    (file := tmp_path / "night.jsonl").write_text("\n".join([visit, *stops, *beats]))
    assert "at least 60.0 h, bound for a: a person; then lost" in words_of(replay(capsys, file))
    assert "stood" in replay(capsys, file, "--hours", 100, "--require-arrival", status=1)
