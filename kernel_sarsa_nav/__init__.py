"""Learn to drive a mobile base along a plan with Kernel-SARSA(λ)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kernel_sarsa_nav.core.records import Cloud, Command, Scan, Status
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.version import __version__

if TYPE_CHECKING:
    from kernel_sarsa_nav.formats.missions import read_mission
    from kernel_sarsa_nav.missions.executor import MissionExecutor
    from kernel_sarsa_nav.navigator import Navigator

__all__ = [
    "Cloud",
    "Command",
    "MissionExecutor",
    "Navigator",
    "Policy",
    "Scan",
    "Status",
    "__version__",
    "read_mission",
]

# Imported on first use, so that nodes which do not plan start without SciPy.
_LAZY = {
    "MissionExecutor": "missions.executor",
    "Navigator": "navigator",
    "read_mission": "formats.missions",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
