"""How fast a smooth curve may be driven."""

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.limits import Limits

# Shares of the limits that the profile uses. The rest is left for correcting errors.
TURNING = 0.95
ANGULAR_ACCELERATION = 0.87
BRAKING = 0.9
EASING = 0.33  # of the braking, which may be counted on to ease the way into a bend


def speed_profile(steps: Array, curvatures: Array, caps: Array, limits: Limits) -> Array:
    """The square of the fastest speed at each point of a curve within `limits`, in m²/s².

    With u = v² and the forward acceleration a, a step adds 2 a · step to u, and the angular
    acceleration is κ′ u + κ a. A backward pass finds the speeds from which the rest can be
    driven, and a forward pass those that can be reached (Pham and Pham, 2018).

    Args:
        steps: (n − 1,) distances between the points, in m.
        curvatures: (n,) κ, in 1/m.
        caps: (n,) speed limits in m/s; 0 where the robot is to stop.
    """
    angular = ANGULAR_ACCELERATION * limits.max_angular_acceleration
    linear = BRAKING * limits.max_linear_acceleration
    middles = (curvatures[1:] + curvatures[:-1]) / 2
    bends = np.abs(middles) + 1e-9
    tightening = np.diff(curvatures) / steps * np.where(middles < 0, -1.0, 1.0)  # |κ|′
    top = np.minimum(caps, TURNING * limits.max_angular_velocity / (np.abs(curvatures) + 1e-9)) ** 2
    top[:-1] = np.minimum(top[:-1], (angular + EASING * linear * bends) / (abs(tightening) + 1e-9))

    # The next u is within ±straight of u, and within ±turning of kept · u.
    straight = (2 * steps * linear).tolist()
    turning = (2 * steps * angular / bends).tolist()
    kept = (1 - 2 * steps * tightening / bends).tolist()
    u: list[float] = top.tolist()
    for i in reversed(range(len(steps))):
        u[i] = min(u[i], u[i + 1] + straight[i])
        if kept[i] > 0:
            u[i] = min(u[i], (u[i + 1] + turning[i]) / kept[i])
    for i in range(len(steps)):
        reached = max(kept[i] * u[i] + turning[i], u[i] - straight[i], u[i] / 4)
        u[i + 1] = min(u[i + 1], reached)
    return np.array(u)
