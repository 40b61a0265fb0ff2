"""How far the dead reckoning may have gone wrong, which is as far as the laser may correct it.

A scan cannot tell the robot's motion from that of a cart that fills the view. So the laser has no
say while the odometry is sound, nor while nothing suggests that the base moves.
"""

from collections import deque
from collections.abc import Sequence
from statistics import fmean, median

from kernel_sarsa_nav.core.records import TICK, Velocities

COMMAND_TICKS = 7  # that must all ask for a motion, before a slow base is overdue
MOVING = 0.03  # m/s or rad/s
STANDING = 0.25  # share of the expected step, below which the pose is taken to stand
UNNOTICED_TICKS = 4  # for which a fault may have lasted before it shows
FASTEST = 1.5  # times its command, which no base exceeds
KEPT = 0.5  # share of the doubt that outlasts a sweep
NEGLIGIBLE, SERIOUS = 0.002, 0.1  # m or rad


class AxisDoubt:
    """Forward motion in m, or turning in rad.

    Attributes:
        size: By how much the reckoning may be wrong.
    """

    def __init__(self) -> None:
        self.size = 0.0
        self._commands = deque([0.0] * COMMAND_TICKS, maxlen=COMMAND_TICKS)
        self._speeds = deque([0.0] * UNNOTICED_TICKS, maxlen=UNNOTICED_TICKS)
        self._steps = self._speeds.copy()  # of the pose, the newest first

    def see(self, step: float, speed: float, command: float, suspect: bool) -> None:
        """Take a tick's step of the pose, its reported speed, and the command before it.

        A pose that is `suspect` already has to keep up with the commands more closely.
        """
        self._commands.append(command)
        self._speeds.append(speed)
        self._steps.appendleft(step)
        sent = abs(fmean(self._commands)) if suspect else _least(self._commands)
        expected = max(_least(self._speeds), sent)
        usual = abs(median(self._steps)) / TICK  # which no noise or correction sways
        stands = expected > MOVING and usual < (2 if suspect else 1) * STANDING * expected
        if stands or (expected := self._lost_pace()):
            self._grow(max(expected, abs(command)))

    def miss(self, command: float) -> None:
        """Take a tick of a gap in the odometry."""
        self._commands.append(command)
        self._grow(max(map(abs, self._commands)))

    def note_sweep(self) -> None:
        """Take it that the laser has had its say."""
        self.size = self.size * KEPT if self.size > NEGLIGIBLE else 0.0

    def _lost_pace(self) -> float:
        """The speed from which the pose has just halted, as no base that was driven one way can."""
        new, last, *earlier = self._steps
        pace = _least(earlier) / TICK
        one_way = (min(self._commands) < 0) != (max(self._commands) > 0)
        halted = max(abs(new), abs(last)) < STANDING * TICK * pace
        return pace if one_way and halted and pace > MOVING else 0.0

    def _grow(self, speed: float) -> None:
        step = FASTEST * TICK * speed
        self.size += step if self.size else UNNOTICED_TICKS * step


def _least(values: Sequence[float]) -> float:
    """The least size of values that all have one sign, or else 0."""
    return max(min(values), -max(values), 0.0)


class ReckoningDoubt:
    """Both axes.

    Attributes:
        ahead, turn: In m and in rad.
        unwatched: Whether the laser has failed, so that a frozen pose would go uncorrected.
    """

    def __init__(self) -> None:
        self.ahead, self.turn = AxisDoubt(), AxisDoubt()
        self.unwatched = False

    def __bool__(self) -> bool:
        return bool(self.ahead.size or self.turn.size)

    @property
    def is_serious(self) -> bool:
        """Whether it is more than the margin round the robot makes up for."""
        return max(self.ahead.size, self.turn.size) > SERIOUS

    def see(self, steps: tuple[float, float], speeds: Velocities, sent: Velocities) -> None:
        """As `AxisDoubt.see`, with each argument for both axes."""
        suspect = bool(self) or self.unwatched
        self.ahead.see(steps[0], speeds[0], sent[0], suspect)
        self.turn.see(steps[1], speeds[1], sent[1], suspect)

    def miss(self, sent: Velocities) -> None:
        """As `AxisDoubt.miss`."""
        self.ahead.miss(sent[0])
        self.turn.miss(sent[1])

    def note_sweep(self) -> None:
        """As `AxisDoubt.note_sweep`."""
        self.ahead.note_sweep()
        self.turn.note_sweep()
