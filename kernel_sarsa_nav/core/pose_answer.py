"""How far the base has been sent without its pose showing it, for the guard and the follower."""

import cmath
import math
from itertools import islice
from typing import NamedTuple

from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.jumps import pose_jump
from kernel_sarsa_nav.core.records import TICK, Odometry, Velocities
from kernel_sarsa_nav.core.steady_motion import SteadyMotion

OVERDUE = 4  # leaps of way sent, by when an answer should have come
RUN_UP = 8  # steps that a motion may have made before it proves to be steady
SMOOTH = 0.7  # share of its ticks in motion in which a good pose is steady
BRIEF_GAP = 3  # ticks between two samples, as when a message or two are lost
GLITCH_TICKS = 10  # for which a pose that has jumped may yet jump back
TRIM = 0.15  # rad/s; in motion, a slower turn may only be making up for a pull to one side


class AnswerScale(NamedTuple):
    """The sizes for one axis, in m or in rad."""

    creep: float  # as in `SteadyMotion`
    brisk: float  # likewise
    answer: float  # steady motion that shows the pose to follow the base
    leap: float  # a change that is more than any jitter, however it comes about


POSITION = AnswerScale(0.002, 0.025, 0.1, 0.15)
HEADING = AnswerScale(0.004, math.inf, 0.15, 0.15)  # a turning deadband halts a free base too


class AxisAnswer:
    """Forward motion in m, or turning in rad.

    Args:
        scale: Its sizes.
        trailing: The seconds by which the base trails its commands.

    Attributes:
        motion: What the last steps of the pose were like.
        answered: Whether the last sample completed the proof that the pose follows the base.
        gained: The way that it showed in steady motion.
        due: The way that had been commanded but not shown, at the last answer.
        unwatched: The way that it settled, if it was the first sample after a gap.
        rough: Whether the pose was too noisy or too seldom renewed to be steady, until then.
    """

    def __init__(self, scale: AnswerScale, trailing: float) -> None:
        self._scale, self._trailing_ticks = scale, max(round(trailing / TICK), 1)
        self.motion = SteadyMotion(scale.creep, scale.brisk)
        self.answered, self.gained, self.unwatched = False, 0.0, 0.0
        self._unseen = 0  # ticks since the last sample
        self._begin(0.0, rough=True)

    def _begin(self, due: float, rough: bool) -> None:
        self.due, self.rough = due, rough
        self._leap = self._scale.answer if rough else self._scale.leap
        self._sent, self._shown = 0j, 0.0  # the latter in steady motion
        self._lapsed: float | None = None  # of the way shown, what is too old to be an answer
        self._ticks = self._steady_ticks = 0

    @property
    def unanswered(self) -> float:
        """How far the base may have gone since its pose last showed where it is."""
        return max(self.due + abs(self._sent) - self._shown, 0.0)

    def demand_more(self) -> None:
        """Until the next answer, let no change count that jitter could make."""
        self._leap = self._scale.leap

    def to_come(self) -> float:
        """The way, with its sign, of the commands that have yet to take effect."""
        return sum(islice(self.motion.commands, self._trailing_ticks)) * TICK

    def send(self, speed: float, direction: complex) -> None:
        """Take a tick's command. It adds up along `direction`, so going to and fro is no way."""
        self.motion.send(speed)
        self._sent += speed * TICK * direction
        self._ticks += speed != 0
        self._unseen += 1
        self.answered = False

    def see(self, step: float | None, speed: float, moved: float) -> bool:
        """As `SteadyMotion.see`, with the pose's distance from a mark.

        Returns whether to put the mark at the pose.
        """
        scale, motion, gap, self._unseen = self._scale, self.motion, self._unseen, 0
        motion.see(step, speed)
        self.gained = min(moved, RUN_UP * abs(motion.pace)) if motion.steady else 0.0
        self._shown += self.gained
        self._steady_ticks += motion.steady
        self.answered = self._shown - (self._lapsed or 0.0) > scale.answer or moved > self._leap
        if self.answered:
            self.unwatched = self.unanswered if gap > BRIEF_GAP else 0.0
            rough = self._steady_ticks < SMOOTH * self._ticks
            self._begin(abs(self.to_come()), rough)
            return True
        overdue = abs(self._sent) > scale.leap * (OVERDUE if motion.commands[0] else 1)
        if overdue and self._lapsed is None:  # or jitter would complete an answer begun earlier
            self._lapsed = self._shown
            self.demand_more()
            return True
        return motion.steady


class PoseAnswer:
    """Call `update` once a tick, with the odometry in a frame that does not jump.

    Attributes:
        position, heading: Either may freeze while the other goes on.
        believed: Whether the last sample was finite, fresh, and no glitch.
        pose: That of the last one that was.
    """

    def __init__(self, settings: GuardSettings) -> None:
        trailing = settings.reaction_time - TICK  # which includes a tick to decide in
        self.position, self.heading = AxisAnswer(POSITION, trailing), AxisAnswer(HEADING, trailing)
        self.believed = False
        self.pose = Pose()
        self._settings = settings
        self._last: Odometry | None = None
        self._mark: Pose | None = None
        self._glitch = 0  # ticks left
        self._missed = 0  # ticks since the last sample

    def update(self, odometry: Odometry | None, sent: Velocities) -> None:
        """Take a tick's sample or None, and the command that was sent before it."""
        v, omega = sent
        self.position.send(v, cmath.rect(1.0, self.pose.yaw))
        self.heading.send(omega, 0.0 if v and abs(omega) <= TRIM else 1.0)
        before = self._last if self.believed else None
        self.believed = self._believes(odometry)
        if odometry is not None and self.believed:
            self._see(odometry, before)

    def _believes(self, odometry: Odometry | None) -> bool:
        last = self._last
        if odometry is None or not odometry.finite or (last and last.time == odometry.time):
            self._missed += 1
            return False
        jumped = last is not None and pose_jump(last, odometry, self._settings, self._missed)
        self._last, self._missed = odometry, 0
        self._glitch = GLITCH_TICKS if jumped else max(self._glitch - 1, 0)
        return not self._glitch

    def _see(self, odometry: Odometry, before: Odometry | None) -> None:
        """`before` is the last tick's sample, if that was believed."""
        x, y, yaw = self.pose = Pose(odometry.x, odometry.y, wrap_angle(odometry.yaw))
        mark = self._mark or self.pose
        ahead, turn, v, omega = None, None, 0.0, 0.0
        if before is not None:
            ahead = (x - before.x) * math.cos(yaw) + (y - before.y) * math.sin(yaw)
            turn = wrap_angle(yaw - wrap_angle(before.yaw))
            v, omega = (before.v + odometry.v) / 2, (before.omega + odometry.omega) / 2
        if self.position.see(ahead, v, math.hypot(x - mark.x, y - mark.y)):
            mark = Pose(x, y, mark.yaw)
        if self.heading.see(turn, omega, abs(wrap_angle(yaw - mark.yaw))):
            mark = Pose(mark.x, mark.y, yaw)
        self._mark = mark
