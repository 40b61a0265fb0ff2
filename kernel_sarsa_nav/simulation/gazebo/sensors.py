"""The PR2's base laser, as Gazebo simulates it."""

import math
import threading
from collections.abc import Callable

import numpy as np

from kernel_sarsa_nav.core.records import Scan
from kernel_sarsa_nav.simulation.gazebo.bindings import GazeboError
from kernel_sarsa_nav.simulation.gazebo.transport import Fields, Subscription, stamp
from kernel_sarsa_nav.simulation.gazebo.world import read_robot

RANGES_FIELD = 14  # of gz.msgs.LaserScan
RANGE_NOISE = 0.005  # m; added here, as Gazebo's own noise cannot be seeded from Python
PATIENCE = 120.0  # s of wall time; the first sweep waits for shaders to compile
WARM_UP_STEPS = 40


class Laser:
    """Gazebo renders sweeps in another thread. Waiting for each one keeps runs repeatable."""

    def __init__(self, seed: int) -> None:
        sensor = read_robot().findall("link/sensor[@name='base_laser']")[0]
        rate, first, last, samples, *self._limits = (
            float(sensor.findtext(f".//{tag}", ""))
            for tag in ("update_rate", "min_angle", "max_angle", "samples", "min", "max")
        )
        self._period = 1 / rate
        self._angles = first, (last - first) / (samples - 1)
        self._random = np.random.default_rng(seed)
        self._arrival = threading.Condition()
        self._stamp, self._ranges = -math.inf, b""
        self._scan: Scan | None = None
        self._scan_stamp = -math.inf
        self.subscription = Subscription(sensor.findtext("topic", ""), self._receive)

    def warm_up(self, step: Callable[[], None]) -> None:
        """Keep the simulation going until the renderer has started.

        The number of steps is fixed. Each moves the robot by a rounding error, so a number
        that depended on the machine's load would make long runs differ.
        """
        for pause in np.diff(np.geomspace(0.1, PATIENCE, WARM_UP_STEPS + 1)):
            step()
            with self._arrival:
                self._arrival.wait_for(lambda: self._ranges, pause)
        _require(bool(self._ranges))

    def scan(self, gazebo_time: float, offset: float) -> Scan | None:
        """The last sweep due by `gazebo_time`, with `offset` added to its stamp."""
        due = (math.floor(gazebo_time / self._period + 1e-6) - 1e-3) * self._period
        if self._scan_stamp < due:
            with self._arrival:
                _require(self._arrival.wait_for(lambda: self._stamp >= due, PATIENCE))
                self._scan_stamp, ranges = self._stamp, np.frombuffer(self._ranges, "<f8")
            ranges = ranges + self._random.normal(0.0, RANGE_NOISE, len(ranges))
            least, most = self._limits
            self._scan = Scan(self._scan_stamp + offset, ranges, *self._angles, least, most)
        return self._scan

    def _receive(self, message: Fields) -> None:
        with self._arrival:
            self._stamp, self._ranges = stamp(message), message[RANGES_FIELD]
            self._arrival.notify()


def _require(laser_works: bool) -> None:
    if not laser_works:
        raise GazeboError(f"Gazebo's laser gave no sweep in {PATIENCE:g} s; see its messages above")
