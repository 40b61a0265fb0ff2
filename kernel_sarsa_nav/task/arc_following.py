"""Following a goal that was placed from a reference: its speed is a limit, and its arc the aim."""

import math

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK, Odometry, Velocities
from kernel_sarsa_nav.task.mirror import fold, unfold
from kernel_sarsa_nav.task.observation import Observation, Transition
from kernel_sarsa_nav.task.settings import TaskSettings
from kernel_sarsa_nav.tracking.moving_goal import PIVOT_SPEED, arc_of, goal_for

# In ticks of full acceleration.
REACH = 1.5  # a turning speed that is further off looks this far, as the best action is the same
SPEED_SCALE = 0.15  # shortfalls of speed are resolved evenly below this, and in proportion above

# Of the warped misses. The reward is as steep near its peak as far from it, so that the kernel's
# ripples cannot reorder two actions.
SHORTFALL_COST = 0.2
MISS_COST = 0.5
ROUNDING = 0.5  # of the peak itself


class ArcFollowing:
    """What a moving goal asks for, how far an action misses that, and what it earns.

    The kernel sees the shortfall of speed, the miss of the turning speed and the turning speed
    itself. The last lets the policy tell a miss that will pass from one that will grow.
    """

    def __init__(self, settings: TaskSettings, limits: Limits) -> None:
        self._settings = settings
        self._top = limits.max_linear_velocity, limits.max_angular_velocity
        self._speed_step = limits.max_linear_acceleration * TICK
        self._turn_step = limits.max_angular_acceleration * TICK

    def observe(self, d: float, theta: float, odometry: Odometry) -> tuple[float, float]:
        """d and θ as the policy sees them. The follower has already predicted both."""
        return d, theta

    def top(self, observation: Observation, top: Velocities) -> Velocities:
        """`top`, in m/s and rad/s, lowered to the speed at which the arc may be driven."""
        speed, curvature = arc_of(observation.d, observation.theta)
        radius = 1 / (abs(curvature) + 1e-9)
        # Speeding up along an arc takes angular acceleration too. Were more speed on offer than
        # that allows, taking it would miss the arc, and standing still would be the best action.
        reachable = observation.v + self._turn_step * radius
        speed = min(speed, reachable, top[0], top[1] * radius - PIVOT_SPEED)
        return max(speed, observation.v - self._speed_step, 0.0), top[1]

    def points(
        self, observation: Observation, top: Velocities, v: Array, omega: Array, out: Array
    ) -> None:
        """Write the kernel's inputs for the commands (v, ω) into `out`, (p, 4)."""
        miss_width, shortfall_width, turn_width = self._settings.arc_widths
        shortfall, miss = self._misses(observation, top, v, omega)
        out[:, 0] = shortfall / shortfall_width
        turning = math.tanh(observation.omega / self._turn_step) / turn_width
        fold(miss / miss_width + 1j * turning, out[:, 1:])

    def states(self, samples: Array) -> Array:
        """(m, 4): for each stored point, one state near the top speed that has it."""
        miss_width, _, turn_width = self._settings.arc_widths
        z = unfold(samples[:, 1:])
        omega = self._turn_step * np.arctanh(np.clip(z.imag * turn_width, -0.999, 0.999))
        wanted = omega - self._settings.turn_tolerance * np.sinh(z.real * miss_width)
        speed = self._top[0]
        x, y = np.array([goal_for(speed, turn) for turn in wanted.tolist()]).reshape(-1, 2).T
        return np.column_stack([np.hypot(x, y), np.arctan2(y, x), np.full(len(x), speed), omega])

    def reward(self, transition: Transition) -> float:
        """Up to 1, for driving the arc as fast as is allowed. It falls as either miss grows."""
        v, omega = np.array(transition.command)
        shortfall, miss = self._misses(transition.observation, transition.top, v, omega)
        size = math.hypot(miss, ROUNDING)
        return math.exp(-MISS_COST * size - SHORTFALL_COST * shortfall + MISS_COST * ROUNDING)

    def _misses(
        self, observation: Observation, top: Velocities, v: Array, omega: Array
    ) -> tuple[Array, Array]:
        """The shortfall of speed and the excess of turning, each warped to resolve small ones.

        The turning speed that is wanted falls with the speed, so a slowed robot keeps the arc.
        """
        speed, curvature = arc_of(observation.d, observation.theta)
        reach = REACH * self._turn_step
        low, high = max(observation.omega - reach, -top[1]), min(observation.omega + reach, top[1])
        wanted = np.minimum(np.maximum(curvature * (np.minimum(v, speed) + PIVOT_SPEED), low), high)
        fastest = min(top[0], observation.v + self._speed_step)
        return (
            np.arcsinh((fastest - v) / (SPEED_SCALE * self._speed_step)),
            np.arcsinh((omega - wanted) / self._settings.turn_tolerance),
        )
