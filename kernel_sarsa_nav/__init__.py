"""Learn to drive a mobile base along a plan with Kernel-SARSA(λ)."""

from kernel_sarsa_nav.core.records import Command, Scan, Status
from kernel_sarsa_nav.navigator import Navigator
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.version import __version__

__all__ = ["Command", "Navigator", "Policy", "Scan", "Status", "__version__"]
