"""Meetings with one person, each timed so that the two would collide if neither gave way."""

import argparse
import math
from functools import cache

import numpy as np

from benchmarks.parallel import add_jobs, in_parallel
from benchmarks.people.passage import HEADERS, cells, drive_among, floor_plan
from benchmarks.publish import publish
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.simulation.people import Manner, Person

START, GOAL = Pose(), (10.0, 0.0)
MIDWAY = 9.5  # s that the robot takes to x = 5
ROOMS = [(-3, -3, 4.9, 3), (5.1, -3, 14, 3)]
BUILDINGS = {
    "hall": floor_plan([(-3, -5, 14, 5)], [(2, 4, 2.4, 5), (8, -5, 8.4, -4)]),
    "corridor": floor_plan([(-3, -1.3, 14, 1.3)]),
    "door": floor_plan([*ROOMS, (4.9, -0.5, 5.1, 0.5)]),
    "passage": floor_plan([(-3, -3, 3, 3), (3, -0.6, 7, 0.6), (7, -3, 14, 3)]),
}
PUBLISHED_SEED = 1000  # tune on others


def once(path, speed, manner=Manner.YIELDS, delay=0.0):
    return Person(path, speed, manner, math.inf, delay)


def head_on(random):
    y = random.uniform(-0.1, 0.1)
    return once([(13, y), (-2.5, y)], random.uniform(0.9, 1.4))


def crossing(random):
    speed, side = random.uniform(0.9, 1.4), random.choice([-1, 1])
    person = once([(5, 4.5 * side), (5, -4.5 * side)], speed)
    person.since = MIDWAY - 4.5 / speed + random.uniform(-0.5, 0.5)
    return person


def slow_walker(random):
    y = random.uniform(-0.1, 0.1)
    return once([(1.5, y), (13, y)], random.uniform(0.2, 0.3))


def pacing(random):
    reach = random.uniform(1.0, 2.0)
    return Person([(5, reach), (5, -reach)], random.uniform(0.6, 1.2))


def stepping_in(random):
    """Stands beside the way, and sets off across it as the robot comes by."""
    return once([(5, 0.8), (5, -4)], 1.0, Manner.HEEDLESS, MIDWAY + random.uniform(-2.5, -0.5))


def waiting_in_a_door(random):
    """Is there first, and goes on once the robot has left their way."""
    speed, delay = random.uniform(0.8, 1.2), MIDWAY + random.uniform(2, 6)
    return once([(5.1, 0), (-2.5, 0)], speed, Manner.WAITS, delay)


def coming_through(random):
    speed = random.uniform(0.8, 1.2)
    person = once([(12, 2), (8, 0), (-2.5, 0)], speed, Manner.WAITS)
    person.since = MIDWAY - 7.5 / speed + random.uniform(0, 2)
    return person


ENCOUNTERS = {
    "Head-on in a 2.6 m corridor": ("corridor", head_on),
    "Someone crossing": ("hall", crossing),
    "A slow walker ahead": ("hall", slow_walker),
    "Someone pacing across its way": ("hall", pacing),
    "Someone standing, who steps in": ("hall", stepping_in),
    "Someone waiting in a 1 m door": ("door", waiting_in_a_door),
    "Head-on in a 1.2 m passage": ("passage", coming_through),
}


@cache
def alone(building):
    return drive_among(BUILDINGS[building], START, GOAL, [], 0).seconds


def encounter(name, seed):
    building, person = ENCOUNTERS[name]
    people = [person(np.random.default_rng(seed))]
    return drive_among(BUILDINGS[building], START, GOAL, people, seed), alone(building)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=8, help="of each")
    parser.add_argument("--seed", type=int, default=PUBLISHED_SEED)
    add_jobs(parser)
    parser.add_argument("--smoke", action="store_true")
    args = parser.parse_args()
    names, runs = (list(ENCOUNTERS)[:1], 1) if args.smoke else (ENCOUNTERS, args.runs)
    cases = [(name, args.seed + run) for name in names for run in range(runs)]
    pairs, table = list(in_parallel(encounter, cases, args.jobs)), []
    for number, name in enumerate(names):
        own = pairs[number * runs :][:runs]
        longest = max(passage.seconds for passage, _ in own)
        table.append((name, *cells(own), f"{longest:.0f} s" if longest < math.inf else ""))
    publish({"table": [("Meeting", *HEADERS, "Longest"), *table]})


if __name__ == "__main__":
    main()
