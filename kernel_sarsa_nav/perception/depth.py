"""What rays in three dimensions mark and clear: things at any height, and drops."""

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Mask, Points, as_complex, as_pairs
from kernel_sarsa_nav.core.footprint import BODY_PADDING, Footprint
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.perception.distances import in_space, to_nearest
from kernel_sarsa_nav.perception.memory import MAX_RADIUS, PASSES, ObstacleMemory
from kernel_sarsa_nav.perception.overhangs import DEEP, of_bodies, overhangs
from kernel_sarsa_nav.perception.rays import Indices, Rays, neighbours
from kernel_sarsa_nav.perception.seen_floor import SeenFloor

DEPTH_RANGE = 2.6  # m from the sensor, along the floor, within which it marks
BUMP, SLOPE = 0.04, 0.025  # m, and m for each metre away, by which floor may lie off its plane
VOXEL, VOXEL_HEIGHT = 0.04, 0.15  # m; each keeps one return
CROWD_CELL = 0.1  # m; a lone return in such a column is noise
RADIUS, DROP_RADIUS = 0.015, 0.05  # m that a mark stands for
SAME_THING = (0.02, 0.012)  # m from a level laser's mark; and more for each m² of range, as noise
SUPPORT = 0.12  # m from a new return, within which an old mark stays whatever passes it
COLUMN = 0.05  # m from a mark that goes, within which those above or below the view go with it
BEYOND = 0.08  # m past a mark at which a ray must end to have passed it
PASS, EMPTY_PASS = 0.3 * PASSES, 0.1 * PASSES  # for a tick with such a ray; with no return at all
TOO_NEAR = 0.7  # m within which a thing may give a camera no return
FAR = 4.0  # m, beyond which floor may give none
HOLE_RANGE = 1.3  # times the sensor's height, within which even a shiny floor gives a return
WALKER = 0.35  # m from someone who walks, within which their track stands for any return


class DepthReader:
    """For one sensor. Call `record` once a tick with its readings, once they are placed."""

    def __init__(self, settings: GuardSettings, floor: SeenFloor) -> None:
        self._footprint, self._height = Footprint(settings.footprint), settings.height
        self._floor = floor
        self._in_view: Mask | None = None  # the cells of the image that have ever had a ray

    def record(self, readings: list[Rays], memory: ObstacleMemory, uncertainty: float) -> None:
        """Clear and mark `memory`, given the pose's `uncertainty`."""
        last = readings[-1]
        origin = complex(*last.base.to_parent(*last.origin[:2]))
        empties = [self._empty_cells(rays) for rays in readings]
        new = np.vstack([*map(self._returns, readings, empties)])
        for walker in (track.position for track in memory.people.tracks if track.walks):
            new = new[(np.abs(as_complex(new) - walker) > WALKER) | (new[:, 2] == 0)]
        newest_old = memory.serials.max(initial=0.0)
        if len(new):
            _mark(new, origin, memory, uncertainty)
        old = (memory.from_depth & (memory.serials <= newest_old)).nonzero()[0]
        old = old[np.abs(memory.points[old] - origin) < FAR]
        if len(old):
            _clear(old, new, list(zip(readings, empties, strict=True)), memory, uncertainty)

    def _returns(self, rays: Rays, empty: Mask) -> Array:
        """(k, 3) x and y in `odom`, and the height, of what is in the way. A drop's height is 0."""
        offsets = rays.points - rays.origin
        reach = np.sqrt(offsets[:, 0] ** 2 + offsets[:, 1] ** 2)
        heights, tolerance = rays.points[:, 2], BUMP + SLOPE * reach
        places, near = as_complex(rays.points), reach < DEPTH_RANGE
        above = near & (heights > tolerance) & (heights < self._height)
        below = (heights < -tolerance) & (offsets[:, 2] < 0)
        self._floor.add(rays.base.points_to_parent(places[near & (np.abs(heights) <= tolerance)]))

        drops = self._drops(rays, offsets[below & (reach < 10 * DEPTH_RANGE)], empty)
        places = np.concatenate([places[above], drops])
        heights = np.concatenate([heights[above], np.zeros(len(drops))])
        if not len(places):
            return np.empty((0, 3))
        kept = self._footprint.outside(places) > BODY_PADDING  # the rest is the robot itself
        kept &= _crowded(places, 2 if len(reach) < 10_000 else 3)
        order = kept.nonzero()[0]
        order = order[np.argsort(np.abs(places[order]), kind="stable")]
        keys = _cell_numbers(places[order], VOXEL) * 64 + np.ceil(heights[order] / VOXEL_HEIGHT)
        nearest = order[np.unique(keys, return_index=True)[1]]
        places, heights = rays.base.points_to_parent(places[nearest]), heights[nearest]
        return in_space(places, heights)

    def _drops(self, rays: Rays, sunken: Array, empty: Mask) -> Points:
        """Where floor is missing, in the base frame, by (n, 3) rays that end below it, or never."""
        origin, edges = complex(*rays.origin[:2]), np.empty(0, complex)
        if len(sunken):
            edges = rays.crossings(sunken)
            edges = edges[np.abs(edges - origin) < DEPTH_RANGE]
        holes = rays.floor_under(empty)
        holes = holes[np.abs(holes - origin) < HOLE_RANGE * rays.origin[2]]
        if len(holes):
            holes = holes[~self._floor.holds(rays.base.points_to_parent(holes))]
        return np.concatenate([edges, holes])

    def _empty_cells(self, rays: Rays) -> Mask:
        """Those well within the sensor's view that have no return now."""
        nothing = ~(rays.image < 10 * DEPTH_RANGE)
        if self._in_view is None or self._in_view.shape != nothing.shape:
            self._in_view = np.zeros_like(nothing)
        self._in_view |= ~np.isnan(rays.image)
        empty = nothing & self._in_view
        for axis in (1,) if rays.planar else (1, 0):
            empty &= np.logical_and(*neighbours(empty, axis))
        return empty


def _mark(returns: Array, origin: complex, memory: ObstacleMemory, uncertainty: float) -> None:
    """Add (k, 3) returns that were seen from `origin`, but for those in line with a level laser's.

    That laser will also see the thing go, which this sensor may not once it is near.
    """
    places, heights = as_complex(returns), returns[:, 2]
    level = memory.points[~memory.from_depth]
    level = level[np.abs(level - origin) < DEPTH_RANGE + DEEP]
    to_level = to_nearest(as_pairs(level), returns[:, :2], DEEP)
    same = SAME_THING[0] + SAME_THING[1] * np.abs(places - origin) ** 2
    own = (to_level >= same) | (heights == 0)
    beyond = overhangs(returns[own], to_level[own], memory)
    memory.mark_in_depth(places[own], heights[own], uncertainty - _radii(heights[own]), beyond)


def _clear(
    marks: Indices,
    returns: Array,
    readings: list[tuple[Rays, Mask]],
    memory: ObstacleMemory,
    uncertainty: float,
) -> None:
    """Weigh old `marks` against (k, 3) new `returns`, and against readings with empty cells."""
    places, heights = memory.points[marks], memory.heights[marks]
    drift = (memory.radii(uncertainty)[marks] - RADIUS) * (heights > 0)
    (passes, renewed), in_view = np.zeros((2, len(marks))), np.zeros(len(marks), bool)
    for rays, empty in readings:
        cells, expected = rays.towards(places, heights)
        shown = ~np.isnan(rays.image[cells])
        if shown.any() or empty[cells].any():
            passes = np.maximum(passes, _passes(rays, cells, empty, expected, heights))
            renewed = np.maximum(renewed, _renewal(rays, cells, expected, drift))
            in_view |= shown
    to_new = to_nearest(returns, in_space(places, heights), VOXEL + MAX_RADIUS)
    if not readings[-1][0].planar:  # whoever has left has taken their feet and head along
        hidden, leaving = ~in_view & (heights > 0), (passes == PASS) & (to_new > SUPPORT)
        apart = to_nearest(as_pairs(places[leaving]), as_pairs(places[hidden]), COLUMN)
        passes[hidden] = np.maximum(passes[hidden], PASS * (apart < COLUMN))
    # Rays graze the edge of a table. A body needs no such allowance, and would only swell by it.
    supported = (to_new < SUPPORT) & ~of_bodies(memory, marks)
    memory.pass_through(marks, np.where(to_new < renewed, np.inf, passes), supported)


def _radii(heights: Array) -> Array:
    return np.where(heights == 0, DROP_RADIUS, RADIUS)


def _renewal(rays: Rays, cells: tuple[Indices, Indices], expected: Array, drift: Array) -> Array:
    """The metres within which a new return takes the place of each mark.

    A mark at which a ray ends has been seen again, and so may have come from `drift` m away.
    None does at the edge of the view, or a thing would be worn away as it went out of sight.
    """
    rows, columns = cells
    around = [(0, 0), (0, -2), (0, 2), *([] if rays.planar else [(-2, 0), (2, 0)])]
    flat = rows * rays.image.shape[1] + columns
    seen = [rays.image.take(flat + i * rays.image.shape[1] + j, mode="clip") for i, j in around]
    in_plain_view = np.minimum.reduce(seen) > 0.7 * expected
    drift = drift * (np.abs(seen[0] - expected) < BEYOND)
    return np.asarray(in_plain_view * (drift + (VOXEL / 2 if rays.planar else VOXEL)))


def _passes(
    rays: Rays, cells: tuple[Indices, Indices], empty: Mask, expected: Array, heights: Array
) -> Array:
    """What a reading counts against each mark. A drop is disproved by floor in its place."""
    seen, above = rays.image[cells], rays.origin[2]
    floor = np.abs(seen - expected) < BEYOND + 2 * SLOPE * expected
    passed = np.where(heights == 0, floor, seen > expected + BEYOND)
    # No return counts only where none is due: beyond the mark, the floor must be out of range.
    unanswered = empty[cells] & (expected > TOO_NEAR) & (expected * above > FAR * (above - heights))
    answering = np.asarray((rays.image < FAR).any(axis=0))  # columns with a return
    unanswered &= (heights > 0) & (rays.planar | answering[cells[1]])
    return np.where(passed, PASS, EMPTY_PASS * unanswered)


def _cell_numbers(points: Points, size: float) -> Array:
    return np.floor(points.real / size) * 2**14 + np.floor(points.imag / size)


def _crowded(points: Points, least: int) -> Mask:
    cells = _cell_numbers(points, CROWD_CELL)
    ordered = np.sort(cells)
    return np.asarray(ordered.searchsorted(cells, "right") - ordered.searchsorted(cells) >= least)
