"""Where a new plan is taken up: at its start, or at a later point where the robot stands."""

import math

import numpy as np

from kernel_sarsa_nav.core.arrays import as_complex
from kernel_sarsa_nav.core.records import Route
from kernel_sarsa_nav.core.trail import Trail
from kernel_sarsa_nav.tracking.plan import Plan
from kernel_sarsa_nav.tracking.progress import NEAR_PLAN

AT_START = 0.25  # m from the first point; no less than a robot drives while a plan is on its way
JOIN_MARGIN = 0.3  # m; an earlier part of the plan wins unless it is this much farther away
LAST_STRETCH = 3.0  # m of a loop, which may also end this far short of its start, but
LOOP_GAP = 0.25  # by no more than this share of its length
RECALLED = 10.0  # m of a plan behind the robot that are compared with its trail


def join(plan: Plan, x: float, y: float, trail: Trail) -> tuple[float, float]:
    """The arc lengths at which a robot at (x, y) begins `plan`, and of the first stop.

    A robot that stands on a later part carries on from there. In the plan's last stretch it does
    so only if it has come along the plan, since it would arrive with next to nothing driven.
    """
    to_start = math.dist(plan.point_at(0.0), (x, y))
    if to_start > AT_START and plan.length > 0:
        arcs, distances = plan.project(x, y, JOIN_MARGIN)
        first_near = int(np.argmax(distances <= distances.min() + JOIN_MARGIN))
        s, on_plan = float(arcs[first_near]), distances.min() <= NEAR_PLAN
        if plan.length - s < _last_stretch(plan) and not _leads_along(trail, plan, s):
            return 0.0, 0.0  # the start itself must be visited
        if on_plan and to_start > NEAR_PLAN:
            return s, plan.next_stop(s)
    return 0.0, plan.next_stop(0.0)


def way_back(plan: Plan, x: float, y: float, farthest: float) -> Plan | None:
    """The way from (x, y) along an open plan to its start, if the robot stands on that plan.

    Only the plan is known to be free, and a straight line may lead through a wall. There is none
    if it would be longer than `farthest` m.
    """
    if plan.reverse or _is_loop(plan) or math.dist(plan.point_at(0.0), (x, y)) <= NEAR_PLAN:
        return None
    s, distance = plan.nearest(x, y, 0.0, min(plan.length, farthest + NEAR_PLAN))
    if distance > NEAR_PLAN or s > farthest:
        return None
    poses = plan.piece(0.0, s)[::-1]
    return Plan(Route(poses, speed_limits=np.full(len(poses), plan.speed_limit(0.0, s))))


def _leads_along(trail: Trail, plan: Plan, s: float) -> bool:
    """Whether the robot has come along `plan` to the arc length `s`."""
    behind = [complex(*plan.point_at(at)) for at in np.linspace(max(s - RECALLED, 0), s, 20)]
    driven = as_complex(trail.poses())
    gaps = np.abs(np.subtract.outer(behind, driven)).min(axis=1, initial=math.inf)
    return bool(gaps.max() <= min(NEAR_PLAN, abs(behind[0] - behind[-1]) / 2 + s / 10))


def _last_stretch(plan: Plan) -> float:
    """Its length in m. A loop's is longer, because a robot waits there to begin the next lap."""
    return min(LAST_STRETCH if _is_loop(plan) else NEAR_PLAN, plan.length / 2)


def _is_loop(plan: Plan) -> bool:
    gap = max(NEAR_PLAN, min(LAST_STRETCH, LOOP_GAP * plan.length))
    return math.dist(plan.point_at(0.0), plan.point_at(plan.length)) < gap
