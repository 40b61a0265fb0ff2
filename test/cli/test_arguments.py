"""What holds for the flags and outputs of every command."""

import json
import re

import pytest

from kernel_sarsa_nav.cli.main import COMMANDS, main, parse
from kernel_sarsa_nav.core.extras import MissingExtraError, require
from kernel_sarsa_nav.core.resources import OFFICE_MAP


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").write_text("in the way")
    (tmp_path / "plan.csv").write_text("x,y\n0,0\n1,0\n")
    (tmp_path / "sweep.yaml").write_text("seeds: [0]\ngrid: {learning_rate: [0.1]}")
    (tmp_path / "taken" / "results.csv").mkdir(parents=True)
    return tmp_path


def skip_without_extras(words):
    """A stock Ubuntu lacks these libraries, or has too old a one. Such a command only says so."""
    extras = {
        "replay": "rosbags",
        "--record": "rosbags",
        "sweep": "gymnasium",
        "reproduce": "joblib",
    }
    for word in extras.keys() & words:
        try:
            require(extras[word])
        except MissingExtraError as error:
            pytest.skip(str(error))


def printed_by_exit(capsys, *words):
    with pytest.raises(SystemExit):
        parse(words)
    return "".join(capsys.readouterr())


@pytest.mark.parametrize("command", sorted(COMMANDS.keys() - {"node"}))
def test_a_flag_with_one_value_is_refused_by_name_when_given_twice(capsys, command):
    skip_without_extras([command])
    flags = re.findall(
        r"^  (--[\w-]+) \[?([A-Z{]\S*)", printed_by_exit(capsys, command, "-h"), re.M
    )
    lists = {"--policy", "--plan", "--baseline", "--box-at", "--table-at"}
    repeatable = lists if command == "evaluate" else set()
    for flag, shown in flags:
        values = ["builtin"] if "{" in shown else ["1", "1"] if shown == "X" else ["1"]
        if flag not in repeatable:
            message = printed_by_exit(capsys, command, flag, *values, flag, *values)
            assert f"{flag} is given twice" in message
    assert flags or command == "policy"


def test_a_flag_that_may_be_repeated_keeps_every_value():
    assert parse(["evaluate", "--plan", "a", "--plan", "b"]).plan == ["a", "b"]


@pytest.mark.parametrize(
    ("words", "name", "value"),
    [
        ("DEMO --robot Gazebo", "robot", "gazebo"),
        ("evaluate --baseline DWPP", "baseline", ["dwpp"]),
        ("reproduce Kernel-SARSA", "paper", "kernel-sarsa"),
        ("node Learner", "name", "learner"),
        ("train --out a --preset Paper", "preset", "paper"),
    ],
)
def test_a_choice_is_read_in_any_letter_case(words, name, value):
    assert getattr(parse(words.split()), name) == value


def test_a_setting_with_choices_is_read_in_any_letter_case(capsys, folder):
    (folder / "mine.yaml").write_text("preset: PAPER\nadmission: Residual")
    assert main(["train", "--settings=mine.yaml", "--steps=20", "--out=a.npz", "--json"]) == 0
    printed = capsys.readouterr().out
    assert '"preset": "paper"' in printed
    assert '"admission": "residual"' in printed


def test_a_robots_name_is_read_in_any_letter_case(capsys):
    assert main(["evaluate", "--robot", "PR2", "--plan", "plan.csv", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["robot"] == "pr2"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("evaluate --routes 10000 --csv a.csv --report file/a.html", "cannot write file/a.html"),
        ("evaluate --routes 10000 --record file/bag", "cannot write file/bag"),
        ("evaluate --routes 10000 --csv a --report a/b.html", "folder of another output"),
        (f"evaluate --routes 10000 --csv {'a' * 300}", "name too long"),
        ("train --steps 100000000 --out file/a.npz", "cannot write file/a.npz"),
        ("demo --steps 100000000 --out file", "cannot write"),
        ("reproduce sparse-svr --out file", "cannot write file/claims.md"),
        ("sweep sweep.yaml --out taken", "results.csv is a folder"),
        ("replay no.bag --fit file/a.yaml", "cannot write file/a.yaml"),
        ("replay no.bag --fit file", "cannot update file"),
        (f"route {OFFICE_MAP} --start 0 0 --goal 99 99 --out file/a.csv", "cannot write"),
        (f"map {OFFICE_MAP} --out file/a.html", "cannot write file/a.html"),
    ],
    ids=lambda text: text[:30],
)
def test_an_output_that_cannot_be_written_is_refused_before_the_work(capsys, folder, words, cause):
    skip_without_extras(words.split())
    before = {path for path in folder.rglob("*") if path.is_file()}
    assert main(words.split()) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert cause in error
    assert {path for path in folder.rglob("*") if path.is_file()} == before
