"""Stable-Baselines3's learners for deep_rl.py, in the form of those in racers.py."""

import gymnasium as gym
import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

from benchmarks.learning.racers import make_env, network_input

FOREVER = 10**9  # steps
ADAM = {"fused": True}  # the fastest form on a CPU


def dqn(seed, check, envs, layers, exploring_steps, **settings):
    model = DQN(
        "MlpPolicy",
        make_vec_env(_network_env, envs, seed),
        buffer_size=100_000,
        exploration_fraction=exploring_steps / FOREVER,
        policy_kwargs={"net_arch": list(layers), "optimizer_kwargs": ADAM},
        seed=seed,
        device="cpu",
        **settings,
    )
    _learn(model, check, model.q_net.q_net)


def ppo(seed, check, envs, layers, activation, **settings):
    vector = make_vec_env(_network_env, envs, seed)
    model = PPO(
        "MlpPolicy",
        VecNormalize(vector, norm_obs=False, gamma=settings["gamma"]),  # scales the rewards
        policy_kwargs={
            "net_arch": list(layers),
            "activation_fn": getattr(torch.nn, activation),
            "optimizer_kwargs": ADAM | {"eps": 1e-5},
        },
        seed=seed,
        device="cpu",
        **settings,
    )
    policy = model.policy
    _learn(model, check, torch.nn.Sequential(policy.mlp_extractor.policy_net, policy.action_net))


def _network_env():
    return gym.wrappers.TransformObservation(make_env(), network_input, gym.spaces.Box(-3, 3, (6,)))


def _learn(model, check, actor):
    """Only the `actor` counts as the model's size: not the critic, target network or buffer."""
    numbers = sum(weights.numel() for weights in actor.parameters())

    @torch.no_grad()
    def act(observation):
        return int(actor(torch.from_numpy(network_input(observation))).argmax())

    torch.set_num_threads(1)
    model.learn(FOREVER, lambda *_: not check(model.num_timesteps, act, numbers))
