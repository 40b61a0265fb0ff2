"""The topics on which plans and goals come. A long plan is unpacked beside the ticks."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.nodes import paths, topics
from kernel_sarsa_nav.nodes.mailbox import Mailbox
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.tracking.plan import Plan

SURVEY_PERIOD = 0.2  # s between looks for new publishers


class PlanTopics:
    """Listens to `plan` if `plans`, and to `goal_pose` if `goals`.

    Args:
        on_plan: Gets each plan or goal, and its frame. The plan is None for an empty path.
        on_refusal: Gets the reason why a message is no plan.
    """

    def __init__(
        self,
        node: ConfiguredNode,
        on_plan: Callable[[Plan | None, str], None],
        on_refusal: Callable[[str], None],
        plans: bool,
        goals: bool,
    ) -> None:
        self._on_plan, self._on_refusal = on_plan, on_refusal
        self._worker, self._mailbox = ThreadPoolExecutor(max_workers=1), Mailbox(node)
        self._last: Plan | None = None
        self._inputs = []
        if plans:
            self._inputs.append(topics.AnyPublisher(node, Path, topics.PLAN, self._path, raw=True))
        if goals:
            self._inputs.append(topics.AnyPublisher(node, PoseStamped, topics.GOAL, self._goal))
        node.every(SURVEY_PERIOD, self._survey)

    def close(self) -> None:
        """Wait for the plan that is being unpacked."""
        self._worker.shutdown()

    def _survey(self) -> None:
        for subscription in self._inputs:
            subscription.adapt()

    def _path(self, data: bytes) -> None:
        self._unpack(lambda: paths.read_path(data))

    def _goal(self, goal: PoseStamped) -> None:
        self._unpack(lambda: (paths.read_poses([goal], always_turn=False), goal.header.frame_id))

    def _unpack(self, read: Callable[[], tuple[Array, str]]) -> None:
        future = self._worker.submit(lambda: self._build(*read()))
        future.add_done_callback(lambda done: self._mailbox.post(self._deliver, done))

    def _build(self, poses: Array, frame: str) -> tuple[Plan | None, str]:
        """A plan that comes again is the same object, which the follower need not compare."""
        last = self._last
        if last is None or poses.shape != last.poses.shape or (poses != last.poses).any():
            self._last = Plan(poses) if len(poses) else None
        return self._last, frame

    def _deliver(self, done: "Future[tuple[Plan | None, str]]") -> None:
        try:
            plan, frame = done.result()
        except InputError as error:
            self._on_refusal(str(error))
        else:
            self._on_plan(plan, frame)
