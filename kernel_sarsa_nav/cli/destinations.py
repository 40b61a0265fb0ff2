"""Checks, before any work, that a command's outputs can be written and would destroy no input."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from pathlib import Path

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import check_writable
from kernel_sarsa_nav.formats.maps import image_of_map


def check_destinations(
    outputs: Iterable[Path | None], inputs: Iterable[str | Path | None], bag: Path | None = None
) -> None:
    """`bag` is a new folder, which may hold the other outputs. None is a flag not given."""
    files = (file for name in filter(None, inputs) for file in _files_of(Path(name).expanduser()))
    taken = {_identity(file): "an input" for file in files}
    outputs = [output.expanduser() for output in (bag, *outputs) if output]
    for output in outputs:
        check_writable(output)
    folders = {folder for output in outputs for folder in output.resolve().parents}
    for output in outputs:
        identity = _identity(output)
        if role := taken.get(identity):
            raise InputError(f"{output} is also {role}; give another name")
        if output.resolve() in folders and not (bag and output is outputs[0]):
            raise InputError(f"{output} is also the folder of another output; give another name")
        taken[identity] = "another output"


def _files_of(path: Path) -> list[Path]:
    """A bag's files are inputs with it, and so is a map's image."""
    bag = path.parent if path.name == "metadata.yaml" else path
    if not bag.is_dir():
        with suppress(InputError):  # it is no map
            return [path, image_of_map(path)]
        return [path]
    from kernel_sarsa_nav.formats.bags.storage import is_part_of_bag  # only bags need rosbags

    return [path, *filter(is_part_of_bag, bag.glob("*"))]


def _identity(path: Path) -> Hashable:
    """The same for two names of one file, also on a disk that ignores case."""
    if not path.exists():
        return path.resolve()
    status = path.stat()
    return status.st_dev, status.st_ino
