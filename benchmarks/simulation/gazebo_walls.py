"""The policy and pure pursuit in Gazebo, on routes between the walls of a map.

Each route joins two random places. The laser guard is on, and the figures are of the true pose.
"""

import argparse
import math
from functools import partial

import numpy as np

from benchmarks.publish import publish
from benchmarks.tables import DRIVING_HEADERS, driving_cells
from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.core.scene_settings import SceneSettings
from kernel_sarsa_nav.evaluation.baselines import PurePursuit
from kernel_sarsa_nav.evaluation.comparison import BASELINE, LEARNED, rows_of, summarise
from kernel_sarsa_nav.evaluation.conditions import Conditions
from kernel_sarsa_nav.evaluation.routes import FIRST_TEST_SEED
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.planning.costmap import Costmap
from kernel_sarsa_nav.planning.places import Destination
from kernel_sarsa_nav.planning.route_finder import find_way
from kernel_sarsa_nav.planning.static_layer import StaticLayer
from kernel_sarsa_nav.simulation.floor import Floor

ROBOT = load_robot("gazebo")
ROOM = 0.8  # m round each end of a route
SPANS = (6.0, 15.0)  # m between its ends, in a straight line


def routes_on(grid, count):
    """The planner's routes, as plans that both controllers are given."""
    random, places = np.random.default_rng(FIRST_TEST_SEED), Floor(grid, 0.45).places(ROOM)
    costmap, plans = Costmap(ROBOT.guard, StaticLayer(grid)), {}
    while len(plans) < count:
        start, goal = random.choice(places, 2)
        if SPANS[0] < math.dist(start, goal) < SPANS[1]:
            route = find_way(costmap, Pose(*start, math.nan), Destination(*goal))
            plans[f"route_{len(plans)}"] = route.poses[:, :2]
    return plans


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--map", default=OFFICE_MAP)
    parser.add_argument("--routes", type=int, default=6)
    parser.add_argument("--localiser-error", type=float, default=1.0, metavar="SCALE")
    parser.add_argument("--physics-step", type=float, default=0.005, metavar="S")
    parser.add_argument("--policy")
    parser.add_argument("--smoke", action="store_true", help="half a metre, to see that it runs")
    args = parser.parse_args()
    grid, extras = read_map(args.map), SceneSettings(localiser_error=args.localiser_error)
    conditions = Conditions(ROBOT, grid, extras, physics_step=args.physics_step)
    plans = routes_on(grid, 1 if args.smoke else args.routes)
    if args.smoke:
        plans = {name: plan[:6] for name, plan in plans.items()}
    drivers = {
        LEARNED: partial(conditions.navigator, Policy.load(args.policy)),
        BASELINE: partial(PurePursuit, ROBOT.limits),
    }
    rows = rows_of(conditions.plan_runs(drivers, plans), ROBOT.limits)
    ours, pursuit = summarise(rows[: len(plans)]), summarise(rows[len(plans) :])
    for row in rows:
        if row["stops"]:
            print(f"Stopped on {row['plan']}: {row['stops']}")
    table = [("Controller", *DRIVING_HEADERS, "Contacts")]
    for label, own in (("Policy", ours), ("Pure pursuit", pursuit)):
        arrived, rms, *_, steering = driving_cells(own)
        worst, time = f"{100 * own['worst_m']:.1f}", f"{own['mean_time_s']:.1f}"
        table.append((label, arrived, rms, worst, time, steering, own["contacts"]))
    publish({"table": table})


if __name__ == "__main__":
    main()
