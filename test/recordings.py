"""Makes bags for the tests: lists of (time received, topic, message), saved in any format."""

import numpy as np
from rosbags import rosbag1, rosbag2

from kernel_sarsa_nav.core.records import Status
from kernel_sarsa_nav.formats.bags.storage import standard_types
from kernel_sarsa_nav.formats.bags.writing import (
    odometry_message,
    path_message,
    transform_message,
    twist_message,
)
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.scene import start_pose

EPOCH = 1_700_000_000  # s on the recorder's clock; the robot's own clock starts at STAMP
STAMP = 100.0
CORNER = np.array([[0.0, 0.0], [2.0, 0.0], [2.0, 1.5]])


def make(kind, *fields):
    return standard_types().types[kind](*fields)


def header(time, frame=""):
    return odometry_message(time, frame, "", (0.0,) * 5).header


def odometry(time, x, y=0.0, yaw=0.0, v=0.0, omega=0.0, stamp=None, topic="/odom"):
    stamp = STAMP + time if stamp is None else stamp
    return time, topic, odometry_message(stamp, "odom", "base_link", (x, y, yaw, v, omega))


def command(time, linear, angular=0.0, topic="/cmd_vel"):
    return time, topic, twist_message(linear, angular)


def plan(time, poses, frame="odom", topic="/plan"):
    return (
        time,
        topic,
        path_message(STAMP + time, frame, np.array(poses, float, ndmin=2)[: len(poses)]),
    )


def transform(time, parent, child, pose, topic="/tf"):
    return time, topic, transform_message(STAMP + time, parent, child, pose)


def straight(seconds=4.0, start=0.0, x=0.0, y=0.0, topic="/odom"):
    """At 0.5 m/s along x, with odometry at 20 Hz."""
    times = np.arange(round(seconds * 20) + 1) / 20
    return [odometry(start + t, x + t / 2, y, v=0.5, topic=topic) for t in times]


def driven(driver, poses=CORNER, response=None, seed=0, start=0.0, each_tick=None):
    """As a real robot's topics: odometry at 100 Hz, and each command 3 ms late and sent twice."""
    base, rested = BuiltinBase(response, seed), 0
    base.reset(start_pose(poses))
    driver.follow(poses)
    messages = [plan(start, poses)]
    for step in range(6000):
        time, state = start + step / 100, base.true_state()
        messages.append(odometry(time, *state[1:]))
        if step % 10 == 0:
            messages += each_tick(time, state) if each_tick else []
            answer = driver.step(*state)
            messages += [command(time + late, *answer[:2]) for late in (0.003, 0.053)]
            base.command(*answer[:2])
            rested += answer.status in (Status.ARRIVED, Status.FAILED)
            if rested > 12:
                break
        base.advance(0.01)
    return messages


def save(path, messages, storage="sqlite3", compression="none"):
    """`storage` is sqlite3, mcap or ros1."""
    types, ros1, connections = standard_types(), storage == "ros1", {}
    if ros1:
        writer = rosbag1.Writer(path)
        writer.chunk_threshold = 8000
        if compression != "none":
            writer.set_compression(writer.CompressionFormat[compression.upper()])
    else:
        plugin = rosbag2.StoragePlugin[storage.upper()]
        writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
        mode = rosbag2.CompressionMode[compression.upper()]
        writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
    with writer:
        for time, topic, message in sorted(messages, key=lambda item: item[0]):
            kind = message.__msgtype__
            if topic not in connections:
                store = standard_types(ros1)
                connections[topic] = writer.add_connection(topic, kind, typestore=store)
            data = types.serialize_cdr(message, kind)
            data = types.cdr_to_ros1(data, kind) if ros1 else data
            writer.write(connections[topic], EPOCH * 10**9 + round(time * 1e9), data)
    return path
