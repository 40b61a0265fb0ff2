"""The turn on the spot to a plan's final yaw. It is a fixed rule, and is not learned."""

import math

from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK, Odometry, TrackingState

TURN_GAIN = 1.2  # 1/s; does not overshoot with half a second of delay and lag
MIN_TURN = 0.1  # rad/s; the least speed, until a deadband shows
SPEED_STEP = 0.07  # rad/s by which the least speed is changed
MAX_STEPS = 6  # a base that ignores more than 0.5 rad/s is held, and has no deadband
SINGLE_STEPS = 3  # then two at a time, as the guard allows only so much unanswered turning
SHORT_MOVE = 0.4  # rad
ANSWER_TICKS = 8  # within which even a slow base shows that it turns, or comes to rest
IGNORED = 0.1  # share of the commanded turn below which the base has not turned
TURNING = 0.1  # rad/s; a measured speed that is more than noise


def _steps_above(speed: float) -> int:
    return max(math.floor((abs(speed) - MIN_TURN) / SPEED_STEP) + 1, 0)


class FinalTurn:
    """Proportional, slow enough to brake at half the limit, and never inside the deadband.

    Many bases ignore slow turns on the spot, so the least speed rises until the base answers.
    It falls again if the base obeys a slower command, as one does that was only held.
    A late base overshoots at that speed. A short move is therefore metered: the commands add
    up to the error and then end, and the next move waits for the outcome.
    """

    def __init__(self, limits: Limits) -> None:
        self._acceleration = limits.max_angular_acceleration
        self._steps = 0  # by which the least speed is above MIN_TURN
        self._time = math.nan
        self._episode: int | None = None
        self._last_short_move = 0.0  # rad
        self._begin(math.inf)

    def propose(
        self, state: TrackingState, odometry: Odometry, previous: float, top: float
    ) -> float:
        """The turning speed to follow the command `previous`, at most `top`; all in rad/s.

        Call it on each tick of the turn. After a pause it begins a new move.
        """
        if state.episode != self._episode:
            self._episode, self._last_short_move = state.episode, 0.0
        if not 0 <= odometry.time - self._time < 1.5 * TICK or self._waited >= ANSWER_TICKS:
            self._begin(state.yaw_error)
        self._time = odometry.time
        if self._is_ignored(previous, odometry.omega):
            raised = self._steps + (1 if self._steps < SINGLE_STEPS else 2)
            self._steps = min(max(raised, _steps_above(previous)), MAX_STEPS)
            self._last_short_move = 0.0
            self._begin(state.yaw_error)
        if self._obeys_after_all(previous, odometry.omega):
            self._steps = min(_steps_above(previous), self._steps)

        error = abs(state.yaw_error)
        speed = min(TURN_GAIN * error, math.sqrt(self._acceleration * error))
        speed = min(max(speed, MIN_TURN + SPEED_STEP * self._steps), top)
        self._metered += self._turn_at(previous)
        # End on the tick that brings the sum nearest to the error.
        coming = self._braking_turn(previous) + self._turn_at(previous) / 2
        if self._waited or (self._metered and self._metered + coming >= self._wanted):
            self._waited += 1
            return 0.0
        return math.copysign(speed, state.yaw_error)

    def _begin(self, error: float) -> None:
        short = abs(error) < SHORT_MOVE
        if short and error * self._last_short_move < 0:  # even a metered move went too far
            self._steps = max(self._steps - 1, 0)
        self._last_short_move = error if short else 0.0
        self._wanted = abs(error) if short else math.inf  # rad
        self._metered, self._waited = 0.0, 0  # rad commanded, and ticks since the last of it
        self._asked, self._turned, self._watched = 0.0, 0.0, 0  # rad, rad and ticks
        self._stood = False  # at some time in this move

    def _is_ignored(self, command: float, measured: float) -> bool:
        """Whether the base has stood through a whole span of commands that should turn it."""
        self._asked += self._turn_at(command)
        if not self._asked:
            return False
        self._turned += measured * TICK
        self._watched += 1
        if self._watched < ANSWER_TICKS:
            return False
        ignored = abs(self._turned) < IGNORED * self._asked
        self._asked, self._turned, self._watched = 0.0, 0.0, 0
        return ignored

    def _obeys_after_all(self, command: float, measured: float) -> bool:
        """Whether the base has set off on nothing but commands that it was thought to ignore."""
        self._stood |= abs(measured) < TURNING / 2
        turns = measured * command > 0 and abs(measured) > TURNING
        return self._stood and turns and not (self._metered or self._turn_at(command))

    def _turn_at(self, speed: float) -> float:
        """The radians that one tick's command may give: none at a speed known to be ignored."""
        ignored = MIN_TURN + SPEED_STEP * (self._steps - 1) if self._steps else 0.0
        return abs(speed) * TICK if abs(speed) > ignored else 0.0

    def _braking_turn(self, speed: float) -> float:
        step = self._acceleration * TICK
        ticks = range(1, math.ceil(abs(speed) / step))
        return sum(self._turn_at(abs(speed) - tick * step) for tick in ticks)
