"""The learner that a training's settings ask for: Kernel-SARSA(λ), or sarsa with the sparse SVR."""

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.learning.expansion import KernelExpansion
from kernel_sarsa_nav.learning.kernel_sarsa import KernelSarsa, SarsaSettings
from kernel_sarsa_nav.learning.sparse_svr import SvrSarsa
from kernel_sarsa_nav.task.presets import TrainingConfig

DrivingLearner = KernelSarsa | SvrSarsa


def learner_for(config: TrainingConfig, start: KernelExpansion) -> DrivingLearner:
    """One that goes on from the values `start`. Raises InputError for settings that clash."""
    settings, schedule, columns = config.learner, config.schedule, start.weights.shape[1]
    refined = schedule.finish_start < schedule.steps
    if isinstance(settings, SarsaSettings):
        if refined and columns != 1:
            raise InputError(
                "only afterstate features can be refined by least squares; set finish_share to 0"
            )
        return KernelSarsa.resume(start, settings)
    if refined:
        raise InputError("the SVR cannot be refined by least squares; set finish_share to 0")
    if columns != 1:
        raise InputError("the SVR learns one value for each state; set features to afterstate")
    if settings.bias:
        raise InputError("a policy file holds no bias; set bias to false")
    return SvrSarsa.resume(start, settings)
