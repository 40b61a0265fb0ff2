"""Commands at any controller's rate, as rows of time, linear and angular in s, m/s and rad/s."""

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.evaluation.metrics import ROUNDING, breaches

MIN_COMMAND_LIFE = 0.5  # s
WINDOW = 0.5  # s over which accelerations are taken; less would mostly measure noise


def commands_at(commands: Array, times: Array) -> Array:
    """(T, 2): the last command at each time. NaN before the first, and once they fall silent."""
    if len(commands) == 0:
        return np.full((len(times), 2), np.nan)
    period = np.median(np.diff(commands[:, 0])) if len(commands) > 1 else 0.0
    last = np.searchsorted(commands[:, 0], times, side="right") - 1
    alive = (last >= 0) & (times - commands[last, 0] <= max(MIN_COMMAND_LIFE, 3 * period))
    return np.where(alive[:, None], commands[last, 1:], np.nan)


def all_breaches(commands: Array, limits: Limits) -> dict[str, np.ndarray]:
    """Also finds a fast controller whose steps are each small, but come too often."""
    found = breaches(commands, limits)
    stepped = np.diff(commands[:, 1:], axis=0, prepend=commands[:1, 1:]) != 0
    # One tick more, for a decision that came late at one end of the window.
    rates = np.where(stepped, np.abs(changes(commands)), 0.0) / (WINDOW + TICK)
    for name, rate in zip(("linear", "angular"), rates.T, strict=True):
        limit = f"max_{name}_acceleration"
        found[limit] = found[limit] | (rate > getattr(limits, limit) + ROUNDING)
    return found


def breach_count(commands: Array, limits: Limits) -> int | None:
    """How many commands are past any limit; None if there are no commands to judge."""
    past = np.any(list(all_breaches(commands, limits).values()), axis=0)
    return int(past.sum()) if len(commands) else None


def changes(commands: Array) -> Array:
    """(C, 2): each command less the one in force a `WINDOW` before; NaN if there was none."""
    return commands[:, 1:] - commands_at(commands, commands[:, 0] - WINDOW + ROUNDING)
