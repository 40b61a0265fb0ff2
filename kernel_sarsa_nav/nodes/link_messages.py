"""The records that the three nodes send each other: a table of numbers, and JSON in its label."""

import json
import math
from array import array
from functools import lru_cache
from typing import Any

import numpy as np
from std_msgs.msg import Float64MultiArray, MultiArrayDimension

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.guidance import Guidance
from kernel_sarsa_nav.core.marks import Marks
from kernel_sarsa_nav.core.people import People
from kernel_sarsa_nav.core.records import (
    Cause,
    Fault,
    Odometry,
    Route,
    State,
    Status,
    TrackingState,
)
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.tracking.planner_link import FrameFix, RouteAnswer, RouteReport, Whereabouts

MALFORMED = (ValueError, TypeError, LookupError, OverflowError)  # what a reader may raise


def guidance_message(guidance: Guidance) -> Float64MultiArray:
    """A row for each obstacle. The odometry travels with them, so nothing has to be paired."""
    obstacles, response = guidance.obstacles, tuple(vars(guidance.response).values())
    sees, people = obstacles is not None, guidance.people.rows().tolist()
    rest = guidance._replace(obstacles=sees, response=response, people=people)  # type: ignore
    return _pack(rest, obstacles)


def read_guidance(message: Float64MultiArray) -> Guidance:
    """The inverse of `guidance_message`."""
    (odometry, tracking, fault, sensor_fault, sees, response, *rest), rows = _unpack(message)
    identified, (distance, turn), confirmed, age, lost, sight, people, followed = rest
    kinds = TrackingState.__annotations__.values()
    return Guidance(
        Odometry(*map(float, odometry)),
        TrackingState(*(kind(value) for kind, value in zip(kinds, tracking, strict=True))),
        _fault(fault),
        _fault(sensor_fault),
        rows.reshape(-1, 4) if sees else None,
        _response(*response),
        identified,
        (distance, turn),
        confirmed,
        age,
        _fault(lost),
        (sight[0], sight[1]),
        People.from_rows(people),
        followed,
    )


def report_message(report: RouteReport) -> Float64MultiArray:
    """A row for each mark: x, y, its serial and its radius."""
    where, (points, serials, radii, base, people, followed), *rest = report
    seen = base, people.rows().tolist(), followed
    fields = [where.odometry, where.odom_frame, where.fixes, seen, *rest]
    return _pack(fields, np.column_stack([points.real, points.imag, serials, radii]))


def read_report(message: Float64MultiArray) -> RouteReport:
    """The inverse of `report_message`."""
    fields, rows = _unpack(message)
    odometry, odom_frame, fixes, seen, base_frame, number, state, own_plans = fields
    fixes = {name: FrameFix(pose and Pose(*pose), *rest) for name, (pose, *rest) in fixes.items()}
    where = Whereabouts(Odometry(*odometry), odom_frame, fixes)
    (x, y, serials, radii), (base, people, followed) = rows.reshape(-1, 4).T, seen
    marks = Marks(x + 1j * y, serials, radii, Pose(*base), People.from_rows(people), followed)
    return RouteReport(where, marks, base_frame, number, _state(*state), own_plans)


def answer_message(answer: RouteAnswer) -> Float64MultiArray:
    """A row for each pose of the route: x, y, [yaw,] tolerance and speed limit."""
    route, rows = answer.route, None
    if route is not None:
        unlimited = np.full(len(route.poses), math.inf)
        limits = [unlimited if x is None else x for x in (route.tolerances, route.speed_limits)]
        rows = np.column_stack([route.poses, *limits])
    return _pack([*answer[:-1], route is not None and bool(route.reverse)], rows)


def read_answer(message: Float64MultiArray) -> RouteAnswer:
    """The inverse of `answer_message`."""
    ((tick, own_plans, frames, state, number, reverse), rows), route = _unpack(message), None
    if rows.size:
        limits = [None if np.isinf(column).all() else column for column in rows[:, -2:].T]
        route = Route(rows[:, :-2], limits[0], limits[1], reverse)
    return RouteAnswer(tick, own_plans, frames, state and _state(*state), number, route)


def _pack(fields: Any, rows: Array | None) -> Float64MultiArray:
    table = np.empty(0) if rows is None else np.asarray(rows, float)
    message = Float64MultiArray(data=array("d", table.tobytes()))
    label = json.dumps(fields, default=np.generic.item)
    message.layout.dim = [MultiArrayDimension(label=label, size=len(table))]
    return message


def _unpack(message: Float64MultiArray) -> tuple[Any, Array]:
    dimension = message.layout.dim[0]
    return json.loads(dimension.label), np.array(message.data).reshape(dimension.size or 1, -1)


def _fault(fields: list[str] | None) -> Fault | None:
    return Fault(Cause(fields[0]), fields[1]) if fields else None


def _state(status: str, cause: str, reason: str) -> State:
    return State(Status(status), Cause(cause), reason)


_response = lru_cache(maxsize=1)(BaseResponse)  # it seldom changes, and checks itself
