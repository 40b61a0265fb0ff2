"""How far to trust an outside localiser where the scans say nothing, as along a corridor."""

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.estimation.place_search import distinct

MEMORY = 100  # comparisons
DEVIATIONS = 2.0


class OutsideError:
    """Measures its error wherever the scans can. Until they have, it is believed as it is.

    Variances are ahead, to the left and in the heading, in m² and rad².
    """

    def __init__(self) -> None:
        self._variances, self._comparisons = np.zeros(3), 0
        self._last: Pose | None = None

    def wins_ties(self, outside: Pose, variances: Array) -> bool:
        """Whether its pose beats one with those `variances` that fits the scans as well.

        It does if it is the surer, or has jumped since the last call, as when it is given a pose.
        """
        last, self._last = self._last, outside
        jumped = last is None or distinct(last, outside)
        return jumped or bool((self._variances <= variances).any())

    def bound(self, pose: Pose, variances: Array, outside: Pose, constrained: Array) -> Pose:
        """`pose`, kept near `outside` where that is the surer and the scan leaves a direction open.

        `constrained` projects, in the base frame, onto the directions that the scan has fixed.
        """
        offset = np.array(pose.inverse().compose(outside))
        shown, fixed = constrained @ offset, constrained[0, 0] + constrained[1, 1]
        if fixed > 0.9:  # along a corridor it is taken to be no better than across
            self._comparisons = min(self._comparisons + 1, MEMORY)
            squares = np.array([*[shown[:2] @ shown[:2] / fixed] * 2, shown[2] ** 2])
            self._variances += (squares - self._variances) / self._comparisons
        limit = np.where(self._variances > variances, np.inf, DEVIATIONS * np.sqrt(self._variances))
        open_ = offset - shown
        return pose.compose(Pose(*(open_ - open_.clip(-limit, limit)).tolist()))
