"""The one status that a whole order shows, from its tour's phase and the planner's state."""

from kernel_sarsa_nav.core.records import Cause, State, Status
from kernel_sarsa_nav.missions.executor import MissionExecutor
from kernel_sarsa_nav.missions.progress import ARRIVED, MissionPhase
from kernel_sarsa_nav.missions.tour import Tour

PAUSED = State(Status.STOPPED, reason="paused")
# Not `stopped`, or the follower would take docking for a take-over, and charging for a long stop.
AT_CHARGER = State(Status.IDLE, reason="at the charger")


def tour_state(executor: MissionExecutor, tour: Tour, planner: State) -> State:
    """How one of `executor`'s tours is going. It is `arrived` while it works or waits."""
    phase = executor.progress_of(tour).phase
    if phase is MissionPhase.PAUSED:
        return PAUSED
    if phase in (MissionPhase.COMPLETE, MissionPhase.FAILED):
        if not tour.visits or tour.visits[-1].status == ARRIVED:
            return State(Status.ARRIVED)
        cause = planner.cause if planner.status is Status.FAILED else Cause.NO_ROUTE
        return State(Status.FAILED, cause, tour.visits[-1].reason)
    if executor.at_charger:
        return AT_CHARGER
    if phase in (MissionPhase.WORKING, MissionPhase.WAITING) and not executor.going_to_charger:
        return State(Status.ARRIVED)
    if planner.status in (Status.FAILED, Status.IDLE):  # the tour has yet to decide on it
        return State(Status.STOPPED, Cause.NO_ROUTE, planner.reason or "no room at the place")
    return planner if planner.status is Status.STOPPED else State(Status.FOLLOWING)
