"""The room that a stopping path must leave for people. It grows with the robot's speed."""

import numpy as np

from kernel_sarsa_nav.control.guard.clearance import APPROACH
from kernel_sarsa_nav.control.guard.stopping import StoppingPath
from kernel_sarsa_nav.core.footprint import Footprint
from kernel_sarsa_nav.core.people import BODY_RADIUS, People

LEAST_ROOM = 0.02  # m from the outline to a body
TIME_GAP = 0.9  # s; so each m/s of speed needs this many metres more
SLOW = 0.25  # m/s, at which it may always draw away from someone
CLOSE = 0.3  # m from someone, within which it is never any faster
BRISK, BRUSHING = 0.7, 0.2  # m/s and m; someone so fast and close can swerve in before it stops
SETTLING = 0.5  # s for which it is to have stood before they reach it, as a base creeps on
LONGEST_STOP = 3.0  # s


def within_reach(footprint: Footprint, people: People, longest_stop: float) -> People:
    """Those in the base frame who could come near a stopping path of up to `longest_stop` m."""
    if not len(people.positions):
        return people
    reach = footprint.radius + BODY_RADIUS + 2 * LEAST_ROOM + 2.5 * longest_stop
    return people.only(np.abs(people.positions) < reach + LONGEST_STOP * np.abs(people.velocities))


class RoomForPeople:
    """One tick's `people`, in the base frame, and the `extra` metres to keep from them."""

    def __init__(self, footprint: Footprint, people: People, extra: float) -> None:
        self._footprint, self._people, self._least = footprint, people, LEAST_ROOM + extra

    def is_left_by(self, path: StoppingPath) -> bool:
        """Whether the path keeps that room from everyone, as they walk on, until it ends.

        Within the room, the robot may move slowly if its own motion takes it no nearer to them.
        It stands, though, for someone who brushes briskly past its front half.
        """
        positions, velocities = self._people
        poses = np.append(np.arange(0, len(path.times), 2), [-1, -1])
        times = path.times[poses]
        times[-1] += SETTLING
        places = positions + times[:, None] * velocities
        local = (places - path.origins[poses, None]) * np.exp(-1j * path.yaws[poses, None])
        gaps, standing = (
            self._footprint.outside(np.append(local, places)).reshape(2, *places.shape)
            - BODY_RADIUS
        )
        close = gaps < self._least + TIME_GAP * path.linear
        if path.linear > SLOW:  # braking is no help to someone who comes from behind
            close &= (gaps < standing + APPROACH) | (local.real * path.distance > 0)
            close |= gaps < CLOSE
        else:
            close &= gaps < standing - APPROACH
        close |= (gaps < BRUSHING) & (np.abs(velocities) > BRISK) & (local.real > 0)
        return not close.any()
