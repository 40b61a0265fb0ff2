"""How far to trust an outside localiser where the scans say nothing, as along a corridor."""

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose

MEMORY = 100  # comparisons
DEVIATIONS = 2.0


class OutsideError:
    """Measures its error wherever the scans can. Until they have, it is believed as it is."""

    def __init__(self) -> None:
        self._variances, self._comparisons = np.zeros(3), 0  # ahead, left and turn

    def bound(self, pose: Pose, outside: Pose, constrained: Array) -> Pose:
        """`pose`, kept within that error of `outside` in the directions that are left open.

        `constrained` projects, in the base frame, onto those that the scan has fixed.
        """
        offset = np.array(pose.inverse().compose(outside))
        shown, fixed = constrained @ offset, constrained[0, 0] + constrained[1, 1]
        if fixed > 0.9:  # along a corridor it is taken to be no better than across
            self._comparisons = min(self._comparisons + 1, MEMORY)
            squares = np.array([*[shown[:2] @ shown[:2] / fixed] * 2, shown[2] ** 2])
            self._variances += (squares - self._variances) / self._comparisons
        open_, limit = offset - shown, DEVIATIONS * np.sqrt(self._variances)
        return pose.compose(Pose(*(open_ - open_.clip(-limit, limit)).tolist()))
