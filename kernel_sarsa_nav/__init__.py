"""Learn to drive a mobile base along a plan with Kernel-SARSA(λ)."""

from typing import TYPE_CHECKING

from kernel_sarsa_nav.core.records import Command, Scan, Status
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.version import __version__

if TYPE_CHECKING:
    from kernel_sarsa_nav.navigator import Navigator

__all__ = ["Command", "Navigator", "Policy", "Scan", "Status", "__version__"]


def __getattr__(name: str) -> "type[Navigator]":
    """Import `Navigator` on first use, so that nodes which do not plan start without SciPy."""
    if name != "Navigator":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from kernel_sarsa_nav.navigator import Navigator

    return Navigator
