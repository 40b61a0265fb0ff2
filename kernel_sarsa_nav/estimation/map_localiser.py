"""Keeps the robot's pose on the map by its scans, and knows when that pose cannot be right."""

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.estimation.global_search import GlobalSearch
from kernel_sarsa_nav.estimation.map_fit import ROUGH, MapFit, MapFitter, View
from kernel_sarsa_nav.estimation.motion_estimator import Motion
from kernel_sarsa_nav.estimation.outside_error import OutsideError
from kernel_sarsa_nav.estimation.place_search import PlaceSearch, distinct
from kernel_sarsa_nav.estimation.pose_evidence import (
    BETTER,
    CONTRADICTION,
    FAIR,
    GOOD,
    PoseEvidence,
    is_plausible,
)
from kernel_sarsa_nav.estimation.pose_filter import EVERY_DIRECTION, PoseFilter
from kernel_sarsa_nav.estimation.wall_map import WallMap

MATCH_PERIOD, SEARCH_PERIOD = 3, 10  # ticks
MAP_ERROR = np.diag([0.01, 0.01, 0.004]) ** 2  # m² and rad², which no number of returns lessens
SETTLING = 0.1  # of that, added before each match, so that the pose follows within a second
SLACK = np.array([0.02, 0.02, 0.01]) ** 2  # by which a match may go beyond the filter's doubt
GIVEN, SLIPPED = (1.0, 0.8), (0.6, 0.2)  # m and rad searched: round a given pose, and its own
NUDGE, WAYS = 0.12, ((1, 0), (0, 1), (-1, 0), (0, -1))  # m, and in which directions
SLIP = np.array([0.2, 0.2, 0.08])  # m, m and rad; a larger jump of the pose is a carry
PERFECT = 0.85  # score that no other place could clearly beat


class MapIndex:
    """All that is worked out beforehand from a map. That takes seconds for a very large one."""

    def __init__(self, grid: OccupancyGrid) -> None:
        self.walls = WallMap(grid)
        self.places = PlaceSearch(self.walls)


class MapLocaliser:
    """Call `move` and then `observe` once a tick. Poses are on the map, in m and rad.

    Args:
        index: The map.
        radius: Of the circle round the footprint, in m.

    Attributes:
        carries: How often the scans have stopped fitting all at once.
        fixed: Whether this tick's scan has borne the pose out, and in every direction.
    """

    def __init__(self, index: MapIndex, radius: float) -> None:
        self._radius, self._filter, self._outside = radius, PoseFilter(), OutsideError()
        self._evidence: PoseEvidence | None = None  # for the pose; None while it is lost
        self._has_guess = self._given = (
            False  # the filter holds a pose; one that is yet to be tried
        )
        self._since_match = self._since_search = SEARCH_PERIOD  # ticks
        self._needed = FAIR  # the score at which a pose that has failed once is taken again
        self.carries, self.fixed = 0, False
        self._fitter, self._places = MapFitter(index.walls), index.places
        self._search: GlobalSearch | None = None

    @property
    def pose(self) -> Pose | None:
        """The base's; None while it is lost."""
        return self._filter.pose if self._evidence else None

    @property
    def covariance(self) -> Array:
        """(3, 3) of x, y and yaw."""
        return self._filter.covariance + MAP_ERROR

    @property
    def doubtful(self) -> bool:
        """Whether the scans do not bear the pose out just now, though it is not yet lost."""
        return self._evidence is not None and self._evidence.doubtful

    @property
    def wants_view(self) -> bool:
        """Whether `observe` has a use for a scan in this tick."""
        return self._evidence is None or self._since_match >= MATCH_PERIOD

    @property
    def wants_to_turn(self) -> bool:
        """Whether it is lost, and a turn on the spot may help."""
        return self._evidence is None and self._search is not None and self._search.wants_to_turn

    @property
    def trouble(self) -> str:
        """Why it is lost, for the user."""
        if self._since_match > SEARCH_PERIOD:
            return "there is no laser scan to find itself by"
        if self._search is None:
            return "the scans do not fit the map where it seems to be"
        outcome = self._search.outcome
        return f"{outcome}; give it its pose" if outcome else "it is searching the map"

    @property
    def walls(self) -> WallMap:
        """Those of the map."""
        return self._fitter.walls

    def set_map(self, index: MapIndex) -> None:
        """Take a new map in the same frame."""
        self._fitter.walls, self._places = index.walls, index.places
        if self._search is not None:
            self._search.places = index.places

    def set_pose(self, pose: Pose) -> None:
        """Take a rough pose. The robot is lost until a scan fits near it."""
        self._filter.reset(pose, np.diag(ROUGH))
        self._evidence, self._search, self._has_guess, self._given = None, None, True, True
        self._since_search, self._needed = SEARCH_PERIOD, FAIR

    def move(self, motion: Motion) -> None:
        """Take the robot's motion in a tick."""
        self._filter.predict(motion)
        self._since_match, self._since_search = self._since_match + 1, self._since_search + 1
        if self._evidence is not None:
            self._evidence.drive(motion.step.ahead)

    def observe(self, base: Pose, view: View | None, outside: Pose | None) -> None:
        """Take what is known at the end of that tick.

        Args:
            base: The robot's pose in odom.
            view: What a new scan shows, if there is one and it `wants_view`.
            outside: Another localiser's pose. With one, it never picks a far place by itself.
        """
        self.fixed = False
        if view is not None:
            self._since_match = 0
        if self._evidence is None:
            self._find(base, view, outside)
            return
        if view is not None:
            self._track(self._evidence, view, outside)
        evidence = self._evidence
        if not evidence.suspect:
            self._search = None
        elif finding := self._searcher().update(base, view, self._filter.pose):
            evidence.compare(finding.score, finding.gain)
        if evidence.refuted or evidence.blind:
            self.carries += evidence.refuted and evidence.jolted
            self._evidence = self._search = None
            self._has_guess = outside is not None or not evidence.refuted
            self._needed = GOOD if evidence.rival else FAIR

    def _track(self, evidence: PoseEvidence, view: View, outside: Pose | None) -> None:
        pose, variances = self._filter.pose, self._filter.variances
        fit = self._fitter.fit(view, pose, variances + SLACK)
        favoured = outside is not None and self._outside.wins_ties(outside, variances)
        if outside is not None and distinct(outside, pose):
            theirs = self._fitter.fit_roughly(view, outside)
            needed = fit.score - BETTER / 2 if favoured else fit.lenient_score + BETTER / 2
            if is_plausible(theirs) and theirs.score > needed:
                self._settle(theirs)
                return
            outside = None
        if evidence.calls_for_search(fit):
            other = self._best_near(view, pose, SLIPPED, believed=True)
            far = (np.abs(pose.step_to(other.pose)) > SLIP + 3 * np.sqrt(variances)).any()
            lead = evidence.lead_to_beat(fit) if far else BETTER / 2
            if other.score > FAIR and other.beats(fit, lead):
                if far:  # it has been moved, and along a wall that may be by any distance
                    evidence.rival, evidence.jolted = other.score, True
                else:
                    self._settle(other)
                return
        constrained = 0 * EVERY_DIRECTION
        if evidence.weigh(fit):
            constrained, sharp = fit.match.constrained, fit.match.information
            information = np.linalg.solve(EVERY_DIRECTION + sharp @ MAP_ERROR, sharp)
            self._filter.loosen(SETTLING * MAP_ERROR @ information @ MAP_ERROR)
            self._filter.correct(fit.match.correction, information, constrained)
            self._fitter.learn_depth(fit.match)
            self.fixed = bool(fit.match.measured.all()) and not evidence.doubtful
        if outside is not None:
            pose = self._filter.pose
            self._filter.pose = self._outside.bound(pose, variances, outside, constrained)

    def _find(self, base: Pose, view: View | None, outside: Pose | None) -> None:
        if outside is not None:
            if not self._has_guess or distinct(outside, self._filter.pose):
                self.set_pose(outside)
            self._filter.pose = outside
        if view is not None and self._has_guess and self._since_search >= SEARCH_PERIOD:
            self._since_search = 0
            window, rough = GIVEN if self._given else SLIPPED, self._given and outside is None
            fit = self._best_near(view, self._filter.pose, window, believed=not rough)
            if fit.score > self._needed or (self._given and is_plausible(fit)):
                self._settle(fit)
                return
            self._given = False
            self._has_guess = outside is not None or fit.contradiction < CONTRADICTION
        if outside is not None or (view is None and self._search is None):
            self._search = None
        elif (finding := self._searcher().update(base, view, None)) and finding.certain:
            self.set_pose(finding.odom.compose(base))

    def _searcher(self) -> GlobalSearch:
        self._search = self._search or GlobalSearch(self._fitter, self._places, self._radius)
        return self._search

    def _best_near(
        self, view: View, guess: Pose, window: tuple[float, float], believed: bool
    ) -> MapFit:
        """The fit at `guess`, unless one nearby is clearly better."""
        best = self._fitter.fit_roughly(view, guess)
        least = best.lenient_score if believed else best.score
        if least > PERFECT:
            return best
        for place in self._places.near(view.points, guess, *window, 3):
            fit = self._fitter.fit_roughly(view, place)
            best = fit if fit.score > max(best.score, least) + BETTER / 3 else best
        # A wall that the map has drawn twice, or thickly, can hold a match a little way off.
        for start in [best.pose.stepped(NUDGE * ahead, NUDGE * left, 0.0) for ahead, left in WAYS]:
            fit = self._fitter.fit(view, start, 4 * SLACK)
            best = fit if fit.score > best.score + BETTER / 3 else best
        return best

    def _settle(self, fit: MapFit) -> None:
        free = EVERY_DIRECTION - fit.match.constrained
        self._filter.reset(fit.pose, MAP_ERROR)
        self._filter.loosen(free @ np.diag(ROUGH) @ free)
        self._evidence, self._search, self._given = PoseEvidence(fit), None, False
