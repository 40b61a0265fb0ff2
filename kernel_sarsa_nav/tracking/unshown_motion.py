"""Where the base would be if its odometry had frozen, which at the goal looks just like rest."""

import math
from typing import NamedTuple

from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.limits import clamp
from kernel_sarsa_nav.core.pose_answer import (
    BRIEF_GAP,
    HEADING,
    POSITION,
    AnswerScale,
    AxisAnswer,
    PoseAnswer,
)
from kernel_sarsa_nav.core.records import COMMAND_TIMEOUT, TICK, Odometry, Velocities
from kernel_sarsa_nav.tracking.blind_way import BlindWay

RESIDUE = 0.01  # m or rad; any stop leaves this much between the commands and the pose
NOISE = 18  # times the jitter of the pose, within which nothing can be told
UNAIDED = 3  # creeps; so long a steady step shows life even where the speeds are missing
LAST_STEPS = 2  # steps that a base makes after its commands have all taken effect
BRISK_TURN = 0.02  # rad a tick, from which a base takes more than one tick to come to rest
GAIN_ERROR = 0.2  # share by which a base may miss what it is commanded


class Unshown(NamedTuple):
    """Commanded motion along one axis that the pose does not show, in m or in rad."""

    way: float = 0.0  # with its sign
    spread: float = 0.0  # by which the base's own may differ


class UnshownMotion:
    """Adds up what was commanded since the odometry last showed life, in any of its parts.

    It goes on from the `blind_way` that an earlier follower left, and keeps that up to date.

    Attributes:
        alive: Whether the last sample showed it.
        ignored: If so, the radians of turning that the base has thereby been shown to have ignored.
        cut_off: Whether its last sign of life came in a brisk turn.
    """

    def __init__(self, settings: GuardSettings, blind_way: BlindWay | None = None) -> None:
        self._answer = PoseAnswer(settings)
        self.alive, self.ignored, self.cut_off = False, 0.0, False
        self._fine = False  # a pose that is seldom renewed only ever leaps, and tells less
        self._since: Pose | None = None
        self._ahead, self._turn = _Commanded(), _Commanded()
        self._command: Velocities = (0.0, 0.0)
        self._command_age = 0  # ticks
        self._gap = 0  # ticks since the last sample that was believed
        self._blind_way = blind_way or BlindWay()
        self._earlier = self._blind_way.way  # m counted before this began, or by the guard

    @property
    def unanswered(self) -> float:
        """The metres that the guard, too, has found the base to be sent without an answer."""
        return self._earlier + self._answer.position.unanswered

    def note_unanswered(self, way: float) -> None:
        """Take the guard's own count, in m, to keep for the controller that comes after it."""
        self._earlier = max(way - self._answer.position.unanswered, 0.0)

    def note_command(self, command: Velocities) -> None:
        """Take what the base was sent after the last tick, in m/s and rad/s."""
        self._command, self._command_age = command, 0

    def update(self, odometry: Odometry) -> None:
        """Take a tick's sample, in the odometry's own frame."""
        timed_out = self._command_age * TICK >= COMMAND_TIMEOUT
        v, omega = (0.0, 0.0) if timed_out else self._command
        self._command_age += 1
        self._answer.update(odometry, (v, omega))
        if self._answer.position.answered:
            self._earlier = 0.0
        self._ahead.add(v * TICK)
        self._turn.add(omega * TICK)
        self.alive = False
        self._gap += 1
        if not self._answer.believed:
            return
        if self._since is None and not self._blind_way.holds_at(self._answer.pose):
            self._earlier = 0.0
        self._blind_way.keep(self.unanswered, self._answer.pose)
        if self._gap > BRIEF_GAP:  # what changed may be as old as the gap, and frozen since
            self._since = self._answer.pose
        self._gap = 0
        self._look_for_life(self._answer.pose)

    def ahead_and_turn(self) -> tuple[Unshown, Unshown]:
        """How far the base may be beyond its reported pose, in m and in rad."""
        ahead, _, turn = (self._since or self._answer.pose).inverse().compose(self._answer.pose)
        return (
            self._ahead.less(ahead, self._answer.position.motion.jitter),
            self._turn.less(wrap_angle(turn), self._answer.heading.motion.jitter),
        )

    def _look_for_life(self, pose: Pose) -> None:
        position, heading = self._answer.position, self._answer.heading
        since = self._since = self._since or pose
        exact = _shows_life(position, POSITION) or _shows_life(heading, HEADING)
        self.alive = (
            exact
            or (position.answered and math.dist(pose[:2], since[:2]) > POSITION.answer)
            or (heading.answered and abs(wrap_angle(pose.yaw - since.yaw)) > HEADING.answer)
        )
        if self.alive:
            unshown = self._turn.less(wrap_angle(pose.yaw - since.yaw), 0.0)
            self.ignored = abs(unshown.way - heading.to_come())
            self._since, self.cut_off = pose, abs(heading.motion.pace) > BRISK_TURN
            self._fine |= exact
            self._ahead = _Commanded(_to_come(position), RESIDUE if self._fine else POSITION.answer)
            self._turn = _Commanded(_to_come(heading), RESIDUE if self._fine else HEADING.answer)


def _shows_life(axis: AxisAnswer, scale: AnswerScale) -> bool:
    """Agreement alone is not enough: speeds that are taken from a pose agree with its noise."""
    motion = axis.motion
    unaided = abs(motion.pace) > max(UNAIDED * scale.creep, NOISE * motion.jitter)
    return motion.plain and (motion.agrees or unaided)


def _to_come(axis: AxisAnswer) -> float:
    coasting = LAST_STEPS * axis.motion.pace if any(axis.motion.commands) else 0.0
    return max(axis.to_come(), coasting, key=abs)


class _Commanded:
    """The way that one axis has been sent. An unshown part up to `least` counts as none."""

    def __init__(self, way: float = 0.0, least: float = RESIDUE) -> None:
        self._way, self._to_and_fro, self._least = way, abs(way), least

    def add(self, way: float) -> None:
        self._way += way
        self._to_and_fro += abs(way)

    def less(self, shown: float, jitter: float) -> Unshown:
        """A change of the pose that was not commanded is a correction, and hides no motion."""
        shown = clamp(shown, min(self._way, 0.0), max(self._way, 0.0))
        way, spread = self._way - shown, GAIN_ERROR * (self._to_and_fro - abs(shown))
        plain = abs(way) + spread > self._least + NOISE * jitter
        return Unshown(way, spread) if plain else Unshown()
