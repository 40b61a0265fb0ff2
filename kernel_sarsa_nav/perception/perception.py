"""Odometry and scans in; the robot's motion, its obstacles and the health of both out."""

import math
from functools import partial

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.footprint import BODY_PADDING, Footprint
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.marks import Marks
from kernel_sarsa_nav.core.records import TICK, Fault, Odometry, Scan
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.estimation.learned_base import LearnedBase
from kernel_sarsa_nav.estimation.map_fit import View
from kernel_sarsa_nav.estimation.motion_estimator import MotionEstimator
from kernel_sarsa_nav.perception.beams import Beams
from kernel_sarsa_nav.perception.laser import SILENT, LaserReader
from kernel_sarsa_nav.perception.memory import MAX_RADIUS, ObstacleMemory

MAX_UNSEEN = 0.3  # m driven without a usable scan, which stops a fast robot before the timeout
RECOVERY_SCANS = 5  # usable ones in a row, which show that a fault has gone
SLOWEST_LASER = 3  # ticks from scan to scan; a longer gap is an outage
MOST_PATCHES = 250  # of a scan, that are fitted to a map
WALKING = 1.1  # m/s at which what moves is expected to come closer
LONGEST_REACTION = 1.5  # s, for the guard's reach


class Perception:
    """Call `see` with each scan, and `update` once a tick.

    Attributes:
        estimator: The robot's motion.
        memory: Its obstacles.
        laser_fault: Why the laser cannot be relied on, once a scan is required or has come.
    """

    def __init__(self, robot: Robot, base: LearnedBase) -> None:
        guard, top = robot.guard, robot.limits.max_linear_velocity
        self.estimator, self.memory = MotionEstimator(base, guard), ObstacleMemory()
        self.laser_fault: Fault | None = SILENT if guard.require_scan else None
        self._footprint, self._reader = Footprint(guard.footprint), LaserReader(guard)
        self._timeout = round(guard.scan_timeout / TICK)
        stop = (
            max(guard.reaction_time, LONGEST_REACTION) + top / robot.limits.max_linear_acceleration
        )
        self._reach = (
            self._footprint.radius
            + top * stop
            + guard.obstacle_gap
            + guard.obstacle_margin
            + MAX_RADIUS
        )
        self._newest: tuple[Scan, Pose, bool] | None = None
        self._has_seen = False
        self._beams: Beams | None = None  # of this tick
        self._in_use, self._trouble = guard.require_scan, SILENT
        self._age = self._owed = 0  # ticks since a usable scan; usable scans until a fault is over
        self._travelled = self._unseen = 0.0  # m: in all, and since that scan

    def see(self, scan: Scan, laser: Pose, upside_down: bool = False) -> None:
        """Take a scan from a laser at `laser` in the base frame. A tick uses the newest."""
        if not self._in_use:
            self._in_use, self.laser_fault = True, SILENT
        self._newest = scan, laser, upside_down

    def update(self, odometry: Odometry) -> None:
        """Take a tick's sample, with the pose as the robot reports it."""
        estimator, (newest, self._newest) = self.estimator, (self._newest, None)
        beams = self._reader.read(*newest, estimator.moving) if newest else SILENT
        scan, self._beams = None, beams if isinstance(beams, Beams) else None
        if isinstance(beams, Beams):
            scan = beams.time, partial(beams.patches, self._footprint.radius + BODY_PADDING)
        before = estimator.odometry
        estimator.update(odometry, scan, self.laser_fault is None and self._age < SLOWEST_LASER)
        step = math.dist(before[1:3], estimator.odometry[1:3])
        self._travelled += step
        if isinstance(beams, Beams):
            beams.base = estimator.pose_at(beams.time)
            self._reader.record(beams, self.memory, estimator.uncertainty, self._travelled)
            self._note_scan()
        elif self._in_use:
            self._note_no_scan(beams, max(step, abs(estimator.base.model.speeds[0]) * TICK))

    @property
    def scanned(self) -> bool:
        """Whether this tick had a usable scan."""
        return self._beams is not None

    def view(self) -> View | None:
        """What that scan shows from the robot's present pose, for fitting to a map."""
        if (beams := self._beams) is None:
            return None
        points = beams.patches(self._footprint.radius + BODY_PADDING, split=True)
        points = points[:: len(points) // MOST_PATCHES + 1]
        then = self.estimator.odometry.pose.inverse().compose(beams.base)
        return View(points, np.full(len(points), beams.origin)).moved(then)

    def forget_earlier_scans(self) -> None:
        """The robot has been carried, so only what it sees now is round it."""
        self.memory.keep(np.arange(min(self.memory.fresh, len(self.memory.points))))

    def obstacles(self) -> Array | None:
        """The marks that could matter to a stop, as `Guidance` has them; None without a laser."""
        if not self._in_use:
            return None
        memory, estimator = self.memory, self.estimator
        pose, moving = estimator.odometry.pose, memory.moving
        offsets = memory.points - complex(pose.x, pose.y)
        near = ((offsets.real**2 + offsets.imag**2 < self._reach**2) | moving).nonzero()[0]
        points, radii = (
            pose.points_to_local(memory.points[near]),
            memory.radii(estimator.uncertainty),
        )
        return np.array([points.real, points.imag, radii[near], WALKING * moving[near]]).T

    def marks(self) -> Marks:
        """The whole memory, for the planner."""
        return Marks(self.memory.points, self.memory.serials, self.estimator.odometry.pose)

    def reassure(self) -> None:
        """The operator vouches for the odometry, and that the robot touches nothing.

        Marks that reach the outline are forgotten. Any in view come back with the next scan.
        """
        memory, estimator = self.memory, self.estimator
        estimator.forward.reset()
        estimator.turning.reset()
        outside = self._footprint.outside(estimator.odometry.pose.points_to_local(memory.points))
        memory.keep(outside - memory.radii(estimator.uncertainty) > BODY_PADDING)

    def _note_scan(self) -> None:
        self._has_seen, self._trouble, self._age, self._unseen = True, SILENT, 0, 0.0
        self._owed = max(self._owed - 1, 0)
        if not self._owed:
            self.laser_fault = None

    def _note_no_scan(self, trouble: Fault, step: float) -> None:
        self._age, self._unseen = self._age + 1, self._unseen + step
        if trouble is not SILENT:
            self._trouble = trouble
        lapsed = self._age >= self._timeout or self._unseen > MAX_UNSEEN
        if lapsed or (self.laser_fault is not None and trouble is not SILENT):
            self.laser_fault = self._trouble
            self._owed = RECOVERY_SCANS if self._has_seen else 0
