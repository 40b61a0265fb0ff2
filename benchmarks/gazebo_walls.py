"""Drives plans between the walls of a map_server map, beside pure pursuit, and counts contacts.

./run --gazebo python benchmarks/gazebo_walls.py MAP.yaml PLAN...
"""

import argparse
import itertools
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.core.resources import WORLDS
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.evaluation import comparison
from kernel_sarsa_nav.evaluation.metrics import distances_to_line
from kernel_sarsa_nav.evaluation.pure_pursuit import PursuitSettings
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.simulation.gazebo import GazeboBase

PHYSICS_STEP = 0.002  # s
REACH = 0.8  # m from the plan; the body reaches 0.46 m, and each further box slows the physics


def walls_near(plan, grid):
    """Occupied cells as (x, y, length) boxes, one for each run of cells in a row."""
    cells = np.argwhere(grid.occupied)
    centres = np.array(
        [grid.origin.to_parent(*xy) for xy in (cells[:, ::-1] + 0.5) * grid.resolution]
    )
    near = np.flatnonzero(distances_to_line(centres, plan[:, :2]) < REACH)
    runs = itertools.groupby(enumerate(near), lambda i: (cells[i[1], 0], cells[i[1], 1] - i[0]))
    for _, run in runs:
        members = centres[[index for _, index in run]]
        yield *members.mean(axis=0), len(members) * grid.resolution


def world_for(plan, grid):
    boxes = "".join(
        f'<collision name="{i}"><pose>{x} {y} 0.75 0 0 {grid.origin.yaw}</pose><geometry><box>'
        f"<size>{length} {grid.resolution} 1.4</size></box></geometry></collision>"
        for i, (x, y, length) in enumerate(walls_near(plan, grid))
    )
    walls = f'<model name="walls"><static>true</static><link name="walls">{boxes}</link></model>'
    return (WORLDS / "floor.sdf").read_text().replace("</world>", f"{walls}</world>")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("map")
    parser.add_argument("plans", nargs="+", type=Path)
    parser.add_argument("--policy")
    args = parser.parse_args()
    grid, robot, policy = read_map(args.map), load_robot("gazebo"), Policy.load(args.policy)
    for file in args.plans:
        plans = {file.stem: read_plan(file).poses}
        with tempfile.NamedTemporaryFile("w", suffix=".sdf") as world:
            world.write(world_for(plans[file.stem], grid))
            world.flush()
            with closing(GazeboBase(robot.base, 0, world.name, PHYSICS_STEP)) as base:
                runs = [
                    *comparison.policy_runs(policy, robot, base, plans),
                    *comparison.pursuit_runs(PursuitSettings(), robot, base, plans),
                ]
        for row in comparison.rows_of(runs, robot.limits):
            print(
                "{plan:22} {controller:13} {status:8} {time_s:5.1f} s RMS {cross_track_rms_m:.4f} m"
                "  worst {cross_track_max_m:.4f} m  {contacts} contacts".format(**row),
                flush=True,
            )


if __name__ == "__main__":
    main()
