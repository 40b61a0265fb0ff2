"""The rule for reversing: only over floor that the robot has just covered."""

from collections import deque

import numpy as np

from kernel_sarsa_nav.control.guard.dead_reckoning import Placement
from kernel_sarsa_nav.control.guard.states import Fault
from kernel_sarsa_nav.control.guard.stopping import stopping_path
from kernel_sarsa_nav.core.footprint import Footprint
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import Cause, Velocities

STEP = 0.05  # m that the outline moves between two poses of the trail
POSES = 600  # up to 30 m
WANDER = 0.12  # m to either side; the laser has seen that strip on the way in
OVERRUN = 0.03  # m beyond the trail, so that it can come back to where it started
SLOWEST = 0.06  # m/s

UNKNOWN_FLOOR = Fault(Cause.OBSTACLE, "the floor behind has not been driven over")


class DrivenFloor:
    """Keeps the outline's latest poses, and the back of the robot within them."""

    def __init__(self, settings: GuardSettings, limits: Limits) -> None:
        self._footprint = footprint = Footprint(settings.footprint)
        self._limits, self._reaction = limits, settings.reaction_time
        back = footprint.corners[footprint.corners.real < 0]
        self._back = back - 1j * np.clip(back.imag, -WANDER, WANDER)
        self._trail: deque[Placement] = deque([Placement()], maxlen=POSES)

    def update(self, pose: Placement, sent: Velocities) -> None:
        """Take a tick's pose. Reversing adds no floor, or the trail would creep along with it."""
        last, radius = self._trail[-1], self._footprint.radius
        moved = abs(pose.origin - last.origin) + radius * abs(pose.yaw - last.yaw)
        if moved >= STEP and sent[0] >= 0 and any(sent):
            self._trail.append(pose)

    def limit(self, wanted: Velocities, pose: Placement) -> Velocities | Fault:
        """`wanted`, which is backwards, slowed along its arc if it would not stop on the trail."""
        v, omega = wanted
        origins, yaws = (np.array(column) for column in zip(*self._trail, strict=True))
        for share in (1.0, 0.5, SLOWEST / -v):
            path = stopping_path(
                share * v, share * omega, self._limits, self._reaction, self._footprint.radius
            )
            back = pose.to_parent(Placement(path[0][-1], path[1][-1]).to_parent(self._back))
            if self._footprint.clearances(back, origins, yaws).min(axis=0).max() < OVERRUN:
                return wanted if share >= 1 else (share * v, share * omega)
        return UNKNOWN_FLOOR
