"""A bound on the planning that one tick of a moving robot may do.

Work is counted and not timed, so a run is the same on every computer. The weights are about the
microseconds that each piece of work takes on the computer of `benchmarks/planning/large_map.py`.
"""

import math

MOVING_BUDGET = 30_000.0
PER_SEARCH = 3_000.0
PER_LATTICE_NODE = 0.25  # in the searched box
PER_SEARCHED_NODE = 0.4  # of those, each that the robot can reach
PER_SMOOTHING_STEP = 950.0
PER_PROBE = 1.45  # of the footprint, at each point in each smoothing step
PER_CHECK = 1_200.0  # of a smoothed route against the footprint
PER_CHECKED_POSE = 9.0
PER_ROUTE_POSE = 1.0  # of a changed route, all of which the follower takes up anew


class OverBudgetError(Exception):
    """The work would make this tick too long. It can be done in a later one, at rest."""


class Budget:
    """The work that is still allowed. By default there is no bound."""

    def __init__(self, work: float = math.inf) -> None:
        self._left = work

    def spend(self, work: float) -> None:
        """Call this before doing the work. Raises `OverBudgetError` if too little is left."""
        self._left -= work
        if self._left < 0:
            raise OverBudgetError
