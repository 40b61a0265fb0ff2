"""The waypoint follower's job in simulated training: random goals in place of plans."""

from kernel_sarsa_nav.core.errors import KsnavError
from kernel_sarsa_nav.core.frames import TransformTree
from kernel_sarsa_nav.core.guidance import Guidance
from kernel_sarsa_nav.core.records import TICK, Decision, Odometry
from kernel_sarsa_nav.estimation.odometry_check import OdometryCheck
from kernel_sarsa_nav.nodes.display import Display
from kernel_sarsa_nav.nodes.options import ControlOptions
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.task.navigation_task import NavigationTask
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.task.presets import preset
from kernel_sarsa_nav.training.episode_sampler import EpisodeSampler

SURVEY_PERIOD = 2 * TICK  # s
NAME_PENDING = "_NODE_NAME_UNKNOWN_"  # ROS learns of a publisher before it learns whose it is


class PracticeGoals:
    """A `GuidanceSource` that draws each episode's goal or path at random."""

    def __init__(
        self, node: ConfiguredNode, tree: TransformTree, control: ControlOptions, plan_file: str
    ) -> None:
        self._node, robot = node, node.robot
        if control.policy:
            policy = Policy.load(control.policy)
            task, steps = policy.navigation_task(), policy.training.get("steps", 0)
        else:
            config = preset(control.preset, robot.limits)
            task, steps = NavigationTask(robot.limits, config.task), 0
        self._sampler = EpisodeSampler(task, control.seed + steps, robot)
        self._check = OdometryCheck(robot.guard)
        self._display = Display(node, self._sampler, tree)
        self._simulated = not control.lockstep
        if control.lockstep:
            node.every(SURVEY_PERIOD, self._insist_on_simulator)
        unused = f"; {plan_file} only places the robot" if plan_file else ""
        node.get_logger().info(f"Ready, setting practice goals{unused}")

    def ready(self, asked_before: bool) -> bool:
        """Not until the odometry is known to be a simulator's."""
        return self._simulated

    def tick(self, odometry: Odometry) -> Guidance:
        """The learner's record for this sample."""
        return Guidance(odometry, self._sampler.update(odometry), self._check.check(odometry))

    def after_tick(self, guidance: Guidance) -> None:
        """Show the goal."""
        self._display.show(
            guidance.tracking, self._node.robot.interface.tf_odom_frame, guidance.odometry
        )

    def close(self) -> None:
        """There is nothing to end."""

    def hear(self, decision: Decision) -> None:
        """Note the command, through which the pose is predicted."""
        self._sampler.note_command(*decision.command[:2])

    def _insist_on_simulator(self) -> None:
        """The simulated PR2 has the real one's odometry topic, which would spoil the training."""
        node = self._node
        topic = node.resolve_topic_name(node.robot.interface.odom_topic)
        names = {publisher.node_name for publisher in node.get_publishers_info_by_topic(topic)}
        self._simulated |= names == {"simulator"}  # a rediscovered node may stay nameless
        if others := names - {"simulator", NAME_PENDING}:
            raise KsnavError(
                f"{min(others)} publishes {topic}, and may be a real robot; "
                "train under another ROS_DOMAIN_ID, or with namespace:=NAME"
            )
