"""Both papers' presets on the bundled plans, with each change to Table 1 also tried alone."""

from functools import partial
from statistics import fmean

from benchmarks.learning.trainings import SMOKE, arguments, trained
from benchmarks.parallel import in_parallel
from benchmarks.publish import publish
from benchmarks.tables import DRIVING, arrivals, span
from benchmarks.tracking.conditions import ROBOT, total
from kernel_sarsa_nav import Navigator
from kernel_sarsa_nav.core.resources import PLANS
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.task.presets import TABLE_1

PRINTED_INPUTS = {"features": TABLE_1.task.features, "widths": TABLE_1.task.widths}
TRAININGS = {
    "`--preset paper`": {"preset": "paper"},
    "but with Table 1's ε": {"preset": "paper", "tolerance": TABLE_1.learner.tolerance},
    "but with the unit cube": {"preset": "paper", **PRINTED_INPUTS},
    "`--preset svr`": {"preset": "svr"},
    "The default preset": {},
}
PAPERS = ("`--preset paper`", "`--preset svr`")
FEWER = 3  # seeds for the other rows
FIGURES = ("RMS cm", "Time s", "Steering")
HEADERS = ("Training", "Seeds that drive all", "Arrived", *FIGURES, "Samples", "CPU s")


def scores(seed, settings, plans):
    """The summary of one policy's plans, with its samples and its training's CPU seconds."""
    policy, seconds = trained(ROBOT, seed, settings)
    summary = total(partial(Navigator, policy), plans)
    return summary | {"samples": len(policy.expansion.samples), "seconds": seconds}


def row(label, summaries):
    """The figures of driving span the seeds that arrived everywhere."""
    whole = [own for own in summaries if own["arrivals"] == own["runs"]]
    figures = [
        span([own[key] * scale for own in whole], ".2f" if name == "Steering" else ".1f")
        if whole
        else ""
        for name, (key, scale) in DRIVING.items()
        if name in FIGURES
    ]
    samples = span([own["samples"] for own in summaries], ",d")
    seconds = round(fmean(own["seconds"] for own in summaries))
    return (
        label,
        f"{len(whole)} of {len(summaries)}",
        arrivals(summaries),
        *figures,
        samples,
        seconds,
    )


def main():
    args = arguments(__doc__, seeds=5).parse_args()
    files = sorted(PLANS.glob("*.csv"))[: 1 if args.smoke else None]
    plans = {file.stem: read_plan(file).poses for file in files}
    table = [HEADERS]
    for label, settings in TRAININGS.items():
        count = 1 if args.smoke else args.seeds if label in PAPERS else min(args.seeds, FEWER)
        budget = SMOKE if args.smoke else {}
        cases = [(args.first_seed + seed, settings | budget, plans) for seed in range(count)]
        table.append(row(label, list(in_parallel(scores, cases, args.jobs))))
    publish({"table": table})


if __name__ == "__main__":
    main()
