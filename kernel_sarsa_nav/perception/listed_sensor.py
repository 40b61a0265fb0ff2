"""One sensor of the robot file's `sensors` section: its readings, and whether they can be used."""

import math
from collections import deque

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.footprint import Footprint
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.records import Cause, Cloud, Fault, Scan
from kernel_sarsa_nav.core.sensors import CLOUD, LASER, TILTING_LASER, Sensor, mount_matrix
from kernel_sarsa_nav.estimation.motion_estimator import MotionEstimator
from kernel_sarsa_nav.perception import laser
from kernel_sarsa_nav.perception.beams import Beams, scan_ranges
from kernel_sarsa_nav.perception.depth import DepthReader
from kernel_sarsa_nav.perception.health import TOO_LATE, SensorHealth
from kernel_sarsa_nav.perception.memory import ObstacleMemory
from kernel_sarsa_nav.perception.rays import (
    FARTHEST,
    FINEST_BIN,
    MAX_POINTS,
    MOST_POINTS,
    NEAREST,
    Rays,
    cloud_bin,
    cloud_returns,
    scan_returns,
)
from kernel_sarsa_nav.perception.repetition import REPEATED, RepetitionCheck
from kernel_sarsa_nav.perception.seen_floor import SeenFloor
from kernel_sarsa_nav.perception.sight import NO_SIGHT, SightInDepth

LEAST_RETURNS = 0.01  # share of a reading's rays
LEVEL = math.cos(0.035)  # a laser within 2° of level sees one plane
MOST_SCANS = 6  # of a sweeping laser that one tick uses
COMPARED = 2000  # points of a cloud, that are compared with the last one's
SWEEP_TIME, LEAST_SWEEP = 6.0, 1.0  # s, in which a tilting laser must cover so many rad

SILENCE = "nothing has come from it"
SENSELESS = "its numbers make no sense"
BLIND = "it is blind or covered"
UNPLACED = "its place on the robot is unknown; give its pose in the robot file"


class ListedSensor:
    """Call `take` with each reading, and `update` once a tick.

    Attributes:
        health: Its fault names it.
        beams: This tick's, if it is a level laser.
        sight, depth_sight: As a level laser and in depth, as `perception.sight` describes.
    """

    def __init__(self, name: str, sensor: Sensor, guard: GuardSettings, floor: SeenFloor) -> None:
        self._sensor, self._title = sensor, f"sensor {name!r} on {sensor.topic}"
        self.health = SensorHealth(self._fault(SILENCE), guard.scan_timeout, same_clock=True)
        self._laser, self._depth = laser.LaserReader(guard), DepthReader(guard, floor)
        self._readings: deque[Scan | Cloud | str] = deque(
            maxlen=1 if sensor.type == CLOUD else MOST_SCANS
        )
        self._stamp = self._bin = self._plane = math.nan  # the last is a level laser's height
        self._pitches = np.full((2, round(100 * SWEEP_TIME)), np.nan)  # the latest, below stamps
        self._coverage = SightInDepth(sensor, Footprint(guard.footprint))
        self._repetition = RepetitionCheck()
        self.beams: Beams | None = None
        self.sight = self.depth_sight = NO_SIGHT

    def take(self, reading: Scan | Cloud | str) -> None:
        """Take a reading, or the reason why one that came is of no use."""
        self._readings.append(reading)

    def update(
        self, estimator: MotionEstimator, memory: ObstacleMemory, travelled: float
    ) -> Fault | None:
        """Put the tick's readings into `memory`. Returns what was wrong with them, if anything."""
        readings: list[Beams | Rays | str] = []
        while self._readings and not (readings and isinstance(readings[0], Beams)):
            readings.insert(0, self._read(self._readings.pop(), estimator))
        self._readings.clear()  # of a level laser, the newest scan is enough
        self.beams = next((each for each in readings if isinstance(each, Beams)), None)
        rays = [each for each in readings if isinstance(each, Rays)]
        for each in rays:
            each.base = estimator.pose_at(each.time)
        if self.beams is not None:
            self.beams.base = estimator.pose_at(self.beams.time)
            self._laser.record(self.beams, memory, estimator.uncertainty, travelled, self._plane)
            self.sight = self._laser.sight
        if not rays:
            problems = [each for each in readings if isinstance(each, str)]
            return None if self.beams else self._fault(problems[-1] if problems else SILENCE)
        self._depth.record(rays, memory, estimator.uncertainty)
        self.depth_sight = self._coverage.update(rays, estimator.odometry.pose)
        self._stamp = rays[-1].time
        if self._sensor.type == TILTING_LASER and not self._has_swept():
            return self._fault("it has not yet swept up and down")
        return None

    def _has_swept(self) -> bool:
        times, pitches = self._pitches
        return bool(np.ptp(pitches[np.abs(times - self._stamp) < SWEEP_TIME]) >= LEAST_SWEEP)

    def _fault(self, problem: str) -> Fault:
        return Fault(Cause.SCAN_SILENT, f"{self._title}: {problem}")

    def _read(self, reading: Scan | Cloud | str, estimator: MotionEstimator) -> Beams | Rays | str:
        if isinstance(reading, str):
            return reading
        if isinstance(reading, Cloud) != (self._sensor.type == CLOUD):
            return f"it is listed as a {self._sensor.type}, and gives a {type(reading).__name__}"
        try:
            own = () if reading.pose is None else reading.pose
            pose = np.array(own if len(own) else self._sensor.pose, float)
            time = float(reading.time)
            if not len(pose):
                return UNPLACED
            if pose.shape != (6,) or not (np.abs(pose).max() < FARTHEST and math.isfinite(time)):
                return SENSELESS
        except (TypeError, ValueError, OverflowError):
            return SENSELESS
        if self.health.is_late(estimator.odometry.time - time):
            return TOO_LATE
        mount, moving = mount_matrix(pose.tolist()), estimator.moving
        if isinstance(reading, Scan) and self._sensor.type == LASER and abs(mount[2, 2]) > LEVEL:
            return self._beams(reading, mount, moving)
        if time == self._stamp:
            return SILENCE
        if isinstance(reading, Cloud):
            return self._cloud_rays(reading, mount, moving)
        return self._scan_rays(reading, mount, moving)

    def _beams(self, scan: Scan, mount: Array, moving: bool) -> Beams | str:
        place = Pose(float(mount[0, 3]), float(mount[1, 3]), math.atan2(mount[1, 0], mount[0, 0]))
        beams, self._plane = self._laser.read(scan, place, mount[2, 2] < 0, moving), mount[2, 3]
        if isinstance(beams, Beams):
            return beams
        return SILENCE if beams is laser.SILENT else beams.reason.rpartition(": ")[2]

    def _scan_rays(self, scan: Scan, mount: Array, moving: bool) -> Rays | str:
        if (ranges := scan_ranges(scan)) is None or len(ranges) > MAX_POINTS:
            return SENSELESS
        if np.count_nonzero(ranges > 10 * NEAREST) < LEAST_RETURNS * len(ranges):
            return BLIND
        if self._repetition.is_stuck(ranges, moving):
            return REPEATED
        self._pitches[:, :-1] = self._pitches[:, 1:]
        self._pitches[:, -1] = float(scan.time), math.asin(-mount[2, 0])
        bin = min(max(FINEST_BIN, 1.5 * abs(scan.angle_increment)), 0.2)
        return Rays(float(scan.time), scan_returns(scan, ranges), mount, bin, planar=True)

    def _cloud_rays(self, cloud: Cloud, mount: Array, moving: bool) -> Rays | str:
        try:
            points = np.asarray(cloud.points)
            if points.ndim not in (2, 3) or points.shape[-1] != 3 or points.dtype.kind not in "fiu":
                return "its points are not rows of x, y and z"
        except ValueError:
            return "its points are not rows of x, y and z"
        if (count := points.size // 3) > MAX_POINTS:
            return f"it has {count:,} points, and the limit is {MAX_POINTS:,}"
        returns, sampled = cloud_returns(points), min(count, MOST_POINTS)
        if len(returns) <= LEAST_RETURNS * sampled:
            return BLIND
        run = points.reshape(-1, 3)[3 * count // 4 :][:COMPARED]  # low in the image, where floor is
        if self._repetition.is_stuck(np.abs(run).max(axis=1).astype(float), moving):
            return REPEATED
        self._bin = float(np.fmin(self._bin, cloud_bin(sampled)))
        return Rays(float(cloud.time), returns, mount, self._bin, planar=False)
