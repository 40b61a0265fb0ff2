"""A simulated base that goes wrong on cue, and the faults that a run can have."""

import math
from collections import deque
from collections.abc import Sequence
from enum import Enum
from random import Random
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.footprint import Footprint
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK, Odometry, Scan
from kernel_sarsa_nav.core.robot import BaseResponse, Robot
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.drivetrain import Drivetrain
from kernel_sarsa_nav.simulation.obstacles import Disc
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

MAX_DELAY_TICKS = 50
LEG_RADIUS = 0.0125  # m
LEG_ASIDE = 0.3  # m from the robot's centre line, at most
IN_CONTACT = 0.005  # m; a move that would press into something ends within this of it


class Kind(Enum):
    """What goes wrong. The value says how, and what the fault's `size` means."""

    DROPOUT = "the last sample is repeated, stamp and all"
    PAUSE = "the controller is not called for `size` seconds"
    DELAY = "samples are `size` seconds old"
    GARBAGE = "one field of each sample is `size`, such as NaN"
    TIME_JUMP = "the clock is set forward by `size` seconds"
    GLITCH = "the reported position is `size` metres off"
    NOISE = "the reported pose has noise of `size` metres and radians"
    FREEZE = "the pose and the speeds stay as they were, but for noise of `size` in the pose"
    FREEZE_POSE = "the same, but the speeds are true"
    FREEZE_STILL = "the same, but the speeds are zero"
    NO_TWIST = "the reported speeds are zero"
    PUSH = "the base is moved `size` metres to its left"
    SPIN = "the base is turned by `size` radians"
    STALL = "the base is held still"
    LASER_SILENT = "no scan comes"
    LASER_BLIND = "every range is `size`"
    LASER_STUCK = "the last scan comes again and again, with new stamps"
    STRAYS = "one beam of each scan has a false return at `size` metres"
    LEG = "a thin leg stands `size` metres ahead of the outline; inside it, if negative"
    FOLLOWER_RESTART = "the follower is down, and starts anew with its plan"
    CONTROLLER_RESTART = "the controller is down, and starts anew"


FREEZES = frozenset({Kind.FREEZE, Kind.FREEZE_POSE, Kind.FREEZE_STILL})
LASER_FAILURES = frozenset({Kind.LASER_SILENT, Kind.LASER_BLIND, Kind.LASER_STUCK})


class InjectedFault(NamedTuple):
    """One fault of a run."""

    kind: Kind
    tick: int  # of its start, counted from the last reset
    ticks: int = 1  # that it lasts
    size: float = 0.0

    @property
    def end(self) -> int:
        """The first tick in which it is no longer in force."""
        return self.tick + self.ticks

    def __repr__(self) -> str:
        return f"{self.kind.name}({self.tick}, {self.ticks}, {self.size:.3g})"


class FaultyBase(WorldBase):
    """Advance it one tick at a time. Restarts are left to whoever runs the controller.

    Args:
        faults: The list of that name may be added to while it runs.
        response: How the base answers commands.
        seed: Of its slip and all noise.
        world: What there is to see and touch. With None the floor is open, and there is no laser.

    Attributes:
        active: The size of each kind of fault that is in force in this tick.
        pressing: Whether the base has just driven into something.
        shown: The true state and the wheels' sound report, of the tick that the odometry shows.
    """

    def __init__(
        self,
        faults: Sequence[InjectedFault] = (),
        response: BaseResponse | None = None,
        seed: int = 0,
        world: World | None = None,
    ) -> None:
        self.faults = list(faults)
        self._chance = Random(f"faults {seed}")
        self._open_floor = world is None
        super().__init__(Robot(base=response or BaseResponse()), world or World(), seed)

    def reset(self, pose: Pose) -> None:
        """Stand at rest at `pose`, and count the ticks from zero."""
        super().reset(pose)
        self.tick, self._tick_shown, self.pressing = 0, 0, False
        self.active: dict[Kind, float] = {}
        self._clock_offset = 0.0
        self._history = deque([(self.true_state(), self.true_state())], maxlen=MAX_DELAY_TICKS + 1)
        self.shown = self._history[0]
        self._reported = self._before_freeze = self.true_state()
        self._last_scan: Scan | None = None
        self._legs: list[tuple[float, Disc]] = []  # each with the time at which it was put down

    def advance(self, seconds: float) -> None:
        """Let a tick of `seconds` pass, with the faults that are due."""
        self.tick, self.pressing = self.tick + 1, False
        due = [fault for fault in self.faults if fault.tick <= self.tick < fault.end]
        self.active = active = {fault.kind: fault.size for fault in due}
        if Kind.STALL in active:
            self._model = Drivetrain(self.response)
        advance = BuiltinBase.advance if self._open_floor else WorldBase.advance
        advance(self, seconds + active.get(Kind.PAUSE, 0.0))
        if Kind.PUSH in active or Kind.SPIN in active:
            shove = Pose(0.0, active.get(Kind.PUSH, 0.0), active.get(Kind.SPIN, 0.0))
            self._pose = self.true_state().pose.compose(shove)
        for fault in due:
            if fault.kind is Kind.LEG and fault.tick == self.tick:
                self._stand_leg(fault)
        self._clock_offset += active.get(Kind.TIME_JUMP, 0.0)
        self._history.append((self.true_state(), super().odometry()))
        if Kind.DROPOUT not in active:
            self._reported = self._report(active)

    def odometry(self) -> Odometry:
        """The wheels' report, as the faults leave it."""
        return self._reported

    def unseen(self, shove: Kind) -> float:
        """The metres or radians of such shoves since the tick that the reported pose is of."""
        shoves = [fault for fault in self.faults if fault.kind is shove]
        return sum(abs(f.size) for f in shoves if self._tick_shown < f.tick <= self.tick)

    def touched_since(self) -> float:
        """When the legs that touch the outline were put down, in s; −inf if none does."""
        pose, outline = self.true_state().pose, Footprint(self.robot.guard.footprint)
        times = [
            time
            for time, leg in self._legs
            if self.world.time < leg.until
            and outline.outside(np.array([complex(*pose.to_local(leg.x, leg.y))]))[0]
            < LEG_RADIUS + IN_CONTACT
        ]
        return min(times, default=-math.inf)

    def legs_gone(self) -> list[complex]:
        """Where the legs stood that have been taken away, in m."""
        return [complex(leg.x, leg.y) for _, leg in self._legs if leg.until <= self.world.time]

    def scan(self) -> Scan | None:  # type: ignore[override]
        """This tick's sweep, as the faults leave it."""
        active, last = self.active, self._last_scan
        if self._open_floor or Kind.LASER_SILENT in active:
            return None
        scan = last if last and Kind.LASER_STUCK in active else super().scan()
        if Kind.LASER_BLIND in active:
            blind = np.full(len(scan.ranges), active[Kind.LASER_BLIND])
            scan = scan._replace(ranges=blind, range_min=0.0)
        elif Kind.STRAYS in active and scan is not last:
            beam = self._chance.randrange(len(scan.ranges))
            scan.ranges[beam] = min(scan.ranges[beam], active[Kind.STRAYS])
        self._last_scan = scan._replace(time=self.true_state().time + self._clock_offset)
        return self._last_scan

    def _note_touch(self, speed: float, at_fault: bool) -> None:
        super()._note_touch(speed, at_fault)
        self.pressing |= at_fault

    def _stand_leg(self, fault: InjectedFault) -> None:
        outline = np.reshape(self.robot.guard.footprint, (-1, 2))
        front = outline[outline[:, 0] > 0]
        front = front[np.argsort(front[:, 1])]
        left = self._chance.uniform(-LEG_ASIDE, LEG_ASIDE) if fault.size > 0 else 0.0
        ahead = float(np.interp(left, front[:, 1], front[:, 0])) + fault.size + LEG_RADIUS
        x, y = self.true_state().pose.to_parent(ahead, left)
        until = self.world.time + fault.ticks * TICK
        self.world.obstacles.append(leg := Disc(x, y, LEG_RADIUS, until=until))
        self._legs.append((self.true_state().time, leg))

    def _report(self, active: dict[Kind, float]) -> Odometry:
        age = min(round(active.get(Kind.DELAY, 0.0) / TICK), len(self._history) - 1)
        sample = list(self._history[-1 - age][1])
        noise = max(active.get(kind, 0.0) for kind in (Kind.NOISE, *FREEZES))
        if FREEZES.isdisjoint(active):
            self._before_freeze, self._tick_shown = Odometry(*sample), self.tick - age
            self.shown = self._history[-1 - age]
        else:
            end = 6 if Kind.FREEZE in active else 4
            sample[1:end] = self._before_freeze[1:end]
        if Kind.NO_TWIST in active or Kind.FREEZE_STILL in active:
            sample[4:] = 0.0, 0.0
        sample[0] += self._clock_offset
        sample[1] += active.get(Kind.GLITCH, 0.0)
        if noise:
            sample[1:4] = [self._chance.gauss(true, noise) for true in sample[1:4]]
        if Kind.GARBAGE in active:
            sample[self._chance.randrange(len(sample))] = active[Kind.GARBAGE]
        return Odometry(*sample)
