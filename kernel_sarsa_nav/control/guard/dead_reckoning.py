"""The robot's pose in a frame of the guard's own, which a localiser's corrections do not move."""

import cmath
import math
from collections import deque
from itertools import pairwise
from typing import NamedTuple

from kernel_sarsa_nav.control.guard.reckoning_doubt import ReckoningDoubt
from kernel_sarsa_nav.core.footprint import Points
from kernel_sarsa_nav.core.geometry import wrap_angle
from kernel_sarsa_nav.core.limits import clamp
from kernel_sarsa_nav.core.records import TICK, Odometry, Velocities

HISTORY = 7  # ticks within which a scan is placed by its stamp
SWING = 0.3  # m; at most this far from its frame is the point about which a base turns
FROZEN = 0.25  # share of the speed's step, below which the pose is taken to stand
GAP_SLACK = 0.3  # m or rad by which the pose may differ from the guess, after missed samples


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
        doubt: How wrong the pose may be.
    """

    def __init__(self) -> None:
        self.pose, self.travelled = Placement(), 0.0
        self._last: Odometry | None = None
        self._change = (0j, 0.0)  # of the pose, in the last tick
        self.doubt = ReckoningDoubt()
        self._missed = 0
        self._by_commands = Placement()
        self._commands: deque[Velocities] = deque(maxlen=HISTORY)
        self._history = deque([(-math.inf, self.pose)], maxlen=HISTORY)  # by the samples' stamps

    @property
    def witnesses(self) -> tuple[Placement, ...]:
        """The base frame by the reported pose alone and by the commands alone, each in its own."""
        _, x, y, yaw, _, _ = self._last or Odometry(*[0.0] * 6)
        return Placement(complex(x, y), wrap_angle(yaw)), self._by_commands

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
                self.doubt.miss(sent)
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

    def _bridge(self, step: complex, turn: float, last: Odometry, now: Odometry) -> Placement:
        """After a gap, over which the pose made that step and turn between those samples."""
        pose = self._history[-1][1].moved(step, turn)
        shift, twist = abs(pose.origin - self.pose.origin), abs(pose.yaw - self.pose.yaw)
        believed = shift < GAP_SLACK + abs(last.v) * TICK and twist < GAP_SLACK
        if self._missed == 1:  # one lost message is no reason for doubt
            for sample, sent in ((last, self._commands[-2]), (now, self._commands[-1])):
                self.doubt.see((step.real / 2, turn / 2), (sample.v, sample.omega), sent)
        else:
            self.doubt.miss(self._commands[-1])
            if believed:  # a localiser's correction may be part of it
                self.doubt.ahead.size += shift
                self.doubt.turn.size += twist
        return pose if believed else self.pose

    def _advance(self, last: Odometry, odometry: Odometry) -> Placement:
        dt = odometry.time - last.time
        yaw = wrap_angle(last.yaw)
        turn = wrap_angle(wrap_angle(odometry.yaw) - yaw)
        step = complex(odometry.x - last.x, odometry.y - last.y) * cmath.rect(1.0, -yaw - turn / 2)
        if self._missed or not 0 < dt < 2 * TICK:  # only the pose knows what happened meanwhile
            return self._bridge(step, turn, last, odometry)

        (old_step, old_turn), self._change = self._change, (step, turn)
        v, omega = (last.v + odometry.v) / 2, (last.omega + odometry.omega) / 2
        self.doubt.see((step.real, turn), (v, omega), self._commands[-1])
        # With no command and no speed the base stands, however its pose jitters.
        most_turn = 1.5 * dt * max(abs(omega), *(abs(command[1]) for command in self._commands))
        most_step = 1.5 * dt * max(abs(v), *(abs(command[0]) for command in self._commands))
        sent = max(self._commands, key=lambda command: abs(command[0]) + abs(command[1]))
        turn = clamp(_step(turn, old_turn, omega * dt, sent[1]), -most_turn, most_turn)
        ahead = clamp(_step(step.real, old_step.real, v * dt, sent[0]), -most_step, most_step)
        most_aside = SWING * abs(turn) + 0.1 * abs(ahead)
        aside = clamp(_median(step.imag, old_step.imag, 0.0), -most_aside, most_aside)
        return self.pose.moved(complex(ahead, aside), turn)


def _step(shown: float, shown_before: float, by_speed: float, command: float) -> float:
    """The median, unless the pose stands while the speed and the command agree on a motion."""
    middle = _median(shown, shown_before, by_speed)
    return by_speed if by_speed * command > 0 and abs(middle) < FROZEN * abs(by_speed) else middle


def _median(a: float, b: float, c: float) -> float:
    return clamp(c, min(a, b), max(a, b))
