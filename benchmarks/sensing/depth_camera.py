"""What a 640 × 480 cloud costs, and whether its noise ever stops a robot on a bare floor.

The robot patrols an empty hall. Its camera is pitched 1° more than its file says. A full cloud is
made of rays at the places that the robot samples, as the others are never read.
"""

import argparse
import time
from dataclasses import replace

import numpy as np
import psutil

from benchmarks.publish import publish
from kernel_sarsa_nav import Cloud, Navigator, Policy
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.perception.rays import sample_of
from kernel_sarsa_nav.simulation.sensors import pinhole
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

ROBOT = load_robot("two_lasers")
PIXELS, PITCH_ERROR = (640, 480), 0.0175
ROUND = [(0, 0), (8, 0), (8, 6), (0, 6), (0, 0)]
HALL = [(-3, -3, 11, -3), (11, -3, 11, 9), (11, 9, -3, 9), (-3, 9, -3, -3)]


class FullClouds:
    """Hands a `Navigator` clouds of the camera's full size, and times its steps."""

    def __init__(self, navigator):
        self._navigator, self._points = navigator, np.full((np.prod(PIXELS), 3), np.nan, np.float32)
        self.seconds = []

    def step(self, *odometry, scan):
        *others, cloud = scan
        self._points[sample_of(len(self._points))] = cloud.points
        started = time.process_time()
        command = self._navigator.step(
            *odometry, [*others, Cloud(cloud.time, self._points, "camera")]
        )
        self.seconds.append(time.process_time() - started)
        return command


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60.0)
    parser.add_argument("--smoke", action="store_true", help="two seconds")
    args = parser.parse_args()
    camera = ROBOT.sensors["camera"]
    camera = replace(camera, pose=tuple(np.add(camera.pose, (0, 0, 0, 0, PITCH_ERROR, 0))))
    base = WorldBase(replace(ROBOT, sensors=ROBOT.sensors | {"camera": camera}), World(Walls(HALL)))
    base.sensors.camera = pinhole(*PIXELS)[sample_of(np.prod(PIXELS))]
    navigator = Navigator(Policy.load(), ROBOT)
    loop, memory = ClosedLoop(driver := FullClouds(navigator), base, Pose(), keep=False), []
    end = 2.0 if args.smoke else 60 * args.minutes
    while loop.time < end:
        navigator.follow(ROUND)
        loop.run(end - loop.time, lambda: loop.command.status in ("arrived", "failed"))
        memory.append(psutil.Process().memory_info().rss / 1e6)
    publish(
        {
            "minutes": f"{loop.time / 60:.0f}",
            "stops": sum(loop.stop_counts.values()),
            "tick_ms": f"{1000 * np.median(driver.seconds):.0f}",
            "slowest_ms": f"{1000 * np.percentile(driver.seconds, 99):.0f}",
            "growth_mb": f"{memory[-1] - memory[len(memory) // 4]:.1f}",
        }
    )


if __name__ == "__main__":
    main()
