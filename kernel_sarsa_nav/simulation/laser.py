"""A planar laser in a flat world.

It asks which beams each shape spans, not which shapes each beam meets, so a sweep costs about
as much as the beams times the number of walls behind one another.
"""

import cmath
import math

import numpy as np
from numpy.typing import NDArray

from kernel_sarsa_nav.core.arrays import Array, as_complex
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.laser_model import LaserModel
from kernel_sarsa_nav.core.records import Scan
from kernel_sarsa_nav.core.sensors import LASER_HEIGHT
from kernel_sarsa_nav.simulation.walls import Points
from kernel_sarsa_nav.simulation.world import World

Indices = NDArray[np.intp]


class PlanarLaser:
    """Exact ranges to a world's shapes, with noise from a random stream of its own."""

    def __init__(self, model: LaserModel | None = None, seed: int = 0) -> None:
        self.model = model = model or LaserModel()
        field_of_view = min(model.field_of_view, math.tau * (1 - 1 / model.beams))
        self._first, self._step = -field_of_view / 2, field_of_view / (model.beams - 1)
        angles = self._first + self._step * np.arange(model.beams)
        self._onto_beams = np.exp(-1j * angles)  # turns each beam onto the x axis
        self._random = np.random.default_rng(seed)

    def scan(self, world: World, pose: Pose, time: float, height: float = LASER_HEIGHT) -> Scan:
        """The sweep from `pose`, the laser's own in the world, `height` m up, at `time`."""
        model, origin, turn = self.model, complex(pose.x, pose.y), cmath.rect(1.0, -pose.yaw)
        faces, discs = world.shapes_near(origin, model.range_max, (height, height))
        ranges = np.full(model.beams, np.inf)
        if faces.size:
            np.minimum.at(ranges, *self._face_hits((faces - origin) * turn))
        if discs.size:
            centres = (as_complex(discs) - origin) * turn
            np.minimum.at(ranges, *self._disc_hits(centres, discs[:, 2]))
        if model.range_noise:
            ranges += model.range_noise * self._random.standard_normal(model.beams)
        ranges[ranges > model.range_max] = np.inf
        ranges[ranges < model.range_min] = -np.inf
        return Scan(time, ranges, self._first, self._step, model.range_min, model.range_max)

    def _face_hits(self, faces: Points) -> tuple[Indices, Array]:
        """Beams and their ranges to (2, F) faces in the laser's frame."""
        area = (faces[0].conj() * faces[1]).imag
        facing = (area > 1e-12).nonzero()[0]
        faces = faces.take(facing, axis=1)
        beams, hit = self._beams_between(*np.arctan2(faces.imag.copy(), faces.real.copy()))
        # The ray r·u meets the line through a and b where r = (a × b) / (u × (b − a)).
        along = ((faces[1] - faces[0]) / area[facing]).take(hit)
        return beams, 1 / np.abs((self._onto_beams.take(beams) * along).imag)

    def _disc_hits(self, centres: Points, radii: Array) -> tuple[Indices, Array]:
        """Beams and their ranges to discs in the laser's frame. From inside one, all are 0."""
        distances, bearings = np.abs(centres), np.angle(centres)
        if (distances <= radii).any():
            return np.arange(self.model.beams), np.zeros(self.model.beams)
        half = np.arcsin(radii / distances)
        edges = (np.array([bearings - half, bearings + half]) + math.pi) % math.tau - math.pi
        beams, hit = self._beams_between(*edges)
        # With p the centre's distance along the ray, r = p − √(p² − |c|² + radius²).
        ahead = (self._onto_beams.take(beams) * centres.take(hit)).real
        return beams, ahead - np.sqrt(np.abs(ahead**2 - (distances**2 - radii**2)[hit]))

    def _beams_between(self, start: Array, end: Array) -> tuple[Indices, Indices]:
        """Every pair of a beam and a shape that spans it, from bearings in [−π, π]."""
        behind = (end < start - math.pi / 2).nonzero()[0]  # these span ±π, and are cut in two
        bearings = np.array([start, end])
        first, last = np.ceil((bearings - self._first) / self._step).astype(np.intp)
        shapes = np.arange(len(start))
        if len(behind):
            shapes = np.concatenate([shapes, behind])
            first = np.concatenate([first, np.zeros_like(behind)])
            last = np.concatenate([last, last[behind]])
            last[behind] = self.model.beams
        first = np.maximum(first, 0)
        counts = np.maximum(np.minimum(last, self.model.beams) - first, 0)
        shapes = shapes.repeat(counts)
        beams = np.arange(len(shapes)) + (first + counts - counts.cumsum()).repeat(counts)
        return beams, shapes
