"""CPU time to reach 95% of point goals, against Stable-Baselines3's DQN and PPO on one core.

Needs the `benchmarks` extra. With --tune, it searches for a learner's settings instead.
"""

import argparse
import contextlib
import math
import os
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from random import Random
from statistics import fmean, median
from typing import NamedTuple

import yaml
from threadpoolctl import threadpool_limits

from benchmarks.learning import racers
from benchmarks.learning.race_plot import plot_race
from benchmarks.publish import ROOT, publish
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.evaluation.routes import FIRST_TEST_SEED
from kernel_sarsa_nav.learning.kernel_sarsa import DivergenceError

LEARNERS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
FIRST_CHECK = 200  # steps


class Rules(NamedTuple):
    goals: range  # their seeds
    misses: int  # that are allowed
    spacing: float  # each check comes after this many times the steps of the last
    limit: float  # CPU seconds


RACE = Rules(range(FIRST_TEST_SEED, FIRST_TEST_SEED + 100), 5, 1.15, 60.0)
TUNING = Rules(range(25), 1, 1.3, 5.0)


class Referee:
    """The `check` of one training. Its clock starts at the first step and stops for checks."""

    def __init__(self, rules):
        self.rules, self._env, self._due, self._start = rules, racers.make_env(), FIRST_CHECK, None
        self.seconds, self.steps, self.numbers, self.drives = math.inf, math.inf, math.inf, []

    def __call__(self, steps, act, numbers):
        if self._start is None:
            self._start = time.process_time()
        if steps < self._due:
            return False
        spent = time.process_time() - self._start
        if spent > self.rules.limit:
            return True
        if drives := self._drives(act):
            self.seconds, self.steps, self.numbers, self.drives = spent, steps, numbers, drives
        self._due, self._start = steps * self.rules.spacing, time.process_time() - spent
        return bool(drives)

    def _drives(self, act):
        """The seconds to each goal reached; none if too many are missed."""
        drives = []
        for tried, seed in enumerate(self.rules.goals, 1):
            observation, info, ticks = self._env.reset(seed=seed)[0], {}, 0
            while not info:
                observation, *_, info = self._env.step(act(observation))
                ticks += 1
            if info["is_success"]:
                drives.append(ticks * TICK)
            if tried - len(drives) > self.rules.misses:
                return []
        return drives


def race(name, settings, seed, rules):
    module = racers if hasattr(racers, name) else import_module("benchmarks.learning.deep_racers")
    referee = Referee(rules)
    with contextlib.suppress(DivergenceError):
        getattr(module, name)(seed, referee, **settings)
    return referee


def tune(name, trials):
    """Random settings, or a few changes to the best so far; the better ones get more seeds."""
    random, space = Random(f"{name} {trials}"), LEARNERS[name]["search"]

    def score(settings, best):
        rules, seconds = TUNING._replace(limit=min(2.5 * best, TUNING.limit)), []
        while len(seconds) < 5 and (
            not seconds or fmean(seconds) < best * (1 + 0.6 / len(seconds))
        ):
            seconds.append(
                min(race(name, settings, len(seconds), rules).seconds, 1.5 * rules.limit)
            )
        print(f"{fmean(seconds):.2f} s on {len(seconds)} seeds: {settings}", flush=True)
        return fmean(seconds)

    chosen = LEARNERS[name]["settings"]
    best = score(chosen, math.inf)
    for _ in range(trials):
        keys = random.sample(list(space), 3)
        settings = chosen | {key: random.choice(space[key]) for key in keys}
        if (seconds := score(settings, best)) < best:
            chosen, best = settings, seconds
    print(f"Best, {best:.2f} s: {chosen}")


def race_figures(results):
    """Medians, by learner. A training that never gets there counts as infinitely long."""
    table = [
        (
            "Learner",
            "Got there",
            "CPU s",
            "Ratio",
            "Steps",
            "Numbers in the model",
            "Time to a goal, s",
        )
    ]
    seconds = {name: median(run.seconds for run in runs) for name, runs in results.items()}
    ratios = {name: f"{each / seconds['kernel_sarsa']:.0f}" for name, each in seconds.items()}
    for name, runs in results.items():
        passed = [run for run in runs if run.drives]
        table.append(
            (
                LEARNERS[name]["label"],
                f"{len(passed)}/{len(runs)}",
                f"{seconds[name]:.2f}",
                ratios[name],
                f"{median(run.steps for run in runs):,.0f}",
                f"{median(run.numbers for run in runs):,.0f}",
                f"{median(fmean(run.drives) for run in passed):.1f}" if passed else "",
            )
        )
    return {"table": table, "dqn_ratio": ratios.get("dqn")}


def start_up(with_theirs):
    """What the race leaves out, each in a new process: imports, set-up and compiling."""
    ours = "from kernel_sarsa_nav.learning.kernel_sarsa import *; import gymnasium; "
    ours += "KernelSarsa([1] * 5, 1, SarsaSettings())"
    theirs = "from stable_baselines3 import DQN; DQN('MlpPolicy', 'CartPole-v1')"
    cases = {"compiling_s": ours, "start_up_s": ours, "sb3_start_up_s": theirs}
    figures = dict.fromkeys(cases)
    with tempfile.TemporaryDirectory() as cache:
        for name, code in list(cases.items())[: 3 if with_theirs else 2]:
            before, variables = sum(os.times()[2:4]), os.environ | {"NUMBA_CACHE_DIR": cache}
            subprocess.run([sys.executable, "-c", code], env=variables, check=True)
            figures[name] = f"{sum(os.times()[2:4]) - before:.1f}"
    return figures


def smoke():
    names = [name for name in LEARNERS if hasattr(racers, name) or find_spec("stable_baselines3")]
    rules = TUNING._replace(goals=range(2), limit=0.2)
    results = {name: [race(name, LEARNERS[name]["settings"], 0, rules)] for name in names}
    publish(race_figures(results) | start_up("dqn" in names))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=15)
    parser.add_argument("--plot", type=Path, metavar="PNG")
    parser.add_argument("--tune", choices=LEARNERS)
    parser.add_argument("--trials", type=int, default=30)
    parser.add_argument("--smoke", action="store_true", help="a moment of each installed learner")
    args = parser.parse_args()
    if args.smoke:
        smoke()
        return
    if args.tune:
        tune(args.tune, args.trials)
        return

    results = {name: [] for name in LEARNERS}
    for seed in range(FIRST_TEST_SEED, FIRST_TEST_SEED + args.seeds):
        for name, learner in LEARNERS.items():  # in turns, so that all meet the same load
            results[name].append(race(name, learner["settings"], seed, RACE))
    stored = publish(race_figures(results) | start_up(with_theirs=True))
    if stored or args.plot:
        by_label = {LEARNERS[name]["label"]: runs for name, runs in results.items()}
        plot_race(args.plot or ROOT / "docs" / "images" / "race.png", by_label)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
