"""Training inside the learner node: where it starts from, and saving beside the control ticks."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.task import Future as RosFuture
from std_srvs.srv import Trigger

from kernel_sarsa_nav.core.errors import InputError, KsnavError
from kernel_sarsa_nav.core.files import spare_name
from kernel_sarsa_nav.nodes.options import ControlOptions, LearnerOptions
from kernel_sarsa_nav.nodes.process import ConfiguredNode
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.training.sarsa_agent import SarsaAgent

CHECKPOINT_PERIOD = 30.0  # s


class TrainingSession:
    """The agent that learns, and its file. `real` says that the base may not be simulated."""

    def __init__(
        self, node: ConfiguredNode, control: ControlOptions, options: LearnerOptions, real: bool
    ) -> None:
        if real and not options.learn_on_robot:
            raise InputError(
                "learning explores, and this base is not known to be simulated; "
                "train through ros2 launch with a simulator, or set learn_on_robot:=true"
            )
        self._log = node.get_logger()
        start = Path(control.policy).expanduser() if control.policy else None
        if real and start is None:
            start = node.robot.policy  # a real robot never starts from nothing
        steps = options.steps or None
        if start is None:
            self.agent = SarsaAgent.new(
                node.robot.limits,
                control.preset,
                control.seed,
                steps,
                slowness=node.robot.base.slowness,
            )
        else:
            self.agent = SarsaAgent.resume(Policy.load(start), control.seed, steps)
        default = time.strftime("policy-%Y%m%d-%H%M%S.npz")
        self.out = Path(options.out or default).expanduser().absolute()
        if start is not None and self.out.exists() and self.out.samefile(start):
            raise InputError(f"training starts from {start}, and keeps it; give another out:=FILE")

        self._keep_earlier_file()
        self.agent.policy().save(self.out)  # finds out now if that cannot be done
        self._writer = ThreadPoolExecutor(max_workers=1)
        self._saved_steps = self.agent.steps
        # In a group of its own, the service can wait for the disk while ticks go on.
        group = MutuallyExclusiveCallbackGroup()
        node.create_service(Trigger, "~/save", self._on_save, callback_group=group)
        node.every(CHECKPOINT_PERIOD, self._checkpoint)
        self._log.info(f"Learning from {start or 'nothing'}; saving to {self.out}")

    def close(self) -> None:
        """Save the policy as it now is."""
        self._writer.shutdown()
        self.agent.policy().save(self.out)
        self._log.info(f"Saved {self.out} after {self.agent.steps} steps")

    def _keep_earlier_file(self) -> None:
        """Launching the same line twice must not cost the first policy."""
        if self.out.is_file() and self.out.stat().st_size > 0:
            try:
                kept = self.out.rename(spare_name(self.out, "earlier"))
            except OSError as error:
                raise InputError(f"cannot replace {self.out}: {error.strerror}") from error
            self._log.info(f"{self.out} existed, and is kept as {kept.name}")

    def _save(self) -> Future[str]:
        """Writes a snapshot in the background. The result is the error, if any."""
        snapshot, self._saved_steps = self.agent.policy(), self.agent.steps

        def write() -> str:
            try:
                snapshot.save(self.out)
            except KsnavError as error:
                self._log.error(str(error))
                return str(error)
            return ""

        return self._writer.submit(write)

    def _checkpoint(self) -> None:
        agent = self.agent
        if agent.steps != self._saved_steps:
            self._save()
            budget, samples = agent.schedule.steps, agent.learner.size
            self._log.info(f"Step {agent.steps} of {budget}, {samples} samples")

    async def _on_save(
        self, request: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        written = RosFuture()
        self._save().add_done_callback(lambda done: written.set_result(done.result()))
        error = await written
        response.success, response.message = not error, error or str(self.out)
        return response
