"""Finds the point that a base really turns about, which on skid steering is not its frame."""

import math
from collections import deque
from statistics import median

from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.records import TICK, Odometry

MIN_TURN, MAX_TURN = 0.015, 0.45  # rad between two samples that tell something
ON_THE_SPOT = 0.15  # m/s
HEADING_ERROR = 0.035  # rad; in a bend, it seems to be an offset of this share of the radius
MIN_SAMPLES, MAX_SAMPLES = 6, 60
MIN_OFFSET, MAX_OFFSET = 0.005, 0.5  # m
CONFIDENCE = 8.0  # about four standard errors of a median, in median deviations over √n


class PivotEstimator:
    """A frame that lies p ahead of the pivot slides sideways by 2p sin(Δψ / 2) in a turn of Δψ.

    The median over many ticks ignores a localiser's corrections.

    Args:
        widest: The radius in m of the widest bend that counts, besides turns on the spot. Bends
            tell sooner, but less exactly.

    Attributes:
        offset: That p in m, or 0 while the samples show none beyond doubt.
    """

    def __init__(self, widest: float = 0.0) -> None:
        self.offset, self._widest = 0.0, widest
        self._last: Odometry | None = None
        self._samples: deque[float] = deque(maxlen=MAX_SAMPLES)
        self._radii: deque[float] = deque(maxlen=MAX_SAMPLES)

    def update(self, odometry: Odometry) -> None:
        """Take a finite sample."""
        last, self._last = self._last, odometry
        if last is None:
            return
        turn = wrap_angle(odometry.yaw - last.yaw)
        if not MIN_TURN < abs(turn) < MAX_TURN:
            return
        radius = abs(odometry.v * TICK / turn) if abs(odometry.v) > ON_THE_SPOT else 0.0
        if radius > self._widest:
            return
        self._radii.append(radius)
        _, sideways = Pose(last.x, last.y, last.yaw + turn / 2).to_local(odometry.x, odometry.y)
        samples = self._samples
        samples.append(sideways / (2 * math.sin(turn / 2)))
        if len(samples) >= MIN_SAMPLES:
            middle = median(samples)
            deviation = median(abs(sample - middle) for sample in samples)
            doubt = CONFIDENCE * deviation / math.sqrt(len(samples) - MIN_SAMPLES + 1)
            least = MIN_OFFSET + HEADING_ERROR * median(self._radii)
            self.offset = middle if max(doubt, least) < abs(middle) < MAX_OFFSET else 0.0

    def after_turn(self, odometry: Odometry, yaw: float) -> Odometry:
        """`odometry` at the position that a turn on the spot to `yaw` would leave it in."""
        return odometry._replace(
            x=odometry.x + self.offset * (math.cos(yaw) - math.cos(odometry.yaw)),
            y=odometry.y + self.offset * (math.sin(yaw) - math.sin(odometry.yaw)),
        )
