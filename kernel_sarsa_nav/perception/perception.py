"""Odometry and sensors in; the robot's motion, its obstacles and the health of both out."""

import math
from functools import partial

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.footprint import BODY_PADDING, Footprint
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.marks import Marks
from kernel_sarsa_nav.core.people import NOBODY, People
from kernel_sarsa_nav.core.records import TICK, Cause, Cloud, Fault, Odometry, Scan
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.sensors import LASER_HEIGHT
from kernel_sarsa_nav.estimation.learned_base import LearnedBase
from kernel_sarsa_nav.estimation.map_fit import View
from kernel_sarsa_nav.estimation.motion_estimator import MotionEstimator
from kernel_sarsa_nav.perception.beams import Beams
from kernel_sarsa_nav.perception.health import RECOVERY_TICKS, SensorHealth
from kernel_sarsa_nav.perception.laser import LATE, SILENT, LaserReader
from kernel_sarsa_nav.perception.listed_sensor import ListedSensor
from kernel_sarsa_nav.perception.memory import MAX_RADIUS, ObstacleMemory
from kernel_sarsa_nav.perception.overhangs import left_behind
from kernel_sarsa_nav.perception.seen_floor import SeenFloor
from kernel_sarsa_nav.perception.sight import shared_sight

MOST_PATCHES = 250  # of a tick's scans, that are fitted to a map
TIDYING_PERIOD = 10  # ticks
WALKING = 1.1  # m/s at which what moves is expected to come closer
LONGEST_REACTION = 1.5  # s, for the guard's reach

BLIND_AHEAD = Fault(
    Cause.UNSEEN, "no sensor sees the way ahead; check laser_pose and the robot file's sensors"
)


class Perception:
    """Call `see` or `take` with each reading, and `update` once a tick.

    Attributes:
        estimator: The robot's motion.
        memory: Its obstacles.
        sensors: Those that the robot file lists, by name.
        sight: The metres that the robot may drive ahead, and back, within what its sensors cover.
            A robot without sensors is taken to have a clear way ahead.
    """

    def __init__(self, robot: Robot, base: LearnedBase) -> None:
        guard, top, floor = robot.guard, robot.limits.max_linear_velocity, SeenFloor()
        self.estimator, self.memory = MotionEstimator(base, guard), ObstacleMemory()
        self.sensors = {
            name: ListedSensor(name, sensor, guard, floor) for name, sensor in robot.sensors.items()
        }
        self._laser_height, self.sight = LASER_HEIGHT, (math.inf, 0.0)
        self._footprint, self._reader = Footprint(guard.footprint), LaserReader(guard)
        reaction = max(guard.reaction_time, LONGEST_REACTION)
        stop = top * (reaction + top / robot.limits.max_linear_acceleration)
        room = guard.obstacle_gap + guard.obstacle_margin + MAX_RADIUS
        self._reach = self._footprint.radius + stop + room
        self._newest: tuple[Scan, Pose, bool] | None = None
        self._in_use, self._health = guard.require_scan, SensorHealth(SILENT, guard.scan_timeout)
        self._beams: list[Beams] = []  # of the level lasers, in this tick
        self._travelled, self._ticks = 0.0, 0  # m, and ticks with readings
        self._stray: tuple[Fault | None, int] = None, 0  # about a reading of no sensor, and ticks

    @property
    def sensor_fault(self) -> Fault | None:
        """Why the sensors cannot be relied on. The laser counts once it is required, or heard."""
        faults = [self._health.fault if self._in_use else None, self._stray[0]]
        faults += [sensor.health.fault for sensor in self.sensors.values()]
        return next(filter(None, faults), None if self.sight[0] > 0 else BLIND_AHEAD)

    @property
    def scanned(self) -> bool:
        """Whether this tick had a usable scan of a level laser."""
        return bool(self._beams)

    def see(self, scan: Scan, laser: Pose, upside_down: bool = False) -> None:
        """Take a scan of the laser of `interface`, at `laser`. A tick uses the newest."""
        self._in_use, self._newest = True, (scan, laser, upside_down)

    def set_laser_height(self, height: float) -> None:
        """Say how high that laser is, in m. It could never clear marks at another height."""
        if height != self._laser_height:
            memory = self.memory
            memory.keep(memory.from_depth | (memory.heights != self._laser_height))
            self._laser_height = height

    def take(self, reading: Scan | Cloud) -> None:
        """Take a reading of a listed sensor. One of any other stops the robot."""
        source = getattr(reading, "source", None)
        if isinstance(reading, Scan | Cloud) and isinstance(source, str) and source in self.sensors:
            self.sensors[source].take(reading)
        else:
            listed = ", ".join(self.sensors) or "none"
            reason = f"a reading's source is {source!r}, and the robot file lists {listed}"
            self._stray = Fault(Cause.SCAN_SILENT, reason), RECOVERY_TICKS

    def update(self, odometry: Odometry) -> None:
        """Take a tick's sample, with the pose as the robot reports it."""
        estimator, memory = self.estimator, self.memory
        newest, self._newest = self._newest, None
        beams = self._reader.read(*newest, estimator.moving) if newest else SILENT
        if isinstance(beams, Beams) and self._health.is_late(odometry.time - beams.time):
            beams = LATE
        scan, self._beams = None, []
        memory.begin_tick()
        if isinstance(beams, Beams):
            scan = beams.time, partial(beams.patches, self._footprint.radius + BODY_PADDING)
        before = estimator.odometry
        estimator.update(odometry, scan, self._health.seeing or not self._in_use)
        step = math.dist(before[1:3], estimator.odometry[1:3])
        self._travelled += step
        step = max(step, abs(estimator.base.model.speeds[0]) * TICK)
        if isinstance(beams, Beams):
            beams.base, uncertainty = estimator.pose_at(beams.time), estimator.uncertainty
            self._reader.record(beams, memory, uncertainty, self._travelled, self._laser_height)
            self._beams = [beams]
        if self._in_use:
            self._health.note(None if isinstance(beams, Beams) else beams, step)
        for sensor in self.sensors.values():
            sensor.health.note(sensor.update(estimator, memory, self._travelled), step)
            self._beams += [sensor.beams] if sensor.beams else []
        if self._beams or self.sensors:
            self._tidy()
            sights = [self._reader.sight, *(sensor.sight for sensor in self.sensors.values())]
            in_depth = [sensor.depth_sight for sensor in self.sensors.values()]
            self.sight = shared_sight(sights, in_depth, self._footprint)
        fault, ticks = self._stray
        self._stray = (fault, ticks - 1) if ticks else (None, 0)

    def view(self) -> View | None:
        """What the level lasers show from the robot's present pose, for fitting to a map."""
        views, now = [], self.estimator.odometry.pose.inverse()
        for beams in self._beams:
            points = beams.patches(self._footprint.radius + BODY_PADDING, split=True)
            points = points[:: len(points) * len(self._beams) // MOST_PATCHES + 1]
            view = View(points, np.full(len(points), beams.origin))
            views.append(view.moved(now.compose(beams.base)))
        return View.joined(views) if views else None

    def forget_earlier_scans(self) -> None:
        """The robot has been carried, so only what its lasers see now is round it.

        Marks made in depth stay. If it was not carried after all, it could not see them again.
        """
        self.memory.keep(self.memory.fresh | self.memory.from_depth)

    def obstacles(self) -> Array | None:
        """The marks that could matter to a stop, as `Guidance` has them; None without a sensor."""
        if not (self._in_use or self.sensors):
            return None
        memory, estimator = self.memory, self.estimator
        pose, moving = estimator.odometry.pose, memory.moving & ~memory.of_walkers
        offsets = memory.points - complex(pose.x, pose.y)
        near = ((offsets.real**2 + offsets.imag**2 < self._reach**2) | moving).nonzero()[0]
        points = pose.points_to_local(memory.points[near])
        radii = memory.sizes(estimator.uncertainty)[near]
        return np.array([points.real, points.imag, radii, WALKING * moving[near]]).T

    def people(self) -> People:
        """In `odom`."""
        tracks = [track for track in self.memory.people.tracks if track.is_person]
        positions = np.array([track.position for track in tracks], complex)
        return People(positions, np.array([each.velocity * each.walks for each in tracks], complex))

    def marks(self, people: People = NOBODY, followed: bool = False) -> Marks:
        """For the planner: the whole memory but for what moves, and the robot's company."""
        memory, staying = self.memory, ~(self.memory.of_walkers | self.memory.moving)
        pose, radii = self.estimator.odometry.pose, memory.sizes(self.estimator.uncertainty)
        points, serials = memory.points[staying], memory.serials[staying]
        return Marks(points, serials, radii[staying], pose, people, followed)

    def reassure(self) -> None:
        """The operator vouches for the odometry, and that the robot touches nothing.

        Marks that reach the outline are forgotten. Any in view come back with the next scan.
        """
        memory, estimator = self.memory, self.estimator
        estimator.forward.reset()
        estimator.turning.reset()
        outside = self._footprint.outside(estimator.odometry.pose.points_to_local(memory.points))
        memory.keep(outside - memory.sizes(estimator.uncertainty) > BODY_PADDING)

    def _tidy(self) -> None:
        self._ticks += 1
        if self._ticks % TIDYING_PERIOD == 0:
            self.memory.keep(~left_behind(self.memory, self.estimator.uncertainty))
            self.memory.thin_out(complex(*self.estimator.odometry[1:3]))
