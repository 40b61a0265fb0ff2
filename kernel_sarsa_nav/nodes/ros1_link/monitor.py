"""Whether the link may carry commands. Time is an argument, in seconds on the monotonic clock."""

import math

from kernel_sarsa_nav.core.records import COMMAND_TIMEOUT

CHECK_PERIOD = 0.05  # s
LOST_AFTER = 1.0  # s without odometry, after which the connection is made anew
CONNECTING_TIME = 15.0  # s that a new connection is given to bring odometry
RETRY_PERIOD = 1.0  # s at least between two connections


class LinkMonitor:
    """The state of one connection, made at `now`. The robot's odometry is its heartbeat."""

    def __init__(self, now: float) -> None:
        self._started_at = self._awake_at = now
        self._heard_at = self._resumed_at = -math.inf

    @property
    def established(self) -> bool:
        """Whether odometry has ever come."""
        return self._heard_at > -math.inf

    def hear(self, time: float) -> None:
        """Note that odometry reached this computer at `time`."""
        self._heard_at = time

    def open(self, now: float) -> bool:
        """Whether a command may pass. Ask at least every CHECK_PERIOD.

        None may while the robot is silent, nor just after this process has been held up: a
        command that it finds waiting then is of unknown age.
        """
        if now - self._awake_at > COMMAND_TIMEOUT:
            self._resumed_at = now
        self._awake_at = now
        return now - self._heard_at <= COMMAND_TIMEOUT and now - self._resumed_at > CHECK_PERIOD

    def needs_replacing(self, now: float, ended: bool) -> bool:
        """Whether to connect anew; `ended` says that this connection has given up by itself."""
        if ended:
            return now - self._started_at > RETRY_PERIOD
        if self.established:
            return now - max(self._heard_at, self._resumed_at) > LOST_AFTER
        return now - self._started_at > CONNECTING_TIME
