"""Evenly spaced nodes over the floor, each with the room that the robot's width leaves there."""

import math
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.planning.costmap import CENTRING_REACH, Costmap

NODE_SPACING = 0.1  # m, or less for a robot so narrow that a move could jump a wall


@dataclass(frozen=True)
class Lattice:
    """Node (i, j) belongs at `spacing` times `corner` + (i, j) in the map frame.

    Attributes:
        places: (X, Y, 2) where the nodes are, in m. Those just too near a wall are moved off it,
            so that a door which the robot just fits is found wherever the lattice happens to lie.
        gaps: (X, Y) m of room beside the robot and its margin; negative where it does not fit.
        costs: (X, Y) the map's and the masks' cost of a metre.
    """

    spacing: float
    corner: NDArray[np.intp]
    places: Array
    gaps: Array
    costs: Array

    def raster(self, points: Array) -> NDArray[np.bool_]:
        """(X, Y): the nodes that are nearest to any of (k, 2) points."""
        raster = np.zeros(self.gaps.shape, dtype=bool)
        index = np.rint(points[:, :2] / self.spacing).astype(int) - self.corner
        raster[tuple(index[((index >= 0) & (index < raster.shape)).all(axis=1)].T)] = True
        return raster

    def part(self, box: Array) -> "Lattice":
        """A view of the nodes that cover a (2, 2) box's least and greatest x y."""
        low, high = (_span(box, self.spacing) - self.corner).clip(0)
        window = slice(low[0], high[0]), slice(low[1], high[1])
        arrays = self.places[window], self.gaps[window], self.costs[window]
        return Lattice(self.spacing, self.corner + low, *arrays)


_WHOLE_MAPS: WeakKeyDictionary[Costmap, Lattice] = WeakKeyDictionary()


def lattice_over(costmap: Costmap, box: Array) -> Lattice:
    """The nodes in a (2, 2) box's least and greatest x y. The map's share is worked out once."""
    if costmap.static.map is None:
        lattice = _mapped(costmap.without_marks(), box)
    else:
        lattice = _whole_map(costmap.without_marks()).part(box)
    lattice = replace(lattice, places=lattice.places.copy(), gaps=lattice.gaps.copy())
    marks = costmap.marks[((costmap.marks >= box[0]) & (costmap.marks <= box[1])).all(axis=1)]
    if len(marks):
        reach = CENTRING_REACH + costmap.needed_width
        around = np.array([marks.min(axis=0) - reach, marks.max(axis=0) + reach])
        _narrow(lattice.part(around), marks, costmap)
    return lattice


def _whole_map(costmap: Costmap) -> Lattice:
    if costmap not in _WHOLE_MAPS:
        _WHOLE_MAPS[costmap] = _mapped(costmap, costmap.static.bounds)
    return _WHOLE_MAPS[costmap]


def _mapped(costmap: Costmap, box: Array) -> Lattice:
    spacing = min(NODE_SPACING, 0.55 * costmap.needed_width)
    low, high = _span(box, spacing)
    places = spacing * (low + np.moveaxis(np.indices(high - low), 0, -1))
    gaps = np.full(places.shape[:2], math.inf)
    lattice = Lattice(spacing, low, places, gaps, costmap.static.costs(places))
    _narrow(lattice, costmap.static.outlines.data, costmap)
    return lattice


def _span(box: Array, spacing: float) -> NDArray[np.intp]:
    return np.array([np.floor(box[0] / spacing), np.ceil(box[1] / spacing) + 1], dtype=np.intp)


def _narrow(lattice: Lattice, obstacles: Array, costmap: Costmap) -> None:
    """Take (k, 2) of the costmap's obstacle points out of the lattice's gaps, in place."""
    raster, spacing, needed = lattice.raster(obstacles), lattice.spacing, costmap.needed_width
    if not raster.any():
        return
    gaps = distance_transform_edt(~raster, sampling=spacing) - needed
    # The raster is too coarse to say whether the robot fits at these.
    close = (
        np.isfinite(lattice.costs) & (lattice.gaps >= 0) & (np.abs(gaps + 0.4 * spacing) < spacing)
    )
    np.minimum(lattice.gaps, gaps, out=lattice.gaps)
    places, reach = lattice.places[close], needed + 1.5 * spacing
    distances, nearest = costmap.nearest(places, reach)
    distances = distances.clip(1e-9, reach)
    shifts = needed + spacing / 8 - distances
    move = (shifts > 0) & (shifts < 0.8 * spacing)
    places[move] += (places - nearest)[move] * (shifts / distances)[move, None]
    distances[move] = costmap.nearest(places[move], reach)[0]
    lattice.places[close], lattice.gaps[close] = places, distances - needed
