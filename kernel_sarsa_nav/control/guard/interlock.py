"""What the operator allows: the enable switch, the run-stop, the speed cap and the mains cable."""

import math
from dataclasses import replace

from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.records import TICK, Cause, Fault

UNHEARD = Fault(Cause.RUN_STOP, "the run-stop has not reported yet")
SILENT = Fault(Cause.RUN_STOP, "the run-stop has stopped reporting")
PRESSED = Fault(Cause.RUN_STOP, "the run-stop is pressed")
DISABLED = Fault(Cause.DISABLED, "driving is disabled")
PLUGGED_IN = Fault(Cause.PLUGGED_IN, "the mains cable is plugged in")
CAPPED = Fault(Cause.DISABLED, "the speed cap is zero")


class Interlock:
    """Objects until the operator lets the robot drive.

    Some run-stops report only changes, and others repeat themselves. One that has repeated
    itself for `run_stop_timeout` is expected to go on, and its silence then counts as a press.

    Attributes:
        speed_cap: The user's, in m/s.
        speed_limit: Another program's, in m/s. The lower of the two holds.
        plugged_in: Whether the robot hangs on a mains cable. Enabling does not override that.
    """

    def __init__(self, settings: GuardSettings) -> None:
        self._settings = settings
        self.speed_cap = settings.speed_cap
        self.speed_limit, self.plugged_in = math.inf, False
        self._switched_on = settings.start_enabled
        self._run_stop = UNHEARD if settings.require_run_stop else None
        self._patience = round(settings.run_stop_timeout / TICK)
        self._silence = 0  # ticks since the last report
        self._repeated = 0  # ticks for which it has said the same without a long silence
        self._halted: bool | None = None

    @property
    def enabled(self) -> bool:
        """Whether it is switched on, with the run-stop released."""
        return self._switched_on and self._run_stop is None

    def enable(self, on: bool) -> bool:
        """Switch it, and return `enabled`. It stays off unless the run-stop is released."""
        self._switched_on = on and self._run_stop is None
        return self._switched_on

    def cap_speed(self, cap: float) -> None:
        """Set `speed_cap`, in m/s. Raises InputError for one that the setting does not allow."""
        self.speed_cap = replace(self._settings, speed_cap=cap).speed_cap

    def run_stop(self, halted: bool) -> None:
        """Take a report. A press switches it off, and a release does not switch it on."""
        if self._repeated < self._patience:
            steady = halted == self._halted and self._silence < self._patience
            self._repeated = self._repeated + self._silence if steady else 0
        self._halted, self._silence = halted, 0
        self._run_stop = PRESSED if halted else None
        if halted:
            self._switched_on = False

    def tick(self) -> Fault | None:
        """Let a tick pass, and return the objection."""
        self._silence += 1
        if self._silence > self._patience and self._repeated >= self._patience > 0:
            self._run_stop, self._switched_on = SILENT, False
        if self._run_stop is not None:
            return self._run_stop
        if not self._switched_on:
            return DISABLED
        if self.plugged_in:
            return PLUGGED_IN
        return CAPPED if self.speed_cap == 0 or self.speed_limit == 0 else None
