"""The state of the decision process, and one step of it."""

from typing import NamedTuple

from kernel_sarsa_nav.core.records import Odometry, TrackingState, Velocities


class Observation(NamedTuple):
    """(d, θ, ẋ, θ̇), and which kind of goal d and θ point at."""

    d: float  # m to the goal
    theta: float  # rad, its bearing; positive to the left
    v: float  # m/s
    omega: float  # rad/s
    moving: bool = False  # the goal slides along a plan; otherwise it is a place to stop at


class Transition(NamedTuple):
    """One tick, with all that its reward may depend on."""

    observation: Observation
    top: Velocities  # the highest speeds that were allowed
    command: Velocities  # that the action led to
    before: TrackingState
    after: TrackingState
    odometry: Odometry  # after it
