"""The whole control path in one object, for programs without ROS."""

import math
from pathlib import Path

from numpy.typing import ArrayLike

from kernel_sarsa_nav.control.controller import Controller
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Command, Decision, Odometry, Scan
from kernel_sarsa_nav.core.robot import Robot, load_robot
from kernel_sarsa_nav.task.following import follower_for
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.tracking.plan_manager import PlanManager


class Navigator:
    """Give it a plan, then call `step` once every 0.1 s and send the command to the base."""

    def __init__(self, policy: Policy, robot: Robot | None = None) -> None:
        robot = robot or Robot()
        self.follower = follower_for(policy.navigation_task(), robot)
        self.plan_manager = PlanManager(self.follower)
        self.controller = Controller(policy, robot.limits, robot.guard)
        self._laser_pose = Pose(*robot.interface.laser_pose)

    @classmethod
    def load(cls, path: str | Path | None = None, robot: str | Path = "builtin") -> "Navigator":
        """With a policy file, or the shipped policy, for a bundled robot or a robot's file."""
        return cls(Policy.load(path), load_robot(robot))

    def follow(self, poses: ArrayLike) -> None:
        """Drive along (N, 2) x y, or (N, 3) x y yaw with a final yaw to turn to.

        N = 1 is a point goal. A plan that is not finite or not of that shape raises
        `ValueError`, and the running plan goes on.
        """
        self.plan_manager.submit(poses)

    def cancel(self) -> None:
        """Drop the plan. Keep calling `step`: it brakes."""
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
            x, y, yaw: The base's pose in the plan's frame, in m and rad.
            v, omega: Its forward and turning speeds, in m/s and rad/s.
            scan: The newest sweep of the laser at the robot file's `laser_pose`, or None if there
                is no new one. From the first scan on, or from the start with `require_scan`,
                the robot slows and stops for what it sees, and stops when the scans do.

        Returns:
            Speeds that are finite and within the limits, with the status. Bad input raises
            nothing: the robot brakes, and the command's `reason` says why.
        """
        if scan is not None:
            self.controller.see(scan, self._laser_pose)
        odometry = Odometry(*map(_number, (time, x, y, yaw, v, omega)))
        odometry, tracking = self.plan_manager.tick(odometry)
        command = self.controller.step(odometry, tracking)
        self.plan_manager.hear(Decision(odometry.time, tracking.episode, command))
        return command


def _number(value: float) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan
