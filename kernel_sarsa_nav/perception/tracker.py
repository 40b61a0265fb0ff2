"""Finds people in the scans of level lasers, and follows them from one scan to the next."""

import math
from collections import defaultdict

import numpy as np

from kernel_sarsa_nav.core.arrays import Array, Points
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.perception.beams import Beams
from kernel_sarsa_nav.perception.legs import SeenLeg, find_legs
from kernel_sarsa_nav.perception.track import WIDEST_STANCE, Track

TRACKING_RANGE = 11.0  # m; to be out of a brisk walker's way, it must start 8 m before them
SAME_PERSON = 0.3  # m between two tracks
# Ticks for which a track outlasts its last sighting.
UNSEEN_THING, UNSEEN_WALKER, UNSEEN_STANDING, UNSEEN_AT_HAND = 2, 15, 30, 600
AT_HAND = 1.5  # m from the base frame, where it could turn or back into someone unseen
COMPANY, UNACCOUNTED = 3.0, 600  # m, and ticks for which someone lost so near may be at its back


class PeopleTracker:
    """Each leg goes to the nearest track. Legs that are left over begin new ones.

    Attributes:
        tracks: Of all that could be people, in `odom`.
    """

    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._count, self._robot, self._unaccounted = 0, Pose(), 0

    @property
    def lost_behind(self) -> bool:
        """Whether someone has lately gone out of sight beside the robot or behind it."""
        return self._unaccounted > 0

    @property
    def walkers(self) -> list[int]:
        """The numbers of the tracks that are on the move."""
        return [track.number for track in self.tracks if track.walks]

    def begin_tick(self, owners: Array) -> None:
        """Let a tick pass. `owners` are the numbers of the tracks whose marks are remembered."""
        gone_behind = any(_has_gone_behind(track, self._robot) for track in self.tracks)
        self._unaccounted = UNACCOUNTED if gone_behind else max(self._unaccounted - 1, 0)
        here = complex(self._robot.x, self._robot.y)
        self.tracks = [track for track in self.tracks if _lasts(track, here, owners)]
        for track in self.tracks:
            track.predict()

    def observe(self, marks: Points, beams: Beams, earlier: Beams | None) -> Array:
        """Take a scan's marks, and an `earlier` scan of the same laser.

        Returns the number of the track that each mark belongs to, or 0.
        """
        self._robot, here = beams.base, complex(beams.base.x, beams.base.y)
        owners, (own, strays) = np.zeros(len(marks)), self._shared_out(find_legs(marks, beams))
        own = {track: track.without_scraps(legs) for track, legs in own.items()}
        for track, legs in own.items():
            track.correct(legs, abs(track.position - here))
            track.look_at_stance(legs, marks)
        if earlier and (seeming := [track for track in own if track.needs_proof]):
            entered = earlier.passes(np.array([track.surface for track in seeming]))
            left = beams.passes(np.array([track.left_behind for track in seeming]))
            for index in np.flatnonzero(entered | left).tolist():
                track = seeming[index]
                track.prove(came=entered[index] and abs(track.position - here) < AT_HAND)
        while strays:
            near = [abs(leg.centre - strays[0].centre) < WIDEST_STANCE for leg in strays]
            legs = [leg for leg, taken in zip(strays, near, strict=True) if taken]
            strays = [leg for leg, taken in zip(strays, near, strict=True) if not taken]
            self._count += 1
            self.tracks.append(Track(self._count, legs))
            own[self.tracks[-1]] = legs
        for track, legs in own.items():
            for leg in legs:
                owners[leg.marks] = track.number
        return owners

    def _shared_out(self, legs: list[SeenLeg]) -> tuple[dict[Track, list[SeenLeg]], list[SeenLeg]]:
        """The legs of each track, and those of none. Of two tracks of one person, one goes."""
        if not (legs and self.tracks):
            return {}, legs
        tracks = sorted(
            self.tracks, key=lambda track: (not track.walks, not track.came, track.number)
        )
        places = np.array([track.position for track in tracks])
        first_near = (np.abs(places[:, None] - places) < SAME_PERSON).argmax(axis=1)
        kept = (first_near == np.arange(len(tracks))).nonzero()[0]
        self.tracks = [tracks[index] for index in kept.tolist()]
        distances = np.abs(np.array([leg.centre for leg in legs])[:, None] - places[kept])
        own: dict[Track, list[SeenLeg]] = defaultdict(list)
        strays: list[SeenLeg] = []
        for leg, index in zip(legs, distances.argmin(axis=1).tolist(), strict=True):
            track = self.tracks[index]
            (own[track] if abs(leg.centre - track.position) < track.gate else strays).append(leg)
        return own, strays


def _has_gone_behind(track: Track, robot: Pose) -> bool:
    if track.missed != UNSEEN_THING or not track.has_walked:
        return False
    ahead, left = robot.to_local(track.position.real, track.position.imag)
    return ahead < 0 and math.hypot(ahead, left) < COMPANY


def _lasts(track: Track, robot: complex, owners: Array) -> bool:
    if track.walks or not track.is_person:
        return track.missed <= (UNSEEN_WALKER if track.walks else UNSEEN_THING)
    if track.missed <= UNSEEN_THING:
        return True
    most = UNSEEN_AT_HAND if abs(track.position - robot) < AT_HAND else UNSEEN_STANDING
    return track.missed <= most and track.number in owners  # or it has been seen to go
