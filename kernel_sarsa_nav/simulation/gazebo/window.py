"""Gazebo's window, which is a process of its own."""

import os
import shutil
import signal
import subprocess
import weakref
from contextlib import suppress

from kernel_sarsa_nav.resources import WORLDS
from kernel_sarsa_nav.simulation.gazebo.bindings import PREFIX, GazeboError


class Window:
    """Follows the PR2 in this process's server. Closing it leaves the run going."""

    def __init__(self) -> None:
        if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            raise GazeboError("Gazebo's window needs a display; set DISPLAY, or run without gui")
        path = os.pathsep.join([str(PREFIX / "bin"), *os.get_exec_path()])
        if (gz := shutil.which("gz", path=path)) is None:
            raise GazeboError("Gazebo's window needs the `gz` command, which is not on PATH")
        process = subprocess.Popen(
            [gz, "sim", "-g", "--gui-config", str(WORLDS / "window.config")],
            env={**os.environ, "PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            start_new_session=True,  # `gz` is a script that may start further processes
        )
        self.close = weakref.finalize(self, _end, process)


def _end(process: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)  # it has nothing to save
    process.wait()
