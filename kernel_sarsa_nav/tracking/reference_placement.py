"""The goal placed from a smooth reference, as seen from where the base is about to be."""

import math

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.limits import GOAL_TOLERANCE, Limits
from kernel_sarsa_nav.core.records import TICK, Odometry, Velocities
from kernel_sarsa_nav.core.tracking_settings import TrackingSettings
from kernel_sarsa_nav.estimation.learned_base import LearnedBase
from kernel_sarsa_nav.tracking.correction import CorrectionSlot
from kernel_sarsa_nav.tracking.moving_goal import goal_for
from kernel_sarsa_nav.tracking.placement import Goal, facing
from kernel_sarsa_nav.tracking.plan import MAX_COORDINATE
from kernel_sarsa_nav.tracking.progress import Progress
from kernel_sarsa_nav.tracking.reference import Foot, Reference
from kernel_sarsa_nav.tracking.steering import Steering

HOMING_RANGE = 0.2  # m before a stop, within which a robot that would miss it drives straight at it
MISSING = 0.5  # share of the goal tolerance that counts as missing it
THERE = 0.3  # share at which homing ends
ASTRAY, REJOINED = 0.15, 0.1  # m from the plan
NEAR_GOAL = 0.35  # m from a point goal
NEAR_TIME = 3.0  # s that the policy may spend so near, before it is led to the spot


class ReferencePlacement:
    """Places a moving goal that tells the policy the arc to drive, and how fast (`moving_goal`).

    A point goal is given as it is, since the policy finds the quickest way there by itself.
    That way swings wide. Near an obstacle, or where it is not exact enough, the goal moves too,
    and homes on the spot.

    Args:
        lookahead: How far ahead progress is sought, in m.
        limits: The policy's.
        tracking: The user's tolerances.
        base: Predicts the pose, and holds the estimate of the base.
        corrections: Holds what practice has added to the steering.
        rescues: Whether to home on a point goal that the policy is slow to reach.
    """

    def __init__(
        self,
        lookahead: float,
        limits: Limits,
        tracking: TrackingSettings,
        base: LearnedBase,
        corrections: CorrectionSlot,
        rescues: bool = True,
    ) -> None:
        self.lookahead, self.base, self._corrections = lookahead, base, corrections
        self._limits, self._tracking, self._rescues = limits, tracking, rescues
        self._steering = Steering(limits)
        self._reference: Reference | None = None
        self._leg: tuple[Progress, float] | None = None  # an attempt, and its next stop
        self._homing = self._rejoining = False
        self._time_near = 0.0

    def place(
        self, progress: Progress, odometry: Odometry, smoothed: Pose, hemmed_in: bool
    ) -> Goal:
        """See `GoalPlacement.place`."""
        plan = progress.plan
        if self._leg != (progress, progress.stop):
            self._leg, self._homing, self._time_near = (progress, progress.stop), False, 0.0
            self._rejoining = False
        speed_limit = plan.speed_limit(progress.s, progress.s)
        if max(map(abs, odometry[1:])) > MAX_COORDINATE:  # garbage, for which the guard stops
            return Goal(*goal_for(0.0, 0.0), True, speed_limit)
        local = self.base.near(*self.base.commands[0])
        if progress.final:  # the pose is now the one after the final turn, which does not swing
            local = local._replace(pivot=0.0)
        pose = facing(self.base.predict(smoothed, local.pivot), plan)
        if plan.length == 0:
            ahead, left = pose.to_local(*plan.point_at(0.0))
            if hemmed_in:
                self._time_near = math.inf
            if self._policy_finds(math.hypot(ahead, left)):
                return Goal(ahead, left, False, speed_limit)
        self._steering.local = local = local.reversed() if plan.reverse else local
        return Goal(*goal_for(*local.command(*self._wanted(progress, pose))), True, speed_limit)

    def _policy_finds(self, distance: float) -> bool:
        """Whether a point goal `distance` m away is still left to the policy."""
        self._time_near += TICK * (distance < NEAR_GOAL)
        tight = self._tracking.xy_goal_tolerance < GOAL_TOLERANCE
        return not (tight or (self._rescues and (self._time_near > NEAR_TIME or self.base.stalled)))

    def _wanted(self, progress: Progress, pose: Pose) -> Velocities:
        plan, steering = progress.plan, self._steering
        steering.least = self.base.deadbands[0].least, self.base.deadbands[1].least
        steering.correction = None if plan.reverse else self._corrections.in_force
        steering.commands = self.base.commands
        v = self.base.commands[0][0] * steering.local.linear_gain * (-1 if plan.reverse else 1)
        tolerance = GOAL_TOLERANCE
        if progress.stop == plan.length:
            tolerance = min(tolerance, self._tracking.xy_goal_tolerance)
        if progress.in_doubt:  # what was decided from a glitch must not outlast it
            self._homing = False
        if progress.stop > 0 and not self._homing:
            reference = self._reference_at(progress)
            foot = reference.foot(pose.x, pose.y, progress.s)
            if self._must_rejoin(progress, reference, foot):
                # From inside a small loop, the horizon lies beyond all of it.
                target = min(progress.horizon, progress.s + self.lookahead)
                return steering.home(*pose.to_local(*plan.point_at(target)), v)
            to_go = reference.length - foot.arc
            miss = math.hypot(foot.offset, min(to_go, 0.0))
            self._homing = reference.stops and to_go < HOMING_RANGE and miss > MISSING * tolerance
            if not self._homing:
                return steering.along(reference, foot, pose, v)
        ahead, left = pose.to_local(*plan.point_at(progress.stop))
        if math.hypot(ahead, left) < THERE * tolerance:
            return 0.0, 0.0
        return steering.home(ahead, left, v)

    def _must_rejoin(self, progress: Progress, reference: Reference, foot: Foot) -> bool:
        """Whether the robot is so far from a bend that the nearest point is no guide.

        Inside it, that point leaps to parts that are not yet to be driven. Beyond its radius, on
        either side, the point's heading and speed have nothing to do with the way back.
        """
        astray = progress.cross_track
        if astray > ASTRAY:
            bend = reference.heading(foot.arc + ASTRAY) - reference.heading(foot.arc - ASTRAY)
            leapt = foot.s > progress.horizon + HOMING_RANGE
            self._rejoining |= leapt or abs(bend) / (2 * ASTRAY) * astray > 1
        self._rejoining &= astray > REJOINED
        return self._rejoining

    def _reference_at(self, progress: Progress) -> Reference:
        place = progress.plan, progress.s, progress.stop
        if self._reference is None or not self._reference.serves(*place):
            self._reference = Reference(*place, self._limits, self._tracking.path_tolerance)
        return self._reference
