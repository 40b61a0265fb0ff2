"""The libraries that rosdep cannot install, and the one line that says how to get them."""

import re
import shlex
from importlib import metadata
from importlib.util import find_spec

import numpy as np

from kernel_sarsa_nav.core.errors import KsnavError

FOLDER = "~/ksnav-extras"
EXTRAS = {  # library: what needs it, and the oldest version that will do
    "numba": ("training", (0, 55)),
    "rosbags": ("reading or writing a recording", (0, 11, 9)),
    "gymnasium": ("a Gymnasium task", (1, 0)),
    "joblib": ("running trials side by side", (1, 4)),
}


class MissingExtraError(KsnavError, ImportError):
    """One of `EXTRAS` is absent or too old. The message ends with the command that gets it."""


def missing_extra(library: str) -> MissingExtraError:
    """The error to raise for want of one of `EXTRAS`."""
    purpose, _ = EXTRAS[library]
    message = f"{purpose} needs {_requirement(library)}; get it with: {install_command()}"
    return MissingExtraError(message)


def require(library: str) -> None:
    """Check one of `EXTRAS` without importing it, as before long work that ends by needing it.

    Raises:
        MissingExtraError: It is absent or too old.
    """
    if not _usable(library):
        raise missing_extra(library)


def install_command() -> str:
    """A shell command that puts every missing extra in a folder of its own.

    NumPy is held at the version in use, because Ubuntu's SciPy crashes on a newer one.
    """
    missing = [_requirement(library) for library in EXTRAS if not _usable(library)]
    packages = shlex.join([f"numpy=={np.__version__}", *missing])
    return (
        f"python3 -m pip install --target {FOLDER} {packages} "
        f"&& export PYTHONPATH={FOLDER}:$PYTHONPATH"
    )


def _requirement(library: str) -> str:
    return f"{library}>={'.'.join(map(str, EXTRAS[library][1]))}"


def _usable(library: str) -> bool:
    if find_spec(library) is None:
        return False
    version = tuple(map(int, re.findall(r"\d+", metadata.version(library))))
    return version >= EXTRAS[library][1]
