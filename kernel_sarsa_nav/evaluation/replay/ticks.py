"""A recording as the control ticks that a node would have made of it."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.records import TICK, Odometry
from kernel_sarsa_nav.core.ticks import Ticker
from kernel_sarsa_nav.evaluation.replay.commands import commands_at
from kernel_sarsa_nav.formats.bags.recording import Recording
from kernel_sarsa_nav.formats.bags.timeline import INSTANT

MAX_MISSES = 30  # ticks of a gap that are played out; the base has long stopped by then
LONG_GAP = 5.0  # s without odometry, across which nothing is known


class Tick(NamedTuple):
    """One decision's inputs. Commands are linear and angular, in m/s and rad/s."""

    time: float  # s, on the recording's clock
    received: float  # s, on the recorder's
    odometry: Odometry  # with its own stamp, so that the guard sees it jump
    missed: int  # ticks without odometry just before this one
    broken: bool  # the pose or the clock jumped since the last tick, or there was a long gap
    applied: tuple[float, float]  # the command in force; NaN if there is none
    answer: tuple[float, float]  # the command that followed

    @property
    def sent(self) -> tuple[float, float]:
        """The command in force, or the measured speeds where the recording has none."""
        known = all(map(math.isfinite, self.applied))
        return self.applied if known else (self.odometry.v, self.odometry.omega)


def ticks_of(recording: Recording) -> Iterator[Tick]:
    """About ten a second, on the samples that the recorded controller answered if that is known."""
    times = recording.odometry[:, 0]
    samples = np.array(_tick_samples(times.tolist(), _known_ticks(recording).tolist()))
    when = times[samples]
    missed = np.maximum(np.diff(when, prepend=when[0]) / TICK - 0.5, 0).astype(int)
    broken = np.diff(np.searchsorted(breaks(recording), samples, side="right"), prepend=0) > 0
    # The answer is read as late as may be, as the controller took some time to give it.
    ends = np.minimum(np.r_[when[1:], np.inf], when + 1.5 * TICK)
    applied, answers = (commands_at(recording.commands, t - INSTANT) for t in (when, ends))
    for n, sample in enumerate(samples):
        yield Tick(
            float(when[n]),
            float(recording.received[sample]),
            Odometry(float(recording.stamps[sample]), *recording.odometry[sample, 1:].tolist()),
            int(missed[n]),
            bool(broken[n]),
            tuple(applied[n].tolist()),
            tuple(answers[n].tolist()),
        )


def breaks(recording: Recording) -> Array:
    """The odometry samples just after a jump of pose or clock, or a long gap."""
    gaps = np.flatnonzero(np.diff(recording.odometry[:, 0]) > LONG_GAP) + 1
    jumps = recording.time_jumps
    # Two samples that merely came in the wrong order break nothing.
    far = np.abs(recording.stamps[jumps] - recording.stamps[jumps - 1]) > 5 * TICK
    return np.unique(np.r_[gaps, jumps[far], recording.pose_jumps])


def _known_ticks(recording: Recording) -> Array:
    """The samples that the recorded controller answered, where the recording tells.

    Our learner says so. Any other controller of about 10 Hz gives itself away by when its
    command changes.
    """
    answered = np.unique(recording.decisions)
    if len(answered) == 0:
        commands = recording.commands
        answered = commands[np.diff(commands[:, 1:], axis=0, prepend=0.0).any(axis=1), 0]
    if len(answered) < 2 or np.percentile(np.diff(answered), 25) < 0.7 * TICK:
        return np.empty(0)
    samples = np.searchsorted(recording.odometry[:, 0], answered + INSTANT) - 1
    return np.unique(samples[samples >= 0])


def _tick_samples(times: list[float], known: list[int]) -> list[int]:
    """The known ticks, and between them the samples that the nodes' own rule would pick."""
    samples, ticker, upcoming = [], Ticker(), iter(known)
    next_known = next(upcoming, None)
    for sample, time in enumerate(times):
        if sample == next_known:
            ticker, next_known = Ticker(), next(upcoming, None)
            ticker.is_tick(time)
            samples.append(sample)
        elif ticker.is_tick(time) and (next_known is None or times[next_known] - time > TICK / 2):
            samples.append(sample)
    return samples
