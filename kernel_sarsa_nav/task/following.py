"""The one place where a follower is made for a task."""

from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.task.navigation_task import NavigationTask
from kernel_sarsa_nav.tracking.follower import WaypointFollower
from kernel_sarsa_nav.tracking.lookahead import LookaheadPlacement


def follower_for(task: NavigationTask, robot: Robot | None = None) -> WaypointFollower:
    """The follower that places goals as a policy of `task` expects, to `robot`'s tolerances."""
    return WaypointFollower(LookaheadPlacement(task.settings.lookahead), robot)
