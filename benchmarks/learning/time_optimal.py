"""The least time in which an ideal base can stop at a point goal.

Value iteration over (d, θ, v, ω) gives a policy, whose times are then driven, not read from the
grid. Run alone, this checks them against trajectory optimisation with continuous commands.
"""

import argparse
import math

import numpy as np
from scipy import ndimage, optimize, sparse

from kernel_sarsa_nav.core.limits import (
    ARRIVAL_ANGULAR_SPEED,
    ARRIVAL_LINEAR_SPEED,
    GOAL_TOLERANCE,
    Limits,
)
from kernel_sarsa_nav.core.records import TICK
from kernel_sarsa_nav.evaluation.routes import FIRST_TEST_SEED, point_goal

LIMITS = Limits()
DISTANCES = np.linspace(0.0, 3.0, 151)  # m
BEARINGS = np.linspace(-math.pi, math.pi, 145)  # rad
SPEEDS = np.linspace(0.0, 0.55, 12)  # m/s; a tick moves up to two places
TURN_RATES = np.linspace(-1.0, 1.0, 21)  # rad/s; a tick moves up to one place
HORIZON = 100  # ticks, more than any goal needs


def move(d, theta, v, omega):
    """The goal's (d, θ) after one tick along an arc, and whether the timing rule is then met."""
    half_turn = omega * TICK / 2
    chord = v * TICK * np.sinc(half_turn / math.pi) * np.exp(1j * half_turn)
    goal = (d * np.exp(1j * theta) - chord) * np.exp(-2j * half_turn)
    slow = (v < ARRIVAL_LINEAR_SPEED) & (abs(omega) < ARRIVAL_ANGULAR_SPEED)
    return abs(goal), np.angle(goal), slow & (abs(goal) < GOAL_TOLERANCE)


def interpolation(d, theta, speed_index, turn_index):
    """The matrix that reads the flattened grid at these states, bilinearly in (d, θ)."""
    shape = len(DISTANCES), len(BEARINGS), len(SPEEDS), len(TURN_RATES)
    i, a = np.divmod(np.interp(d, DISTANCES, np.arange(shape[0])).clip(max=shape[0] - 1.001), 1)
    j, b = np.divmod(np.interp(theta, BEARINGS, np.arange(shape[1])).clip(max=shape[1] - 1.001), 1)
    corners = [
        np.ravel_multi_index((i.astype(int) + p, j.astype(int) + q, speed_index, turn_index), shape)
        for p in (0, 1)
        for q in (0, 1)
    ]
    weights = np.stack([(1 - a) * (1 - b), (1 - a) * b, a * (1 - b), a * b], -1, dtype=np.float32)
    return sparse.csr_matrix(
        (weights.ravel(), np.stack(corners, -1).ravel(), np.arange(0, weights.size + 1, 4)),
        shape=(d.size, math.prod(shape)),
    )


def ticks_to_go(sweeps=2 * HORIZON):
    """V(s) = min over reachable commands c of 1 + V(move(s, c), c)."""
    d, theta, speed, turn = np.ix_(DISTANCES, BEARINGS, range(len(SPEEDS)), range(len(TURN_RATES)))
    d, theta, done = move(d, theta, SPEEDS[speed], TURN_RATES[turn])
    successor = interpolation(d, theta, speed, turn)
    value = np.full(d.shape, HORIZON, dtype=np.float32)
    for _ in range(sweeps):
        after = np.where(done, 1, 1 + (successor @ value.ravel()).reshape(d.shape))
        previous, value = value, ndimage.minimum_filter(after, (1, 1, 5, 3), mode="nearest")
        if abs(value - previous).max() < 0.01:
            break
    return value.ravel()


def greedy_commands(value, goal):
    """(n, 2) commands from rest until the timing rule is met."""
    d, theta, speed, turn = math.hypot(*goal), math.atan2(goal[1], goal[0]), 0, len(TURN_RATES) // 2
    speed_steps, turn_steps = np.mgrid[-2:3, -1:2].reshape(2, -1)
    commands = []
    for _ in range(HORIZON):
        speeds = (speed + speed_steps).clip(0, len(SPEEDS) - 1)
        turns = (turn + turn_steps).clip(0, len(TURN_RATES) - 1)
        ds, thetas, done = move(d, theta, SPEEDS[speeds], TURN_RATES[turns])
        best = np.where(done, 0, interpolation(ds, thetas, speeds, turns) @ value).argmin()
        d, theta, speed, turn = ds[best], thetas[best], speeds[best], turns[best]
        commands.append((SPEEDS[speed], TURN_RATES[turn]))
        if done[best]:
            return np.array(commands)
    raise RuntimeError(f"value iteration's policy does not reach {goal}")


def optimal_times(goals):
    value = ticks_to_go()
    return np.array([len(greedy_commands(value, goal)) * TICK for goal in goals])


def closest_stop(goal, guess):
    """The least distance from the goal after len(guess) continuous commands within the limits."""
    n = len(guess)

    def miss(commands):
        v, omega = commands.reshape(2, n)
        heading = TICK * (np.cumsum(omega) - omega / 2)
        along = TICK * np.sinc(omega * TICK / math.tau) * np.exp(1j * heading)
        steps = v * along
        error = steps.sum() - complex(*goal)
        by_omega = 1j * TICK * (np.cumsum(steps[::-1])[::-1] - steps / 2)
        return abs(error), (np.r_[along, by_omega] * error.conjugate()).real / abs(error)

    top = np.repeat([LIMITS.max_linear_velocity, LIMITS.max_angular_velocity], n)
    top[[n - 1, -1]] = ARRIVAL_LINEAR_SPEED, ARRIVAL_ANGULAR_SPEED
    change = TICK * np.repeat([LIMITS.max_linear_acceleration, LIMITS.max_angular_acceleration], n)
    differences = np.kron(np.eye(2), np.eye(n) - np.eye(n, k=-1))
    return optimize.minimize(
        miss,
        guess.T.ravel(),
        jac=True,
        method="SLSQP",
        bounds=optimize.Bounds(top * np.repeat([0, -1], n), top),
        constraints=optimize.LinearConstraint(differences, -change, change),
    ).fun


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--smoke", action="store_true", help="one goal, near enough for few sweeps")
    if parser.parse_args().smoke:
        commands = greedy_commands(ticks_to_go(15), (0.3, 0.0))
        print(f"{len(commands)} ticks end {closest_stop((0.3, 0.0), commands):.3f} m from the goal")
        return
    value = ticks_to_go()
    ticks = []
    for seed in range(FIRST_TEST_SEED, FIRST_TEST_SEED + 40):
        goal = point_goal(seed)[0]
        commands = greedy_commands(value, goal)
        n = len(commands)
        while closest_stop(goal, commands[: n - 1]) < GOAL_TOLERANCE:
            n -= 1
        ticks.append((len(commands), n))
    driven, optimised = np.mean(ticks, axis=0) * TICK
    print(f"40 goals: value iteration {driven:.3f} s, trajectory optimisation {optimised:.3f} s")


if __name__ == "__main__":
    main()
