"""The rule for a base that shows no answer to its commands.

Either it is held, or it is moving and all of its odometry is frozen. The odometry cannot tell
which. So the commands stop, but for a few short nudges that let a freed base show itself.
"""

import math
from typing import NamedTuple

from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.limits import Limits, clamp
from kernel_sarsa_nav.core.pose_answer import TRIM, AxisAnswer, PoseAnswer
from kernel_sarsa_nav.core.records import TICK, Odometry, Velocities
from kernel_sarsa_nav.core.steady_motion import HALT_TICKS

BUDGET = 0.7  # m that a base is sent in all without an answer, which leaves room to 1 m
RESERVE = 0.15  # m beyond that, for all the nudges that later plans and restarts may earn
NUDGING_ROOM = 0.2  # m beyond its stop, for a base too fast to stop within that
PROMPT_SHARE, PROMPT_TICKS = 0.62, 4  # of the usual way, or of driving, for a smooth pose
NUDGE_PAUSES = (5, 5, 5, 5, 15, 30, 45, 55, 60)  # ticks before each nudge: about 25 s in all
LONG_NUDGE = 1.5  # of the usual length, if it can be afforded; it shows even without a twist
HINT_NUDGES = 4  # nudges' worth of way that a base earns when it seems to begin to move
SPEED_HINTS = 2  # gains in speed that are believed to be such a beginning
WARY_SPEED, WARY_WAY = 0.2, 0.2  # m/s and m
UNWATCHED = 0.3  # m of the way through a fault that still count when it is over,
FORGIVEN = 0.15  # or all but these, which with the budget stay under 1 m
DELIBERATE_TICKS = 50  # a plan that comes after this long without one earns another nudge


class ResponseScale(NamedTuple):
    """The sizes for one axis, in m and m/s or in rad and rad/s."""

    unanswered: float  # how far the base may be sent without an answer, before it is stopped
    hint: float  # a gain in speed that may be the beginning of an answer
    nudge: float  # the length of a nudge
    nudge_speed: float  # above a base's deadband


LINEAR = ResponseScale(0.33, 0.03, 0.02, 0.1)
ANGULAR = ResponseScale(1.2, 0.07, 0.08, 0.4)


class ResponseAxis:
    """Forward motion, or turning.

    The base may be driven while its unanswered way is under a ceiling. Nudges raise that as
    far as the `budget`. The last of them, a hint of speed, a new plan or a restart may draw on a
    reserve. Only a pose that plainly moves takes it beyond that.

    Attributes:
        top: The speed that may be commanded.
    """

    def __init__(self, scale: ResponseScale, answer: AxisAnswer, budget: float) -> None:
        self._scale, self._answer, self._budget = scale, answer, budget
        self._farthest = budget + RESERVE
        self._speed = 0.0  # the last one reported
        self._answered(0.0)

    def _answered(self, speed: float) -> None:
        due, scale = self._answer.due, self._scale
        self.top = math.inf
        self._earlier, self._way = 0.0, due  # unanswered: before this watch began, and in all
        self._most = self._budget
        allowed = scale.unanswered
        if not self._answer.rough:  # it is soon missed, and what is due counts towards the stop
            prompt = max(PROMPT_SHARE * allowed, PROMPT_TICKS * speed * TICK)
            allowed = clamp(allowed - due, min(prompt, allowed), allowed)
        self._ceiling = due + allowed
        self._fastest = speed  # at the last hint
        self._nudges = self._waited = 0
        self._earned = 0.5  # of the next nudge
        self._speed_hints = SPEED_HINTS

    @property
    def spent(self) -> bool:
        """Whether the nudges are over."""
        return not self.top and self._nudges >= len(NUDGE_PAUSES)

    @property
    def unanswered(self) -> float:
        """The way sent since the last answer, by this watch and any that it took over from."""
        return self._way

    def grant_nudge(self) -> None:
        """Allow the last one again, if they are over. With a hint, it is enough for an answer."""
        if self.spent:
            self._nudges, self._waited = len(NUDGE_PAUSES) - 1, NUDGE_PAUSES[-1]
            self._most = max(self._most, self._way + LONG_NUDGE * self._scale.nudge)
            self._speed_hints = SPEED_HINTS

    def be_wary(self, earlier: float) -> None:
        """The base may have gone so many metres unseen already. It is sent less far, and slowly."""
        self.top, self._earlier, self._way = WARY_SPEED, earlier, earlier
        self._answer.demand_more()
        self._ceiling = min(earlier + WARY_WAY, self._most - NUDGING_ROOM)
        if self._ceiling < (nudged := earlier + LONG_NUDGE * self._scale.nudge):
            self._most = max(self._most, nudged)
            self._nudge(LONG_NUDGE)  # it may have been mended

    def end_pause(self) -> None:
        """Bring the next nudge forward."""
        self._waited, self._earned = max(NUDGE_PAUSES), 1.0

    def update(self, speed: float, command: float) -> None:
        """Take a believed sample's speed and the command before it, after the answer has."""
        scale, answer = self._scale, self._answer
        # A localiser's step, where the speeds are taken from the poses, is a speed for one tick.
        lesser, greater = sorted((self._speed, abs(speed)))
        self._speed = abs(speed)
        speed = greater if lesser > scale.hint / 2 else lesser
        if answer.answered:
            self._answered(speed)
            return
        # A nudge back does not undo one forth, or a blind base could swing for ever.
        nudged = self._way + abs(command) * TICK - answer.gained if self.top < math.inf else 0.0
        self._way = max(self._earlier + answer.unanswered, nudged)
        if answer.motion.halted:
            self._ceiling = self._way
        elif self._hinted(speed):
            self._fastest = max(speed, self._fastest)
            earned = HINT_NUDGES * scale.nudge
            most = math.inf if answer.motion.plain else min(self._most + earned, self._farthest)
            self._ceiling = max(self._ceiling, min(self._way + earned, most))
            self.top = max(self.top, 3 * scale.nudge_speed)
            if answer.motion.steady:  # should it be held again, one more nudge is owed
                self._nudges = min(self._nudges, len(NUDGE_PAUSES) - 1)
        if self.top and self._at_ceiling():
            self.top, self._waited = 0.0, 0
            answer.demand_more()
        elif not (self.top or command or self.spent):
            self._wait_to_nudge(speed)

    def _at_ceiling(self) -> bool:
        return self._way > self._ceiling - self._scale.nudge / 20

    def _hinted(self, speed: float) -> bool:
        nudging, motion = self.top < math.inf, self._answer.motion
        if not (nudging or self._at_ceiling()):
            return False
        if nudging and (motion.steady or motion.agrees):  # before the stop, that may be old motion
            return True
        # A live speed beside a frozen pose would use them all.
        doubted = nudging and self._speed_hints < SPEED_HINTS and not motion.stirring
        if doubted or not self._speed_hints or speed <= self._fastest + self._scale.hint:
            return False
        self._speed_hints -= 1
        return True

    def _wait_to_nudge(self, speed: float) -> None:
        scale = self._scale
        self._waited += 1
        if self._waited < NUDGE_PAUSES[self._nudges]:
            return
        self._waited, self._nudges = 0, self._nudges + 1
        # What is left is shared out, and a long one is kept for the end, however little that is.
        later = len(NUDGE_PAUSES) - self._nudges
        left = (self._most - self._way) / scale.nudge
        share = left / (1 + later)
        self._earned += min(share, 1.0)
        if not later or (self._earned >= 1 and left >= 1 + LONG_NUDGE):
            self._nudge(LONG_NUDGE if share >= LONG_NUDGE or not later else 1.0)
            self._fastest = speed
            self._earned -= 1

    def _nudge(self, length: float) -> None:
        self._ceiling = min(self._way + length * self._scale.nudge, self._farthest)
        self.top = 0.0 if self._at_ceiling() else self._scale.nudge_speed


class ResponseWatch:
    """Bounds how far the base is sent while its odometry shows nothing of it.

    Args:
        settings: The robot file's guard section.
        limits: What the base may be asked to do.

    Attributes:
        answer: How the pose follows the commands.
    """

    def __init__(self, settings: GuardSettings, limits: Limits) -> None:
        self.answer = PoseAnswer(settings)
        top = limits.max_linear_velocity
        braking = top / limits.max_linear_acceleration
        stop = top * (settings.reaction_time + (HALT_TICKS - 1) * TICK + braking / 2)
        self._linear = ResponseAxis(LINEAR, self.answer.position, max(BUDGET, stop + NUDGING_ROOM))
        self._angular = ResponseAxis(ANGULAR, self.answer.heading, math.inf)
        self._ticks_of_plan = 0

    @property
    def spent(self) -> bool:
        """Whether it has given up nudging."""
        return self._linear.spent or self._angular.spent

    @property
    def unanswered(self) -> float:
        """In m, for a later controller's `take_over`."""
        return self._linear.unanswered

    def update(self, odometry: Odometry | None, command: Velocities) -> None:
        """Take a tick's fresh, finite sample or None, and the command that was sent before it."""
        self.answer.update(odometry, command)
        if odometry is not None and self.answer.believed:
            self._ticks_of_plan += 1
            self._linear.update(odometry.v, command[0])
            self._angular.update(odometry.omega, command[1])
            if self.answer.position.answered:
                self.note_unseen(self.answer.position.unwatched)

    def note_unseen(self, way: float) -> None:
        """Take the metres driven through a fault that has just ended. Another may have begun."""
        if way > WARY_WAY / 2 and self._linear.top == math.inf:
            self._linear.be_wary(max(min(way, UNWATCHED), way - FORGIVEN))

    def take_over(self, unanswered: float) -> None:
        """Follow on from a controller that sent the base `unanswered` metres without an answer."""
        self._linear.be_wary(unanswered)

    def end_pause(self) -> None:
        """Nudge now, so that a base that has been let go is not failed for waiting."""
        self._linear.end_pause()
        self._angular.end_pause()

    def new_plan(self) -> None:
        """Take the start of another attempt. A stream of plans changes nothing."""
        if self._ticks_of_plan >= DELIBERATE_TICKS:
            self._linear.grant_nudge()
            self._angular.grant_nudge()
        self._ticks_of_plan = 0

    def limit(self, wanted: Velocities) -> Velocities:
        """`wanted`, slowed along its arc to what is allowed."""
        v, omega = wanted
        top_v, top_omega = self._linear.top, self._angular.top
        if v and top_v < math.inf:  # a nudge forward is not to wait for one of the turning
            top_omega = max(top_omega, TRIM)
        if abs(v) <= top_v and abs(omega) <= top_omega:
            return wanted
        share = min(top_v / abs(v) if v else 1.0, top_omega / abs(omega) if omega else 1.0)
        return share * v, share * omega
