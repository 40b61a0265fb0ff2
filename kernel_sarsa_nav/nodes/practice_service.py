"""The service `improve`: the learner offers it, and the follower, which knows the base, answers."""

import multiprocessing
import os
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from std_srvs.srv import Trigger

from kernel_sarsa_nav.improvement.experience import Experience
from kernel_sarsa_nav.improvement.improve import Improvement, improve
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.tracking.follower import WaypointFollower

NICENESS = 19


class PracticeService:
    """`~/improve` practises in another process, at the lowest priority, while the ticks go on.

    It succeeds if the result was kept. Calls that come meanwhile get the same answer.
    """

    def __init__(self, node: Node, policy: Policy, follower: WaypointFollower) -> None:
        self._policy, self._follower, self._log = policy, follower, node.get_logger()
        self._waiter, self._running = ThreadPoolExecutor(max_workers=1), Future()
        self._running.set_result(None)
        group = ReentrantCallbackGroup()
        node.create_service(Trigger, "~/improve", self._on_improve, callback_group=group)

    def close(self) -> None:
        """End any practice."""
        for worker in multiprocessing.active_children():
            worker.terminate()

    async def _on_improve(
        self, request: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        if self._running.done():
            self._running = Future()
            work = self._waiter.submit(self._practise, Experience.of(self._follower))
            work.add_done_callback(self._running.set_result)
        found = (await self._running).result()
        if found.kept:
            self._follower.corrections.practised = found.correction
        self._log.info(str(found))
        response.success, response.message = found.kept, str(found)
        return response

    def _practise(self, experience: Experience) -> Improvement:
        """In a thread, since even starting a process takes longer than a tick may."""
        context = multiprocessing.get_context("spawn")
        try:
            with ProcessPoolExecutor(1, context, os.nice, (NICENESS,)) as pool:
                return pool.submit(improve, self._policy, experience).result()
        except (BrokenExecutor, OSError) as error:
            return Improvement(False, f"the process that was to practise has failed ({error})")
