"""Checks, before any work, that a command's output files would destroy nothing it needs."""

from collections.abc import Iterable
from pathlib import Path

from kernel_sarsa_nav.errors import InputError
from kernel_sarsa_nav.evaluation.bags.storage import is_part_of_bag


def check_destinations(outputs: Iterable[Path | None], inputs: Iterable[str | Path | None]) -> None:
    """None stands for a flag that was not given. A bag's files are inputs with it."""
    taken: dict[Path, str] = {}
    for name in filter(None, inputs):
        path = Path(name).expanduser()
        bag = path.parent if path.name == "metadata.yaml" else path
        for file in (path, *filter(is_part_of_bag, bag.glob("*"))):
            taken[file.resolve()] = "an input"
    for output in filter(None, outputs):
        if role := taken.get(output.resolve()):
            raise InputError(f"{output} is also {role}; give another name")
        if output.is_dir():
            raise InputError(f"{output} is a folder; name a file")
        taken[output.resolve()] = "another output"
