"""The planner's end of its link with the follower. See `tracking.planner_link`."""

import math
import time
from collections.abc import Callable

from kernel_sarsa_nav.core.records import UNDER_WAY, Cause, Route, State, Status
from kernel_sarsa_nav.missions.dispatcher import Dispatcher
from kernel_sarsa_nav.missions.orders import Order
from kernel_sarsa_nav.tracking.planner_link import NO_ROUTE, RouteAnswer, RouteReport

FOLLOWER_TIMEOUT = 2.0  # s
NOT_YET_HEARD = State(
    Status.STOPPED, Cause.STALE, "the waypoint follower has not started, or has had no odometry"
)


class RouteServer:
    """All that the planner node decides: it answers each report with the dispatcher's route.

    Args:
        dispatcher: Holds the order.
        resume_timeout: The seconds of the follower's silence that interrupt an order.
        on_replaced: Is told why, when the follower takes charge.
    """

    def __init__(
        self,
        dispatcher: Dispatcher,
        resume_timeout: float,
        on_replaced: Callable[[str], None] = lambda reason: None,
    ) -> None:
        self.dispatcher, self._resume_timeout = dispatcher, resume_timeout
        self._on_replaced = on_replaced
        self._in_charge, self._tick, self._own_plans = False, math.nan, math.inf
        self._route: Route | None = None
        self._number = time.time_ns() // 1000  # a restarted planner must not reuse a number

    def submit(self, order: Order, repeats: bool = False) -> bool:
        """As `Dispatcher.submit`, in place of any plan of the follower's own."""
        self._in_charge = True
        return self.dispatcher.submit(order, repeats)

    def cancel(self) -> None:
        """Drop the order, and any plan of the follower's own."""
        self._in_charge = True
        self.dispatcher.cancel("an empty plan was given")

    def catch_up(self, own_plans: int, state: State) -> None:
        """Take these two fields of a report. If the follower has taken charge, give way to it."""
        if own_plans > self._own_plans:
            self._in_charge, interrupted = False, state.cause is Cause.INTERRUPTED
            self._on_replaced(state.reason if interrupted else "replaced by a plan")
            if interrupted:
                self.dispatcher.interrupt(state)
            else:
                self.dispatcher.cancel("replaced by a plan")
        self._own_plans = own_plans

    def answer(self, report: RouteReport) -> RouteAnswer:
        """Let the planner have the report's tick, unless it has had it."""
        dispatcher, tick = self.dispatcher, report.where.odometry.time
        self.catch_up(report.own_plans, report.state)
        if tick != self._tick:
            self._tick, heard = tick, report.route_number == self._number
            dispatcher.update(report.where, report.marks, report.state if heard else None)
        state, executor = dispatcher.state, dispatcher.executor
        self._in_charge |= executor.active and not executor.paused
        # A refusal is for the status to show, unless the follower is busy with a plan of its own.
        if state.status is Status.FAILED and not self._in_charge:
            self._in_charge = report.state.status not in UNDER_WAY
            if not self._in_charge:
                dispatcher.cancel()

        route = dispatcher.planner.route
        if route is not self._route:
            self._route, self._number = route, self._number + 1
        number = NO_ROUTE if route is None else self._number
        unsent = None if report.route_number == number else route
        shown = state if self._in_charge else None
        return RouteAnswer(tick, report.own_plans, dispatcher.frames, shown, number, unsent)

    def hear_nothing(self, seconds: float) -> None:
        """No report has come for so long. A mission then shows that it has stopped."""
        if seconds < FOLLOWER_TIMEOUT:
            return
        executor, reason = self.dispatcher.executor, "the waypoint follower is silent"
        if math.isnan(self._tick):  # a slow start has interrupted nothing
            executor.update(seconds, NOT_YET_HEARD)
        elif seconds < self._resume_timeout:
            executor.update(self._tick + seconds, State(Status.STOPPED, Cause.STALE, reason))
        elif self.dispatcher.state.status in UNDER_WAY or executor.active:
            self._on_replaced(reason)
            self._in_charge = False
            self.dispatcher.interrupt(State(Status.FAILED, Cause.INTERRUPTED, reason))
