"""The half of `ksnav train` that --env selects."""

import argparse
from contextlib import closing
from pathlib import Path

from kernel_sarsa_nav.cli.output import progress_bar
from kernel_sarsa_nav.errors import InputError
from kernel_sarsa_nav.files import read_yaml_mapping
from kernel_sarsa_nav.navigation.policy import Policy
from kernel_sarsa_nav.simulation.environments.spaces import open_environment
from kernel_sarsa_nav.simulation.environments.training import GymSettings, GymTrainee


def train_environment(args: argparse.Namespace) -> Policy:
    if args.preset not in (None, "default"):
        raise InputError("presets are for driving; with --env, give a --settings file")
    changes = read_yaml_mapping(Path(args.settings)) if args.settings else {}
    if args.steps is not None:
        changes["steps"] = args.steps
    with closing(open_environment(args.env)) as env:
        if args.resume:
            trainee = GymTrainee.resume(env, Policy.load(args.resume), changes, args.seed)
        else:
            trainee = GymTrainee.new(env, GymSettings().updated(changes), args.seed or 0)
        with progress_bar(f"Training on {args.env}", trainee.settings.steps) as progress:
            return trainee.train(Path(args.out), progress)
