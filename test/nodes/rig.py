"""Real node processes on a private ROS domain, and a probe node to talk to them with."""

import fcntl
import os
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import rclpy
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions

from kernel_sarsa_nav.nodes.bringup.arguments import LaunchArguments
from kernel_sarsa_nav.nodes.bringup.processes import NodeProcesses, private_network
from kernel_sarsa_nav.nodes.bringup.specs import NodeSpec, Wiring
from kernel_sarsa_nav.nodes.bringup.wiring import wire

DOMAINS = range(215, 233)
TIMEOUT = 180.0  # s; only a failing test waits this long, even on a loaded machine


def claim_domain(stack):
    """One that no other test on this machine is using."""
    while True:
        for domain in DOMAINS:
            lock = Path(tempfile.gettempdir(), f"ksnav-{os.getuid()}-domain-{domain}").open("w")  # noqa: SIM115
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                lock.close()
            else:
                stack.enter_context(lock)
                return domain
        time.sleep(0.5)


class Rig:
    """A context manager. `variables` are added to the nodes' environment."""

    def __init__(self, logs, variables=None):
        self._stack = stack = ExitStack()
        domain = claim_domain(stack)
        network = private_network() | {"ROS_DOMAIN_ID": str(domain), "ROS_LOG_DIR": str(logs)}
        network["ROS_HOME"] = str(logs)
        os.environ.update(network)
        self.variables = network | (variables or {})
        self._context = rclpy.Context()
        rclpy.init(args=[], context=self._context, signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(self._context.shutdown)
        self.node = rclpy.create_node(
            "probe", context=self._context, start_parameter_services=False
        )
        stack.callback(self.node.destroy_node)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self.nodes = stack.enter_context(NodeProcesses(Wiring([]), Path(logs), self.variables))
        self._clients = {}

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._stack.close()

    def start(self, executable, **parameters):
        self.nodes.start(NodeSpec(executable, parameters))

    def launch(self, without=(), lockstep=False, parameters=None, **arguments):
        """What `ros2 launch` would start; `parameters` adds some, by node."""
        self.nodes.wiring = wire(LaunchArguments(**arguments), lockstep)
        for node in self.nodes.wiring.nodes:
            if node.executable not in without:
                extra = (parameters or {}).get(node.executable, {})
                self.start(node.executable, **(node.parameters | extra))

    def add_node(self, name):
        """Another node of the test's own, which spins with the probe."""
        node = rclpy.create_node(name, context=self._context)
        self._stack.callback(node.destroy_node)
        self._executor.add_node(node)
        return node

    def process(self, name):
        return self.nodes.processes[name]

    def log(self, name):
        return self.nodes.log(name)

    def listen(self, kind, topic, qos=1000):
        """A list that grows while the rig waits."""
        heard = []
        self.node.create_subscription(kind, topic, heard.append, qos)
        return heard

    def publisher(self, kind, topic, qos=10, listeners=1):
        publisher = self.node.create_publisher(kind, topic, qos)
        self.wait_until(lambda: publisher.get_subscription_count() >= listeners)
        return publisher

    def call(self, kind, service, **fields):
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
        client = self._clients[service]
        self.wait_until(client.service_is_ready)
        # The way back may not be matched yet, and then the answer is lost.
        for _ in range(10):
            answer = client.call_async(kind.Request(**fields))
            if self.spin(TIMEOUT / 10, answer.done):
                return answer.result()
        raise AssertionError(f"{service} does not answer{self._logs()}")

    def set_parameter(self, node, name, value):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        return self.call(SetParameters, f"{node}/set_parameters", parameters=parameters).results[0]

    def spin(self, seconds, until=lambda: False):
        deadline = time.monotonic() + seconds
        while not (met := until()) and time.monotonic() < deadline:
            self._executor.spin_once(timeout_sec=0.02)
        return met

    def wait_until(self, condition, timeout=TIMEOUT):
        met = self.spin(timeout, lambda: condition() or self._crashed())
        assert met, f"timed out{self._logs()}"
        assert not self._crashed() or condition(), f"a node has failed{self._logs()}"

    def wait_for_log(self, name, text, count=1, timeout=TIMEOUT):
        self.wait_until(lambda: self.log(name).count(text) >= count, timeout)

    def _crashed(self):
        return any((process.poll() or 0) > 0 for process in self.nodes.processes.values())

    def _logs(self):
        return "".join(f"\n--- {name}\n{self.log(name)[-2000:]}" for name in self.nodes.processes)
