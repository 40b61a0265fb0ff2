"""What the scans have said for and against the robot's pose on the map, since it was found.

A pose that has been tracked for some metres is worth more than one scan, so only a gross misfit
casts doubt on it. Until then it is on probation, and a place that fits somewhat better will do.
"""

import math

from kernel_sarsa_nav.estimation.map_fit import MapFit

GOOD, FAIR, POOR = 0.7, 0.5, 0.3  # scores of a fit
CONTRADICTION, CONVICTION = 0.3, 1.2  # each fit adds its excess over the first, up to the second
HIDDEN, BLIND_DRIVE = 0.8, 2.0  # share of the walls, and m that it may drive without them
PROBATION = 8.0  # m
MISFIT = 0.2  # from which the whole map is searched on probation; a POOR score does so always
BETTER = 0.15  # score by which a place nearby must beat the pose, to take its place
BEATEN = (0.2, 0.35)  # lead by which a place elsewhere refutes the pose: on probation, and after
SEARCH_SPACING = (1.5, 5.0)  # m between two such searches, likewise
TELLING = 30  # returns, from which a view could tell one place from another
LONGEST_DOUBT = 20  # fits for which an arrival waits for such a search
SUDDEN, SEARCH_PERIODS = 0.15, (3, 15)  # a fall of the score; fits to a search nearby, then or else
SCORE_MEMORY = 3  # fits


def is_plausible(fit: MapFit) -> bool:
    """Whether nothing much speaks against a pose that the robot has been given."""
    unopposed = fit.contradiction < CONTRADICTION * 2 / 3 and fit.hidden < HIDDEN
    return fit.score > FAIR or (unopposed and (fit.on_floor or fit.score > POOR))


class PoseEvidence:
    """Begins with the fit by which the robot was found.

    Attributes:
        suspect: The pose explains so little of the view that the whole map is to be searched.
        jolted: The fit fell all at once, and has not recovered.
        rival: The score of the place that has beaten it; 0 if none has.
    """

    def __init__(self, fit: MapFit) -> None:
        self._score, self._misfit, self._against = fit.lenient_score, fit.misfit, 0.0
        self._agrees, self._hidden, self.rival = True, False, 0.0
        self._driven, self._saw_walls_at, self._searched_at = 0.0, 0.0, -math.inf  # m
        self._suspect_for, self._since_search = 0, SEARCH_PERIODS[1] - SEARCH_PERIODS[0]  # fits
        self.suspect = self.jolted = False
        self.weigh(fit)

    @property
    def refuted(self) -> bool:
        """Beams keep passing through walls, or another place fits far better."""
        return self.rival > 0 or self._against > CONVICTION

    @property
    def blind(self) -> bool:
        """It has driven far without seeing the walls that should be there."""
        return self._hidden and self._driven > self._saw_walls_at + BLIND_DRIVE

    @property
    def doubtful(self) -> bool:
        """An arrival must wait."""
        return not self._agrees or (self.suspect and self._suspect_for < LONGEST_DOUBT)

    def drive(self, distance: float) -> None:
        """Take a tick's motion, in m."""
        self._driven += abs(float(distance))

    def calls_for_search(self, fit: MapFit) -> bool:
        """Whether to look for a better pose nearby: soon after a fit worsens, and then seldom."""
        self._since_search += 1
        period = SEARCH_PERIODS[0 if self._has_fallen(fit) else 1]
        due = (
            self._since_search >= period
            and fit.lenient_score < GOOD
            and fit.through + fit.short > 0
        )
        self._since_search *= not due
        return due

    def lead_to_beat(self, fit: MapFit) -> float:
        """By how much a place that is not next to the pose must fit better than its `fit`.

        A carry spoils the fit at once. Furniture that was moved comes into view little by little.
        """
        sudden = self.jolted or self._has_fallen(fit)
        return BETTER if sudden or self._driven <= PROBATION else BEATEN[1]

    def weigh(self, fit: MapFit) -> bool:
        """Take a scan's fit at the pose. Returns whether it is fit to correct the pose."""
        self._against = max(self._against + fit.contradiction - CONTRADICTION, 0.0)
        self._hidden = fit.hidden > HIDDEN
        if not self._hidden:
            self._saw_walls_at = self._driven
        self._agrees = fit.contradiction < CONTRADICTION and not self._hidden
        sudden = fit.lenient_score < self._score - 2 * SUDDEN
        self._score += (fit.lenient_score - self._score) / SCORE_MEMORY
        self._misfit += (fit.misfit - self._misfit) / SCORE_MEMORY
        self.jolted = sudden or (self.jolted and fit.score < FAIR)
        tried = self._driven > PROBATION
        due = sudden or self._driven > self._searched_at + SEARCH_SPACING[tried]
        self._suspect_for = self._suspect_for + 1 if self.suspect else 0
        poor = self._score < POOR or (self._misfit > MISFIT and not tried)
        self.suspect |= due and poor and fit.returns > TELLING
        return self._agrees

    def compare(self, score: float, gain: float) -> None:
        """Take the score of the best place on the whole map, and its lead over the pose."""
        self.rival = score if score > FAIR and gain > BEATEN[self._driven > PROBATION] else 0.0
        self.suspect, self._searched_at = False, self._driven

    def _has_fallen(self, fit: MapFit) -> bool:
        return fit.lenient_score < self._score - SUDDEN
