"""Real laser logs, each on a map that is made from its other scans.

The logged poses come from SLAM, and are themselves good to a few centimetres. The logs are the
Radish repository's Intel Research Lab and Freiburg 079.
"""

import argparse
import math
from pathlib import Path

import numpy as np

from benchmarks.localisation.laser_logs import map_from, read_log
from benchmarks.publish import DATA, publish
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.estimation.map_fit import View
from kernel_sarsa_nav.estimation.map_localiser import MapIndex, MapLocaliser
from kernel_sarsa_nav.estimation.motion_estimator import Motion
from kernel_sarsa_nav.estimation.odometry_gate import Step
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.perception.beams import Beams, scan_ranges
from kernel_sarsa_nav.simulation.laser import PlanarLaser
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World

START_ERROR = (0.056, 0.056, 0.035)  # m, m and rad: 8 cm and 2°
WHEEL_ERROR = (1.02, math.radians(1.0))  # scale, and rad/m
HEADERS = ("Log", "Scans", "Started from", "Median error cm", "95th percentile", "`lost`")


def simulated_log():
    laser, world = PlanarLaser(), World(Walls(grid=read_map(OFFICE_MAP)))
    return [(pose, laser.scan(world, pose, 0.0)) for pose in map(Pose, np.arange(0.0, 2.0, 0.1))]


def view_of(scan):
    points = Beams(scan, scan_ranges(scan), Pose()).patches(0.3, split=True)
    return View(points, np.zeros_like(points))


def errors_afresh(index, log):
    """Each scan alone, from a pose that is a little off. NaN if it did not accept the place."""
    random, localiser = np.random.default_rng(0), MapLocaliser(index, 0.3)
    for pose, scan in log:
        first = Pose(*random.normal(pose, START_ERROR))
        localiser.set_pose(first)
        for _ in range(2):  # one finds it, and the next also learns how deep the walls lie
            localiser.observe(Pose(), view_of(scan), localiser.pose or first)
        yield math.dist(localiser.pose[:2], pose[:2]) if localiser.pose else math.nan


def errors_tracked(index, log):
    """The scans in turn, with the logged motion miscounted as drifting wheels would."""
    localiser, (scale, veer), wheels, last = (
        MapLocaliser(index, 0.3),
        WHEEL_ERROR,
        Pose(),
        log[0][0],
    )
    localiser.set_pose(last)
    for pose, scan in log:
        ahead, left, turn = last.step_to(pose)
        step, last = Step(scale * ahead, scale * left, scale * turn + veer * ahead), pose
        wheels = wheels.stepped(*step)
        localiser.move(Motion(step, step))
        localiser.observe(wheels, view_of(scan), None)
        yield math.dist(localiser.pose[:2], pose[:2]) if localiser.pose else math.nan


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", default=DATA, type=Path, help="with laser_logs/")
    parser.add_argument("--smoke", action="store_true", help="a few simulated scans")
    args = parser.parse_args()
    files = [] if args.smoke else sorted(args.data.glob("laser_logs/*.log.gz"))
    if not (files or args.smoke):
        parser.error(f"{args.data} has no logs in laser_logs/; give the data folder, or --smoke")
    logs = {file.name.split("-")[0].title(): read_log(file) for file in files}
    rows = []
    for name, log in (logs or {"Simulated": simulated_log()}).items():
        index, tested = MapIndex(map_from(log[::2])), log[1::2]
        for title, method, scans in (
            ("8 cm and 2° off, at each scan", errors_afresh, tested[:: len(tested) // 400 + 1]),
            ("Its last pose, by drifting wheels", errors_tracked, tested),
        ):
            errors = 100 * np.array([*method(index, scans)])
            figures = (f"{each:.1f}" for each in np.nanpercentile(errors, [50, 95]))
            rows.append((name, f"{len(scans):,}", title, *figures, np.isnan(errors).sum()))
    publish({"table": [HEADERS, *rows]})


if __name__ == "__main__":
    main()
