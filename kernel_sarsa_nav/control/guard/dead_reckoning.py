"""The robot's pose in a frame of the guard's own, which a localiser's corrections do not move."""

import cmath
import math
from collections import deque
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from kernel_sarsa_nav.core.footprint import Points
from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.limits import clamp
from kernel_sarsa_nav.core.records import TICK, Odometry, Velocities

HISTORY = 7  # ticks within which a scan is placed by its stamp
SWING = 0.3  # m; at most this far from its frame is the point about which a base turns
FROZEN = 0.25  # share of the speed's step, below which the pose is taken to stand
GAP_SLACK = 0.3  # m or rad by which the pose may differ from the guess, after missed samples
MOVING = 0.03  # m/s or rad/s
DOUBT_SWEEPS = 10  # that the laser has to bear the reckoning out, after a reason to doubt it


class Placement(NamedTuple):
    """A frame within another, for arrays of points."""

    origin: complex = 0j  # m
    yaw: float = 0.0  # rad, not wrapped

    def to_parent(self, points: Points) -> Points:
        """Points of this frame, in the other."""
        return self.origin + points * cmath.rect(1.0, self.yaw)

    def to_local(self, points: Points) -> Points:
        """Points of the other frame, in this one."""
        return (points - self.origin) * cmath.rect(1.0, -self.yaw)

    def moved(self, step: complex, turn: float) -> "Placement":
        """After a turn, and a step that is given in the frame halfway through the turn."""
        return Placement(self.origin + step * cmath.rect(1.0, self.yaw + turn / 2), self.yaw + turn)

    def carried(self, old: "Placement", new: "Placement") -> "Placement":
        """After the rigid motion that takes `old` to `new`."""
        turn = wrap_angle(new.yaw - old.yaw)
        origin = new.origin + (self.origin - old.origin) * cmath.rect(1.0, turn)
        return Placement(origin, new.yaw + wrap_angle(self.yaw - old.yaw))


class DeadReckoning:
    """Adds up the robot's steps.

    Each is the median of three witnesses: the change of the pose, its change a tick before, and
    the speeds. A correction of the pose, or a twist that is missing, is then outvoted. A gap, or
    a pose that stands while the base should move, leaves a doubt that only the laser can settle.

    Attributes:
        pose: The base frame, now.
        travelled: The metres driven so far, in either direction.
    """

    def __init__(self) -> None:
        self.pose, self.travelled = Placement(), 0.0
        self._last: Odometry | None = None
        self._change = (0j, 0.0)  # of the pose, in the last tick
        self._missed = self._doubt = 0
        self._by_commands = Placement()
        self._commands: deque[Velocities] = deque(maxlen=HISTORY)
        self._history = deque([(-math.inf, self.pose)], maxlen=HISTORY)  # by the samples' stamps

    @property
    def witnesses(self) -> tuple[Placement, ...]:
        """The base frame by the reported pose alone and by the commands alone, each in its own."""
        _, x, y, yaw, _, _ = self._last or Odometry(*[0.0] * 6)
        return Placement(complex(x, y), wrap_angle(yaw)), self._by_commands

    def resolve_doubt(self) -> bool:
        """Take note of a usable sweep, and return whether the pose is to be checked by it."""
        doubt, self._doubt = self._doubt, max(self._doubt - 1, 0)
        return doubt > 0

    def correct(self, wrong: Placement, right: Placement) -> None:
        """Take it that the base frame was at `right` when it was reckoned to be at `wrong`."""
        self.pose = self.pose.carried(wrong, right)
        if not self._missed:  # else it is the guess since the last sample that was wrong
            corrected = [(time, pose.carried(wrong, right)) for time, pose in self._history]
            self._history = deque(corrected, maxlen=HISTORY)

    def update(self, odometry: Odometry | None, sent: Velocities) -> None:
        """Take a tick's fresh, finite sample or None, and the command that was sent before it."""
        self._commands.append(sent)
        before, last = self.pose, self._last
        self._by_commands = self._by_commands.moved(sent[0] * TICK, sent[1] * TICK)
        if odometry is None:
            self._missed += 1
            if self._missed > 1:
                self._doubt = DOUBT_SWEEPS
            self.pose = before.moved(sent[0] * TICK, sent[1] * TICK)
        else:
            if last is not None:
                self.pose = self._advance(last, odometry)
            self._last, self._missed = odometry, 0
            self._history.append((odometry.time, self.pose))
        self.travelled += abs(self.pose.origin - before.origin)

    def pose_at(self, time: float) -> Placement:
        """The base frame at a stamp. One that is not recent is on another clock, and means now."""
        for (end, b), (start, a) in pairwise(reversed(self._history)):
            if self._missed or not 0 < end - start < 3 * TICK or time > end + TICK:
                break
            if time >= start:
                share = (time - start) / (end - start)
                return Placement(
                    a.origin + share * (b.origin - a.origin), a.yaw + share * (b.yaw - a.yaw)
                )
        return self.pose

    def _advance(self, last: Odometry, odometry: Odometry) -> Placement:
        dt = odometry.time - last.time
        yaw = wrap_angle(last.yaw)
        turn = wrap_angle(wrap_angle(odometry.yaw) - yaw)
        step = complex(odometry.x - last.x, odometry.y - last.y) * cmath.rect(1.0, -yaw - turn / 2)
        if self._missed or not 0 < dt < 2 * TICK:  # only the pose knows what happened meanwhile
            self._doubt = DOUBT_SWEEPS
            pose = self._history[-1][1].moved(step, turn)
            slack = GAP_SLACK + abs(last.v) * TICK
            near = abs(pose.origin - self.pose.origin) < slack
            return pose if near and abs(pose.yaw - self.pose.yaw) < GAP_SLACK else self.pose

        (old_step, old_turn), self._change = self._change, (step, turn)
        v, omega = (last.v + odometry.v) / 2, (last.omega + odometry.omega) / 2
        sent_v, sent_omega = (median(speeds) for speeds in zip(*self._commands, strict=True))
        if _stands(step.real, old_step.real, v, sent_v) or _stands(
            turn, old_turn, omega, sent_omega
        ):
            self._doubt = DOUBT_SWEEPS
        # With no command and no speed the base stands, however its pose jitters.
        most_turn = 1.5 * dt * max(abs(omega), *(abs(command[1]) for command in self._commands))
        most_step = 1.5 * dt * max(abs(v), *(abs(command[0]) for command in self._commands))
        sent = max(self._commands, key=lambda command: abs(command[0]) + abs(command[1]))
        turn = clamp(_step(turn, old_turn, omega * dt, sent[1]), -most_turn, most_turn)
        ahead = clamp(_step(step.real, old_step.real, v * dt, sent[0]), -most_step, most_step)
        most_aside = SWING * abs(turn) + 0.1 * abs(ahead)
        aside = clamp(_median(step.imag, old_step.imag, 0.0), -most_aside, most_aside)
        return self.pose.moved(complex(ahead, aside), turn)


def _stands(shown: float, shown_before: float, speed: float, command: float) -> bool:
    """Whether two steps of the pose both fall far short of the speed, or of the command."""
    expected = max(speed, command, key=abs)
    share = max(shown * expected, shown_before * expected) / (TICK * expected**2 + 1e-12)
    return abs(expected) > MOVING and share < FROZEN


def _step(shown: float, shown_before: float, by_speed: float, command: float) -> float:
    """The median, unless the pose stands while the speed and the command agree on a motion."""
    middle = _median(shown, shown_before, by_speed)
    return by_speed if by_speed * command > 0 and abs(middle) < FROZEN * abs(by_speed) else middle


def _median(a: float, b: float, c: float) -> float:
    return clamp(c, min(a, b), max(a, b))
