"""Functions from a Python file that the user names on the command line."""

import runpy
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from kernel_sarsa_nav.core.errors import InputError


class NamedFunction(NamedTuple):
    """A file, and the name of a function in it."""

    file: Path
    name: str

    @classmethod
    def parse(cls, text: str, default: str) -> "NamedFunction":
        """From `FILE:NAME`, or from `FILE` alone for the function named `default`."""
        file, _, name = text.rpartition(":")
        if not (file and name.isidentifier()):
            file, name = text, default
        return cls(Path(file).expanduser(), name)

    def load(self) -> Callable[[Any], float]:
        """Run the file, and return the function. Raises InputError."""
        if not self.file.is_file():
            raise InputError(f"there is no file {self.file}; name a Python file, as in mine.py")
        try:
            function = runpy.run_path(str(self.file)).get(self.name)
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f" at line {f.lineno}" for f in frames if f.filename == str(self.file)]
            cause = f"{type(error).__name__}{lines[-1] if lines else ''}: {error}"
            raise InputError(f"cannot run {self.file}: {' '.join(cause.split())}") from error
        if not callable(function):
            raise InputError(
                f"{self.file} has no function {self.name!r}; define it, "
                f"or name another as {self.file}:NAME"
            )
        return function
