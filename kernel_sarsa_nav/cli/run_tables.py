"""What `ksnav evaluate` prints of its runs."""

from pathlib import Path

from kernel_sarsa_nav.cli.output import note, print_table
from kernel_sarsa_nav.cli.visits import print_visits, stops_in_words, visits_in_words
from kernel_sarsa_nav.core.run import Run
from kernel_sarsa_nav.evaluation.comparison import LEARNED, Row
from kernel_sarsa_nav.evaluation.drive import TIMEOUT


def print_mission(run: Run, row: Row) -> None:
    """A mission's visits and totals, under its policy's name if several are compared."""
    if run.controller != LEARNED:
        print(f"\n{run.controller}")
    print_visits(run.visits)
    print(
        f"\n{visits_in_words(run)}; {row['distance_m']:.1f} m in {row['time_s']:.1f} s. "
        f"Contacts: {run.contacts}, {run.contacts_at_fault} at fault. Stops: {stops_in_words(run)}."
    )
    if run.status == TIMEOUT:
        note("The time was up before the mission's end.")


def print_runs(rows: list[Row], summary: dict[str, Row]) -> None:
    """A table of the runs, and one of each controller's totals."""
    print_table(
        ("Plan", "Controller", "Status", "Time s", "RMS cm", "Worst cm", "Goal cm"),
        (
            (
                Path(row["plan"]).name,
                row["controller"],
                row["status"],
                f"{row['time_s']:.1f}",
                *_centimetres(row, "cross_track_rms_m", "cross_track_max_m", "goal_error_m"),
            )
            for row in rows
        ),
    )
    print()
    print_table(
        ("All plans", "Arrived", "Time s", "RMS cm", "Worst cm", "Steering rad/s²", "Contacts"),
        (
            (
                controller,
                f"{total['arrivals']}/{total['runs']}",
                f"{total['mean_time_s']:.2f}",
                *_centimetres(total, "mean_rms_m", "worst_m"),
                f"{total['mean_steering_change_rad_s2']:.2f}",
                total["contacts"],
            )
            for controller, total in summary.items()
        ),
    )
    for row in rows:
        if row["stops"]:
            note(f"Stopped on {run_name(row)}: {row['stops']}")


def _centimetres(row: Row, *figures: str) -> list[str]:
    return [f"{100 * row[figure]:.1f}" for figure in figures]


def run_name(row: Row) -> str:
    """A policy's run in a message: its plan, and its policy if several are compared."""
    plan, controller = row["plan"], row["controller"]
    return str(plan) if controller == LEARNED else f"{plan} with {controller}"
