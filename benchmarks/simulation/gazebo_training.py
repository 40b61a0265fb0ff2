"""Scores policies in Gazebo on unseen point goals and routes, and plots their learning curves.

    ./run --gazebo python benchmarks/simulation/gazebo_training.py [POLICY...] [--pursuit]

The physics step is training's, 10 ms; `ksnav evaluate` takes five times as long at 2 ms.
"""

import argparse
from contextlib import closing
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.core.resources import SHIPPED_POLICY
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.evaluation import comparison, routes
from kernel_sarsa_nav.evaluation.baselines import PursuitSettings
from kernel_sarsa_nav.simulation.robots import open_base

ROBOT = load_robot("gazebo")


def summary(runs_of, plans):
    with closing(open_base(ROBOT)) as base:
        runs = list(runs_of(ROBOT, base, plans))
    return comparison.summarise(comparison.rows_of(runs, ROBOT.limits))


def plot_curves(policies, path):
    figure = Figure(figsize=(8, 2.6), layout="constrained")
    success, samples = figure.subplots(1, 2)
    for policy in policies:
        curve, label = policy.training["curve"], f"seed {policy.training['seed']}"
        success.plot(curve["steps"], [100 * share for share in curve["success"]], label=label)
        samples.plot(curve["steps"], curve["samples"])
    success.set(ylabel="Practice arrivals, %", ylim=(0, 103))
    samples.set(ylabel="Stored samples", ylim=(0, 1.1 * samples.get_ylim()[1]))
    success.legend(frameon=False)
    for axes in (success, samples):
        axes.set(xlabel="Steps in Gazebo", xlim=(0, None))
        axes.locator_params(nbins=5)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("policies", nargs="*", type=Path, default=[SHIPPED_POLICY])
    parser.add_argument("--goals", type=int, default=100)
    parser.add_argument("--routes", type=int, default=20)
    parser.add_argument("--pursuit", action="store_true", help="score pure pursuit too")
    parser.add_argument("--curves", type=Path)
    parser.add_argument("--smoke", action="store_true", help="one goal, to see that it runs")
    args = parser.parse_args()
    if args.smoke:
        args.goals, args.routes = 1, 0
    policies = {path: Policy.load(path) for path in args.policies}
    if args.curves:
        plot_curves(policies.values(), args.curves)
    tasks = {"goals": routes.point_goals(args.goals), "routes": routes.mixed_routes(args.routes)}
    controllers = {
        f"{path}, {len(policy.expansion.samples)} samples": partial(comparison.policy_runs, policy)
        for path, policy in policies.items()
    }
    if args.pursuit:
        controllers["pure pursuit"] = partial(comparison.pursuit_runs, PursuitSettings())
    for label, runs_of in controllers.items():
        print(label)
        for name, plans in tasks.items():
            if plans:
                line = "{arrivals}/{runs} arrived, {mean_time_s:.2f} s"
                if name == "routes":
                    line += ", RMS {mean_rms_m:.4f} m, worst {worst_m:.4f} m"
                    line += ", steering {mean_steering_change_rad_s2:.3f} rad/s²"
                print(f"  {name}:", line.format(**summary(runs_of, plans)), flush=True)


if __name__ == "__main__":
    main()
