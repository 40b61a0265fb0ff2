"""Monte Carlo localisation with AMCL's models, at the settings of config/nav2/amcl.yaml.

It has AMCL's omnidirectional motion model, its likelihood field and its sum of cubes over the
beams. It keeps a fixed number of particles, and reports their mean.
"""

import math

import numpy as np
import yaml
from scipy.ndimage import distance_transform_edt

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.resources import CONFIG

AMCL = yaml.safe_load((CONFIG / "nav2" / "amcl.yaml").read_text())["/**/amcl"]["ros__parameters"]
PARTICLES = 1000  # twice AMCL's least, which is about what it keeps once it has converged


class ParticleFilter:
    """Starts round `first`, with the `spread` of x, y and yaw. `laser` is its pose on the base."""

    def __init__(self, grid, laser, first, spread, seed):
        self._grid, self._laser, self._random = grid, laser, np.random.default_rng(seed)
        distances = distance_transform_edt(~grid.occupied) * grid.resolution
        distances = np.pad(distances, 1, constant_values=np.inf)
        self._field = distances.clip(max=AMCL["laser_likelihood_max_dist"])
        x, y, self._yaws = self._random.normal(first, spread, (PARTICLES, 3)).T
        self._places, self._wheels, self._map_to_odom = x + 1j * y, None, Pose()

    def map_to_odom(self, wheels, scan):
        """The correction to the wheels' pose, which it renews once they have moved enough."""
        ahead, left, turn = (self._wheels or wheels).inverse().compose(wheels)
        far = math.hypot(ahead, left) > AMCL["update_min_d"] or abs(turn) > AMCL["update_min_a"]
        if far or self._wheels is None:
            self._move(complex(ahead, left), turn)
            self._resample(self._weights(scan))
            place, heading = self._places.mean(), np.angle(np.exp(1j * self._yaws).sum())
            self._wheels = wheels
            self._map_to_odom = Pose(place.real, place.imag, heading).compose(wheels.inverse())
        return self._map_to_odom

    def _move(self, step, turn):
        alphas = [(3, 4), (5, 4), (2, 1)]  # of the distance and of the turn, for each noise
        along, across, turning = (
            self._random.normal(
                0,
                math.sqrt(AMCL[f"alpha{a}"] * abs(step) ** 2 + AMCL[f"alpha{b}"] * turn**2),
                PARTICLES,
            )
            for a, b in alphas
        )
        bearings = np.exp(1j * (self._yaws + np.angle(step)))
        self._places = self._places + (abs(step) + along + 1j * across) * bearings
        self._yaws = self._yaws + turn + turning

    def _weights(self, scan):
        beams = np.arange(
            0, len(scan.ranges), max((len(scan.ranges) - 1) // (AMCL["max_beams"] - 1), 1)
        )
        beams = beams[np.abs(scan.ranges[beams]) < scan.range_max]
        ends = scan.ranges[beams] * np.exp(1j * (scan.angle_min + beams * scan.angle_increment))
        ends = self._places[:, None] + np.exp(1j * self._yaws)[
            :, None
        ] * self._laser.points_to_parent(ends)
        cells = self._grid.origin.points_to_local(ends) / self._grid.resolution + (1 + 1j)
        height, width = self._field.shape
        rows, columns = cells.imag.clip(0, height - 1), cells.real.clip(0, width - 1)
        misses = self._field[rows.astype(int), columns.astype(int)]
        hit = AMCL["z_hit"] * np.exp(-(misses**2) / (2 * AMCL["sigma_hit"] ** 2))
        likelihoods = hit + AMCL["z_rand"] / scan.range_max
        return 1 + (likelihoods * likelihoods * likelihoods).sum(axis=1)

    def _resample(self, weights):
        drawn = self._random.choice(PARTICLES, PARTICLES, p=weights / weights.sum())
        self._places, self._yaws = self._places[drawn], self._yaws[drawn]


class BehindParticleFilter:
    """A `Navigator` whose outside localiser is that filter. It is given the wheels' own pose."""

    localises = True

    def __init__(self, navigator, particles):
        self._navigator, self._particles, self.go_to = navigator, particles, navigator.go_to

    @property
    def pose(self):
        return self._navigator.pose

    def step(self, time, x, y, yaw, v, omega, scan):
        correction = self._particles.map_to_odom(Pose(x, y, yaw), scan)
        return self._navigator.step(time, x, y, yaw, v, omega, scan, correction)
