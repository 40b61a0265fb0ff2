"""ksnav sweep"""

import argparse
import shlex
from contextlib import closing
from pathlib import Path

from kernel_sarsa_nav.cli.destinations import check_destinations
from kernel_sarsa_nav.cli.output import add_json_flag, note, print_json, print_table, progress_bar
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.experiments.sweeps import workers
from kernel_sarsa_nav.experiments.sweeps.grid import ParameterSweep, read_sweep
from kernel_sarsa_nav.experiments.sweeps.results import Results, Row

SHOWN_ROWS = 10
EXIT_ALL_DIVERGED = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's flags."""
    parser.add_argument("file", type=Path, help="YAML: what to train, the seeds and the grid")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: sweep-NAME, of the file")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="local processes (default: all cores)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster instead")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> int:
    """Run the trials that are still missing, and rank the grid's settings."""
    if args.jobs is not None and args.jobs < 1:
        raise InputError(f"--jobs must be at least 1, not {args.jobs}")
    sweep = read_sweep(args.file)
    results = Results(sweep, args.out or Path(f"sweep-{args.file.stem}"))
    outputs = ("results.csv", "best.yaml", "trials/any.json")
    check_destinations([results.folder / name for name in outputs], [args.file])
    reused = results.finished
    if reused:
        note(f"{reused} trials were finished before")
    if results.pending:
        _run_pending(results, args.jobs, args.scheduler)
    rows = results.ranking()
    results.write_ranking(rows)
    best = results.write_best(rows)
    if args.json:
        counts = {"trials": results.finished, "reused": reused}
        print_json({**counts, "best": best and str(best), "ranking": rows})
    else:
        _print_best(sweep, rows)
    if best is None:
        note("Every trial diverged; lower learning_rate or trace_decay")
        return EXIT_ALL_DIVERGED
    words = [*sweep.target.train_arguments(), "--settings", str(best), "--out", "policy.npz"]
    note(f"All results are in {results.folder / 'results.csv'}. To train with the best settings:")
    note(f"  ksnav train {shlex.join(words)}")
    return 0


def _run_pending(results: Results, jobs: int | None, scheduler: str | None) -> None:
    if scheduler:
        finished = workers.on_cluster(results.pending, scheduler, note)
    else:
        finished = workers.on_this_machine(results.pending, jobs)
    total = results.finished + len(results.pending)
    try:
        with closing(finished), progress_bar("Trials", total) as progress:
            progress(results.finished)
            for trial, scores in finished:
                results.keep(trial, scores)
                progress(results.finished)
    except KeyboardInterrupt:
        note(f"{results.finished} of {total} trials are kept; the same command goes on from there")
        raise


def _with_error(row: Row, measure: str) -> str:
    error = row[f"{measure}_se"]  # a single seed has none
    return f"{row[measure]:.4g}" + ("" if error is None else f" ± {error:.2g}")


def _print_best(sweep: ParameterSweep, rows: list[Row]) -> None:
    wanted = dict.fromkeys(("arrived", sweep.rank_by, "samples"))
    measures = [name for name in wanted if name in rows[0]]
    cells = (
        [
            *(row["settings"][name] for name in sweep.varied),
            *(_with_error(row, m) if m in row else "" for m in measures),
            f"{row['diverged']} of {len(sweep.seeds)}",
        ]
        for row in rows[:SHOWN_ROWS]
    )
    print_table([*sweep.varied, *measures, "diverged"], cells)
