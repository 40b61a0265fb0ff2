"""Gazebo's window, which is a process of its own."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.resources import WORLDS
from kernel_sarsa_nav.simulation.gazebo.bindings import PREFIX, GazeboError


class Window:
    """A view of this process's server. Closing it leaves the run going."""

    def __init__(self) -> None:
        if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            raise GazeboError("Gazebo's window needs a display; set DISPLAY, or run without gui")
        path = os.pathsep.join([str(PREFIX / "bin"), *os.get_exec_path()])
        if shutil.which("gz", path=path) is None:
            raise GazeboError("Gazebo's window needs the `gz` command, which is not on PATH")
        self._environment = {**os.environ, "PATH": path}
        self._folder = tempfile.TemporaryDirectory()
        self._process: subprocess.Popen[bytes] | None = None

    def open_once(self, robot: Pose) -> None:
        """Look from above and behind the robot, which may stand far from the origin."""
        if self._process is not None:
            return
        x, y = robot.to_parent(-3.0, 0.0)
        template = (WORLDS / "window.config").read_text()
        config = Path(self._folder.name) / "window.config"
        config.write_text(template.format(x=x, y=y, yaw=robot.yaw))
        self._process = subprocess.Popen(
            ["gz", "sim", "-g", "--gui-config", str(config)],
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            start_new_session=True,  # `gz` is a script that may start further processes
        )

    def close(self) -> None:
        """Close the window, if it was opened."""
        if self._process is not None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)  # it has nothing to save
            self._process.wait()
        self._folder.cleanup()
