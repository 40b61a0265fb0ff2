"""One drive along one plan, simulated or recorded: what metrics and reports are made from."""

from dataclasses import dataclass
from typing import NamedTuple

from kernel_sarsa_nav.core.arrays import Array


class Stop(NamedTuple):
    time: float  # s
    reason: str


@dataclass(frozen=True, eq=False)
class Run:
    name: str  # of the plan
    controller: str  # kernel_sarsa, pure_pursuit or recorded
    status: str
    plan: Array | None  # (N, 2) or (N, 3), in the frame of `states`
    states: Array  # (T, 6): time, x, y, yaw, v, omega
    commands: Array  # (C, 3): time, linear, angular
    stops: tuple[Stop, ...] = ()
    contacts: int = 0
    learned_share: float | None = None  # of the commands before the final turn
    odometry: Array | None = None  # (T, 6): what the controller saw, if `states` is the truth
    errors: Array | None = None  # (T,) m from the plan then in force, if it changed on the way
