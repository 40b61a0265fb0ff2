"""What a whole recording shows without any plan: rates, gaps, speeds and limits."""

from typing import Any

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import COMMAND_TIMEOUT
from kernel_sarsa_nav.evaluation.metrics import ROUNDING
from kernel_sarsa_nav.evaluation.replay.commands import WINDOW, all_breaches, changes
from kernel_sarsa_nav.evaluation.replay.ticks import breaks
from kernel_sarsa_nav.formats.bags.recording import Recording

OVERSPEED = 1.1  # measured speeds are noisy, so only this much over a limit counts


def odometry_figures(recording: Recording, limits: Limits) -> dict[str, Any]:
    """Length, rate, gaps, jumps and measured peaks, with their units in the keys."""
    times, speeds = recording.odometry[:, 0], recording.odometry[:, 4:6]
    steps = np.diff(times)
    top = np.array([limits.max_linear_velocity, limits.max_angular_velocity])
    too_fast = (np.abs(speeds[1:]) > OVERSPEED * top).any(axis=1)
    earlier = np.column_stack([np.interp(times - WINDOW, times, axis) for axis in speeds.T])
    broken_at = times[breaks(recording).astype(int)]
    whole = np.searchsorted(broken_at, times - WINDOW) == np.searchsorted(broken_at, times, "right")
    return {
        "messages": recording.messages,
        "duration_s": float(times[-1]),
        "distance_m": recording.distance(),
        **_regularity(steps),
        "time_jumps": len(recording.time_jumps),
        "pose_jumps": len(recording.pose_jumps),
        **_peaks(speeds, (speeds - earlier)[whole] / WINDOW),
        "time_over_speed_limit_s": float(steps[too_fast].sum()),
    }


def command_figures(recording: Recording, limits: Limits) -> dict[str, Any]:
    """Rate, gaps, peaks and the count of breaches of each limit, with units in the keys."""
    commands = recording.commands
    finite = commands[np.isfinite(commands).all(axis=1)]
    moving = commands[:-1, 1:].any(axis=1)  # silence after a zero is no gap
    return {
        "messages": len(commands),
        **_regularity(np.diff(recording.command_arrivals)[moving]),
        **_peaks(finite[:, 1:], np.nan_to_num(changes(finite)) / WINDOW),
        "breaches": {
            name: int(past.sum()) for name, past in all_breaches(commands, limits).items()
        },
    }


def _regularity(steps: Array) -> dict[str, Any]:
    """A gap is a silence of 2.5 usual periods, and longer than the PR2's command timeout."""
    if not steps.any():
        return {"rate_hz": None, "gaps": 0, "longest_gap_s": None}
    gaps = steps > max(2.5 * np.median(steps), COMMAND_TIMEOUT + ROUNDING)
    regular = steps[~gaps] if steps[~gaps].any() else steps
    return {
        "rate_hz": float(1 / regular.mean()),
        "gaps": int(gaps.sum()),
        "longest_gap_s": float(steps.max()),
    }


def _peaks(speeds: Array, accelerations: Array) -> dict[str, float]:
    names = (
        "max_linear_velocity_m_s",
        "max_angular_velocity_rad_s",
        "max_linear_acceleration_m_s2",
        "max_angular_acceleration_rad_s2",
    )
    peaks = [np.abs(column).max(initial=0.0) for column in (*speeds.T, *accelerations.T)]
    return dict(zip(names, map(float, peaks), strict=True))
