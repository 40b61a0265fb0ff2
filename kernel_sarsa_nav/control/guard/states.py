"""The guard's state machine: what each kind of fault does, and what ends it."""

from enum import Enum
from typing import NamedTuple

from kernel_sarsa_nav.core.records import Cause

HOLD_TICKS = 10  # a jump is over at once, so the base waits this long and does not stutter


class GuardState(Enum):
    """Whether the robot may move. It brakes in every state but the first."""

    CLEAR = "clear"
    STOPPED = "stopped"  # for as long as a rule objects
    HOLDING = "holding"  # for `HOLD_TICKS` after a jump
    FAILED = "failed"  # until there is a new plan


class GuardEvent(Enum):
    """What moves the guard from one state to another."""

    ALL_CLEAR = "no rule objects"
    OBJECTION = "a rule objects"
    JUMP = "time or pose jumps"
    HOLD_OVER = "a second has passed"
    PLAN_FAILS = "the plan fails"
    NEW_PLAN = "a new plan"


# An event that is not listed for a state leaves it as it is. A new plan ends only a failure of
# the last one: a rule that has found the robot at fault objects until it sees evidence against it.
TRANSITIONS = {
    (GuardState.CLEAR, GuardEvent.OBJECTION): GuardState.STOPPED,
    (GuardState.CLEAR, GuardEvent.JUMP): GuardState.HOLDING,
    (GuardState.CLEAR, GuardEvent.PLAN_FAILS): GuardState.FAILED,
    (GuardState.STOPPED, GuardEvent.ALL_CLEAR): GuardState.CLEAR,
    (GuardState.STOPPED, GuardEvent.JUMP): GuardState.HOLDING,
    (GuardState.HOLDING, GuardEvent.HOLD_OVER): GuardState.STOPPED,
    (GuardState.FAILED, GuardEvent.NEW_PLAN): GuardState.STOPPED,
}


class Fault(NamedTuple):
    """A rule's objection."""

    cause: Cause
    reason: str  # a sentence for people
    event: GuardEvent = GuardEvent.OBJECTION


class GuardMachine:
    """Runs `TRANSITIONS`.

    Attributes:
        state: The present one.
        fault: Why the robot may not move, or None if it may.
    """

    def __init__(self) -> None:
        self.state = GuardState.CLEAR
        self.fault: Fault | None = None
        self._jump: Fault | None = None
        self._hold_left = 0

    def report(self, fault: Fault) -> None:
        """Take a rule's objection. Only a failure outranks it."""
        if self.state is not GuardState.FAILED:
            self.fault = fault
        if fault.event is GuardEvent.JUMP:
            self._jump, self._hold_left = fault, HOLD_TICKS
        self._fire(fault.event)

    def all_clear(self) -> None:
        """Take a tick in which no rule objects to the robot or its inputs."""
        if self.fault is None:
            return
        if self.state is GuardState.HOLDING:
            self.fault, self._hold_left = self._jump, self._hold_left - 1
            if self._hold_left < 0:
                self._fire(GuardEvent.HOLD_OVER)
        self._fire(GuardEvent.ALL_CLEAR)
        if self.state is GuardState.CLEAR:
            self.fault = None

    def new_plan(self) -> None:
        """Take the start of another attempt."""
        self._fire(GuardEvent.NEW_PLAN)

    def _fire(self, event: GuardEvent) -> None:
        self.state = TRANSITIONS.get((self.state, event), self.state)
