"""The end of a node's process."""

import signal
import subprocess
import sys

NODE_THAT_HANGS = """
import itertools
from kernel_sarsa_nav.nodes import process

class Hanging(process.ConfiguredNode):
    def __init__(self):
        super().__init__("hanging")
        self.finished = True

    def close(self):
        print("closed", flush=True)

    def destroy_node(self):
        any(itertools.repeat(False))  # native code that keeps the interpreter's lock

process.TEARDOWN_LIMIT = 1
process.run(Hanging, [])
"""


def test_node_whose_teardown_hangs_closes_and_then_ends(rig):
    command = [sys.executable, "-c", NODE_THAT_HANGS]
    done = subprocess.run(
        command, env=rig.nodes.environment, capture_output=True, text=True, timeout=120
    )
    assert (done.stdout, done.returncode) == ("closed\n", -signal.SIGALRM), done.stderr
