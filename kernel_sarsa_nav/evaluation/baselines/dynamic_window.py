"""Dynamic Window Pure Pursuit (DWPP): Nav2 Lyrical's pure pursuit with `use_dynamic_window`."""

import numpy as np

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import Limits, clamp
from kernel_sarsa_nav.evaluation.baselines.pure_pursuit import PurePursuit, PursuitSettings

TUNED = PursuitSettings(lookahead=0.5, min_radius=0.75)
STRAIGHT = 1e-3  # 1/m; a smaller curvature counts as none


class DynamicWindowPursuit(PurePursuit):
    """Pure pursuit that slows down when it cannot otherwise turn fast enough to hold its arc.

    Like every pure pursuit in Lyrical, it measures the lookahead along the plan.
    """

    # The carrot is measured from a pose, so rounding must not cut a 0.1 m step into three.
    _spacing = PurePursuit._spacing + 1e-7

    def _carrot(self, pose: Pose, lookahead: float) -> tuple[float, float]:
        """The point `lookahead` along the plan from the nearest pose; in the base frame."""
        distance = self._along[self._nearest] + lookahead
        after = int(np.searchsorted(self._along, distance))
        segment = slice(after - 1, after + 1)
        x, y = (np.interp(distance, self._along[segment], axis) for axis in self._points[segment].T)
        return pose.to_local(float(x), float(y))

    def _velocities(self, speed: float, curvature: float) -> tuple[float, float]:
        return nearest_to_arc(self.limits, self._command, speed, curvature)


def nearest_to_arc(
    limits: Limits, previous: tuple[float, float], speed: float, curvature: float
) -> tuple[float, float]:
    """The command in the dynamic window that is nearest to the line ω = κv, and the fastest such.

    Args:
        limits: With `previous`, they give the window: the commands that may come next.
        previous: The last command, in m/s and rad/s.
        speed: The regulated speed in m/s, which is exceeded only while braking towards it.
        curvature: κ in 1/m, positive to the left.
    """
    slowest, rightmost = limits.ramp(previous, 0.0, -limits.max_angular_velocity)
    fastest, leftmost = limits.ramp(previous, speed, limits.max_angular_velocity)
    if abs(curvature) < STRAIGHT:
        return fastest, clamp(0.0, rightmost, leftmost)
    # The line leaves the window's range of ω at this speed.
    leaving_speed = (leftmost if curvature > 0 else rightmost) / curvature
    linear = clamp(leaving_speed, slowest, fastest)
    return linear, clamp(linear * curvature, rightmost, leftmost)
