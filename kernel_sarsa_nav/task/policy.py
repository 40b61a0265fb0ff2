"""A trained policy: a value function, the task that it was trained for, and how."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.resources import SHIPPED_POLICY
from kernel_sarsa_nav.learning.encoding import BoxEncoding
from kernel_sarsa_nav.learning.expansion import KernelExpansion
from kernel_sarsa_nav.learning.storage import read_policy_file, write_policy_file
from kernel_sarsa_nav.task.navigation_task import NavigationTask
from kernel_sarsa_nav.tracking.correction import Correction
from kernel_sarsa_nav.version import __version__

TASKS: dict[str, type[NavigationTask | BoxEncoding]] = {
    NavigationTask.kind: NavigationTask,
    BoxEncoding.kind: BoxEncoding,
}


@dataclass(frozen=True, eq=False)
class Policy:
    """A learned value function, with its task and a record of its `training`."""

    expansion: KernelExpansion
    task: NavigationTask | BoxEncoding
    training: dict[str, Any] = field(default_factory=dict)  # JSON: seed, steps, settings, curve
    correction: Correction | None = None  # to the follower's steering, on one base

    def __post_init__(self) -> None:
        self.task.check_shapes(self.expansion)

    @classmethod
    def load(cls, path: str | Path | None = None) -> "Policy":
        """A policy file, or the shipped policy. A file that cannot be used raises ValueError."""
        path = SHIPPED_POLICY if path is None else Path(path).expanduser()
        try:
            expansion, header = read_policy_file(path)
            task = TASKS[header["task"]["kind"]].from_description(header["task"])
            correction = Correction.from_description(header.get("correction"))
            return cls(expansion, task, dict(header["training"]), correction)
        except InputError as error:
            raise InputError(f"cannot use the policy {path}: {error}") from error
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"cannot use the policy {path}: its header is damaged") from error

    def save(self, path: str | Path) -> None:
        """Write it atomically: a crash leaves the old file or the new one."""
        task = {"kind": self.task.kind, **self.task.describe()}
        header = {"release": __version__, "task": task, "training": self.training}
        if self.correction is not None:
            header["correction"] = self.correction.describe()
        write_policy_file(Path(path).expanduser(), self.expansion, header)

    def values(self, observation: ArrayLike) -> Array:
        """Q of each action, for the environment's own observation."""
        return self.task.values(self.expansion, np.asarray(observation, dtype=float))

    def act(self, observation: ArrayLike) -> int:
        """The greedy action, for the environment's own observation."""
        return self.task.action(int(self.values(observation).argmax()))

    def navigation_task(self) -> NavigationTask:
        """Its task. Raises InputError for a policy of a Gymnasium environment."""
        if not isinstance(self.task, NavigationTask):
            raise InputError(
                "this policy was trained on a Gymnasium task and cannot drive; "
                "make one with `ksnav train` and no --env"
            )
        return self.task

    def check_fits(self, limits: Limits) -> None:
        """Raise InputError if it cannot drive, or was trained for more than `limits` allow."""
        self.navigation_task().check_fits(limits)
