"""One clock for a recording: the odometry's stamps, with their jumps taken out."""

import numpy as np
from numpy.typing import NDArray

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.jumps import is_jump
from kernel_sarsa_nav.core.records import MAX_SPEED

INSTANT = 1e-6  # s; times nearer than this are the same
MAX_STEP = 1.0  # s between stamps, beyond what passed on the recorder's clock
SAME_CLOCK = 0.1  # s; a message whose stamp is this near the odometry's is placed by its stamp


class Timeline:
    """Seconds from the first odometry sample. In a simulation these are simulated seconds."""

    def __init__(self, received: Array, stamps: Array) -> None:
        self._received, self._stamps = np.maximum.accumulate(received), stamps
        steps, passed = np.diff(stamps), np.diff(self._received)
        usual = np.median(steps) if len(steps) else 0.0
        pace = max(usual / np.median(passed), 1.0) if len(steps) and np.median(passed) > 0 else 1.0
        jumped = (steps <= 0) | (steps > MAX_STEP + 2 * pace * passed)
        self.jumps = np.flatnonzero(jumped) + 1  # the samples just after each
        # Stamps plus an offset, not a sum of steps: a sum would gather rounding errors.
        repairs = np.where(jumped, np.maximum(passed, max(usual, 1e-6)) - steps, 0.0)
        self.times = stamps - stamps[0] + np.r_[0.0, np.cumsum(repairs)]

    def on_arrival(self, received: Array) -> Array:
        """The times of messages that were received then, in s on the recorder's clock."""
        outside = received - received.clip(self._received[0], self._received[-1])
        return np.interp(received, self._received, self.times) + outside

    def place(self, received: Array, stamps: Array) -> Array:
        """The times of another topic's messages. Those without a stamp go by their arrival."""
        before = np.maximum(np.searchsorted(self._received, received, side="right") - 1, 0)
        times = self.on_arrival(received)
        stamped = self.times[before] + (stamps - self._stamps[before])
        offsets = np.abs(stamped - times)
        # Our nodes stamp a message with the very sample that it answers.
        nearest = np.searchsorted(self.times, stamped - INSTANT).clip(max=len(self.times) - 1)
        same_clock = np.abs(self.times[nearest] - stamped) < INSTANT
        same_clock |= len(offsets) > 0 and np.median(offsets) < SAME_CLOCK
        return np.maximum.accumulate(np.where(same_clock & (offsets < MAX_STEP), stamped, times))


def pose_jumps(odometry: Array, guard: GuardSettings) -> NDArray[np.intp]:
    """The samples that lie too far from the one before, for rows of time, x, y, yaw, v, ω."""
    steps, durations = np.hypot(*np.diff(odometry[:, 1:3], axis=0).T), np.diff(odometry[:, 0])
    reported = np.maximum(np.abs(odometry[:-1, 4]), np.abs(odometry[1:, 4]))
    # Some odometry leaves its twist empty, so the steps on either side count as evidence too.
    speeds = np.pad(steps / durations, 1, mode="reflect") if len(steps) > 1 else np.zeros(3)
    beside = np.minimum(speeds[:-2], speeds[2:])
    beside[beside > MAX_SPEED] = 0.0  # as when two nodes publish in turn
    jumped = is_jump(steps, np.maximum(reported, beside), durations, guard.jump_distance)
    return np.flatnonzero(jumped) + 1
