"""Where a stored policy's training goes on."""

from typing import Any

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.task.presets import Schedule, TrainingConfig, preset


def next_stage(policy: Policy) -> tuple[TrainingConfig, dict[str, Any]]:
    """The settings and record of its unfinished stage, or else of a new and gentler one."""
    task, record = policy.navigation_task(), dict(policy.training)
    try:
        settings_class = type(preset(record["preset"]).learner)
        config = TrainingConfig(
            task.settings, settings_class(**record["learner"]), Schedule(**record["schedule"])
        )
        finished = record["steps"] >= config.schedule.steps > 0
    except (KeyError, TypeError) as error:
        raise InputError("the policy does not record how it was trained") from error
    if finished:
        record.pop("curve", None)
        earlier = [*record.pop("earlier_stages", []), record]
        record = {"preset": record["preset"], "seed": record["seed"], "earlier_stages": earlier}
        config = config.further_stage()
    return config, record
