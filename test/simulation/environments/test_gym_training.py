from random import Random

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.learning.encoding import BoxEncoding
from kernel_sarsa_nav.learning.learner import DivergenceError, TraceSettings
from kernel_sarsa_nav.learning.store_everything import StoreEverything
from kernel_sarsa_nav.simulation.environments.play import evaluate, learn_episode
from kernel_sarsa_nav.simulation.environments.training import GymAgent, GymSettings, train_policy


class Signs(gym.Env):
    """Pays for naming the sign of a large unbounded number, which comes in a 2 × 1 array."""

    def __init__(self, reward=1.0, ending=(True, False), **spaces):
        self.observation_space = spaces.get("observations", Box(-np.inf, np.inf, (2, 1)))
        self.action_space = spaces.get("actions", Discrete(3, start=-1))
        self.reward, self.ending, self.steps = reward, ending, 0

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.sign = self.np_random.choice([-1, 1])
        return np.array([[self.sign * self.np_random.uniform(2e3, 9e3)], [7]], np.float32), {}

    def step(self, action):
        assert action in self.action_space
        self.steps += 1
        reward = self.reward * (action == self.sign)
        return self.reset()[0], reward, *self.ending, {}


@pytest.mark.parametrize(("name", "least"), [("MountainCar-v0", -125), ("CartPole-v1", 475)])
def test_the_defaults_learn_gymnasiums_tasks(name, least):
    scores = (evaluate(train_policy(name, s, steps=60_000), gym.make(name), 10) for s in range(3))
    assert any(score.mean() >= least for score in scores)


@pytest.mark.parametrize("bound", [np.inf, np.finfo(np.float32).max])
def test_unbounded_observations_of_any_shape_and_actions_from_any_number(bound):
    env = Signs(observations=Box(-bound, bound, (2, 1)))
    assert evaluate(train_policy(env, steps=1500, discount=0), env).mean() == 1


@pytest.mark.parametrize("steps", [0, 1, 9, 777])
def test_the_budget_counts_every_step_of_the_environment(steps):
    env = Signs()
    assert train_policy(env, steps=steps).training["steps"] == env.steps == steps


def test_an_environment_that_never_ends_is_still_learned():
    env = Signs(ending=(False, False))
    policy = train_policy(env, steps=2000, discount=0.5)
    assert [policy.act([[x], [7]]) for x in (-5e3, 5e3)] == [-1, 1]


def test_equal_seeds_give_equal_policies():
    first, again, other = (train_policy("CartPole-v1", s, steps=2000).expansion for s in (1, 1, 2))
    assert np.array_equal(first.weights, again.weights)
    assert not np.array_equal(first.samples, other.samples)


@pytest.mark.parametrize(("ending", "value"), [((True, False), 1), ((False, True), 2)])
def test_a_time_limit_is_not_a_terminal_state(ending, value):
    learner = StoreEverything([1e3, 1e3], 3, TraceSettings(discount=0.5, learning_rate=0.5))
    env, random = Signs(ending=ending), Random(0)
    paid = gym.wrappers.TransformReward(env, lambda _: 1.0)
    encoding = BoxEncoding("Signs", np.zeros(2), np.ones(2), 3, -1)
    for _ in range(60):
        learn_episode(learner, paid, encoding, random)
    assert learner.values([[0.5, 0.5]]).max() == pytest.approx(value, abs=0.01)


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ("Pendulum-v1", "Box actions.*needs Discrete"),
        ("FrozenLake-v1", "Discrete observations.*needs Box"),
        ("Blackjack-v1", "Tuple observations"),
        ("MountainKar-v0", "cannot make 'MountainKar-v0'"),
        ("no_such_module:Task-v0", "cannot make"),
        (Signs(observations=Box(0, 255, (84, 84))), "7056 observed values"),
        (Signs(observations=Box(0, 1, (3,))), "not its shape"),
        (Signs(reward=np.nan), "rewards must be finite"),
    ],
)
def test_what_cannot_be_learned_is_refused_with_the_reason(env, message):
    with pytest.raises(InputError, match=message):
        train_policy(env, steps=100)


def test_an_interrupted_training_is_saved_and_resumes_to_its_budget(tmp_path):
    def interrupt(steps):
        if steps > 600:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        GymAgent.new(Signs(), GymSettings(steps=1000)).train(tmp_path / "p.npz", interrupt)
    env, saved = Signs(), Policy.load(tmp_path / "p.npz")
    finished = GymAgent.resume(env, saved, {}).train()
    assert (saved.training["steps"], env.steps, finished.training["steps"]) == (601, 399, 1000)


def test_divergence_leaves_a_policy_that_loads(tmp_path):
    agent = GymAgent.new(gym.make("MountainCar-v0"), GymSettings(learning_rate=9))
    with pytest.raises(DivergenceError):
        agent.train(tmp_path / "p.npz")
    assert Policy.load(tmp_path / "p.npz").act([-0.5, 0]) in range(3)
