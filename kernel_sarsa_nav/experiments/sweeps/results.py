"""A sweep's folder: a file for each finished trial, the ranking, and the best settings."""

import csv
import io
import json
import math
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import yaml

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import atomic_write
from kernel_sarsa_nav.experiments.sweeps.grid import ParameterSweep
from kernel_sarsa_nav.experiments.sweeps.trials import Scores, Trial

VERSION = 1
HIGHER_IS_BETTER = ("return",)

Row = dict[str, Any]


class Results:
    """Trials are filed by what they are, so a grid that is edited keeps those it still has."""

    def __init__(self, sweep: ParameterSweep, folder: Path) -> None:
        self.sweep, self.folder = sweep, folder
        try:
            (folder / "trials").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {folder}: {error.strerror}") from error
        self.pending: list[Trial] = []
        self._scores: dict[str, Scores | None] = {}
        for candidate in sweep.candidates:
            for trial in sweep.trials(candidate):
                if self._path(trial).exists():
                    self._scores[trial.key] = read_scores(self._path(trial))
                else:
                    self.pending.append(trial)

    @property
    def finished(self) -> int:
        """How many trials have a result."""
        return len(self._scores)

    def keep(self, trial: Trial, scores: Scores | None) -> None:
        """Write a trial's result at once. `scores` is None if learning diverged."""
        record = {"version": VERSION, **trial.describe(), "scores": scores}
        _write(self._path(trial), json.dumps(record, indent=2) + "\n")
        self._scores[trial.key] = scores

    def ranking(self) -> list[Row]:
        """Best first: fewest divergences, then most arrivals, then the mean of `rank_by`."""
        name = self.sweep.rank_by
        sign = -1 if name in HIGHER_IS_BETTER else 1
        return sorted(
            map(self._row, self.sweep.candidates),
            key=lambda row: (row["diverged"], -row.get("arrived", 0), sign * row.get(name, 0)),
        )

    def write_ranking(self, rows: list[Row]) -> None:
        """Write results.csv."""
        stream = io.StringIO()
        columns = [*self.sweep.varied, *(name for name in rows[0] if name != "settings")]
        writer = csv.DictWriter(stream, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(row["settings"] | row for row in rows)
        _write(self.folder / "results.csv", stream.getvalue())

    def write_best(self, rows: list[Row]) -> Path | None:
        """None, and no file, if every trial diverged."""
        path = self.folder / "best.yaml"
        if rows[0]["diverged"] == len(self.sweep.seeds):
            path.unlink(missing_ok=True)
            return None
        settings = self.sweep.target.settings_file(rows[0]["settings"])
        _write(path, yaml.safe_dump(settings, sort_keys=False))
        return path

    def _row(self, candidate: dict[str, Any]) -> Row:
        outcomes = [self._scores[trial.key] for trial in self.sweep.trials(candidate)]
        sound = [scores for scores in outcomes if scores is not None]
        row: Row = {"settings": candidate, "diverged": len(outcomes) - len(sound)}
        for name in sound[0] if sound else ():
            values = [scores[name] for scores in sound]
            row[name] = fmean(values)
            row[f"{name}_se"] = stdev(values) / math.sqrt(len(values)) if values[1:] else None
        return row

    def _path(self, trial: Trial) -> Path:
        return self.folder / "trials" / f"{trial.key}.json"


def read_scores(path: Path) -> Scores | None:
    """A trial file's scores, or None if it diverged.

    Raises:
        InputError: The file is damaged, or of a newer format.
    """
    try:
        record = json.loads(path.read_bytes())
        if record["version"] == VERSION:
            scores = record["scores"]
            return None if scores is None else {name: float(scores[name]) for name in scores}
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged; delete it, and that trial runs again") from error
    raise InputError(f"{path} is of a newer format; upgrade kernel_sarsa_nav")


def _write(path: Path, text: str) -> None:
    with atomic_write(path) as stream:
        stream.write(text.encode())
