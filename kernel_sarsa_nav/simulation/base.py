"""What training, evaluation and the simulator node need of a simulated base."""

from collections.abc import Sequence
from typing import Protocol

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Odometry, Scan
from kernel_sarsa_nav.core.run import Contact

SUBSTEP = 0.01  # s; the PR2's odometry period, and the unit of `advance`


class Base(Protocol):
    """A mobile base that takes velocity commands, and whose time passes only when asked to."""

    @property
    def contacts(self) -> int:
        """Times that the body has touched an obstacle since the last reset."""

    @property
    def contact_log(self) -> Sequence[Contact]:
        """Each of those touches."""

    def reset(self, pose: Pose) -> None:
        """Stand at rest at `pose`, with no command pending. Time goes on."""

    def vary(self) -> None:
        """Draw a new response around the configured one, for a training episode."""

    def command(self, linear: float, angular: float) -> None:
        """Receive a velocity command, in m/s and rad/s."""

    def advance(self, seconds: float) -> None:
        """Let a whole number of substeps pass."""

    def odometry(self) -> Odometry:
        """The state as the wheels report it, in a frame that drifts."""

    def true_state(self) -> Odometry:
        """The state as it is, for scoring."""

    def scan(self) -> Scan | None:
        """The latest laser sweep, if there is a laser."""

    def close(self) -> None:
        """Release whatever the simulator holds."""
