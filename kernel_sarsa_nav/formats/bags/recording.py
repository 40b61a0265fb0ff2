"""What a bag says of a drive: odometry, commands and plans, as arrays on one clock."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import yaw_of_quaternion
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.run import Stop, Visit
from kernel_sarsa_nav.formats.bags.columns import BATCH, Columns
from kernel_sarsa_nav.formats.bags.decisions import (
    read_decision,
    reason_in,
    stops_of,
    timed_by,
    times_made,
)
from kernel_sarsa_nav.formats.bags.storage import Bag, Topic
from kernel_sarsa_nav.formats.bags.timeline import Timeline, pose_jumps
from kernel_sarsa_nav.formats.messages import read_visit

ROUTE_SPACING = 0.05  # m; finer than this, a route is only the jitter of a standing robot


class PlanMessage(NamedTuple):
    """A Path, at its time on the recording's clock."""

    time: float  # s
    frame: str
    poses: Array  # (N, 2) or (N, 3); none at all cancels the plan


@dataclass(frozen=True, eq=False)
class Recording:
    """Times are seconds from the first odometry sample, as `Timeline` counts them."""

    messages: int  # of odometry, with those that are left out below
    frames: tuple[str, str]  # the odometry's frame, and its child frame
    odometry: Array  # (T, 6): time, x, y, yaw, v, ω; finite, and rising in time
    stamps: Array  # (T,) s, as the robot gave them
    received: Array  # (T,) s after `epoch`, on the recorder's clock
    epoch: int  # s
    time_jumps: NDArray[np.intp]  # the samples just after each jump
    pose_jumps: NDArray[np.intp]
    commands: Array  # (C, 3): time, linear, angular
    command_arrivals: Array  # (C,) s; later than those times, where it is known by how much
    plans: list[PlanMessage]
    decisions: Array  # s; the ticks of our own learner node, if it ran
    stops: list[Stop]  # of our own nodes or simulated runs
    stops_recorded: bool  # if not, the robot may have stopped any number of times
    visits: list[Visit]  # of our own missions

    def distance(self) -> float:
        """Metres driven, without the jumps of the pose."""
        steps = np.hypot(*np.diff(self.odometry[:, 1:3], axis=0).T)
        return float(np.delete(steps, self.pose_jumps - 1).sum())


def read_recording(
    bag: Bag,
    odometry: Topic,
    commands: Topic | None = None,
    plans: Topic | None = None,
    decisions: Topic | None = None,
    visits: Topic | None = None,
    status: Topic | None = None,
    guard: GuardSettings | None = None,
    simulated_stops: Topic | None = None,
) -> Recording:
    """One pass over those topics. It keeps about 100 bytes for each odometry sample.

    `decisions`, `visits` and `status` are our own nodes'. `guard` says what a jump of the pose is.
    `simulated_stops` is the topic that `write_bag` gives a run's stops.

    Raises:
        InputError: No odometry message is finite.
    """
    columns = {topic: Columns(bag, topic) for topic in (odometry, commands) if topic}
    paths, decided, visited, reported = [], [], [], []
    for topic, received, data in bag.messages(
        [*columns, *filter(None, (plans, decisions, visits, status, simulated_stops))]
    ):
        if (target := columns.get(topic)) is not None:
            target.received.append(received)
            target.pending.append(data)
            if len(target.pending) == BATCH:
                target.flush()
        elif (message := bag.decode(topic, data)) and topic == plans:
            stamp = message.header.stamp
            times = (*divmod(received, 10**9), stamp.sec, stamp.nanosec)
            paths.append((times, message.header.frame_id, poses_of_path(message)))
        elif message and topic == status:
            reported.append(((*divmod(received, 10**9), 0, 0), reason_in(message.data)))
        elif message and topic == simulated_stops:
            when = (*divmod(received, 10**9), 0, 0)
            reported += [(when, ""), (when, message.data)]  # each is a new stop
        elif message and topic == visits:
            with suppress(KeyError, ValueError):
                if math.isfinite((visit := read_visit(message)).time):
                    visited.append(((*divmod(received, 10**9), visit.time, 0), visit))
        elif message and (decision := read_decision(message)):
            decided.append(((*divmod(received, 10**9), decision.stamp, 0), decision))

    rows = columns[odometry].finish()
    count = len(rows)
    rows = _usable(rows, odometry, bag)
    epoch, origin = rows[0, 0], rows[0, 2]  # whole seconds; taking them off keeps nanoseconds

    def clocks(table: Array) -> tuple[Array, Array]:
        return table[:, 0] - epoch + table[:, 1] / 1e9, table[:, 2] - origin + table[:, 3] / 1e9

    timeline = Timeline(*clocks(rows))
    x, y, qx, qy, qz, qw, v, omega = rows[:, 4:].T
    states = np.column_stack([timeline.times, x, y, _yaw(qx, qy, qz, qw), v, omega])
    sent = columns[commands].finish() if commands else np.empty((0, 6))
    heard, planned, ended, told = (
        np.reshape([item[0] for item in items], (-1, 4))
        for items in (decided, paths, visited, reported)
    )
    arrivals, plan_times, ticks, visit_times = (
        timeline.place(*clocks(table)) for table in (sent, planned, heard, ended)
    )
    made_at = times_made(ticks, timeline.on_arrival(clocks(heard)[0]))
    made = np.column_stack([made_at, np.reshape([each[1:3] for _, each in decided], (-1, 2))])
    stops = stops_of(
        zip(made_at.tolist(), (decision.reason for _, decision in decided), strict=True),
        zip(
            timeline.on_arrival(clocks(told)[0]).tolist(), (why for _, why in reported), strict=True
        ),
    )
    first = columns[odometry].first
    return Recording(
        messages=count,
        frames=(first.header.frame_id, first.child_frame_id),
        odometry=states,
        stamps=rows[:, 2] + rows[:, 3] * 1e-9,
        received=clocks(rows)[0],
        epoch=int(epoch),
        time_jumps=timeline.jumps,
        pose_jumps=pose_jumps(states, guard or GuardSettings()),
        commands=timed_by(made, np.column_stack([arrivals, sent[:, 4:]])),
        command_arrivals=arrivals,
        plans=[PlanMessage(time, *path[1:]) for time, path in zip(plan_times, paths, strict=True)],
        decisions=ticks,
        stops=stops,
        stops_recorded=bool(decided or reported),
        visits=[
            v._replace(time=t) for t, (_, v) in zip(visit_times.tolist(), visited, strict=True)
        ],
    )


def route_of(states: Array) -> Array:
    """(N, 3) x, y and yaw along rows of time, x, y, yaw, …, from the first to the last."""
    poses = states[:, 1:4].tolist()
    route = poses[:1]
    for pose in poses:
        if math.dist(pose[:2], route[-1][:2]) >= ROUTE_SPACING:
            route.append(pose)
    return np.array([*route[:-1], poses[-1]])


def _usable(rows: Array, topic: Topic, bag: Bag) -> Array:
    """Without samples that are not finite, and without those that only repeat a stamp."""
    finite = (np.abs(rows[:, 4:]) < 1e9).all(axis=1)
    if not finite.any():
        cause = f"no message on {topic.name} in {bag.path} holds a finite pose and twist"
        raise InputError("; ".join([cause, *bag.notes]))
    if not finite.all():
        bag.notes.append(f"{(~finite).sum():,} odometry samples are not finite and were left out")
        rows = rows[finite]
    if len(rows) > 1 and (rows[:, 2:4] == rows[0, 2:4]).all():
        bag.notes.append("the odometry's stamps never change; the recorder's clock is used instead")
        rows[:, 2:4] = rows[:, :2]
    fresh = np.r_[True, (rows[1:, 2] != rows[:-1, 2]) | (rows[1:, 3] != rows[:-1, 3])]
    if not fresh.all():
        bag.notes.append(f"{(~fresh).sum():,} odometry samples repeat a stamp and were left out")
        rows = rows[fresh]
    return rows


def _yaw(*quaternions: Array) -> Array:
    return np.nan_to_num(list(map(yaw_of_quaternion, *(part.tolist() for part in quaternions))))


def poses_of_path(path: Any) -> Array:
    """As in the nodes, there is no final yaw if the orientations were left unset."""
    poses = [stamped.pose for stamped in path.poses]
    points = np.array([(pose.position.x, pose.position.y) for pose in poses]).reshape(-1, 2)
    turns = np.array([(q.x, q.y, q.z, q.w) for q in (pose.orientation for pose in poses)])
    if not poses or not turns[-1].any() or (len(poses) > 1 and (turns == (0, 0, 0, 1)).all()):
        return points
    return np.column_stack([points, _yaw(*turns.T)])
