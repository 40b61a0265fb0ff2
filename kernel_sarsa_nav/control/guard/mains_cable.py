"""The interlock of a robot that may hang on a mains cable."""

from kernel_sarsa_nav.control.guard.interlock import Interlock
from kernel_sarsa_nav.core.records import Cause, Fault

PLUGGED_IN = Fault(Cause.PLUGGED_IN, "the mains cable is plugged in")


class MainsInterlock(Interlock):
    """Also objects while `plugged_in` is set. Enabling does not override that."""

    plugged_in = False

    def tick(self) -> Fault | None:
        """Let a tick pass, and return the objection."""
        return super().tick() or (PLUGGED_IN if self.plugged_in else None)
