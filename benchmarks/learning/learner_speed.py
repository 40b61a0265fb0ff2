"""The cost of learning, as ratios within one run.

The comparison with MushroomRL needs the `benchmarks` extra. Only a smoke run goes without it.
"""

import argparse
import importlib.util
import time
from random import Random

import gymnasium as gym
import numpy as np
from scipy.linalg.blas import dtrsv
from threadpoolctl import threadpool_limits

from benchmarks.publish import publish
from benchmarks.tables import digits, grouped
from kernel_sarsa_nav.experiments.papers.methods import TABLE_1
from kernel_sarsa_nav.learning.encoding import BoxEncoding
from kernel_sarsa_nav.learning.expansion import KernelExpansion
from kernel_sarsa_nav.learning.kernel_sarsa import KernelSarsa, SarsaSettings
from kernel_sarsa_nav.simulation.environments.episodes import run_episode
from kernel_sarsa_nav.simulation.environments.play import learn_episode
from kernel_sarsa_nav.simulation.environments.tasks import MOUNTAIN_CAR

ROUNDS = 7  # the contenders take turns, so that they meet the same load
UPDATES, EPISODES = 1024, 50
WIDTHS, CAR = np.full(4, 0.15), "KernelSarsaNav/MountainCar-v0"


class NumpySarsa:
    """Algorithm 1 on a full dictionary, in NumPy and BLAS."""

    def __init__(self, expansion, settings):
        self.samples, self.settings = (expansion.samples / WIDTHS).T.copy(), settings
        self.factor = np.asfortranarray(np.linalg.cholesky(expansion.kernel(expansion.samples)))
        self.alpha, self.beta = np.zeros((2, 1, len(expansion.samples)))

    def update(self, point, column, target):
        offsets = self.samples - (point / WIDTHS)[:, None]
        k = np.exp(-np.einsum("ij,ij->j", offsets, offsets))
        err = self.alpha[column] @ k - target
        half = dtrsv(self.factor, k, lower=True)
        self.residual = 1 - half @ half
        self.beta[column] += dtrsv(self.factor, half, lower=True, trans=True)
        self.alpha -= self.settings.learning_rate * err * self.beta
        self.beta *= self.settings.discount * self.settings.trace_decay
        return err


def updating(samples, rounds):
    random = np.random.default_rng(0)
    expansion = KernelExpansion(random.random((samples, 4)), np.zeros((samples, 1)), WIDTHS)
    settings = SarsaSettings(budget=samples)
    learners = {
        "NumPy": NumpySarsa(expansion, settings),
        "compiled": KernelSarsa.resume(expansion, settings),
        "compiled, with `projection_interval` 32": KernelSarsa.resume(
            expansion, settings.updated({"projection_interval": 32})
        ),
    }
    points = list(random.random((UPDATES, 4)))

    def work(learner):
        for point in points:
            learner.update(point, 0, 1.0)
        return UPDATES

    times = microseconds({name: lambda _, x=x: work(x) for name, x in learners.items()}, rounds)
    np.testing.assert_allclose(learners["NumPy"].alpha.T, learners["compiled"].weights, atol=1e-5)
    return times


def ours_compiled(seed):
    learner, random = TABLE_1[0].learner(), np.random.default_rng(seed)
    return sum(run_episode(learner, MOUNTAIN_CAR, random).steps for _ in range(EPISODES))


def ours_through_gymnasium(seed):
    learner, env, random = TABLE_1[0].learner(), gym.make(CAR), Random(seed)
    encoding = BoxEncoding(CAR, MOUNTAIN_CAR.low, MOUNTAIN_CAR.high, MOUNTAIN_CAR.actions)
    return sum(learn_episode(learner, env, encoding, random).steps for _ in range(EPISODES))


def mushroom(seed):
    """Ten 10 × 10 tilings, on the same environment without its wrappers."""
    from mushroom_rl.algorithms.value import SARSALambdaContinuous
    from mushroom_rl.approximators.parametric import LinearApproximator
    from mushroom_rl.core import Core, Environment, MDPInfo
    from mushroom_rl.features import Features
    from mushroom_rl.features.tiles import Tiles
    from mushroom_rl.policy import EpsGreedy
    from mushroom_rl.utils import spaces
    from mushroom_rl.utils.parameters import Parameter

    env, box = gym.make(CAR).unwrapped, (MOUNTAIN_CAR.low, MOUNTAIN_CAR.high)

    class Car(Environment):
        def reset(self, state=None):
            return env.reset()[0]

        def step(self, action):
            return (*env.step(action[0])[:3], {})

    env.reset(seed=seed)
    car = Car(MDPInfo(spaces.Box(*box), spaces.Discrete(3), 0.9999, MOUNTAIN_CAR.max_steps))
    features = Features(tilings=Tiles.generate(10, [10, 10], *box))
    shapes = {"input_shape": (features.size,), "output_shape": (3,), "n_actions": 3}
    agent = SARSALambdaContinuous(
        car.info, EpsGreedy(0.0), LinearApproximator, Parameter(0.05), 0.7, features, shapes
    )
    Core(agent, car).learn(n_steps=4000, n_steps_per_fit=1, quiet=True)
    return 4000


def microseconds(contenders, rounds):
    """CPU time a step, the median of the rounds. Each contender returns how many steps it took."""
    times = {name: [] for name in contenders}
    for seed in range(rounds + 1):
        for name, work in contenders.items():
            started = time.process_time()
            steps = work(seed)
            times[name].append(1e6 * (time.process_time() - started) / steps)
    return {name: np.median(values[1:]) for name, values in times.items()}  # the first compiles


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--smoke", action="store_true", help="one round, to see that it runs")
    smoke = parser.parse_args().smoke
    rounds = 1 if smoke else ROUNDS
    car = (
        {}
        if smoke and not importlib.util.find_spec("mushroom_rl")
        else {"MushroomRL's tiles": mushroom}
    )
    car["ours, through Gymnasium"] = ours_through_gymnasium
    car["ours, with compiled episodes"] = ours_compiled
    groups = {
        "A whole step on mountain car": microseconds(car, rounds),
        "An update at 1,000 samples": updating(1000, rounds),
    }
    rows = [
        (group, name, digits(cost, 3), digits(next(iter(times.values())) / cost, 2))
        for group, times in groups.items()
        for name, cost in times.items()
    ]
    publish({"table": [("Work", "Learner", "µs", "Speed"), *grouped(rows)]})


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
