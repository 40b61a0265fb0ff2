"""The laser: takes its scans into the memory, and objects while it is silent or blind."""

import math
from collections import deque

import numpy as np

from kernel_sarsa_nav.control.guard.body import BodyFilter
from kernel_sarsa_nav.control.guard.dead_reckoning import DeadReckoning
from kernel_sarsa_nav.control.guard.memory import ObstacleMemory
from kernel_sarsa_nav.control.guard.scan_matching import ScanMatcher
from kernel_sarsa_nav.control.guard.states import Fault
from kernel_sarsa_nav.control.guard.sweep import Sweep
from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.footprint import BODY_PADDING, Footprint, Points, scan_ranges
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.records import TICK, Cause, Scan

MAX_UNSEEN = 0.3  # m driven without a usable scan, which stops a fast robot before the timeout
DOUBTING_PATIENCE = 2  # ticks without one, while the odometry cannot stand in for it
LEAST_WORLD = 0.05  # share of the beams that must reach beyond the robot
COVERED = 0.05  # m; a return this near comes from something on the laser's window
STANDING = 0.002  # m and rad together, within which a simulated laser may repeat itself
RECOVERY_SCANS = 5  # usable ones in a row, which show that a fault has gone
USUAL_GAPS = 0.01  # share of beams without a reading, from which that may mean free space
GAPS_MEMORY = 3.0  # m of driving over which that share is averaged

SILENT = Fault(Cause.SCAN_SILENT, "no usable laser scan")
MALFORMED = Fault(Cause.SCAN_SILENT, "no usable laser scan: its numbers make no sense")
BLIND = Fault(Cause.SCAN_SILENT, "no usable laser scan: the laser is blind or covered")
STUCK = Fault(Cause.SCAN_SILENT, "no usable laser scan: the same one is sent again and again")


class LaserWatch:
    """Call `see` with each scan, and `update` once a tick while `in_use`.

    Args:
        settings: The robot file's guard section.
        reckoning: Says where the robot is and was.
        reach: From the base frame to the farthest point that can matter to a motion, in m.

    Attributes:
        in_use: Whether a scan is required, or has ever come.
        fault: Why the robot cannot rely on the laser, or None.
    """

    def __init__(self, settings: GuardSettings, reckoning: DeadReckoning, reach: float) -> None:
        self._footprint = Footprint(settings.footprint)
        self._body_depth = settings.body_depth
        self._patience = round(settings.scan_timeout / TICK)
        self._reckoning, self._reach = reckoning, reach + MAX_UNSEEN
        self._memory = ObstacleMemory(self._reach)
        self._matcher = ScanMatcher(reckoning, self._footprint.radius + BODY_PADDING)
        self._movers: Points = np.empty(0, complex)
        self.in_use = settings.require_scan
        self.fault: Fault | None = SILENT
        self._newest: tuple[Scan, Pose, bool] | None = None
        self._stamp = math.nan
        self._sweeps: deque[Sweep] = deque(maxlen=2)  # the last usable ones
        self._body: tuple[object, BodyFilter] | None = None  # with the beams that it is for
        self._told_bare = False
        self._gaps = math.nan  # the usual share of beams without a reading
        self._reports_free = False
        self._trouble = SILENT  # what was wrong with the last scan
        self._age, self._seen_at = 0, 0.0  # ticks since the last usable scan; `travelled` then
        self._unseen = 0.0  # m, in the present fault
        self._owed = 0  # usable scans until the fault is over

    def see(self, scan: Scan, laser: Pose, upside_down: bool) -> None:
        """Take a scan from a laser at `laser` in the base frame. A tick uses the newest."""
        self.in_use, self._newest = True, (scan, laser, upside_down)

    def obstacles(self) -> Points:
        """All that is known to be near, in the base frame."""
        return self._reckoning.pose.to_local(self._memory.points)

    def movers(self) -> Points:
        """Those obstacles that are coming closer or crossing, in the base frame."""
        return self._reckoning.pose.to_local(self._movers)

    @property
    def bare_front(self) -> bool:
        """Whether it is known that no part of the robot lies ahead of the laser."""
        return self._told_bare if self._body is None else self._body[1].bare_front

    def expect_bare_front(self) -> None:
        """Take an earlier controller's `bare_front`. What is there now is then an obstacle."""
        self._told_bare, self._body = True, None

    def forget_within_outline(self) -> None:
        """Drop the remembered points that the robot stands on. Those in view come back."""
        self._memory.keep(self._footprint.outside(self.obstacles()) > BODY_PADDING)

    def update(self) -> float:
        """Let a tick pass, after the dead reckoning has.

        Returns the metres that were driven without a usable scan, in the tick that ends a fault.
        """
        newest, self._newest = self._newest, None
        trouble = SILENT if newest is None else self._take(*newest)
        self._reckoning.doubt.unwatched = trouble is not None and self.fault is not None
        if trouble is None:
            self._age, self._seen_at, self._trouble = 0, self._reckoning.travelled, SILENT
            self._owed = max(self._owed - 1, 0)
            if self._owed:
                return 0.0
            unseen, self._unseen, self.fault = self._unseen, 0.0, None
            return unseen
        self._age += 1
        if trouble is not SILENT:
            self._trouble = trouble
        unseen = self._reckoning.travelled - self._seen_at
        patience = DOUBTING_PATIENCE if self._reckoning.doubt.is_serious else self._patience
        lapsed = self._age >= patience or unseen > MAX_UNSEEN
        if lapsed or (self.fault is not None and trouble is not SILENT):
            self.fault, self._owed = self._trouble, RECOVERY_SCANS if self._sweeps else 0
            self._unseen = max(self._unseen, unseen)
        return 0.0

    def _take(self, scan: Scan, laser: Pose, upside_down: bool) -> Fault | None:
        ranges = scan_ranges(scan)
        if ranges is None or len(ranges) == 0 or not math.isfinite(sum(laser)):
            return MALFORMED
        if scan.time == self._stamp:
            return SILENT
        self._stamp = scan.time
        sweep = Sweep(scan, ranges, laser, upside_down, self._reckoning.pose_at(scan.time))
        if self._sweeps and _is_copy(sweep, self._sweeps[-1]):
            return STUCK
        if not self._sees_world(sweep):
            return BLIND
        self._matcher.place(sweep)

        # Drivers vary their angles a little from scan to scan.
        beams = len(ranges), upside_down, [round(a, 1) for a in (*laser, scan.angle_min)]
        if self._body is None or self._body[0] != beams:
            told_bare, self._told_bare = self._told_bare, False  # it holds for these beams only
            self._body = beams, BodyFilter(self._footprint, sweep, self._body_depth, told_bare)
        body = self._body[1].match(sweep, self._reckoning.travelled)
        if self._body[1].grew:  # until now, that part has left a trail of obstacles
            self.forget_within_outline()
        things = sweep.things(~body & (ranges < self._reach + abs(sweep.origin)), self._sweeps)
        self._memory.update(sweep, things, body, self._gaps_are_usual(ranges))
        self._movers = self._sweeps[0].newcomers(things) if self._sweeps else things[:0]
        self._sweeps.append(sweep)
        return None

    def _sees_world(self, sweep: Sweep) -> bool:
        ranges, least = sweep.ranges, LEAST_WORLD * len(sweep.ranges)
        if np.count_nonzero(ranges > self._footprint.radius + abs(sweep.origin) + COVERED) >= least:
            return True
        beams = np.flatnonzero(np.isfinite(ranges) & (ranges > max(sweep.range_min, COVERED)))
        return bool(np.sum(self._footprint.outside(sweep.points(beams)) > BODY_PADDING) >= least)

    def _gaps_are_usual(self, ranges: Array) -> bool:
        """Whether this laser has no other way to report free space than to give no reading.

        It learns only while driving, so a dark thing that stops the robot cannot teach it.
        """
        self._reports_free = self._reports_free or bool(np.isinf(ranges).any())
        if self._reports_free:
            return False
        share = int(np.count_nonzero(np.isnan(ranges))) / len(ranges)
        driven = min((self._reckoning.travelled - self._seen_at) / GAPS_MEMORY, 1.0)
        self._gaps = share if math.isnan(self._gaps) else self._gaps + driven * (share - self._gaps)
        return self._gaps > USUAL_GAPS


def _is_copy(sweep: Sweep, last: Sweep) -> bool:
    """Whether a scan from another place repeats the last, noise and all, as no laser's does."""
    ranges, here, there = sweep.ranges, sweep.base, last.base
    moved = abs(here.origin - there.origin) + abs(here.yaw - there.yaw) > STANDING
    if not moved or ranges.tobytes() != last.ranges.tobytes():
        return False
    bends = np.diff(ranges[np.isfinite(ranges)], 2)
    return bool(np.count_nonzero(bends[1:] * bends[:-1] < -1e-8) > len(ranges) / 8)
