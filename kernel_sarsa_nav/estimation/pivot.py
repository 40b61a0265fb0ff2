"""Finds the point that a base really turns about, which on skid steering is not its frame."""

import math
from collections import deque
from statistics import median

MIN_TURN, MAX_TURN = 0.007, 0.45  # rad in a step that tells something
WIDEST_BEND = 1.5  # m of radius
HEADING_ERROR = 0.035  # rad; in a bend, it seems to be an offset of this share of the radius
MIN_SAMPLES, MAX_SAMPLES = 4, 60
MIN_OFFSET, MAX_OFFSET = 0.005, 0.5  # m
CONFIDENCE = 8.0  # about four standard errors of a median, in median deviations over √n


class PivotFit:
    """A frame that lies p ahead of the pivot slides sideways by 2p sin(Δψ / 2) in a turn of Δψ.

    The median over many steps ignores a localiser's corrections.

    Attributes:
        offset: That p in m. It is `prior` until the steps show another beyond doubt.
    """

    def __init__(self, prior: float) -> None:
        self.offset = self._prior = prior
        self._samples: deque[float] = deque(maxlen=MAX_SAMPLES)
        self._radii: deque[float] = deque(maxlen=MAX_SAMPLES)

    def update(self, ahead: float, left: float, turn: float) -> None:
        """Take one step of the reported pose, in m and rad, as `Pose.step_to` gives it."""
        if not (MIN_TURN < abs(turn) < MAX_TURN and abs(ahead / turn) < WIDEST_BEND):
            return
        samples = self._samples
        samples.append(left / (2 * math.sin(turn / 2)))
        self._radii.append(abs(ahead / turn))
        if len(samples) >= MIN_SAMPLES:
            middle = median(samples)
            deviation = median(abs(sample - middle) for sample in samples)
            scatter = CONFIDENCE * deviation / math.sqrt(len(samples) - MIN_SAMPLES + 1)
            bias = MIN_OFFSET + HEADING_ERROR * median(self._radii)
            shown = abs(middle - self._prior) > max(scatter, bias) and abs(middle) < MAX_OFFSET
            self.offset = round(middle, 3) if shown else self._prior
