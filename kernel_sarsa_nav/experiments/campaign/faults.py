"""A simulated base that goes wrong on cue, and the faults that it can have."""

import math
from collections import deque
from collections.abc import Sequence
from enum import Enum
from random import Random
from typing import NamedTuple

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK, Odometry
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.simulation.builtin import BuiltinBase

MAX_DELAY_TICKS = 50


class Kind(Enum):
    DROPOUT = "the last sample is repeated, stamp and all"
    PAUSE = "the controller is not called for `size` seconds"
    DELAY = "samples are `size` seconds old"
    GARBAGE = "one field of each sample is `size`, such as NaN"
    TIME_JUMP = "the clock is set forward by `size` seconds"
    GLITCH = "the reported position is `size` metres off"
    NOISE = "the reported pose has noise of `size` metres and radians"
    PUSH = "the base is moved `size` metres to its left"
    SPIN = "the base is turned by `size` radians"
    STALL = "the base is held still"


class InjectedFault(NamedTuple):
    kind: Kind
    tick: int  # of its start, counted from the last reset
    ticks: int = 1  # that it lasts
    size: float = 0.0


class FaultyBase(BuiltinBase):
    """Advance it one tick at a time. `faults` may be added to while it runs."""

    def __init__(
        self,
        faults: Sequence[InjectedFault] = (),
        response: BaseResponse | None = None,
        seed: int = 0,
    ) -> None:
        self.faults = list(faults)
        self._chance = Random(f"faults {seed}")
        super().__init__(response, seed)

    def reset(self, pose: Pose) -> None:
        super().reset(pose)
        self.tick = 0
        self._displacement = Pose()  # by all pushes and spins so far
        self._clock_offset = 0.0
        self._history = deque([self.true_state()], maxlen=MAX_DELAY_TICKS + 1)
        self._reported = self.true_state()

    def advance(self, seconds: float) -> None:
        self.tick += 1
        active = {f.kind: f.size for f in self.faults if 0 <= self.tick - f.tick < f.ticks}
        if Kind.STALL in active:
            super().reset(super().odometry().pose)
        super().advance(seconds + active.get(Kind.PAUSE, 0.0))
        if Kind.PUSH in active or Kind.SPIN in active:
            shove = Pose(0.0, active.get(Kind.PUSH, 0.0), active.get(Kind.SPIN, 0.0))
            moved = self.true_state().pose.compose(shove)
            self._displacement = moved.compose(super().odometry().pose.inverse())
        self._clock_offset += active.get(Kind.TIME_JUMP, 0.0)
        self._history.append(self.true_state())
        if Kind.DROPOUT not in active:
            self._reported = self._report(active)

    def odometry(self) -> Odometry:
        return self._reported

    def true_state(self) -> Odometry:
        state = super().odometry()
        return Odometry(state.time, *self._displacement.compose(state.pose), state.v, state.omega)

    def _report(self, active: dict[Kind, float]) -> Odometry:
        age = min(round(active.get(Kind.DELAY, 0.0) / TICK), len(self._history) - 1)
        sample = list(self._history[-1 - age])
        sample[0] += self._clock_offset
        sample[1] += active.get(Kind.GLITCH, 0.0)
        if Kind.NOISE in active:
            sample[1:4] = [self._chance.gauss(true, active[Kind.NOISE]) for true in sample[1:4]]
        if Kind.GARBAGE in active:
            sample[self._chance.randrange(len(sample))] = active[Kind.GARBAGE]
        return Odometry(*sample)


def random_fault(random: Random, tick: int) -> InjectedFault:
    side = random.choice((-1, 1))
    return random.choice(
        [
            InjectedFault(Kind.DROPOUT, tick, random.choice((1, 2, 5, 30, 10**6))),
            InjectedFault(Kind.PAUSE, tick, 1, random.uniform(0.1, 3.0)),
            InjectedFault(Kind.DELAY, tick, random.randint(5, 100), random.uniform(0.1, 0.5)),
            InjectedFault(
                Kind.GARBAGE, tick, random.randint(1, 20), random.choice((math.nan, math.inf))
            ),
            InjectedFault(Kind.TIME_JUMP, tick, 1, side * 10 ** random.uniform(0, 9)),
            InjectedFault(
                Kind.GLITCH, tick, random.randint(1, 5), side * 10 ** random.uniform(0, 2)
            ),
            InjectedFault(Kind.PUSH, tick, 1, side * random.choice((0.1, 0.3, 0.6, 3.0))),
            InjectedFault(Kind.SPIN, tick, 1, side * random.uniform(0.2, math.pi)),
            InjectedFault(Kind.STALL, tick, random.randint(5, 150)),
        ]
    )
