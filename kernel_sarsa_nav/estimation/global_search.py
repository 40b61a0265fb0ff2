"""Looks for the robot on the whole map, a little in each tick, and never guesses."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.estimation.map_fit import MapFit, MapFitter, View
from kernel_sarsa_nav.estimation.place_search import PlaceSearch, distinct

WORK = 50  # blocks and headings in a tick: about 14 ms
FIT_WORK = 12  # of those, for fitting one view to one place
CANDIDATES = 50
LEAST_SCORE, LEAST_LEAD = 0.3, 0.15  # of the best place, and over every other
SURE = 0.9  # which its score and its lead must add up to, so a poor fit needs a long lead
REST = 50  # ticks between two searches
VIEW_SPACING, LOOK_ROUND = 1.5, 4.6  # rad: between the views that are kept, and in all
VIEW_LIFE, VIEW_SHIFT = 300, 0.5  # ticks, as it may be carried again, and m, as odom drifts
TURNING_ROOM = 0.1  # m beyond the footprint's circle


class Finding(NamedTuple):
    """How one search has ended."""

    odom: Pose  # where odom lies on the map, if the robot is at the best place
    score: float  # of that place
    certain: bool  # no other comes close
    gain: float  # by which it beats the believed pose; 0 if it is that pose, or there was none


class GlobalSearch:
    """Call `update` once a tick. `radius` is that of the circle round the footprint, in m.

    Attributes:
        places: Of the latest map. A search that is under way ends on the one that it began on.
        outcome: Why the last search was not certain, as a phrase; empty before one has ended.
    """

    def __init__(self, fitter: MapFitter, places: PlaceSearch, radius: float) -> None:
        self._fitter, self.places, self._radius = fitter, places, radius
        self._views: deque[tuple[int, Pose, View]] = deque()  # tick, base and view, in odom
        self._search: Iterator[Finding | None] | None = None
        self._ticks = self._due = 0
        self._turned, self._heading, self._room_to_turn = 0.0, math.nan, False
        self._drawn_only, self.outcome = False, ""

    @property
    def wants_to_turn(self) -> bool:
        """Whether it has more to see, and each place where it may be has room for a turn."""
        return self._room_to_turn and self._turned < LOOK_ROUND

    def update(self, base: Pose, view: View | None, believed: Pose | None) -> Finding | None:
        """Take the base's pose in odom, any new view, and any pose on the map to compare with."""
        self._ticks += 1
        if self._room_to_turn:
            self._turned += abs(wrap_angle(base.yaw - self._heading))
        self._heading = base.yaw
        if view is not None:
            self._keep(base, view)
            if self._search is None and self._ticks >= self._due:
                views = View.joined(view for _, _, view in self._views)
                self._search = self._run(views.moved(base.inverse()), base, believed)
        finding = next(filter(None, islice(self._search or (), WORK)), None)
        if finding is not None:
            # Where nothing fitted, the next search is of the other kind.
            self._drawn_only = not (self._drawn_only or finding.score)
            at_once = self.wants_to_turn or self._drawn_only
            self._search, self._due = None, self._ticks + (0 if at_once else REST)
        return finding

    def _keep(self, base: Pose, view: View) -> None:
        """The newest view, after earlier ones from this spot that faced other ways."""
        views = self._views
        if len(views) > 1 and abs(wrap_angle(views[-1][1].yaw - views[-2][1].yaw)) < VIEW_SPACING:
            views.pop()
        if len(views) == 1 and abs(wrap_angle(base.yaw - views[0][1].yaw)) < 0.01:
            views.pop()
        while views and (
            self._ticks - views[0][0] > VIEW_LIFE
            or math.dist(base[:2], views[0][1][:2]) > VIEW_SHIFT
            or len(views) * VIEW_SPACING > LOOK_ROUND
        ):
            views.popleft()
        views.append((self._ticks, base, view.moved(base)))

    def _run(self, view: View, base: Pose, believed: Pose | None) -> Iterator[Finding | None]:
        """Yields None for each piece of work, and at last what it has found."""
        fits: list[MapFit] = []
        pause = [None] * FIT_WORK * len(self._views)
        for place in (yield from self.places.everywhere(view.points, CANDIDATES, self._drawn_only)):
            fits.append(self._fitter.fit_roughly(view, place))
            yield from pause
        best = max(fits, key=lambda fit: fit.score, default=None)
        if best is None or best.score < LEAST_SCORE:
            self.outcome, self._room_to_turn = "no place fits what it sees", False
            yield Finding(Pose(), 0.0, False, 0.0)
            return
        enough = best.score - max(LEAST_LEAD, SURE - best.score)
        close = [fit for fit in fits if (fit.score + fit.lenient_score) / 2 > enough]
        certain = best.match.measured.all() and not any(distinct(f.pose, best.pose) for f in close)
        room = min(self._fitter.walls.clearance(complex(*fit.pose[:2])) for fit in close)
        self.outcome = "several places fit what it sees"
        self._room_to_turn, gain = room > self._radius + TURNING_ROOM, 0.0
        if believed is not None and distinct(believed, best.pose):
            gain = best.score - self._fitter.fit_roughly(view, believed).lenient_score
        yield Finding(best.pose.compose(base.inverse()), best.score, bool(certain), gain)
