"""The one place where a follower is made for a task."""

from dataclasses import replace

from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.tracking_settings import TrackingSettings
from kernel_sarsa_nav.estimation.learned_base import LearnedBase
from kernel_sarsa_nav.task.navigation_task import NavigationTask
from kernel_sarsa_nav.tracking.correction import Correction, CorrectionSlot
from kernel_sarsa_nav.tracking.follower import WaypointFollower
from kernel_sarsa_nav.tracking.paper_placement import PaperPlacement
from kernel_sarsa_nav.tracking.reference_placement import ReferencePlacement


def follower_for(
    task: NavigationTask,
    robot: Robot | None = None,
    practice: bool = False,
    correction: Correction | None = None,
) -> WaypointFollower:
    """The follower that places goals as a policy of `task` expects, to `robot`'s tolerances.

    For `practice` in simulation the tolerances are the default ones, as no policy depends on
    them, and a point goal is left to the policy however long it takes.
    """
    known, robot = robot is not None, robot or Robot()
    lookahead = task.settings.lookahead
    if practice:
        robot = replace(robot, tracking=TrackingSettings())
    # A simulated base varies round its robot file from one episode to the next.
    base = LearnedBase(robot, adaptive=not (practice and known))
    if not task.from_reference:
        return WaypointFollower(PaperPlacement(lookahead), robot, base)
    slot = CorrectionSlot(base, task.limits, correction)
    placement = ReferencePlacement(lookahead, task.limits, robot.tracking, base, slot, not practice)
    return WaypointFollower(placement, robot, base, slot)
