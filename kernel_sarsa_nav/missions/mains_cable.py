"""Whether the robot hangs on a mains cable, from whoever knows."""

from kernel_sarsa_nav.core.records import Cause, Command, State
from kernel_sarsa_nav.missions.logbook import Logbook


class MainsCable:
    """The executor is told of it, or else the `target` is and stops for it.

    Attributes:
        told: What the executor was last told.
        plugged_in: Whether the cable is in, by either account.
    """

    def __init__(self, target: object, log: Logbook) -> None:
        self._target, self._log = target, log
        self.told = self.plugged_in = False

    def tell(self, plugged_in: bool) -> None:
        """Take news of it, and pass that on to a target that has a `mains_cable` method."""
        self.told = plugged_in
        if pass_on := getattr(self._target, "mains_cable", None):
            pass_on(plugged_in)

    def update(self, news: bool | None, state: State | Command) -> None:
        """Take a tick's `news`, if there is any, and the target's state."""
        if news is not None:
            self.tell(bool(news))
        now = self.told or (news is None and state.cause is Cause.PLUGGED_IN)
        before, self.plugged_in = self.plugged_in, now
        if now != before:
            self._log.write("plugged_in" if now else "unplugged")
