"""The whole control path in one object, for programs without ROS."""

import math
from pathlib import Path

from numpy.typing import ArrayLike

from kernel_sarsa_nav.control.controller import Controller
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Command, Odometry, Route, Scan, Status
from kernel_sarsa_nav.core.robot import Robot, load_robot, save_robot
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.planning.grid import OccupancyGrid
from kernel_sarsa_nav.planning.planner import Planner
from kernel_sarsa_nav.task.following import follower_for
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.tracking.plan_manager import UNDER_WAY, PlanManager

MapSource = str | Path | OccupancyGrid | None


class Navigator:
    """Give it a goal or a plan, then call `step` every 0.1 s and send the command to the base.

    Poses are in the map's frame if there is a map, in m and rad.

    Args:
        policy: What drives.
        robot: By default, the built-in one.
        map, keepout, speed_mask: Each a map_server YAML file or a grid, and optional.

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
    ) -> None:
        robot = robot or Robot()
        self.planner = Planner(robot, _grid(map), _grid(keepout), _grid(speed_mask))
        self.follower = follower_for(policy.navigation_task(), robot)
        self.plan_manager = PlanManager(self.follower)
        self.controller = Controller(policy, robot.limits, robot.guard)
        self._laser = Pose(*robot.interface.laser_pose)
        self._route: Route | None = None

    @classmethod
    def load(
        cls,
        path: str | Path | None = None,
        robot: str | Path = "builtin",
        map: MapSource = None,
        keepout: MapSource = None,
        speed_mask: MapSource = None,
    ) -> "Navigator":
        """With a policy file, or else the robot's own, for a bundled robot or a robot's file."""
        loaded = load_robot(robot)
        return cls(Policy.load(path or loaded.policy), loaded, map, keepout, speed_mask)

    @property
    def route(self) -> Route | None:
        """The planner's route that is being driven, if any. Each new route is a new object."""
        return self.planner.route

    def save_robot(self, path: str | Path) -> None:
        """Write the robot's file, with the base's delay, lag and gains as estimated so far.

        Raises:
            InputError: The file cannot be written, or the policy is one of format 1.
        """
        save_robot(self.follower.estimated_robot(), path)

    def go_to(self, x: float, y: float, yaw: float | None = None) -> None:
        """Find the way to a place, on the map if there is one, and round what the laser shows.

        If the map has no way there, the next `step` reports `failed`, with the reason.

        Raises:
            InputError: As `check_place`. The robot then goes on as it was.
        """
        self.planner.go_to(_number(x), _number(y), None if yaw is None else _number(yaw))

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
        plan = self.plan_manager.as_plan(poses)
        if avoid:
            self.planner.follow(plan.poses)
        else:
            self.planner.cancel()
            self.plan_manager.submit(plan)

    def cancel(self) -> None:
        """Drop the goal or the plan. Keep calling `step`: it brakes."""
        self.planner.cancel()
        self.plan_manager.end()

    def step(
        self,
        time: float,
        x: float,
        y: float,
        yaw: float,
        v: float,
        omega: float,
        scan: Scan | None = None,
    ) -> Command:
        """The next command. Call it once every 0.1 s, with or without a plan.

        Args:
            time: The stamp of the pose and speeds, in s on any clock.
            x, y, yaw: The base's pose in the map's or the plan's frame, in m and rad.
            v, omega: Its forward and turning speeds, in m/s and rad/s.
            scan: The newest sweep of the laser at the robot file's `laser_pose`, or None if there
                is no new one. From the first scan on, or from the start with `require_scan`,
                the robot slows and stops for what it sees, and stops when the scans do.

        Returns:
            Speeds that are finite and within the limits, with the status. Bad input raises
            nothing: the robot brakes, and the command's `reason` says why.
        """
        odometry = Odometry(*map(_number, (time, x, y, yaw, v, omega)))
        if scan is not None:
            self.controller.see(scan, self._laser)
            self.planner.see(scan, self._laser, odometry.pose)
        self._plan(odometry)
        odometry, tracking = self.plan_manager.tick(odometry)
        command = self.controller.step(odometry, tracking)
        self.plan_manager.hear(self.controller.decision(odometry, tracking))

        state = self.planner.state
        if state.status is Status.IDLE or (self._route and command.status in UNDER_WAY):
            return command
        return command._replace(status=state.status, reason=state.reason, cause=state.cause)

    def _plan(self, odometry: Odometry) -> None:
        """Let the planner have its tick, and hand its route to the follower."""
        planner, manager = self.planner, self.plan_manager
        planner.update(odometry, None if manager.waiting else manager.state)
        if planner.state.status is not Status.IDLE:
            if planner.route is None:
                manager.end()
            elif planner.route is not self._route:
                manager.submit(planner.route, repeats=False)
        self._route = planner.route


def _grid(source: MapSource) -> OccupancyGrid | None:
    return read_map(source) if isinstance(source, str | Path) else source


def _number(value: float) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
