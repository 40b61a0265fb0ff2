"""Crossings of recorded pavements, along the flow and across it, and a tick's cost in a crowd.

Tune on the first half of each recording, with --tuning. The second half is for the figures.
"""

import argparse
import math
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.parallel import add_jobs, in_parallel
from benchmarks.people.passage import HEADERS, TIME_LIMIT, cells, drive_among, floor_plan
from benchmarks.publish import DATA, publish
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.simulation.people import Manner, Person, RecordedPerson

RECORDINGS = {"biwi_eth": (5.5, 5.4), "crowds_zara01": (7.5, 4.8)}  # the middle of each one's flow
FRAME = 0.04  # s
HALL = floor_plan(
    [(-10, -8, 10, 8)], [(x, y, x + 0.4, y + 0.4) for x in (-7, -2.5, 2, 7) for y in (-6.5, 6)]
)
WAYS = [5, 4j, -5, -4j]  # from minus this to this, in m from that middle; the flow is along x
BUSY, ROOM = 6, 1.5  # people in the first 20 s at least, and m from the start to any in the first 2
THRONG = 30  # people


@cache
def walks(file):
    """(n, 3) time, x and y for each person, round the middle of the flow."""
    frames, people, x, y = np.loadtxt(file).T
    rows = np.column_stack([FRAME * frames, x, y]) - (0, *RECORDINGS[file.stem])
    return [rows[people == each] for each in np.unique(people)]


def crowd(file, start, tuning, random):
    """Those of a busy stretch of the recording, which does not begin with anyone at `start`."""
    first, last = walks(file)[0][0, 0], walks(file)[-1][-1, 0]
    while True:
        begin = first + (last - first) * random.uniform(*(0, 0.45) if tuning else (0.5, 0.95))
        paths = [walk - (begin, 0, 0) for walk in walks(file)]
        paths = [path for path in paths if path[-1, 0] > 0 and path[0, 0] < TIME_LIMIT]
        rows = np.concatenate([*paths, np.empty((0, 3))])
        near = np.hypot(*(rows[np.abs(rows[:, 0]) < 2, 1:] - start[:2]).T) < ROOM
        if sum(path[0, 0] < 20 for path in paths) >= BUSY and not near.any():
            return [RecordedPerson(path[:, 0], path[:, 1:]) for path in paths]


def ends(way):
    return Pose(-way.real, -way.imag, math.atan2(way.imag, way.real)), (way.real, way.imag)


@cache
def alone(way):
    return drive_among(HALL, *ends(way), [], 0).seconds


def crossing(file, way, seed, tuning):
    people = crowd(file, ends(way)[0], tuning, np.random.default_rng(seed))
    return drive_among(HALL, *ends(way), people, seed), alone(way)


def throng(seed, way):
    """The mean step in ms among people who pace all round the robot's way, and with nobody."""
    random = np.random.default_rng(seed)
    paths = random.uniform((-3, -5), (5, 5), (THRONG, 2, 2))
    people = [Person(path, random.uniform(0.8, 1.4), Manner.HEEDLESS) for path in paths]
    passages = (drive_among(HALL, *ends(way), each, seed) for each in (people, []))
    return [1000 * np.mean(passage.step_seconds) for passage in passages]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", default=DATA, help="a folder with pedestrians/")
    parser.add_argument("--crossings", type=int, default=40)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--verbose", action="store_true", help="also list every crossing")
    add_jobs(parser)
    parser.add_argument("--smoke", action="store_true", help="a short drive, with no recording")
    args = parser.parse_args()
    if args.smoke:
        files, pairs = ["none"], [(drive_among(HALL, *ends(0.5), [], 0), alone(0.5))]
    else:
        files = [Path(args.data) / "pedestrians" / f"{name}.txt" for name in RECORDINGS]
        cases = [(files[n % 2], WAYS[n // 2 % 4], n, args.tuning) for n in range(args.crossings)]
        pairs = list(in_parallel(crossing, cases, args.jobs))
    if args.verbose:
        print(*(f"{n} {each[:5]} {alone:.1f}" for n, (each, alone) in enumerate(pairs)), sep="\n")
    rows = [(Path(file).stem, *cells(pairs[n::2])) for n, file in enumerate(files)]
    crowded, empty = throng(0, 0.5 if args.smoke else WAYS[0])
    publish(
        {
            "table": [("Recording", *HEADERS), *rows, ("Both", *cells(pairs))],
            "ratio": cells(pairs)[1],
            "bumps": sum(passage.bumps for passage, _ in pairs),
            "throng_ms": f"{crowded:.1f}",
            "throng_ratio": f"{crowded / empty:.1f}",
        }
    )


if __name__ == "__main__":
    main()
