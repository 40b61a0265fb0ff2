"""What the robot does with a wrong first pose, with none, and when it is carried.

Each run has a goal, drifting wheels, boxes, people and moved furniture, and is judged from the
true pose. Half of the wrong poses are anywhere on the map, and half are within 3 m of the truth.
"""

import math
import time
from typing import NamedTuple

import numpy as np

from benchmarks.localisation.buildings import PUBLISHED_SEED, ROBOT, Building, shared_out
from benchmarks.parallel import in_parallel
from benchmarks.planning.trip_sampler import trip_parser
from benchmarks.publish import publish
from kernel_sarsa_nav import Navigator, Policy, Status
from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.simulation.floor import Floor

CASES = {"wrong": "A wrong first pose", "carried": "Carried while driving", "none": "No first pose"}
RIGHT = (0.3, 0.15)  # m and rad within which a pose is the true one
NEAR, ROOM = (0.7, 3.0), 0.6  # m: from the truth, and round a place
SECONDS, PROVEN = 30.0, 2.0  # s for a run, and m of driving after which a right pose ends it
HEADERS = (
    *("Case", "Runs", "Found", "Within 10 s", "Still `lost`", "Found wrongly"),
    *("Over 3 m on a wrong pose", "False arrivals", "Contacts"),
)


class Outcome(NamedTuple):
    found_after: float  # s; NaN if it never was
    still_lost: bool
    found_wrongly: bool  # it was lost, and then took a wrong pose
    astray: float  # m driven on a wrong pose
    false_arrival: bool
    contacts: int
    lost_tick: float  # mean CPU s of a whole tick while it was lost; NaN if it never was


def elsewhere(pose, places, random, avoid):
    """A pose with room, near `pose` or anywhere, and not on top of a box or a person."""
    places = places[np.abs((places @ [1, 1j])[:, None] - avoid).min(axis=1) > 1.0]
    distances = np.hypot(*(places - pose[:2]).T)
    if random.random() < 0.5 and (near := (distances > NEAR[0]) & (distances < NEAR[1])).any():
        return Pose(*random.choice(places[near]), pose.yaw + random.normal(0.0, 0.3))
    return Pose(*random.choice(places[distances > NEAR[0]]), random.uniform(-math.pi, math.pi))


def is_right(pose, truth):
    near = math.dist(pose[:2], truth[:2]) < RIGHT[0]
    return near and abs(wrap_angle(pose.yaw - truth.yaw)) < RIGHT[1]


def run(building, trip, places, case, seed):
    random, base = np.random.default_rng(seed), building.base(trip, seed)
    navigator = Navigator(Policy.load(), ROBOT, building.grid, localise=True)
    loop = ClosedLoop(navigator, base, keep=False)

    def other_pose():
        things = np.array([complex(each.x, each.y) for each in base.world.obstacles])
        while True:  # furniture may have been moved there
            pose = elsewhere(loop.state.pose, places, random, things)
            if base.world.is_clear(complex(pose.x, pose.y), ROOM - 0.1):
                return pose

    navigator.go_to(*trip.goal)
    if case != "none":
        navigator.set_pose(*(other_pose() if case == "wrong" else trip.start))
    if case == "carried":
        loop.run(random.uniform(2.0, 6.0))
        base.carry(other_pose())
    began, found_after, was_lost, wrongly, astray, proven = loop.time, math.nan, False, False, 0, 0
    costs = []
    while loop.time < began + SECONDS and proven < PROVEN:
        truth, before, cpu = loop.state.pose, loop.distance, time.process_time()
        status, pose, step = loop.tick().status, navigator.pose, loop.distance - before
        costs += [time.process_time() - cpu] * (pose is None)
        right = pose is not None and is_right(pose, truth)
        wrongly |= was_lost and pose is not None and not right
        astray += step * (pose is not None and not right)
        found_after = np.fmin(found_after, loop.time - began) if right else math.nan
        was_lost, proven = pose is None, (proven + step) * right
        if status in (Status.ARRIVED, Status.FAILED) and (right or status is Status.ARRIVED):
            break
    false_arrival = status is Status.ARRIVED and math.dist(loop.state[1:3], trip.goal) > RIGHT[0]
    return Outcome(
        found_after,
        was_lost,
        wrongly,
        astray,
        false_arrival,
        base.contacts,
        np.mean(costs or math.nan),
    )


def runs_on(file, seeds, args):
    building, outcomes = Building(file), {case: [] for case in args.cases}
    floor = Floor(building.grid, ROOM - 0.1)
    for seed in seeds:
        trip = building.sampler.trip(np.random.default_rng(seed))
        places = floor.places(ROOM, joined_to=trip.start[:2])
        for case, results in outcomes.items() if len(places) else ():
            results.append(run(building, trip, places, case, seed))
            if args.verbose:
                print(building.name, seed, case, np.round(results[-1], 1), flush=True)
    return building.name, outcomes


def cells(outcomes):
    times, lost, wrongly, astray, false_arrivals, contacts, _ = np.reshape(outcomes, (-1, 7)).T
    counts = times > 0, times <= 10, lost, wrongly, astray > 3, false_arrivals, contacts
    return len(times), *(int(each.sum()) for each in counts)


def main():
    parser = trip_parser(__doc__, PUBLISHED_SEED, runs=105)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    args = parser.parse_args()
    if args.smoke:
        args.data, args.runs, args.cases = None, 1, ["carried"]
    cases = [(*case, args) for case in shared_out(args.data, args.seed, args.runs)]
    maps = dict(in_parallel(runs_on, cases, args.jobs))
    rows = [
        (CASES[case], *cells([one for each in maps.values() for one in each[case]]))
        for case in args.cases
    ]
    rows += [
        ("Of those, on the Willow map", *cells(outcomes["none"]))
        for name, outcomes in maps.items()
        if name.startswith("willow") and "none" in outcomes
    ]
    last = np.array([one for each in maps.values() for one in each[args.cases[-1]]])
    found_s, *_, lost_tick = np.nanmedian(last, axis=0)
    publish(
        {
            "table": [HEADERS, *rows],
            "found_s": f"{found_s:.0f}",
            "lost_ms": f"{1000 * lost_tick:.0f}",
        }
    )


if __name__ == "__main__":
    main()
