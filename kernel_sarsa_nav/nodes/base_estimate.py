"""The follower's estimate of the base: in diagnostics, and saved as a robot file on request."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from std_srvs.srv import Trigger

from kernel_sarsa_nav.core.errors import KsnavError
from kernel_sarsa_nav.core.files import spare_name
from kernel_sarsa_nav.core.robot import save_robot
from kernel_sarsa_nav.estimation.learned_base import ESTIMATED
from kernel_sarsa_nav.tracking.follower import WaypointFollower


class BaseEstimateService:
    """`~/save_robot` writes a new file in the working directory, and answers with its path."""

    def __init__(self, node: Node, follower: WaypointFollower) -> None:
        self._follower, self._writer = follower, ThreadPoolExecutor(max_workers=1)
        # In a group of its own, the service can wait for the disk while ticks go on.
        group = MutuallyExclusiveCallbackGroup()
        node.create_service(Trigger, "~/save_robot", self._on_save, callback_group=group)

    def details(self) -> dict[str, object]:
        """The estimate, as in a robot file's `base` section, with a straight's veer and slide."""
        estimate, top = self._follower.base_estimate, self._follower.robot.limits
        straight = self._follower.base.near(top.max_linear_velocity, 0.0)
        found = {name: getattr(estimate, name) for name in ESTIMATED}
        found |= {"veer": straight.veer, "slide": straight.slide}
        corrected = self._follower.corrections.in_force is not None
        return {name: round(value, 3) for name, value in found.items()} | {"corrected": corrected}

    async def _on_save(
        self, request: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        try:
            robot, written = self._follower.estimated_robot(), Future()
            path = spare_name(Path.cwd() / f"{robot.name}.yaml", "estimated")
            self._writer.submit(save_robot, robot, path).add_done_callback(written.set_result)
            (await written).result()
        except KsnavError as error:
            response.message = str(error)
        else:
            response.success, response.message = True, str(path)
        return response
