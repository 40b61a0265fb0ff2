import numpy as np
import pytest

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.evaluation import routes
from kernel_sarsa_nav.evaluation.baselines import PursuitSettings
from kernel_sarsa_nav.evaluation.comparison import policy_runs, pursuit_runs, rows_of, summarise
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.training.loop import train, train_to_drive
from kernel_sarsa_nav.training.sarsa_agent import SarsaAgent

PLANS = routes.mixed_routes(12, first_seed=20_000)
SHORT_ROUNDS = {"finish_round": 300}


def trained(seed=0, steps=2000, preset="default", changes=None, **arguments):
    agent = SarsaAgent.new(Limits(), preset, seed, steps, changes)
    return train(agent, BuiltinBase(seed=seed), **arguments)


def scored(policy, plans=PLANS, robot=None):
    return rows_of(policy_runs(policy, robot or Robot(), BuiltinBase(), plans), Limits())


@pytest.fixture(scope="module")
def pursuit():
    return summarise(
        rows_of(pursuit_runs(PursuitSettings(), Robot(), BuiltinBase(), PLANS), Limits())
    )


def shortcomings(policy, pursuit):
    """The figures in which a policy is not clearly better than pure pursuit, or as good."""
    ours = summarise(scored(policy))
    bounds = {"mean_rms_m": 0.6, "worst_m": 0.7, "mean_time_s": 1.02}
    bounds["mean_steering_change_rad_s2"] = 1.25
    worse = [name for name, ratio in bounds.items() if ours[name] > ratio * pursuit[name]]
    return worse + ["arrivals"] * (ours["arrivals"] < len(PLANS))


def test_the_defaults_learn_to_track_better_than_pure_pursuit_from_nothing(pursuit):
    policy = trained(seed=7, steps=None)
    assert shortcomings(policy, pursuit) == []
    assert len(policy.expansion.samples) <= 400


def test_that_check_fails_a_policy_that_tracks_badly(pursuit):
    coarse = trained(changes={"angular_actions": [0, -1, 1], "steering_cost": 0.5, "path_share": 1})
    assert "mean_rms_m" in shortcomings(coarse, pursuit)


def test_the_shipped_policy_tracks_better_than_pure_pursuit_by_its_own_actions(pursuit):
    assert shortcomings(Policy.load(), pursuit) == []
    some = dict(list(PLANS.items())[:3])
    assert min(row["learned_share"] for row in scored(Policy.load(), some)) >= 0.98


def test_an_untrained_policy_does_not_arrive_even_with_the_coverage_check_off():
    robot = Robot(guard=GuardSettings(min_coverage=0))
    rows = scored(trained(steps=0), {"line": np.array([(0, 0), (2, 0)])}, robot)
    assert (rows[0]["status"], rows[0]["distance_m"]) == ("failed", 0)


@pytest.mark.parametrize(("preset", "changes"), [("default", SHORT_ROUNDS), ("paper", None)])
def test_equal_seeds_give_equal_runs(preset, changes):
    first, again, other = (trained(seed, 4000, preset, changes).expansion for seed in (1, 1, 2))
    assert np.array_equal(first.weights, again.weights)
    assert not np.array_equal(first.samples, other.samples)


def test_the_budget_of_samples_holds():
    assert len(trained(changes={"budget": 20}).expansion.samples) == 20


@pytest.mark.parametrize("stop_at", [500, 1500])  # before and during the least-squares finish
def test_an_interrupted_training_is_saved_and_resumes_to_its_budget(tmp_path, stop_at):
    def interrupt(steps):
        if steps >= stop_at:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained(changes=SHORT_ROUNDS, out=tmp_path / "policy.npz", progress=interrupt)
    saved = Policy.load(tmp_path / "policy.npz")
    assert saved.training["steps"] == stop_at

    agent = SarsaAgent.resume(saved)
    assert np.allclose(agent.policy().values((1, 0, 0, 0)), saved.values((1, 0, 0, 0)))
    resumed = train(agent, BuiltinBase())
    assert (resumed.training["steps"], "earlier_stages" in resumed.training) == (2000, False)
    assert not np.allclose(resumed.values((1, 0, 0, 0)), saved.values((1, 0, 0, 0)))


def test_a_short_further_stage_is_recorded_and_does_not_spoil_the_policy(pursuit):
    shipped = Policy.load()
    further = train(SarsaAgent.resume(shipped, steps=3000), BuiltinBase())
    assert further.training["earlier_stages"][0]["steps"] == shipped.training["steps"]
    assert shortcomings(further, pursuit) == []


def test_a_resumed_policy_keeps_its_task():
    with pytest.raises(ValueError, match="task cannot change"):
        SarsaAgent.resume(Policy.load(), changes={"lookahead": 1.0})


def test_a_users_reward_that_returns_the_default_changes_nothing():
    usual = train_to_drive(steps=1000, path_share=0.5)
    own = train_to_drive(reward=lambda step: step.default, steps=1000, path_share=0.5)
    assert np.array_equal(own.expansion.weights, usual.expansion.weights)
