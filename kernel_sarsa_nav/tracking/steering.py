"""The speed and the turning speed that would keep a robot on its reference."""

import math
from collections.abc import Sequence
from functools import partial

from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.limits import Limits, clamp
from kernel_sarsa_nav.core.records import TICK, Velocities
from kernel_sarsa_nav.estimation.residual_model import LocalResponse
from kernel_sarsa_nav.tracking.correction import Correction, activations, features, signals
from kernel_sarsa_nav.tracking.reference import Foot, Reference

HEADING_GAIN = 2.15  # 1/s at 1 rad/s² of angular acceleration; a nimbler base gets more
MAX_HEADING_GAIN = 4.0  # 1/s; a quarter of a second is still several ticks
DAMPING = 1.7  # the aim lies this many time constants of the heading ahead, for ζ = 0.65
LEAST_AIM = 0.45  # m/s; slower than this, the aim comes no nearer
BEND_WINDOW = 0.2  # s of the reference over which its turning speed is averaged
BEND_LEAD = 0.04  # s ahead that its middle lies: about that of the next tick
ALIGNED = 0.1  # rad of heading error that cost no speed
ON_THE_SPOT = 0.6  # rad, from which the robot stops to turn
CREEP = 0.06  # m/s; an error of heading within ON_THE_SPOT never asks for less
TURN_BRAKING = 0.65  # share of the angular acceleration with which a turn is ended
HOMING_BRAKING = 0.45  # likewise, of the linear acceleration
LAGUERRE = (0.586, 0.854), (3.414, 0.146)  # nodes and weights of a mean under exp(−t)


def heading_gain(limits: Limits) -> float:
    """The rad/s of turning for each radian of heading error."""
    gain = HEADING_GAIN * max(limits.max_angular_acceleration, 1.0) ** (1 / 3)
    return min(gain, MAX_HEADING_GAIN)


class Steering:
    """Feeds the reference's bend forward, and corrects the heading towards a point ahead on it.

    All speeds are the base's own, in m/s and rad/s, and poses are predicted ones.

    Attributes:
        least: Speeds below which the base is known not to move, or not to turn on the spot.
        local: How the base answers commands at present, in the direction that it drives.
        correction: What practice has added to this formula, if anything.
        commands: The latest, newest first, which a correction needs.
    """

    def __init__(self, limits: Limits) -> None:
        self._limits, self._gain = limits, heading_gain(limits)
        self.least: Velocities = (0.0, 0.0)
        self.local = LocalResponse()
        self.correction: Correction | None = None
        self.commands: Sequence[Velocities] = ()

    def along(self, reference: Reference, foot: Foot, pose: Pose, v: float) -> Velocities:
        """For the next tick of a robot at `pose` and speed `v`, whose nearest point is `foot`."""
        aim = DAMPING * max(v, LEAST_AIM) / self._gain
        askew = pose.yaw - self._yaw(reference, foot.arc)
        # A frame behind its pivot first swings the wrong way, so the pivot's offset is steered by.
        offset = foot.offset - min(self.local.pivot, 0.0) * math.sin(askew)
        error = wrap_angle(-askew - math.atan2(offset, aim))
        # Until its heading is put right, the robot drifts by speed · error / gain.
        allowed = max(foot.tolerance * self._gain / (abs(error) + 1e-9), CREEP)
        allowed = min(allowed, reference.speed(foot.arc + v * TICK / 2))
        speed = self._speed(allowed, error, v, onward=foot.arc < reference.length)
        middle, half = foot.arc + speed * BEND_LEAD, speed * BEND_WINDOW / 2
        bend = self._yaw(reference, middle + half) - self._yaw(reference, middle - half)
        turn = self._turn(bend / BEND_WINDOW, error)
        if self.correction is None:
            return speed, turn
        turns = [omega for _, omega in self.commands]
        lacking = turn - self.local.angular_gain * turns[0] - self.local.veer * v
        errors, yaw_at = (offset, wrap_angle(askew), lacking), partial(self._yaw, reference)
        raw = signals(yaw_at, reference.gap, foot.arc, speed, errors, turns)
        inputs = features(*activations(raw, speed, self._limits))
        more, slowing = map(float, self.correction.actions(inputs))
        slowed = max(speed * (1 - slowing), min(speed, self.least[0]))
        return slowed, turn * (1 - slowing) + more * self._limits.max_angular_velocity

    def home(self, ahead: float, left: float, v: float) -> Velocities:
        """For the next tick of a robot at speed `v` that is to stop at a point of its frame."""
        limits, distance = self._limits, math.hypot(ahead, left)
        error = math.atan2(left, ahead)
        braking = math.sqrt(2 * HOMING_BRAKING * limits.max_linear_acceleration * distance)
        # Any faster, and the point's bearing would run away from the heading.
        turning = limits.max_angular_velocity / 4 * distance * distance / (abs(left) + 1e-9)
        onward = abs(error) < 2 * ALIGNED
        speed = self._speed(min(braking, max(turning, CREEP)), error, v, onward)
        return speed, self._turn(speed * math.sin(error) / distance, error)

    def _yaw(self, reference: Reference, arc: float) -> float:
        """The yaw at which the base frame moves along the reference, at `arc` m.

        A frame p ahead of its pivot does so if yaw + p · d yaw / d arc is the reference's heading.
        The bounded solution is the mean of the heading at arc − p t, under exp(−t). So a base
        whose pivot is ahead turns before the bend.
        """
        pivot, crab = self.local.pivot, self.local.slide
        if not pivot:
            return reference.heading(arc) - crab
        return sum(weight * reference.heading(arc - pivot * t) for t, weight in LAGUERRE) - crab

    def _speed(self, allowed: float, error: float, v: float, onward: bool) -> float:
        """With `onward`, a speed that the base would ignore is raised to one that moves it."""
        limits = self._limits
        speed = allowed * clamp((ON_THE_SPOT - abs(error)) / (ON_THE_SPOT - ALIGNED), 0.0, 1.0)
        if onward and abs(error) < ON_THE_SPOT:
            speed = max(speed, self.least[0])
        step = limits.max_linear_acceleration * TICK
        return max(clamp(speed, v - step, v + step), 0.0)

    def _turn(self, bend: float, error: float) -> float:
        limits, size = self._limits, abs(error)
        acceleration = limits.max_angular_acceleration * min(self.local.angular_gain, 1.0)
        stoppable = math.sqrt(2 * TURN_BRAKING * acceleration * size)
        correction = min(self._gain * size, stoppable)
        # Against the bend, that step would flip the turn to and fro about ALIGNED.
        if size > ALIGNED and bend * error >= 0:
            correction = max(correction, self.least[1])
        top = limits.max_angular_velocity
        return clamp(bend + math.copysign(correction, error), -top, top)
