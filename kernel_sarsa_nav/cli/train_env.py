"""The half of `ksnav train` that --env selects."""

import argparse
from contextlib import closing

from kernel_sarsa_nav.cli.output import note, progress_bar
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import read_yaml_mapping
from kernel_sarsa_nav.learning.encoding import BoxEncoding
from kernel_sarsa_nav.simulation.environments.spaces import open_environment
from kernel_sarsa_nav.simulation.environments.training import GymAgent, GymSettings
from kernel_sarsa_nav.task.policy import Policy


def train_environment(args: argparse.Namespace) -> Policy:
    """Train on a Gymnasium environment, for `ksnav train --env`."""
    if args.preset not in (None, "default") or args.robot:
        raise InputError("presets and robots are for driving; give a Gymnasium task --settings")
    changes = read_yaml_mapping(args.settings) if args.settings else {}
    if args.steps is not None:
        changes["steps"] = args.steps
    resumed, name = Policy.load(args.resume) if args.resume else None, args.env
    if not name and resumed and isinstance(resumed.task, BoxEncoding):
        name = resumed.task.environment.rpartition(":")[2]  # a file never picks what is imported
    with closing(open_environment(name)) as env:
        if resumed:
            agent = GymAgent.resume(env, resumed, changes, args.seed)
        else:
            agent = GymAgent.new(env, GymSettings().updated(changes), args.seed or 0)
        try:
            with progress_bar(f"Training on {name}", agent.settings.steps) as progress:
                policy = agent.train(args.out, progress)
        except KeyboardInterrupt:
            note(f"Saved {args.out} at step {agent.steps}; go on with --resume {args.out}")
            raise
    if agent.best_return is not None:
        episodes = agent.settings.check_episodes
        note(f"Best mean return over {episodes} greedy episodes: {agent.best_return:.4g}")
    return policy
