"""The ROS 1 side of a test, on loopback: Debian's rosmaster, its mux, and a simulated PR2."""

import json
import socket
import subprocess
import threading
import xmlrpc.client
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

PYTHON = "/usr/bin/python3"
MUX = Path("/usr/lib/topic_tools/mux")
PACKAGES = (
    "python3-rospy python3-rosmaster python3-geometry-msgs python3-nav-msgs python3-sensor-msgs "
    "python3-tf2-msgs python3-topic-tools topic-tools"
)


def installed():
    imports = "import rospy, rosmaster, nav_msgs.msg, sensor_msgs.msg, tf2_msgs.msg, topic_tools"
    return MUX.exists() and subprocess.run([PYTHON, "-Ic", imports]).returncode == 0


class Ros1Robot:
    """A context that ends what it starts. `wait_until` waits for a condition, or fails."""

    def __init__(self, logs, wait_until):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.uri = f"http://127.0.0.1:{self.port}"
        self._variables = {"ROS_MASTER_URI": self.uri, "ROS_IP": "127.0.0.1", "ROS_HOME": str(logs)}
        self._log, self._wait_until = Path(logs, "ros1.txt"), wait_until
        self.processes = {}
        self.events = defaultdict(list)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill(*self.processes)

    def start(self):
        self.start_master()
        self.start_pr2()

    def start_master(self):
        self._start("master", PYTHON, "-I", "/usr/bin/rosmaster", "--core", "-p", str(self.port))
        self._wait_until(self.graph)

    def start_pr2(self):
        program = Path(__file__).with_name("simulated_pr2.py")
        process = self._start("pr2", PYTHON, "-I", "-Wignore", program, stdout=subprocess.PIPE)
        threading.Thread(target=self._read, args=(process.stdout,), daemon=True).start()
        self.do("mute")

    def start_mux(self):
        """As pr2_navigation's teleop.xml does."""
        topics = "base_controller/command", "/navigation/cmd_vel", "/teleop/cmd_vel"
        self._start("mux", MUX, *topics, "__name:=cmd_vel_mux", "mux:=cmd_vel_mux")
        self._wait_until(lambda: "/teleop/cmd_vel" in self.graph()["subscribers"])

    def select(self, topic):
        """As the joystick's dead man's button does."""
        command = [PYTHON, "-I", MUX.with_name("mux_select"), "cmd_vel_mux", topic]
        subprocess.run(command, env=self._variables, check=True, capture_output=True)

    def kill(self, *names):
        for name in names:
            process = self.processes.pop(name)
            process.kill()
            process.stdin.close()
            process.wait()

    def do(self, *order):
        """Have the simulated PR2 call one of its methods."""
        done, pipe = len(self.events["done"]), self.processes["pr2"].stdin
        pipe.write(json.dumps(order).encode() + b"\n")
        pipe.flush()
        self._wait_until(lambda: len(self.events["done"]) > done)

    def graph(self):
        """The nodes of each topic, by role; None while the master does not answer."""
        with suppress(OSError), xmlrpc.client.ServerProxy(self.uri) as master:
            publishers, subscribers, _ = master.getSystemState("/test")[2]
            return {"publishers": dict(publishers), "subscribers": dict(subscribers)}
        return None

    @property
    def state(self):
        return self.events["state"][-1]

    @property
    def commands(self):
        return self.events["command"]

    def _start(self, name, *command, stdout=None):
        with self._log.open("ab") as log:
            self.processes[name] = subprocess.Popen(
                command,
                env=self._variables,
                stdin=subprocess.PIPE,
                stdout=stdout or log,
                stderr=log,
            )
        return self.processes[name]

    def _read(self, pipe):
        with pipe:
            for event in map(json.loads, pipe):
                self.events[event["event"]].append(event)
