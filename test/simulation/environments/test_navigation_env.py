import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import kernel_sarsa_nav.simulation.environments  # noqa: F401
from kernel_sarsa_nav import Policy


def make(**arguments):
    return gymnasium.make("KernelSarsaNav/Navigation-v0", **arguments)


def episode(env, choose, **reset):
    observation, _ = env.reset(**reset)
    rewards = []
    while True:
        observation, reward, terminated, truncated, info = env.step(choose(observation))
        rewards.append(reward)
        if terminated or truncated:
            return rewards, terminated, info["is_success"]


def holding(env, acceleration):
    action = env.unwrapped.task.actions.tolist().index(acceleration)
    return lambda _: action


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_it_passes_gymnasiums_checker(preset):
    check_env(make(preset=preset).unwrapped)


def test_the_observation_is_the_goal_in_polar_form_and_the_speeds():
    observation, _ = make().reset(options={"goal": (0.0, 2.0)})
    assert observation == pytest.approx([2.0, np.pi / 2, 0.0, 0.0])


def test_the_shipped_policy_drives_it():
    env, policy = make(), Policy.load()
    assert all(episode(env, policy.act, seed=seed)[2] for seed in range(20))


def test_standing_still_is_cut_off_but_not_final():
    env = make()
    assert episode(env, holding(env, [0, 0]), seed=0)[1:] == (False, False)


def test_the_paper_preset_has_the_papers_penalties():
    env = make(preset="paper")
    rewards, terminated, success = episode(env, holding(env, [1, 0]), options={"goal": (-1, 0)})
    assert (set(rewards[:-1]), rewards[-1], terminated, success) == ({-1}, -101, True, False)
    rewards, terminated, _ = episode(env, holding(env, [0, 0]))
    assert (len(rewards), rewards[-1], terminated) == (1000, -11, True)
