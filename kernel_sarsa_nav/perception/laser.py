"""The one reader of laser scans: whether each can be trusted, and what it marks and clears."""

import cmath
import math
from collections import deque

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Mask
from kernel_sarsa_nav.core.footprint import BODY_PADDING, Footprint
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.marks import MARKING_RANGE
from kernel_sarsa_nav.core.records import Cause, Fault, Scan
from kernel_sarsa_nav.perception.beams import SAME_RANGE, Beams, scan_ranges
from kernel_sarsa_nav.perception.body import BodyFilter
from kernel_sarsa_nav.perception.health import TOO_LATE
from kernel_sarsa_nav.perception.memory import ObstacleMemory
from kernel_sarsa_nav.perception.repetition import REPEATED, RepetitionCheck
from kernel_sarsa_nav.perception.sight import NO_SIGHT, probes
from kernel_sarsa_nav.perception.tracker import TRACKING_RANGE

LEAST_WORLD = 0.05  # share of the beams that must reach beyond the robot
COVERED = 0.05  # m; a return this near comes from something on the laser's window
USUAL_GAPS = 0.01  # share of beams without a reading, from which that may mean no echo
GAPS_MEMORY = 3.0  # m of driving over which that share is averaged
EMPTY_READING = 0.1  # of a pass through a mark, for such a beam
VANISHING = 0.25  # m from range_min; a walker so near may not be seen again, so their marks stay
STRUT = 0.2  # rad; a part of the body that hides no more than this leaves a lane in view

SILENT = Fault(Cause.SCAN_SILENT, "no usable laser scan")
MALFORMED = Fault(Cause.SCAN_SILENT, "no usable laser scan: its numbers make no sense")
BLIND = Fault(Cause.SCAN_SILENT, "no usable laser scan: the laser is blind or covered")
STUCK = Fault(Cause.SCAN_SILENT, f"no usable laser scan: {REPEATED}")
LATE = Fault(Cause.SCAN_SILENT, f"no usable laser scan: {TOO_LATE}")


class LaserReader:
    """Call `read` with each scan, and then `record` with its beams once they are placed.

    Attributes:
        sight: What its last scan covered, as `perception.sight` describes.
    """

    def __init__(self, settings: GuardSettings) -> None:
        self._footprint, self._body_depth = Footprint(settings.footprint), settings.body_depth
        self._stamp, self._repetition = math.nan, RepetitionCheck()
        self._earlier: deque[Beams] = deque(maxlen=3)
        self._body: tuple[object, BodyFilter] | None = None  # with the beams that it is for
        self._travelled = 0.0  # m, at the last scan
        self._probes, self.sight = probes(self._footprint), NO_SIGHT
        # What this laser reports where it measures nothing.
        self._gaps, self._reports_far, self._reports_near = math.nan, False, False

    def read(self, scan: Scan, laser: Pose, upside_down: bool, moving: bool) -> Beams | Fault:
        """The beams of a scan from a laser at `laser` on the base, or why it is of no use."""
        ranges = scan_ranges(scan)
        if ranges is None or not math.isfinite(sum(laser)):
            return MALFORMED
        if scan.time == self._stamp:
            return SILENT
        self._stamp, stuck = scan.time, self._repetition.is_stuck(ranges, moving)
        beams = Beams(scan, ranges, laser, upside_down)
        if not self._sees_world(beams):
            return BLIND
        return STUCK if stuck else beams

    def record(
        self,
        beams: Beams,
        memory: ObstacleMemory,
        uncertainty: float,
        travelled: float,
        height: float,
    ) -> None:
        """Clear and mark `memory`, given the pose's `uncertainty` and the metres driven so far.

        `height` is the laser's above the floor, in m.
        """
        ranges, body_filter = beams.ranges, self._body_filter(beams)
        unread = EMPTY_READING * self._gaps_are_usual(ranges, travelled)
        too_near = np.isneginf(ranges)
        if too_near.any():
            # What is too near to measure may touch the outline, unless it is known already.
            self._reports_near = True
            ranges[too_near] = np.minimum(beams.range_min, body_filter.inside[too_near])
            too_near = self._explained(beams, too_near, memory)
        body = body_filter.match(beams, travelled)
        if body_filter.grew:  # until now, that part has left a trail of marks
            outside = self._footprint.outside(beams.base.points_to_local(memory.points))
            memory.keep(outside > BODY_PADDING)
        marks, strays = beams.marks(~(body | too_near) & (ranges < TRACKING_RANGE), self._earlier)
        free = np.where(body | too_near, 0.0, ranges)
        free[strays] = np.maximum(free[strays] - 2 * SAME_RANGE, 0.0)
        sees_to_outline = body_filter.laser_depth > beams.range_min
        blind_within = -math.inf if self._reports_near or sees_to_outline else beams.range_min
        memory.clear(beams, free, uncertainty, blind_within, unread, height)
        moving = np.zeros(len(marks), bool)
        if self._earlier:
            moving = self._earlier[-min(2, len(self._earlier))].saw_free(marks)
        owners = memory.people.observe(marks, beams, self._earlier[0] if self._earlier else None)
        distances = np.abs(marks - beams.position)
        owners[distances < beams.range_min + VANISHING] = 0
        near = distances < MARKING_RANGE
        memory.mark(marks[near], moving[near], uncertainty, height, owners[near])
        self._earlier.append(beams)
        self._note_sight(beams, body)

    def _note_sight(self, beams: Beams, body: Mask) -> None:
        numbers = np.rint(beams.project(beams.base.points_to_parent(self._probes))[0]).astype(int)
        whole_turn = (len(body) + 1.5) * abs(beams.step) > math.tau
        covered = whole_turn | ((numbers >= 0) & (numbers < len(body)))
        beside = np.array([-1, 0, 1]) * round(STRUT / 2 / abs(beams.step))
        covered &= ~body.take(numbers[..., None] + beside, mode="clip").all(axis=-1)
        reach = min(beams.range_max, MARKING_RANGE)
        self.sight = np.where(
            covered, [[reach + beams.origin.real], [reach - beams.origin.real]], np.nan
        )

    def _body_filter(self, beams: Beams) -> BodyFilter:
        # Drivers vary their angles a little from scan to scan.
        mount = beams.origin.real, beams.origin.imag, cmath.phase(beams.directions[0])
        arrangement = len(beams.ranges), beams.step > 0, *(round(each, 1) for each in mount)
        if self._body is None or self._body[0] != arrangement:
            self._body = arrangement, BodyFilter(self._footprint, beams, self._body_depth)
        return self._body[1]

    def _explained(self, beams: Beams, too_near: Mask, memory: ObstacleMemory) -> Mask:
        """Those beams that were too near to measure, and that end on a remembered mark."""
        numbers, ranges = beams.project(memory.points)
        near = ranges < beams.range_min + 2 * SAME_RANGE
        widths = SAME_RANGE / np.maximum(ranges[near], SAME_RANGE) / abs(beams.step)
        explained, wanted = too_near.copy(), too_near.nonzero()[0]
        explained[wanted] = (np.abs(wanted[:, None] - numbers[near]) <= widths).any(axis=1)
        return explained

    def _sees_world(self, beams: Beams) -> bool:
        ranges, least = beams.ranges, LEAST_WORLD * len(beams.ranges)
        if np.count_nonzero(ranges > self._footprint.radius + abs(beams.origin) + COVERED) >= least:
            return True
        hits = np.flatnonzero(np.isfinite(ranges) & (ranges > max(beams.range_min, COVERED)))
        return bool(np.sum(self._footprint.outside(beams.points(hits)) > BODY_PADDING) >= least)

    def _gaps_are_usual(self, ranges: Array, travelled: float) -> bool:
        """Whether this laser has no other way to report no echo than to give no reading.

        It learns only while driving, so a dark thing that stops the robot cannot teach it.
        """
        driven, self._travelled = min((travelled - self._travelled) / GAPS_MEMORY, 1.0), travelled
        self._reports_far = self._reports_far or bool(np.isposinf(ranges).any())
        if self._reports_far:
            return False
        share = int(np.count_nonzero(np.isnan(ranges))) / len(ranges)
        self._gaps = share if math.isnan(self._gaps) else self._gaps + driven * (share - self._gaps)
        return self._gaps > USUAL_GAPS
