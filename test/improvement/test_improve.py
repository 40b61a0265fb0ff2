"""Practice in the learned model. It is cut to a fifth of its rounds, to be quick."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.cli.main import main
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.robot import BaseResponse, Robot, load_robot
from kernel_sarsa_nav.evaluation.baselines import PurePursuit
from kernel_sarsa_nav.evaluation.drive import drive
from kernel_sarsa_nav.evaluation.metrics import score
from kernel_sarsa_nav.evaluation.routes import curve
from kernel_sarsa_nav.formats.bags import write_bag
from kernel_sarsa_nav.improvement import improve, practice
from kernel_sarsa_nav.improvement.experience import Experience
from kernel_sarsa_nav.improvement.trial import trial
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.tracking.correction import Correction

POLICY, HEAVY = Policy.load(), BaseResponse(lag=0.0, ringing=4.0)
PLANS, UNSEEN = [curve(2), curve(8), curve(11)], curve(5)[:120]
SAMPLE = Path(__file__).parents[1] / "task" / "data" / "format_3_corrected.npz"  # for HEAVY


@pytest.fixture(autouse=True)
def short_practice(monkeypatch):
    monkeypatch.setattr(practice, "ROUNDS", 6)
    monkeypatch.setattr(improve, "TRIAL_PLANS", 0)


@pytest.fixture(scope="module")
def driven(tmp_path_factory):
    """The experience of three plans on a heavy base, and the file of what was learned."""
    navigator, file = Navigator(POLICY), tmp_path_factory.mktemp("heavy") / "base.json"
    for plan in PLANS:
        scored(navigator, plan)
    navigator.save_base(file)
    return navigator, Experience.of(navigator.guide.follower), file


def scored(navigator, plan=UNSEEN, response=HEAVY):
    run = drive(navigator, BuiltinBase(response), plan, Limits())
    assert run.status == "arrived"
    return score(run, Limits())


def knowing(file, policy=POLICY):
    navigator = Navigator(policy)
    navigator.load_base(file)
    return navigator


def in_force(navigator):
    return navigator.guide.follower.corrections.in_force


def test_a_robots_sensors_play_no_part_in_the_trial(driven):
    experience = driven[1]
    seeing = replace(experience.robot, sensors=load_robot("pr2").sensors)
    outcomes = (
        trial(POLICY, e, None, [UNSEEN]) for e in (experience, experience._replace(robot=seeing))
    )
    assert len(set(outcomes)) == 1


def test_practice_improves_the_driving_outlasts_a_restart_and_lapses(driven, tmp_path):
    navigator, _, file = driven
    found = navigator.improve()
    assert found.kept
    assert f"{100 * found.before.rms_m:.2f} to {100 * found.after.rms_m:.2f} cm" in str(found)
    navigator.save_base(tmp_path / "base.json")
    restarted = knowing(tmp_path / "base.json")
    before, after = scored(knowing(file)), scored(restarted)
    assert after.cross_track_rms_m < 0.9 * before.cross_track_rms_m
    assert after.steering_change_rad_s2 < 0.95 * before.steering_change_rad_s2
    assert after.time_s < 1.03 * before.time_s
    assert in_force(restarted) is not None
    scored(restarted, response=BaseResponse())
    assert in_force(restarted) is None


def test_the_model_predicts_the_outcome_of_an_unseen_plan(driven):
    _, experience, file = driven
    modelled, real = trial(POLICY, experience, None, [UNSEEN]), scored(knowing(file))
    assert modelled[1:] == pytest.approx((real.steering_change_rad_s2, real.time_s), rel=0.1)
    # In the model the follower knows its base exactly, so it strays less.
    assert 0.7 < modelled.rms_m / real.cross_track_rms_m < 1


def test_what_drives_worse_in_the_trial_is_not_kept(driven, monkeypatch):
    def misled(lanes, start, random):
        yield Correction(start.weights + 0.02, start.base), np.full(3, 0.5)

    monkeypatch.setattr(improve, "practise", misled)
    found = improve.improve(POLICY, driven[1]._replace(plans=[UNSEEN[:60]]))
    assert found.after.rms_m > found.before.rms_m
    assert not found.kept


def test_there_is_no_practice_without_a_model_that_reproduces_the_log(driven):
    experience = driven[1]
    other = experience._replace(motions=experience.motions * [1, 1, 0.7])
    straight = experience._replace(motions=experience.motions * [1, 1, 0.01])
    for found, reason in (
        (improve.improve(POLICY, other), "does not reproduce"),
        (improve.improve(POLICY, straight), "hardly turned"),
        (Navigator(POLICY).improve(), "drive for at least 60 s"),
        (Navigator.load(SAMPLE.with_name("format_1_default.npz")).improve(), "paper's follower"),
    ):
        assert (found.kept, found.after) == (False, None)
        assert reason in str(found)


def test_a_stored_correction_is_in_force_only_on_its_own_base(driven):
    policy = Policy.load(SAMPLE)
    assert in_force(Navigator(policy)) is None
    assert in_force(knowing(driven[2], policy)) is policy.correction is not None
    with pytest.raises(InputError, match="wrong size"):
        replace(policy.correction, weights=np.zeros(3))


def test_from_another_controllers_bag_to_a_policy_and_a_report(driven, tmp_path, capsys):
    runs = [drive(PurePursuit(Limits()), BuiltinBase(HEAVY), plan, Limits()) for plan in PLANS]
    bag, out, report = (tmp_path / name for name in ("bag", "better.npz", "learned.html"))
    write_bag(bag, runs, Robot().interface)
    assert main(["improve", str(bag), "--out", str(out), "--report", str(report), "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["kept"]
    assert found["after"]["rms_m"] < found["before"]["rms_m"]
    assert in_force(knowing(driven[2], Policy.load(out))) is not None
    assert all(f"<h2>{part}</h2>" in report.read_text() for part in ("The base", "Practice"))

    assert main(["improve", str(bag), "--out", str(out), "--command-topic", "none"]) == 2
    assert "no velocity commands" in capsys.readouterr().err
