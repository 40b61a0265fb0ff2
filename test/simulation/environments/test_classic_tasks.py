import math

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from scipy.integrate import solve_ivp

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.simulation.environments import tasks

NORTH, EAST, SOUTH, WEST = range(4)


def make(name, state=None):
    env = gym.make(f"KernelSarsaNav/{name}-v0")
    env.reset(seed=0)
    if state is not None:
        env.unwrapped.state[:] = state
    return env


@pytest.mark.parametrize("name", ["MountainCar", "NoisyCartPole", "Gridworld"])
@pytest.mark.filterwarnings("error", "ignore:.*infinity")
def test_it_passes_gymnasiums_checker(name):
    check_env(make(name).unwrapped)


@pytest.mark.parametrize("name", ["MountainCar", "NoisyCartPole", "Gridworld"])
def test_every_observation_is_in_its_space_and_other_actions_are_refused(name):
    env = make(name)
    env.action_space.seed(0)
    for _ in range(3000):
        observation, _, terminated, truncated, _ = env.step(env.action_space.sample())
        assert observation in env.observation_space
        if terminated or truncated:
            env.reset()
    with pytest.raises(InputError, match="the action must be"):
        env.step(env.action_space.n)


def test_the_car_moves_as_gymnasiums_and_is_paid_at_the_top():
    ours, theirs = make("MountainCar", (-0.9, -0.05)), gym.make("MountainCar-v0").unwrapped
    theirs.state, rewards, positions, terminated = (-0.9, -0.05), [], [], False
    while not terminated:
        action = 2 if theirs.state[1] >= 0 else 0
        observation, reward, terminated, _, _ = ours.step(action)
        assert theirs.step(action)[2] == terminated
        assert observation == pytest.approx(np.minimum(theirs.state, 0.5))
        rewards.append(reward)
        positions.append(observation[0])
    assert min(positions) == -1.2  # it met the wall on the way
    assert (set(rewards[:-1]), rewards[-1]) == ({-1}, 1)


@pytest.mark.parametrize("draw", [0.0, 0.5, 0.99])
def test_the_pole_moves_as_gymnasiums_under_the_same_force(draw):
    state, theirs = np.array([0.1, -0.2, 0.02, 0.1]), gym.make("CartPole-v1").unwrapped
    theirs.state, theirs.force_mag, fell = state.copy(), 10 * (0.5 + draw), False
    random = np.random.default_rng(0)
    while not fell:
        action = int(random.integers(2))
        fell = tasks.advance(tasks.POLE, state, action, draw) == tasks.FAILED
        assert theirs.step(action)[2] == fell
        assert state == pytest.approx(theirs.state)


def test_the_pole_starts_within_3_degrees_and_each_push_is_off_by_up_to_half():
    env, angles, speeds = make("NoisyCartPole"), [], []
    for seed in range(300):
        angles.append(math.degrees(env.reset(seed=seed)[0][2]))
        env.unwrapped.state[:] = 0
        speeds.append(env.step(1)[0][1])
    nominal = np.zeros(4)
    tasks.advance(tasks.POLE, nominal, 1, 0.5)
    assert (min(angles), max(angles)) == pytest.approx((-3, 3), abs=0.1)
    assert np.array([min(speeds), max(speeds)]) / nominal[1] == pytest.approx([0.5, 1.5], abs=0.02)


@pytest.mark.parametrize(
    ("cell", "action", "next_cell"),
    [
        ((10, 6), EAST, (10, 6)),
        ((11, 20), WEST, (11, 20)),
        ((10, 5), EAST, (11, 5)),
        ((10, 6), NORTH, (10, 7)),
        ((0, 0), SOUTH, (0, 0)),
        ((0, 0), WEST, (0, 0)),
    ],
)
def test_the_barrier_and_the_edges_stop_a_move(cell, action, next_cell):
    observation, reward, *_ = make("Gridworld", np.array(cell) / 20).step(action)
    assert (tuple(np.round(observation * 20)), reward) == (next_cell, -1)


def test_the_gridworld_runs_from_the_bottom_row_to_the_far_corner():
    env = make("Gridworld")
    starts = {tuple(np.round(20 * env.reset(seed=seed)[0])) for seed in range(200)}
    assert starts == {(x, 0) for x in range(21)}
    assert make("Gridworld", (1, 0.95)).step(NORTH)[1:3] == (0, True)


def test_the_point_goal_task_is_a_unicycle_seen_from_the_robot():
    state, pose, goal = np.array([2.0, 2.5, 0, 0]), np.zeros(3), 2 * np.exp(2.5j)
    for action in [8] * 12 + [3] * 15:  # speed up to the left, then swing to the right
        tasks.advance(tasks.POINT_GOAL, state, action, 0.5)

        def motion(_, pose):
            return state[2] * np.cos(pose[2]), state[2] * np.sin(pose[2]), state[3]

        pose = solve_ivp(motion, (0, 0.1), pose, rtol=1e-9).y[:, -1]
    seen = (goal - complex(*pose[:2])) * np.exp(-1j * pose[2])
    assert state == pytest.approx([abs(seen), np.angle(seen), 0.55, -0.5], abs=1e-3)
