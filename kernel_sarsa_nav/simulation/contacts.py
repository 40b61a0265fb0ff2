"""The gaps between the robot's true outline and a world's shapes, and the blame for a touch."""

import math

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, as_complex
from kernel_sarsa_nav.core.run import Contact
from kernel_sarsa_nav.simulation.walls import Points, distances_to_faces

TOUCH_GAP = 0.5  # s out of contact that separate two touches
CREEP = 0.01  # m/s; a robot that closes more slowly on what walks into it counts as standing


def is_at_fault(gaps: Array, closing: Array) -> bool:
    """Whether the robot drove into something, and was not just walked into.

    Args:
        gaps: In m, before the robot's move; negative where the thing overlapped it already.
        closing: In m/s, at which the robot's own motion pressed into each thing.
    """
    return bool((closing > np.where(gaps >= 0, 0.0, CREEP)).any())


class ContactLog(list[Contact]):
    """Touches in order of time. Scraping along a wall, or pushing at it, is one."""

    _latest = -math.inf

    def note(self, contact: Contact) -> None:
        """Add a moment of contact. A touch is the robot's fault if any moment of it is."""
        if contact.time - self._latest > TOUCH_GAP:
            self.append(contact)
        elif contact.at_fault:
            self[-1] = self[-1]._replace(at_fault=True)
        self._latest = contact.time


class Body:
    """The robot's convex outline, from x, y, x, y, … in the base frame, in either direction."""

    def __init__(self, outline: tuple[float, ...]) -> None:
        corners = as_complex(np.reshape(outline, (-1, 2)))
        corners = corners[corners != np.roll(corners, -1)]
        if (corners.conj() * np.roll(corners, -1)).imag.sum() < 0:
            corners = corners[::-1]
        self._sides = np.array([corners, np.roll(corners, -1)])
        along = self._sides[1] - corners
        self._onto_normals = 1j * along.conj() / np.abs(along)  # turns each normal onto the x axis
        self.radius = float(np.abs(corners).max())

    def gaps(self, poses: Array, faces: Points, discs: Array) -> Array:
        """(P, F + M) m from the outline at (P, 3) poses to (2, F) faces and (M, 3) discs.

        A negative gap is the depth of an overlap. A positive gap to a face is a lower bound.
        """
        origins = as_complex(poses)[:, None]
        turns = np.exp(-1j * poses[:, 2])[:, None]
        gaps = [np.empty((len(poses), 0))]
        if faces.size:
            gaps.append(self._face_gaps((faces[:, None] - origins) * turns))
        if discs.size:
            centres = (as_complex(discs) - origins) * turns
            depths = self._beyond_sides(centres).max(axis=-1)
            distances = distances_to_faces(centres[..., None], self._sides).min(axis=-1)
            gaps.append(np.where(depths > 0, distances, depths) - discs[:, 2])
        return np.concatenate(gaps, axis=1)

    def _face_gaps(self, faces: Points) -> Array:
        """By separating axes: a side of the outline parts the two, or the face's own line does."""
        beyond_a_side = self._beyond_sides(faces).min(axis=0).max(axis=-1)
        along = (faces[1] - faces[0])[..., None]
        corners = ((self._sides[0] - faces[0][..., None]) * along.conj()).imag / np.abs(along)
        return np.maximum(beyond_a_side, np.maximum(corners.min(axis=-1), -corners.max(axis=-1)))

    def _beyond_sides(self, points: Points) -> Array:
        """(…, sides) m by which each point lies outside each side's line."""
        return ((points[..., None] - self._sides[0]) * self._onto_normals).real
