"""Gazebo's Python bindings, whose module names depend on the release."""

import importlib
import os
import sys
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from kernel_sarsa_nav.core.errors import KsnavError

# gz.math must be imported first: gz.sim hands out its types.
RELEASES = {"Jetty": ("gz.math", "gz.sim"), "Harmonic": ("gz.math7", "gz.sim8")}
PREFIX = Path(sys.base_prefix)  # the conda environment, where Gazebo comes from conda-forge


class GazeboError(KsnavError):
    """Gazebo is missing, could not start, or has stopped simulating."""


class Bindings(NamedTuple):
    """Gazebo's Python modules, whose names differ between its releases."""

    release: str
    math: Any
    sim: Any


@cache
def load_bindings() -> Bindings:
    """Import the installed Gazebo. Raises `GazeboError` if there is none that works."""
    ogre = PREFIX / "lib" / "OGRE-Next"
    if ogre.is_dir():  # what activating the conda environment would set
        os.environ.setdefault("OGRE2_RESOURCE_PATH", str(ogre))
    for release, names in RELEASES.items():
        try:
            return Bindings(release, *map(importlib.import_module, names))
        except ModuleNotFoundError:
            continue
        except ImportError as error:
            raise GazeboError(
                f"Gazebo {release} is installed but does not load ({error}); "
                "`./run --gazebo COMMAND` installs a working one"
            ) from error
    raise GazeboError(
        "Gazebo's Python bindings are not installed; in a checkout, `./run --gazebo COMMAND` "
        "installs them from conda-forge (see docs/simulation.md for other ways)"
    )
