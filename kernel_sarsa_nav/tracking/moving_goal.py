"""How a moving goal tells the policy an arc, and how fast it may be driven.

The goal's distance d grows with the speed, as a driver looks further ahead when faster. Its
bearing θ gives the curvature, for small θ that of the arc through the goal:

    d = STANDOFF + HEADWAY · speed,        curvature = 2 tan θ / d,
    turning speed = curvature · (speed + PIVOT_SPEED).

Stored policies rely on these numbers, so they never change.
"""

import math

STANDOFF = 0.25  # m to the goal when the robot is to stand, or to turn on the spot
HEADWAY = 0.5  # s
PIVOT_SPEED = 0.05  # m/s; keeps the curvature of a turn on the spot finite


def goal_for(speed: float, turn: float) -> tuple[float, float]:
    """The goal, x and y in m in the base frame, that asks for `speed` m/s and `turn` rad/s."""
    d = STANDOFF + HEADWAY * speed
    theta = math.atan(turn / (speed + PIVOT_SPEED) * d / 2)
    return d * math.cos(theta), d * math.sin(theta)


def arc_of(d: float, theta: float) -> tuple[float, float]:
    """The speed in m/s and the curvature in 1/m that a goal at `d` m and `theta` rad asks for."""
    d = max(d, STANDOFF)
    return (d - STANDOFF) / HEADWAY, 2 * math.tan(theta) / d
