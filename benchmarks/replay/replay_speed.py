"""Time and memory of `ksnav replay` on a long bag, beside bare passes of rosbags.

The bag holds laps of a square, each with its own plan in `map`: odometry at 100 Hz, commands and
transforms at 20 Hz, and 0.4 MB of camera images a second. An hour takes 1.7 GB of disk.
"""

import argparse
import json
import math
import os
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from rosbags import rosbag2

from benchmarks.publish import publish
from kernel_sarsa_nav.cli.output import print_table
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.evaluation.baselines import PurePursuit
from kernel_sarsa_nav.formats.bags import topics, writing
from kernel_sarsa_nav.formats.bags.recording import read_recording
from kernel_sarsa_nav.formats.bags.storage import TF, Topic, open_bag, standard_types
from kernel_sarsa_nav.simulation.builtin import BuiltinBase

LAP = 36  # s
SQUARE = np.array([[0, 0, 0], [3, 0, 0], [3, 3, 0], [0, 3, 0], [0, 0, 0]], dtype=float)
READ = (
    Topic("/odom", topics.ODOMETRY),
    Topic("/cmd_vel", topics.TWIST),
    Topic("/plan", topics.PATH),
)
STAMP_AT = {topics.ODOMETRY: 4, topics.PATH: 4, TF: 8}  # byte
ROUNDS = 3
KSNAV = "from kernel_sarsa_nav.cli.main import main; main()"


def lap() -> Iterator[tuple[float, str, Any]]:
    types, base, driver = standard_types().types, BuiltinBase(), PurePursuit(Limits())
    driver.follow(SQUARE)
    plan = writing.path_message(0.0, "map", SQUARE)
    pixels = np.random.default_rng(0).integers(256, size=200_000, dtype=np.uint8)
    image = types["sensor_msgs/msg/CompressedImage"](plan.header, "jpeg", pixels)
    yield 0.0, "/plan", plan
    for step in range(100 * LAP):
        now, *state = base.odometry()
        yield now, "/odom", writing.odometry_message(now, "odom", "base_footprint", state)
        if step % 10 == 0:
            command = driver.step(*base.odometry())[:2]
            base.command(*command)
        if step % 5 == 0:
            yield now, "/cmd_vel", writing.twist_message(*command)
            yield now, "/tf", writing.transform_message(now, "map", "odom", (0.0, 0.0, 0.0))
        if step % 50 == 0:
            yield now, "/camera", image
        base.advance(0.01)


def write(folder: Path, laps: int, storage: str) -> None:
    types = standard_types()
    messages = [
        (round(now * 1e9), topic, m.__msgtype__, bytearray(types.serialize_cdr(m, m.__msgtype__)))
        for now, topic, m in lap()
    ]
    plugin = rosbag2.StoragePlugin[storage.upper()]
    with rosbag2.Writer(folder, version=9, storage_plugin=plugin) as writer:
        kinds = {topic: kind for _, topic, kind, _ in messages}
        connections = {t: writer.add_connection(t, k, typestore=types) for t, k in kinds.items()}
        for number in range(laps):
            for offset, topic, kind, data in messages:
                now = (1 + number * LAP) * 10**9 + offset
                if kind in STAMP_AT:
                    struct.pack_into("<II", data, STAMP_AT[kind], *divmod(now, 10**9))
                writer.write(connections[topic], now, bytes(data))


def bare_pass(folder: Path, decode: bool) -> None:
    types, names = standard_types(), {topic.name for topic in READ}
    with rosbag2.Reader(folder) as reader:
        for connection, _, data in reader.messages(
            [c for c in reader.connections if c.topic in names]
        ):
            if decode:
                types.deserialize_cdr(data, connection.msgtype)


def our_pass(folder: Path) -> None:
    with open_bag(folder) as bag:
        read_recording(bag, *READ)


def cpu_time(work: Callable[[], None]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def whole_replay(folder: Path, laps: int) -> tuple[float, float]:
    """CPU seconds and peak MB of the command, with the policy and the fit."""
    words = [sys.executable, "-c", KSNAV, "replay", str(folder), "--json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        found = json.load(process.stdout)
        _, _, usage = os.wait4(process.pid, 0)
    if len(found["runs"]) != laps or not found["policy"]:
        raise SystemExit(f"{len(found['runs'])} runs of {laps}; notes: {found['notes']}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--storage", choices=("mcap", "sqlite3"), default="mcap")
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--smoke", action="store_true", help="two laps, to see that it runs")
    args = parser.parse_args()
    tenth = 1 if args.smoke else max(round(args.minutes * 6 / LAP), 1)
    factor = 2 if args.smoke else 10
    with TemporaryDirectory() as scratch:
        bags = {laps: Path(scratch, f"laps{laps}") for laps in (1, tenth, factor * tenth)}
        for laps, folder in bags.items():
            write(folder, laps, args.storage)
        # First, because a child's peak memory starts from this process's own.
        whole = {laps: whole_replay(folder, laps) for laps, folder in bags.items()}
        long, raw, ours = bags[factor * tenth], math.inf, math.inf
        for _ in range(ROUNDS):
            raw = min(raw, cpu_time(lambda: bare_pass(long, decode=False)))
            ours = min(ours, cpu_time(lambda: our_pass(long)))
        decoded = cpu_time(lambda: bare_pass(long, decode=True))
    (one, _), (short, _), (full, memory) = whole[1], whole[tenth], whole[factor * tenth]
    start_up = one - (full - one) / (factor * tenth - 1)
    rows = [
        ("Reading, over a pass that decodes", f"{ours / decoded:.2f} ({ours:.1f} s)"),
        ("Reading, over a pass that only fetches bytes", f"{ours / raw:.2f}"),
        ("Whole command", f"{full:.1f} s, {memory:.0f} MB"),
        (f"{factor} times the length", f"{full / short:.1f} times the time"),
        ("The same, without start-up", f"{(full - start_up) / (short - start_up):.1f}"),
    ]
    print_table(("", ""), rows)
    publish(
        {"cpu_s": f"{full:.0f}", "memory_mb": f"{memory:.0f}", "over_fetching": f"{ours / raw:.1f}"}
    )


if __name__ == "__main__":
    main()
