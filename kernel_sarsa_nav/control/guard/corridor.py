"""The rule that fails a plan which the robot has left."""

import math

from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.records import Cause, Fault, TrackingState


class CorridorCheck:
    """Fails a plan that is too far from the robot. One of these serves one attempt."""

    def __init__(self, settings: GuardSettings) -> None:
        self._settings = settings
        self._closest = math.inf  # m; the least cross-track error so far

    def check(self, state: TrackingState) -> Fault | None:
        """Take a tick in which the robot is free to move."""
        settings, distance = self._settings, state.cross_track
        self._closest = min(self._closest, distance)
        # The corridor narrows behind a robot that starts away from the plan.
        if self._closest > settings.max_approach or distance > settings.corridor + self._closest:
            return Fault(Cause.OFF_PLAN, f"the robot is {distance:.2f} m from the plan")
        if state.final and state.remaining > settings.max_goal_distance:
            return Fault(
                Cause.OFF_PLAN,
                f"the goal is {state.remaining:.0f} m away, "
                f"and max_goal_distance is {settings.max_goal_distance:g} m",
            )
        return None
