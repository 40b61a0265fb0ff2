"""The whole control path in one object. The nodes, replay and the campaign run its parts."""

import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.control.controller import Controller
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.frames import FrameError, TransformTree
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.guidance import Guidance
from kernel_sarsa_nav.core.people import People
from kernel_sarsa_nav.core.records import (
    UNDER_WAY,
    Cloud,
    Command,
    Odometry,
    Route,
    Scan,
    State,
    Status,
)
from kernel_sarsa_nav.core.robot import Robot, load_robot, save_robot
from kernel_sarsa_nav.estimation.map_localiser import MapIndex
from kernel_sarsa_nav.formats.base_file import read_base_file, write_base_file
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.formats.pose_file import PoseFile
from kernel_sarsa_nav.improvement.experience import Experience
from kernel_sarsa_nav.improvement.improve import Improvement, improve
from kernel_sarsa_nav.missions.dispatcher import Dispatcher
from kernel_sarsa_nav.missions.executor import MissionSettings
from kernel_sarsa_nav.missions.orders import Order, OrderKind
from kernel_sarsa_nav.missions.route_server import RouteServer
from kernel_sarsa_nav.planning.planner import Planner
from kernel_sarsa_nav.task.following import follower_for
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.tracking.guide import Guide

MAP, ODOM = "map", "odom"  # the frames

Readings = Scan | Cloud | Sequence[Scan | Cloud] | None
MapSource = str | Path | OccupancyGrid | None


class Navigator:
    """Give it a goal or a plan, then call `step` every 0.1 s and send the command to the base.

    Poses are in the map's frame if there is a map, in m and rad.

    Args:
        policy: What drives.
        robot: By default, the built-in one.
        map, keepout, speed_mask: Each a map_server YAML file or a grid, and optional.
        localise: Find the robot on the map, with no outside localiser. `step` then takes the
            wheels' own pose, and needs scans.

    Attributes:
        state: The status of the latest goal or plan, with its cause and reason.
        localises: Whether it finds the robot on the map by itself.
        goal_number: Changes whenever a goal or a plan is given or cancelled.

    Raises:
        InputError: A map cannot be used, or the policy does not fit the robot's limits.
    """

    def __init__(
        self,
        policy: Policy,
        robot: Robot | None = None,
        map: MapSource = None,
        keepout: MapSource = None,
        speed_mask: MapSource = None,
        localise: bool = False,
    ) -> None:
        robot = robot or Robot()
        self._laser, self._tree = Pose(*robot.interface.laser_pose), TransformTree()
        # The three parts are those of the follower's, the learner's and the planner's nodes.
        follower = follower_for(policy.navigation_task(), robot, correction=policy.correction)
        self.guide, self._policy = Guide(follower, self._tree), policy
        self.controller = Controller(policy, robot.limits, robot.guard)
        self._dispatcher = Dispatcher(robot, MissionSettings())
        self._server = RouteServer(self._dispatcher, robot.guard.resume_timeout)
        grids = {"map": map, "keepout": keepout, "speed_mask": speed_mask}
        loaded = {role: _grid(source) for role, source in grids.items() if source is not None}
        self._dispatcher.set_grids(MAP, **loaded)
        self.localises, self._sample = localise, Odometry(*[math.nan] * 6)
        if localise and map is None:
            raise InputError("localise needs a map to find the robot on")
        if map is not None and (localise or robot.tracking.refine_pose):
            self.guide.localisation.set_map(MapIndex(loaded["map"]), MAP)
        self.goal_number, self.state = 0, State()

    @classmethod
    def load(
        cls,
        path: str | Path | None = None,
        robot: str | Path = "builtin",
        map: MapSource = None,
        keepout: MapSource = None,
        speed_mask: MapSource = None,
        localise: bool = False,
    ) -> "Navigator":
        """With a policy file, or else the robot's own, for a bundled robot or a robot's file."""
        loaded = load_robot(robot)
        return cls(Policy.load(path or loaded.policy), loaded, map, keepout, speed_mask, localise)

    @property
    def planner(self) -> Planner:
        """What finds the routes."""
        return self._dispatcher.planner

    @property
    def route(self) -> Route | None:
        """The planner's route that is being driven, if any. Each new route is a new object."""
        return self.planner.route

    @property
    def pose(self) -> Pose | None:
        """The robot's on the map, as of the last `step`; None before that, and while it is lost."""
        with suppress(FrameError):
            return self._tree.locate(MAP, self._sample).pose if self._sample.finite else None
        return None

    @property
    def people(self) -> People:
        """Those whom the lasers track, as of the last `step`.

        Their `rows()` are x and y in m, and the velocity along each in m/s, in the base frame.
        """
        return self.guide.people

    def set_pose(self, x: float, y: float, yaw: float) -> None:
        """Say where on the map the robot is, to within about 1 m and 0.8 rad.

        Without this, or if the scans do not fit there, it looks for itself on the whole map.

        Raises:
            InputError: The pose is not finite, or `localise` is off.
        """
        if not self.localises:
            raise InputError("set_pose needs localise=True; else give your localiser the pose")
        self.guide.localisation.set_pose(_pose((x, y, yaw)))

    def keep_pose(self, path: str | Path) -> None:
        """Keep the pose in a small file, and begin from the one that is there, as with `set_pose`.

        Raises:
            InputError: The file cannot be used, or `localise` is off.
        """
        if not self.localises:
            raise InputError("keep_pose needs localise=True; else your localiser keeps the pose")
        file = PoseFile(path)
        self.guide.localisation.keep_pose(file.pose, file.keep)

    def save_robot(self, path: str | Path) -> None:
        """Write the robot's file, with the base's delay, lag and gains as estimated so far.

        Raises:
            InputError: The file cannot be written.
        """
        save_robot(self.guide.follower.estimated_robot(), path)

    def save_base(self, path: str | Path) -> None:
        """Write all that has been learned of the base. InputError if the file cannot be written."""
        follower = self.guide.follower
        write_base_file(path, follower.base.memory(), follower.corrections.practised)

    def load_base(self, path: str | Path) -> None:
        """Go on from a file of `save_base` or of the nodes. InputError if it cannot be used."""
        self.guide.follower.recall(*read_base_file(path))

    def improve(self) -> Improvement:
        """Practise in the model learned from the driving so far, and keep what drives better.

        It takes some seconds, in which `step` is not called, so let the robot stand. Returns the
        outcome before and after, and whether the result was kept.
        """
        found = improve(self._policy, Experience.of(self.guide.follower))
        if found.kept:
            self.guide.follower.corrections.practised = found.correction
        return found

    def go_to(self, x: float, y: float, yaw: float | None = None) -> None:
        """Find the way to a place, on the map if there is one, and round what the laser shows.

        If the map has no way there, the next `step` reports `failed`, with the reason. The
        same goal, sent again and again, counts once.

        Raises:
            InputError: As `check_place`. The robot then goes on as it was.
        """
        place = [_number(x), _number(y), *([] if yaw is None else [_number(yaw)])]
        self.check_place(*place)
        self._order(Order.to_places(OrderKind.GOAL, [np.array(place)], MAP))

    def check_place(self, x: float, y: float, yaw: float | None = None) -> None:
        """Raise `InputError`, with the reason, if the map has no room for the robot there."""
        self.planner.check_place(x, y, yaw)

    def follow(self, poses: ArrayLike, avoid: bool = False) -> None:
        """Drive along (N, 2) x y, or (N, 3) x y yaw with a final yaw to turn to.

        N = 1 is a point goal. With `avoid`, the robot leaves the plan for an obstacle and
        rejoins it; without, it stops and waits.

        Raises:
            InputError: The plan is not finite or not of that shape, or with `avoid` its end
                fails `check_place`. It is a `ValueError`. The running plan goes on.
        """
        plan = self.guide.plans.as_plan(poses)
        if avoid:
            order = Order(OrderKind.PLAN, MAP, poses=plan.poses)
            self._dispatcher.check(order)
            self._order(order)
        else:
            self.guide.follow(plan, MAP)
            self.goal_number, self.state = self.goal_number + 1, State(Status.FOLLOWING)

    def cancel(self) -> None:
        """Drop the goal or the plan. Keep calling `step`: it brakes."""
        self.guide.cancel()
        self.goal_number, self.state = self.goal_number + 1, State()

    def enable(self) -> bool:
        """Let the robot drive, and end a stop for frozen odometry or a held base.

        Returns whether it is enabled, which it is not while the run-stop is pressed or unheard.
        """
        return self.controller.enable(True)

    def disable(self) -> None:
        """Brake, and stand until `enable`. Keep calling `step`."""
        self.controller.enable(False)

    def run_stop(self, pressed: bool) -> None:
        """Take the run-stop's state. A press disables at once, and a release does not enable."""
        self.controller.run_stop(pressed)

    def mains_cable(self, plugged_in: bool) -> None:
        """Say whether the robot is plugged in. While it is, it brakes and stands."""
        self.controller.guard.interlock.plugged_in = plugged_in

    def step(
        self,
        time: float,
        x: float,
        y: float,
        yaw: float,
        v: float,
        omega: float,
        scan: Readings = None,
        map_to_odom: Sequence[float] | None = None,
    ) -> Command:
        """The next command. Call it once every 0.1 s, with or without a plan.

        Args:
            time: The stamp of the pose and speeds, in s on any clock.
            x, y, yaw: The base's pose in the map's or the plan's frame, in m and rad. With
                `localise`, it is the wheels' own, in any frame.
            v, omega: Its forward and turning speeds, in m/s and rad/s.
            scan: The newest sweep of the laser at the robot file's `laser_pose`, or None if there
                is no new one. From the first scan on, or from the start with `require_scan`,
                the robot slows and stops for what it sees, and stops when the scans do.
                With more sensors, give a list of each `Scan` and `Cloud` that has come since
                the last step, with its `source`.
            map_to_odom: A localiser's correction: the x, y and yaw of the odometry's frame on the
                map. With it, `x`, `y` and `yaw` are the wheels' own pose, which is better.

        Returns:
            Speeds that are finite and within the limits, with the status. Bad input raises
            nothing: the robot brakes, and the command's `reason` says why.
        """
        odometry = Odometry(*map(_number, (time, x, y, yaw, v, omega)))
        guide, link = self.guide, self.guide.planner
        command = self.controller.step(self.sense(odometry, scan, map_to_odom))
        link.frames = [MAP]
        guide.report()
        report = link.report()  # as in the nodes, it does not wait for the decision
        guide.hear(self.controller.decision)
        if report:
            link.obey(self._server.answer(report))

        self.state = state = guide.state
        driving = guide.plans.under_way and state.status in UNDER_WAY
        idle = state.status is Status.IDLE and command.status is not Status.ARRIVED
        if idle or (driving and command.status in UNDER_WAY):
            return command
        return command._replace(status=state.status, reason=state.reason, cause=state.cause)

    def sense(
        self, odometry: Odometry, scan: Readings, map_to_odom: Sequence[float] | None
    ) -> Guidance:
        """The follower's part of `step` alone, as it runs while the learner's node is down."""
        self._sample, alone = odometry, self.localises and map_to_odom is None
        self.guide.localisation.alone = alone
        self._tree.name_odometry(ODOM if alone or map_to_odom is not None else MAP, "")
        if map_to_odom is not None:
            self._tree.add_planar(MAP, ODOM, _pose(map_to_odom), odometry.time)
        for reading in _listed(scan):
            if isinstance(reading, Scan) and not reading.source:
                self.guide.perception.see(reading, self._laser)
            else:
                self.guide.perception.take(reading)
        return self.guide.tick(odometry)

    def _order(self, order: Order) -> None:
        self._server.catch_up(self.guide.planner.own_plans, self.guide.plans.state)
        if self._server.submit(order, repeats=True):
            self.goal_number, self.state = self.goal_number + 1, State(Status.FOLLOWING)


def _listed(scan: Readings) -> list[Scan | Cloud]:
    several = isinstance(scan, list | tuple) and not isinstance(scan, Scan | Cloud)
    readings = cast(Sequence[Scan | Cloud | None], scan if several else [scan])
    return [reading for reading in readings if reading is not None]


def _pose(numbers: Sequence[float]) -> Pose:
    try:
        x, y, yaw = map(_number, numbers)
    except (TypeError, ValueError):
        x = y = yaw = math.nan
    return Pose(x, y, yaw)


def _grid(source: str | Path | OccupancyGrid) -> OccupancyGrid:
    return read_map(source) if isinstance(source, str | Path) else source


def _number(value: float) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
