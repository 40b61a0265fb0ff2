"""What training in Gazebo costs beyond bare physics, and whether resets drift or leak.

    ./run --gazebo python benchmarks/simulation/gazebo_speed.py [training] [resets]

Times are CPU time of all threads and processes, in rounds that take turns.
"""

import argparse
import os
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import rclpy
from diagnostic_msgs.msg import DiagnosticStatus

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.core.robot import BaseResponse, load_robot
from kernel_sarsa_nav.nodes import messages, topics
from kernel_sarsa_nav.nodes.bringup.arguments import LaunchArguments
from kernel_sarsa_nav.nodes.bringup.processes import NodeProcesses, private_network
from kernel_sarsa_nav.nodes.bringup.wiring import wire
from kernel_sarsa_nav.simulation.base import SUBSTEP
from kernel_sarsa_nav.simulation.gazebo import GazeboBase, casters
from kernel_sarsa_nav.simulation.gazebo.server import Server
from kernel_sarsa_nav.simulation.gazebo.world import complete_world, read_world
from kernel_sarsa_nav.training.loop import train
from kernel_sarsa_nav.training.sarsa_agent import SarsaAgent

ROUNDS, TICKS, RESETS = 5, 300, 1000
WATCH = 5.0  # s of wall time for which the nodes are timed
PATIENCE = 120.0  # s
ROBOT = load_robot("gazebo")


def timed(work):
    """CPU and wall seconds a tick."""
    cpu, wall = time.process_time(), time.perf_counter()
    work()
    return (time.process_time() - cpu) / TICKS, (time.perf_counter() - wall) / TICKS


def bare_physics():
    """The motors hold a steady arc; nothing is read or computed."""
    world = read_world(None)
    complete_world(world, SUBSTEP, obstacles=False, laser=False, gui=False)
    with closing(Server(world, SUBSTEP)) as server:
        for _ in range(50):
            rates = casters.joint_rates(0.4, 0.3, server.steering())
            server.drive(rates, SUBSTEP)
        rates[::3] = [0.0] * len(casters.CASTERS)
        while True:
            yield timed(lambda: server.drive(rates, TICKS * TICK))


def in_one_process():
    with closing(GazeboBase(ROBOT.base)) as base:
        agent = SarsaAgent.new(ROBOT.limits, steps=TICKS)
        while True:
            yield timed(lambda: train(agent, base))
            agent.schedule = agent.schedule.updated({"steps": agent.steps + TICKS})


def through_the_nodes():
    """The three processes start anew in each round, so that they are gone in the others' turns."""
    os.environ.update(private_network())
    rclpy.init()
    listener = rclpy.create_node("stopwatch")
    while True:
        with tempfile.TemporaryDirectory() as folder:
            out = f"{folder}/policy.npz"
            wiring = wire(LaunchArguments(robot="gazebo", mode="train", out=out))
            with NodeProcesses(wiring, Path(folder)) as nodes:
                for node in wiring.nodes:
                    nodes.start(node)
                before = reading(listener, nodes)
                ticks = 0
                while not ticks:
                    time.sleep(WATCH)
                    cpu, wall, ticks = reading(listener, nodes) - before
        yield cpu / ticks, wall / ticks


def reading(listener, nodes):
    """The nodes' CPU time, the wall time and the ticks so far. Listening longer would slow them."""
    heard, deadline = [], time.monotonic() + PATIENCE
    ear = listener.create_subscription(DiagnosticStatus, topics.DECISION, heard.append, 1)
    while not heard:
        nodes.check()
        if time.monotonic() > deadline:
            raise SystemExit(f"the learner made no decision in {PATIENCE:g} s")
        rclpy.spin_once(listener, timeout_sec=0.1)
    cpu = sum(sum(psutil.Process(node.pid).cpu_times()[:2]) for node in nodes.processes.values())
    now = cpu, time.perf_counter(), messages.read_decision(heard[-1]).time / TICK
    listener.destroy_subscription(ear)
    return np.array(now)


def training():
    ways = {way.__name__: way() for way in (bare_physics, in_one_process, through_the_nodes)}
    rounds = [{name: next(way) for name, way in ways.items()} for _ in range(ROUNDS)]
    for name, way in ways.items():
        way.close()
        cpu, wall = np.median([figures[name] for figures in rounds], axis=0)
        added = statistics.median(r[name][0] / r["bare_physics"][0] - 1 for r in rounds)
        print(
            f"{name:18} {1000 * cpu:5.2f} ms of CPU a tick, {added:+4.0%} on bare physics; "
            f"× real time: {TICK / cpu:4.1f} by CPU, {TICK / wall:4.1f} by the clock"
        )


def resets():
    """Each reset interrupts the same turn at speed, so every start and every end should agree."""
    start, starts, ends, memory = Pose(3.0, -2.0, 1.0), [], [], []
    with closing(GazeboBase(BaseResponse(delay=0.0, lag=0.0, noise=0.0))) as base:
        for _ in range(RESETS):
            base.reset(start)
            starts.append(base.true_state()[1:])
            base.command(0.5, 0.5)
            base.advance(2 * TICK)
            ends.append(base.true_state()[1:])
            memory.append(psutil.Process().memory_info().rss / 1e6)
    off = np.abs(np.array(starts) - (*start, 0.0, 0.0)).max()
    print(f"{RESETS} resets, in SI units: pose and speeds at most {off:.1e} from those asked for,")
    print(f"  and within {np.ptp(ends, axis=0).max():.1e} of each other after 0.2 s of driving")
    print(f"  memory: {memory[9]:.1f} MB after 10, {memory[-1]:.1f} MB after all")


if __name__ == "__main__":
    parts = {"training": training, "resets": resets}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=list(parts), help=" and ".join(parts))
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--smoke", action="store_true", help="briefly, to see that it runs")
    args = parser.parse_args()
    ROUNDS = args.rounds
    if args.smoke:
        ROUNDS, TICKS, RESETS, WATCH = 1, 10, 10, 1.0
    for part in args.parts:
        parts[part]()
