"""Starts wired nodes as separate processes, without `ros2 launch`."""

import os
import random
import signal
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from kernel_sarsa_nav.core.errors import KsnavError
from kernel_sarsa_nav.nodes import local_network, node_environment
from kernel_sarsa_nav.nodes.bringup.specs import NodeSpec, Wiring

KSNAV = "import sys; from kernel_sarsa_nav.cli.main import main; sys.exit(main())"
STOP_TIME = 20.0  # s for a node to save and end, before it is killed


def private_network() -> dict[str, str]:
    """Variables that keep ROS traffic on this machine, and away from its usual domain."""
    return local_network() | {"ROS_DOMAIN_ID": str(random.SystemRandom().randint(30, 99))}


class NodeProcesses:
    """A context that ends all it has started. Each node's output goes to a file in `logs`."""

    def __init__(self, wiring: Wiring, logs: Path, variables: Mapping[str, str] | None = None):
        self.wiring, self._logs = wiring, logs
        self.environment = {**os.environ, **node_environment(), "ROS_LOG_DIR": str(logs)}
        self.environment.update(variables or {})
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, node: NodeSpec) -> None:
        """Start `node`, which must be one of ours."""
        arguments = ["node", node.executable, *self.wiring.ros_arguments(node)]
        with self._log_file(node.executable).open("wb") as log:
            self.processes[node.executable] = subprocess.Popen(
                [sys.executable, "-c", KSNAV, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                env=self.environment,
            )

    def log(self, name: str) -> str:
        """All that the node with this executable has written."""
        return self._log_file(name).read_text(encoding="utf-8", errors="replace")

    def check(self) -> None:
        """Raises with the last words of a node that has failed."""
        for name, process in self.processes.items():
            if (process.poll() or 0) < 0:
                raise KsnavError(f"the {name} died: {signal.strsignal(-process.returncode)}")
            if process.returncode:
                last = (self.log(name).strip().splitlines() or [""])[-1].removeprefix("ksnav: ")
                raise KsnavError(f"the {name} ended with status {process.returncode}: {last}")

    def stop(self) -> None:
        """End every node, and wait for it."""
        for process in self.processes.values():
            process.send_signal(signal.SIGTERM)
        for process in self.processes.values():
            try:
                process.wait(STOP_TIME)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()

    def __enter__(self) -> "NodeProcesses":
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _log_file(self, name: str) -> Path:
        return self._logs / f"{name}.txt"
