"""The first part of the control path: sensors and plans in, the controller's guidance out."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.frames import TransformTree
from kernel_sarsa_nav.core.guidance import FROZEN, Guidance
from kernel_sarsa_nav.core.people import People
from kernel_sarsa_nav.core.records import (
    TICK,
    UNDER_WAY,
    Cause,
    Decision,
    Odometry,
    Phase,
    Route,
    State,
    Status,
    Velocities,
)
from kernel_sarsa_nav.perception.perception import Perception
from kernel_sarsa_nav.tracking.follower import WaypointFollower
from kernel_sarsa_nav.tracking.localisation import Localisation
from kernel_sarsa_nav.tracking.plan import Plan
from kernel_sarsa_nav.tracking.plan_manager import PlanManager
from kernel_sarsa_nav.tracking.planner_link import PlannerLink

CLOSE_BY = 1.2  # m from the base frame
FREE_TO_MOVE = (Cause.NONE, Cause.OBSTACLE, Cause.LOST)  # the last two are part of driving
LOOKING_ROUND = 0.5  # rad/s
SWITCHED_OFF = (Cause.DISABLED, Cause.RUN_STOP)


class Guide:
    """All that the waypoint follower node decides. `Navigator` and replay run it too.

    Each tick, give the controller what `tick` returns and `hear` its decision. With a planner,
    call `report` between the two, and let `planner` obey the answer.

    Args:
        follower: Made for the policy and the robot.
        tree: Connects the plans' frames to the robot.
        on_refusal: Is told of each plan that cannot be taken up.

    Attributes:
        perception: Takes the scans.
        localisation: Takes the map, and any first pose.
        plans: The plan in force, and how it is going.
        planner: The link to the planner.
        people: Those round the robot, in the base frame.
    """

    def __init__(
        self,
        follower: WaypointFollower,
        tree: TransformTree,
        on_refusal: Callable[[State], None] = lambda state: None,
    ) -> None:
        self.follower, self.perception = follower, Perception(follower.robot, follower.base)
        self.localisation = Localisation(follower.robot, tree, self.perception)
        self._tree, self._lost = tree, self.localisation.lost
        self._displaced = False  # it has been lost since it arrived
        self._followed = False  # someone may be close behind the robot
        self.plans = PlanManager(follower, tree, on_refusal)
        self.planner = PlannerLink(self.plans, tree)
        self._sample = Odometry(math.nan, 0.0, 0.0, 0.0, 0.0, 0.0)
        self._ticks, self.people, self._people_in_odom = 0, People(), People()
        self._enablings: int | None = None
        self._cause: Cause | None = None  # of the last decision; None until it could first drive
        self._heard, self._stopped = 0, 0.0  # decisions since the last tick; s of the present stop

    @property
    def state(self) -> State:
        """How the latest plan or goal is going. While the robot is lost, that is the cause."""
        state, lost = self.planner.state, self._lost
        if self._displaced and state.status is Status.ARRIVED:
            state = State()
        if lost is None or state.cause is not Cause.NONE:
            return state
        return State(Status.STOPPED if state.status in UNDER_WAY else state.status, *lost)

    def follow(
        self,
        plan: Plan | Route | ArrayLike,
        frame: str = "",
        patient: bool = False,
        repeats: bool = True,
    ) -> None:
        """As `PlanManager.submit`, in place of whatever the planner was doing."""
        plan = self.plans.as_plan(plan)
        self.planner.take_charge()
        self.plans.submit(plan, frame, patient, repeats)

    def cancel(self) -> None:
        """Drop the plan, or the planner's route."""
        self.planner.take_charge()
        self.plans.end()

    def tick(self, sample: Odometry) -> Guidance:
        """One tick, from a sample in the odometry's own frame."""
        perception, estimator = self.perception, self.perception.estimator
        perception.update(sample)
        self._watch_for_interruption(sample.time - self._sample.time)
        self._sample, self._ticks = sample, self._ticks + 1
        obstacles = perception.obstacles()
        hemmed_in = obstacles is not None and bool((np.hypot(*obstacles.T[:2]) < CLOSE_BY).any())
        localisation, plans = self.localisation, self.plans
        localisation.tick(sample)
        self._people_in_odom = localisation.off_the_walls(perception.people())
        self.people = self._people_in_odom.moved(estimator.odometry.pose.inverse())
        self._followed = self.people.any_behind or perception.memory.people.lost_behind
        tracking = plans.tick(sample, estimator, hemmed_in, localisation.doubtful)
        needs_no_map = plans.under_way and not self._tree.is_pinned(plans.frame)
        self._lost = None if needs_no_map else localisation.lost
        arrived = self.planner.state.status is Status.ARRIVED and self._tree.is_pinned(plans.frame)
        self._displaced = arrived and (self._displaced or self._lost is not None)
        if localisation.wants_to_turn and self.planner.state[:2] == (Status.STOPPED, Cause.LOST):
            tracking = tracking._replace(turn_speed=LOOKING_ROUND)
        held = tracking.phase is Phase.SETTLE and self.follower.attempts.goal_checker.held
        return Guidance(
            estimator.odometry,
            tracking,
            estimator.fault or (FROZEN if held else None),
            perception.sensor_fault,
            obstacles,
            self.follower.base.response,
            self.follower.base.identified,
            estimator.unconfirmed,
            estimator.forward.confirmed,
            self._ticks,
            self._lost,
            perception.sight,
            self.people,
            self._followed,
        )

    def report(self) -> None:
        """Bring the planner's link up to the last tick, without the localiser's noise."""
        sample, perception = self._sample, self.perception
        pose = sample.pose.compose(self.plans.correction) if sample.finite else sample.pose
        speeds = perception.estimator.odometry[4:]
        marks = perception.marks(self._people_in_odom, self._followed)
        self.planner.tick(Odometry(sample.time, *pose, *speeds), marks)

    def hear(self, decision: Decision, sent: Velocities | None = None) -> None:
        """Take the controller's decision, and what was really `sent` if another one drives."""
        command, self._heard = decision.command, self._heard + 1
        self.perception.estimator.note_command(*(sent or command[:2]))
        if self._enablings is not None and decision.enablings > self._enablings:
            self.perception.reassure()
        self._enablings = decision.enablings
        if self._cause is not None or command.cause in FREE_TO_MOVE:
            self._cause = command.cause
        self.plans.hear(decision)

    def _watch_for_interruption(self, elapsed: float) -> None:
        """After a take-over or a long stop, nobody expects the robot to drive on by itself."""
        status, heard, self._heard = self.state.status, self._heard, 0
        halted = self._cause is not None and (self._cause not in FREE_TO_MOVE or not heard)
        if not (self._cause in SWITCHED_OFF and elapsed > TICK):
            elapsed = max(heard, 1) * TICK  # a jump of the clock is no time that has passed
        self._stopped = self._stopped + elapsed if halted and status in UNDER_WAY else 0.0
        timeout = self.follower.robot.guard.resume_timeout
        if self._stopped > timeout:
            reason = f"the robot was stopped for over {timeout:g} s"
        elif self.perception.estimator.taken_over and self._cause is not None:
            reason = "something else has driven the robot"
        else:
            return
        waits_at_a_place = status is Status.ARRIVED and self.planner.in_charge
        if status in UNDER_WAY or waits_at_a_place:
            self.planner.take_charge()
            self._stopped, status = 0.0, status if waits_at_a_place else Status.FAILED
            self.plans.end(State(status, Cause.INTERRUPTED, f"{reason}, and waits to be told"))
