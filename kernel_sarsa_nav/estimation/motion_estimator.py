"""The robot's motion in `odom`: a frame that drifts slowly and never jumps (REP 105)."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Points
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.records import TICK, Fault, Odometry, Velocities
from kernel_sarsa_nav.estimation.confirmation import FORWARD, TURNING, Confirmation
from kernel_sarsa_nav.estimation.learned_base import LearnedBase
from kernel_sarsa_nav.estimation.odometry_check import OdometryCheck
from kernel_sarsa_nav.estimation.odometry_gate import SWING, OdometryGate, Step
from kernel_sarsa_nav.estimation.scan_matching import ScanMatcher

HISTORY = 7  # ticks within which a scan is placed by its stamp
WHEEL_ERROR = 0.03  # share of a step, as a standard deviation
LEAST_DEVIATION, MOST_DEVIATION = 3e-4, 0.3  # m or rad
WORTH_MATCHING = 0.01  # m or rad of deviation, from which a scan has something to add
WHEEL_DRIFT = 0.02  # share of the motion that adds to the uncertainty
SCAN_SHARE = 0.15  # of that, where scans measure the motion
LEVER = 0.5  # m; an error of heading matters at about this distance from the base frame
OWN_TURN = 4.0  # times the expected turn; a larger one is a localiser's, and shows no pivot
USUAL_DOUBT = 0.1  # m by which sound odometry may trail the base model
TRIM = 0.15  # rad/s; in motion, a slower turn may only be making up for a pull to one side
FOREIGN = (0.05, 0.15)  # m/s and rad/s beyond every recent command
FOREIGN_TICKS = 6  # of such motion in a row, which show that something else drives the base
REBOUND = 0.15  # share of a recent speed at which a heavy base may swing back as it stops
COMMAND_TICKS = 15  # within which a command has had its effect


class Motion(NamedTuple):
    """One tick of it."""

    step: Step = Step()  # as estimated
    by_wheels: Step = Step()  # before any scan corrected it
    drifting: tuple[float, float] = (1.0, 1.0)  # share of the wheels' error left in m, and in rad


class MotionEstimator:
    """The base model predicts each step, the odometry corrects it, and a scan corrects both.

    Call `note_command` with each tick's command, and `update` with each tick's sample.

    Attributes:
        base: Holds the model, and learns from the estimate.
        odometry: The estimated pose and speeds, with the latest sample's stamp.
        motion: What led to it in the last tick.
        fault: What is wrong with that sample, if anything.
        sound: Whether the step to it was an ordinary one, under the commands that were noted.
        uncertainty: The metres by which the pose may have drifted in all. It only grows, so the
            difference between two times says how well their poses are known to each other.
        forward, turning: The motion that the odometry has not confirmed.
    """

    def __init__(self, base: LearnedBase, settings: GuardSettings) -> None:
        self.base = base
        self.odometry = Odometry(math.nan, 0.0, 0.0, 0.0, 0.0, 0.0)
        self.fault: Fault | None = None
        self.motion, self.uncertainty, self.sound = Motion(), 0.0, False
        self.forward, self.turning = Confirmation(FORWARD), Confirmation(TURNING)
        self.gate = OdometryGate()
        self._check, self._matcher = OdometryCheck(settings), ScanMatcher()
        self._predicted = self._by_model = Pose()  # on from the estimate, and from the last scan
        self._commands = self._ticks = 0  # since the last update, and the last usable sample
        self._deviations = [WORTH_MATCHING * 2] * 3  # from the keyframe: ahead, left and turn
        self._measured = [False, False, False]  # by the last scan
        self._history = deque([(-math.inf, Pose())], maxlen=HISTORY)  # at usable samples
        self._doubt, self._foreign = 0.0, 0

    @property
    def moving(self) -> bool:
        """Whether the base moves, or should."""
        return max(map(abs, (*self.odometry[4:], *self.base.model.speeds))) > 0.002

    @property
    def taken_over(self) -> bool:
        """Whether the base keeps moving as it was not told to, as under a joystick."""
        return self._foreign >= FOREIGN_TICKS

    @property
    def unconfirmed(self) -> tuple[float, float]:
        """The metres and radians that have been commanded, and that nothing has shown yet."""
        distance, turn = self.base.model.coasting(self.base.model.speeds)
        forward = self.forward.unconfirmed + self.base.boldest * abs(distance)
        return forward, self.turning.unconfirmed + abs(turn)

    def note_command(self, linear: float, angular: float) -> None:
        """Take the command, in m/s and rad/s, that the base was sent after the last tick."""
        expected = self.base.note_command(linear, angular)
        # A deadband may be wrong, so what the model ignores is still motion for scans to look for.
        v, omega = self.base.model.steady_speeds(linear, angular)
        if not v:
            self.forward.expect(0.0, 0.0, abs(linear) * TICK)
            self._deviations[0] += abs(linear) * TICK
        if not omega:
            self._deviations[2] += abs(angular) * TICK
        self._predicted = self.base.model.moved(self._predicted, *expected)
        self._commands += 1
        self._ticks += 1

    def update(
        self,
        sample: Odometry,
        scan: tuple[float, Callable[[], Points]] | None = None,
        seeing: bool = True,
    ) -> None:
        """One tick.

        Args:
            sample: The reported pose, in any frame, and the reported speeds.
            scan: A new scan's stamp, and what gives its points in the base frame.
            seeing: False while a laser that is in use has failed.
        """
        controlled = self._commands > 0
        if not controlled:  # nobody said what was sent, and the speeds are the best guess
            self.note_command(*self.odometry[4:])
        before, last = self.odometry.pose, self._check.last
        expected = Step(*before.step_to(self._predicted))
        self.fault = self._check.check(sample, self._ticks - 1)
        usable, jumped = self._check.usable, self._check.jumped
        gapless = usable and last is not None and self._ticks == 1 and not jumped
        gapless = gapless and last is not None and sample.time - last.time < 2.5 * TICK

        pose, shown = self._predicted, Step()
        if usable and last is not None:
            shown = Step(*last.pose.step_to(sample.pose))
            if gapless:
                pose = before.stepped(*self.gate.step(last, sample, expected))
                if abs(shown.turn) < OWN_TURN * abs(expected.turn):
                    self.base.pivot.update(*shown)
            elif not self._check.displaced:  # only the pose knows what happened in the gap
                pose = self._history[-1][1].stepped(*shown)
        by_odometry = Step(*before.step_to(pose))
        self._spread(by_odometry, expected, trusted=usable and not jumped)
        if gapless and (self.forward.belied or self.turning.belied):
            pose = self._predicted  # or a scan that fails to come would leave the pose frozen too
        due = scan is not None and max(self._deviations) > WORTH_MATCHING
        if scan is not None and due:
            pose = self._match(scan[0], scan[1](), pose, sample.time if usable else math.nan)

        step = Step(*before.step_to(pose))
        speeds = (sample.v, sample.omega) if usable else self.base.model.speeds
        if gapless and last is not None:
            speeds = self.gate.speeds(last, sample, step)
        self.odometry, self._predicted = Odometry(sample.time, *pose, *speeds), pose
        forward, _, turning = (SCAN_SHARE if measured else 1.0 for measured in self._measured)
        self.motion = Motion(step, by_odometry, (forward, turning))
        self._confirm(expected, step, due)
        if usable:
            jump = self.gate.jump if gapless else Step()
            valid = seeing and gapless and controlled and self.fault is None
            self._report(shown, by_odometry, jump, valid)
            self._watch_for_take_over(by_odometry if gapless and self.gate.accepted else Step())
            self._history.append((sample.time, pose))
            self.base.observe(self.odometry)
            self._ticks = 0
        self.sound = gapless and controlled and self.fault is None and not self.taken_over
        self._commands = 0

    def pose_at(self, time: float) -> Pose:
        """The pose at a stamp. One that is not recent is on another clock, and means now."""
        return (not self._ticks and _interpolate(self._history, time)) or self.odometry.pose

    def _spread(self, step: Step, expected: Step, trusted: bool) -> None:
        """The pose is as uncertain as the wheels are, and as far as they and the model differ."""
        error = WHEEL_ERROR if trusted else 0.5
        ahead = error * abs(step.ahead) + abs(step.ahead - expected.ahead)
        turn = error * (abs(step.turn) + abs(step.ahead)) + abs(step.turn - expected.turn)
        left = max(SWING * turn, abs(step.left - expected.left))
        grown = zip(self._deviations, (ahead, left, turn), strict=True)
        self._deviations = [min(before + more, MOST_DEVIATION) for before, more in grown]
        by_model = self._by_model.stepped(*expected)
        self._by_model = Pose().stepped(*step).inverse().compose(by_model)

    def _match(self, time: float, points: Points, pose: Pose, now: float) -> Pose:
        if then := _interpolate([*self._history, (now, pose)], time):
            points = pose.points_to_local(then.points_to_parent(points))
        found = self._matcher.measure(
            points, pose, np.square(self._deviations), np.array(self._by_model), math.isnan(now)
        )
        self._by_model = Pose()
        if found is None:  # the scan is now the keyframe, unless the pose is a guess
            self._deviations, self._measured = [LEAST_DEVIATION] * 3, [False] * 3
            return pose
        # What a scan cannot measure, the next will not either, so it must not call for one.
        self._deviations = np.sqrt(found.variances).clip(max=WORTH_MATCHING / 3).tolist()
        self._measured = found.measured.tolist()
        return pose.compose(Pose(*found.correction.tolist()))

    def _confirm(self, expected: Step, step: Step, scanned: bool) -> None:
        trimming = abs(expected.turn) < TRIM * TICK < abs(expected.ahead)
        self.forward.expect(self.base.boldest * expected.ahead, step.ahead)
        self.turning.expect(0.0 if trimming else expected.turn, step.turn)
        ahead, _, turn = self._measured
        if scanned:
            self.forward.scanned(ahead)
            self.turning.scanned(turn)
        doubt = max(abs(self.forward.doubt) + LEVER * abs(self.turning.doubt) - USUAL_DOUBT, 0.0)
        self.uncertainty += max(doubt - self._doubt, 0.0) if scanned else 0.0
        self._doubt = doubt if scanned else self._doubt
        forward, turning = self.motion.drifting
        self.uncertainty += WHEEL_DRIFT * (
            forward * abs(step.ahead) + turning * LEVER * abs(step.turn)
        )

    def _report(self, shown: Step, believed: Step, jump: Step, valid: bool) -> None:
        for axis, i in ((self.forward, 0), (self.turning, 2)):
            if not self._check.jumped:
                axis.report(shown[i], shown[i] - believed[i], jump[i], valid)
            elif axis.makes_up(shown[i]):
                axis.carry_over()

    def _watch_for_take_over(self, step: Step) -> None:
        speeds: Velocities = step.ahead / TICK, step.turn / TICK
        recent = [self.base.model.speeds, (0.0, 0.0), *islice(self.base.commands, COMMAND_TICKS)]
        foreign = any(
            not 2 * min(commands) - REBOUND * max(commands) - slack
            <= speed
            <= 2 * max(commands) - REBOUND * min(commands) + slack
            for speed, commands, slack in zip(
                speeds, zip(*recent, strict=True), FOREIGN, strict=True
            )
        )
        self._foreign = self._foreign + 1 if foreign else 0


def _interpolate(history: Sequence[tuple[float, Pose]], time: float) -> Pose | None:
    """The pose at a stamp up to a tick after the last, if the stamps are unbroken back to it."""
    for (end, b), (start, a) in pairwise(reversed(history)):
        if not 0 < end - start < 3 * TICK or time > end + TICK:
            break
        if time >= start:
            share = (time - start) / (end - start)
            return a.stepped(*(share * part for part in a.step_to(b)))
    return None
