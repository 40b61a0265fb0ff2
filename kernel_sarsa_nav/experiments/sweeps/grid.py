"""The sweep file: what is trained, on which seeds, and the grid of settings."""

import math
from contextlib import closing
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import read_yaml_mapping
from kernel_sarsa_nav.core.robot import bundled_robots, load_robot
from kernel_sarsa_nav.core.settings import Declaration
from kernel_sarsa_nav.experiments.sweeps.trials import Driving, GymTask, Target, Trial
from kernel_sarsa_nav.simulation.environments.spaces import open_environment, shape_of

MAX_TRIALS = 100_000
KEYS = ("env", "robot", "preset", "seeds", "episodes", "rank_by", "fixed", "grid")
SEED = Declaration(0, "a training seed", limits=(0, 2**31))
SEED_COUNT = Declaration(3, "seeds 0, 1, …", limits=(1, MAX_TRIALS))
EPISODES = Declaration(20, "episodes or plans that score a trial", limits=(1, 1000))


@dataclass(frozen=True)
class ParameterSweep:
    """A sweep file, checked and expanded into its combinations of settings."""

    target: Target
    seeds: list[int]
    rank_by: str
    varied: list[str]  # the names in the grid
    candidates: list[dict[str, Any]]  # each holds the fixed settings too

    def trials(self, candidate: dict[str, Any]) -> list[Trial]:
        """One trial of a candidate for each seed."""
        return [Trial(self.target, candidate, seed) for seed in self.seeds]


def read_sweep(path: Path) -> ParameterSweep:
    """Checks every setting, so that a slip shows before the first trial and not hours later."""
    content = read_yaml_mapping(path)
    try:
        for key in content:
            if key not in KEYS:
                raise InputError(f"unknown key {key!r}; choose from {', '.join(KEYS)}")
        target, seeds = _target(content, path.parent), _seeds(content.get("seeds"))
        ranking = Declaration(target.measures[0], "what decides", choices=target.measures)
        rank_by = ranking.check("rank_by", content.get("rank_by", ranking.default))
        fixed = target.checked(_section(content, "fixed"))
        grid = _grid(_section(content, "grid"), fixed, target)
        count = len(seeds) * math.prod(map(len, grid.values()))
        if count > MAX_TRIALS:
            raise InputError(f"{count:,} trials exceed the limit of {MAX_TRIALS:,}; thin the grid")
        rows = product(*grid.values())
        candidates = [target.checked(fixed | dict(zip(grid, row, strict=True))) for row in rows]
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return ParameterSweep(target, seeds, rank_by, list(grid), candidates)


def _target(content: dict[str, Any], folder: Path) -> Target:
    episodes = EPISODES.check("episodes", content.get("episodes", EPISODES.default))
    if "env" in content:
        if "robot" in content or "preset" in content:
            raise InputError("env trains without a robot or a preset; drop them or env")
        with closing(open_environment(str(content["env"]))) as env:
            shape_of(env)
        return GymTask(str(content["env"]), episodes)
    name = str(content.get("robot", "builtin"))
    if name not in bundled_robots():
        name = str(folder / Path(name).expanduser())
    robot = load_robot(name)
    if robot.simulator.startswith("gazebo"):
        raise InputError(f"a sweep drives the built-in base, and the robot {name} names Gazebo")
    return Driving(name, robot, str(content.get("preset", "default")), episodes)


def _seeds(seeds: Any) -> list[int]:
    if isinstance(seeds, list) and seeds:
        return _distinct("seeds", [SEED.check("a seed", seed) for seed in seeds])
    return list(range(SEED_COUNT.default if seeds is None else SEED_COUNT.check("seeds", seeds)))


def _section(content: dict[str, Any], name: str) -> dict[str, Any]:
    section = {} if content.get(name) is None else content[name]
    if not isinstance(section, dict):
        raise InputError(f"{name} must hold indented 'name: value' lines, not {section!r}")
    return section


def _grid(section: dict[str, Any], fixed: dict[str, Any], target: Target) -> dict[str, list[Any]]:
    if not section:
        raise InputError("nothing varies; under grid, add lines such as 'trace_decay: [0.4, 0.8]'")
    grid = {}
    for name, values in section.items():
        if name in fixed:
            raise InputError(f"{name} is under both fixed and grid; keep one")
        if not isinstance(values, list) or not values:
            raise InputError(f"under grid, {name} needs a list such as [1, 2], not {values!r}")
        grid[name] = _distinct(name, [target.checked(fixed | {name: v})[name] for v in values])
    return grid


def _distinct(name: str, values: list[Any]) -> list[Any]:
    seen = set()
    for value in map(repr, values):
        if value in seen:
            raise InputError(f"{name} lists {value} twice")
        seen.add(value)
    return values
