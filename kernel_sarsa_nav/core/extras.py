"""The libraries that rosdep cannot install, and the one line that says how to get them."""

import shlex
from importlib.util import find_spec

import numpy as np

from kernel_sarsa_nav.core.errors import KsnavError

FOLDER = "~/ksnav-extras"
EXTRAS = {  # module: what needs it, and what to ask pip for
    "numba": ("training", "numba"),
    "rosbags": ("reading or writing a recording", "rosbags>=0.11.9"),
    "gymnasium": ("a Gymnasium task", "gymnasium>=1.0"),
}


class MissingExtraError(KsnavError, ImportError):
    """One of `EXTRAS` is not installed. The message ends with the command that gets it."""

    def __init__(self, module: str) -> None:
        purpose, _ = EXTRAS[module]
        super().__init__(f"{purpose} needs {module}; get it with: {install_command()}")
        self.name = module


def install_command() -> str:
    """A shell command that puts every missing extra in a folder of its own.

    NumPy is held at the version in use, because Ubuntu's SciPy crashes on a newer one.
    """
    missing = [wanted for module, (_, wanted) in EXTRAS.items() if find_spec(module) is None]
    packages = shlex.join([f"numpy=={np.__version__}", *missing])
    return (
        f"python3 -m pip install --target {FOLDER} {packages} "
        f"&& export PYTHONPATH={FOLDER}:$PYTHONPATH"
    )


def require(module: str) -> None:
    """Check that one of `EXTRAS` is installed, before long work that ends by needing it.

    Raises:
        MissingExtraError: It is not.
    """
    if find_spec(module) is None:
        raise MissingExtraError(module)
