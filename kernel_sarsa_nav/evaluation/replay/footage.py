"""What a report needs to play a recording back: its scans, its map, and a mission as one run."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from kernel_sarsa_nav.core.arrays import Points
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.frames import FrameError, frame_name
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.records import Scan
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.run import SCAN_PERIOD, PlannedRoute, Run
from kernel_sarsa_nav.evaluation.plan_view import plan_view
from kernel_sarsa_nav.evaluation.replay.surroundings import Surroundings
from kernel_sarsa_nav.evaluation.replay.ticks import Tick
from kernel_sarsa_nav.formats.bags import topics
from kernel_sarsa_nav.formats.bags.recording import Recording
from kernel_sarsa_nav.formats.bags.storage import Bag, Topic
from kernel_sarsa_nav.formats.bags.timeline import INSTANT
from kernel_sarsa_nav.formats.messages import read_grid
from kernel_sarsa_nav.missions.executor import ARRIVED

MAX_SCANS = 8000  # past which every other is dropped, so that memory stays flat


class Footage:
    """Give it every tick of a recording, after `surroundings` has caught up with it."""

    def __init__(self, recording: Recording, surroundings: Surroundings, robot: Robot) -> None:
        self._recording, self._surroundings, self._robot = recording, surroundings, robot
        self._frame = frame_name(recording.plans[-1].frame) if recording.plans else ""
        self._states: list[tuple[float, ...]] = []
        self._scans: list[Scan] = []
        self._others: list[Points] = []
        self._period = SCAN_PERIOD
        self._laser: tuple[float, ...] = robot.interface.laser_pose

    def add(self, tick: Tick) -> None:
        """Keep the pose if there is a mission, and now and then the newest scan."""
        if self._recording.visits:
            with suppress(FrameError):
                located = self._surroundings.tree.locate(self._frame, tick.odometry)
                self._states.append((tick.time, *located[1:]))
        last = self._scans[-1].time if self._scans else -math.inf
        if tick.time + INSTANT >= last + self._period and (seen := self._surroundings.scan()):
            scan, self._laser, upside_down = seen
            age, sign = tick.odometry.time - scan.time, -1 if upside_down else 1
            time = tick.time - age if abs(age) < SCAN_PERIOD else tick.time  # else another clock
            angles = sign * scan.angle_min, sign * scan.angle_increment
            self._scans.append(Scan(time, scan.ranges.astype(np.float32), *angles, *scan[4:6]))
            self._others.append(plan_view(self._surroundings.feed.readings, self._robot))
            if len(self._scans) > MAX_SCANS:
                self._scans, self._others = self._scans[::2], self._others[::2]
                self._period *= 2

    def runs(self, scored: Sequence[Run]) -> list[Run]:
        """The scored runs with their scans and outline, after the whole of any mission."""
        runs = scored
        if self._states:
            runs = [self._mission(), *(replace(run, is_leg=True) for run in scored)]
        outline, times = self._robot.guard.footprint, [scan.time for scan in self._scans]
        spans = (np.searchsorted(times, run.states[[0, -1], 0] - INSTANT) for run in runs)
        return [
            replace(
                run,
                scans=tuple(self._scans[first:last]),
                other_returns=tuple(self._others[first:last]),
                laser_pose=self._laser,
                footprint=outline,
            )
            for run, (first, last) in zip(runs, spans, strict=True)
        ]

    def _mission(self) -> Run:
        recording = self._recording
        routes = tuple(
            PlannedRoute(time, poses)
            for time, frame, poses in recording.plans
            if (frame_name(frame) == self._frame or len(poses) == 0) and np.isfinite(poses).all()
        )
        made = all(visit.status == ARRIVED for visit in recording.visits)
        status, states = "arrived" if made else "not_arrived", np.array(self._states)
        run = Run("mission", "recorded", status, None, states, recording.commands)
        return replace(run, routes=routes, visits=tuple(recording.visits))


def recorded_map(bag: Bag, odometry: Topic) -> tuple[OccupancyGrid | None, str]:
    """The last map on the `map` topic, and its frame."""
    if topic := topics.topic_named(bag, "map", topics.GRID, odometry):
        last = b""
        for _, _, data in bag.messages([topic]):
            last = data
        try:
            if message := bag.decode(topic, last):
                return read_grid(message), frame_name(message.header.frame_id)
        except InputError as error:
            bag.notes.append(f"the map on {topic.name} is left out: {error}")
    return None, ""
