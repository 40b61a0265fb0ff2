"""Fits what the laser sees to the map near a pose, and judges how well it fits there.

A return on a wall speaks for the pose, and a beam that has passed through a wall against it. A
beam that ends short says little, since people and boxes are on no map.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Points
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.estimation.scan_matching import Match, Noise, match
from kernel_sarsa_nav.estimation.wall_map import WallMap

MAP_NOISE = Noise(sigma=0.02, lever=4.0, roughness=0.02)
ON_WALL = 0.05  # m from a face, and half a cell more
BEYOND = 0.3  # m past a wall, from which a beam has gone through it
REACH = 12.0  # m within which walls are looked for along a beam
ROUGH = np.array([0.15, 0.15, 0.05]) ** 2  # variances of a guess, in m² and rad²
DRAWN = 0.25  # share of returns on occupied cells, which shows that the walls here are drawn
FORGIVEN = 0.8  # of a hit, for a return that something unmapped would explain
FEW = 10  # returns that are no evidence
DEPTH_MEMORY = (5.0, 2000.0)  # returns on which the depth rests: at first, and at most


class View(NamedTuple):
    """What the laser sees, in the base frame and in m, with about one beam to 8 cm of surface."""

    points: Points  # the returns
    origins: Points  # where the laser was for each

    def moved(self, pose: Pose) -> "View":
        """The same, in the frame within which the base was at `pose`."""
        return View(pose.points_to_parent(self.points), pose.points_to_parent(self.origins))

    @classmethod
    def joined(cls, views: Iterable["View"]) -> "View":
        """Several in one frame, as one."""
        points, origins = zip(*views, strict=True)
        return cls(np.concatenate(points), np.concatenate(origins))


class MapFit(NamedTuple):
    """A view, placed on the map."""

    pose: Pose  # at which it fits best
    match: Match  # from the pose that was guessed
    returns: int
    hits: int  # returns on a wall
    through: int  # others, whose beams have crossed a wall
    short: int  # others, whose beams lead to a wall
    blocked: int  # of those, the ones far before it, as from a box or a closed door
    on_floor: bool  # the map has free floor at the pose

    @property
    def score(self) -> float:
        """Up to 1, for comparing places that one view may have been seen from."""
        return (self.hits - 2 * self.through) / (self.returns + FEW)

    @property
    def lenient_score(self) -> float:
        """For a pose that is believed. A closed door must not make it lose to a dead end."""
        return self.score + self._forgiven / (self.returns + FEW)

    @property
    def misfit(self) -> float:
        """The share of the view that nothing unmapped would explain, weighted as `score`."""
        return (self.short - self._forgiven + 2 * self.through) / (self.returns + FEW)

    @property
    def contradiction(self) -> float:
        """Of the beams that reach a wall, the share that go on through it."""
        return self.through / (self.hits + self.through + FEW)

    @property
    def hidden(self) -> float:
        """Of the walls that should be in view, the share that something stands before."""
        return self.short / (self.hits + self.through + self.short + FEW)

    def beats(self, believed: "MapFit", lead: float) -> bool:
        """Whether it fits the same view better, by that `lead` in score and by more hits.

        At the true place, beams that crossed walls become hits, which makes a third of its lead.
        A place that only suits a piece of furniture which was moved loses as many elsewhere.
        """
        gained = (self.hits - believed.hits) / (self.returns + FEW)
        return self.score > believed.lenient_score + lead and gained > lead / 3

    @property
    def _forgiven(self) -> float:
        """A pose with few hits of its own is given little."""
        return FORGIVEN * min(self.blocked, self.hits)


class MapFitter:
    """Fits views to one map.

    Attributes:
        walls: The map's.
        depth: How far within their occupied cells the walls truly lie, in m. A mapper marks the
            cells round a surface, and a drawing those behind it. Left unknown, that would
            draw the robot towards whatever it faces.
    """

    def __init__(self, walls: WallMap) -> None:
        self.walls, self.depth = walls, walls.grid.resolution / 4
        self._evidence = DEPTH_MEMORY[0]

    def fit(self, view: View, guess: Pose, variances: Array) -> MapFit:
        """The best pose near `guess`, whose `variances` are ahead, to the left and in heading."""
        turn, rays = Pose(yaw=guess.yaw), view.points - view.origins
        ranges = np.abs(rays)
        beams = turn.points_to_parent(rays / ranges)
        offsets, occupied = rays, np.zeros(len(rays), bool)

        def pair(points: Points) -> tuple[Points, Points]:
            nonlocal offsets, occupied
            offsets, normals, occupied = self.walls.pair(guess.points_to_parent(points), beams)
            offsets += self.depth * normals
            return turn.points_to_local(offsets), turn.points_to_local(normals)

        found = match(view.points, pair, variances, np.zeros(3), MAP_NOISE)
        pose = guess.compose(Pose(*found.correction.tolist()))
        hit = np.abs(offsets) < ON_WALL + self.walls.grid.resolution / 2
        cast = ~(hit & occupied)  # a beam that ends on a wall may have crossed what was moved
        origins = pose.points_to_parent(view.origins[cast])
        beams = Pose(yaw=pose.yaw).points_to_parent(rays[cast] / ranges[cast])
        to_wall = self.walls.cast(origins, beams, REACH, (~cast).sum() < DRAWN * len(cast))
        through = to_wall < ranges[cast] - BEYOND
        short = np.isfinite(to_wall) & ~through & ~hit[cast]
        blocked = short & (to_wall > ranges[cast] + BEYOND)
        hit[cast] &= ~through
        counts = int(hit.sum()), int(through.sum()), int(short.sum()), int(blocked.sum())
        return MapFit(pose, found, len(rays), *counts, self.walls.is_floor(complex(*pose[:2])))

    def fit_roughly(self, view: View, guess: Pose) -> MapFit:
        """As `fit`, from a guess that may be off by a hand's breadth or two."""
        first = self.fit(view, guess, ROUGH)
        far = np.abs(first.match.correction[:2]).max() > ON_WALL / 2
        return self.fit(view, first.pose, ROUGH) if far and first.score > -0.5 else first

    def learn_depth(self, found: Match) -> None:
        """Least squares, on the part of a change of depth that no change of pose could mimic."""
        roots, used = np.sqrt(found.weights), found.weights > 0
        design = (found.jacobian * roots).T
        own = (roots - design @ np.linalg.lstsq(design, roots, rcond=None)[0])[used]
        self._evidence = min(self._evidence + own @ own, DEPTH_MEMORY[1])
        depth = self.depth - own @ (roots[used] * found.residuals[used]) / self._evidence
        self.depth = float(np.clip(depth, -MAP_NOISE.sigma, 2 * self.walls.grid.resolution))
