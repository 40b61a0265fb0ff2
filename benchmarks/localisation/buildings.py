"""Trips through buildings that differ from their maps, for the benchmarks of localisation."""

from pathlib import Path

import numpy as np

from benchmarks.localisation.changed_world import changed
from benchmarks.localisation.laser_logs import map_from, read_log
from benchmarks.planning.trip_sampler import TripSampler, map_files
from benchmarks.planning.trips import people
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

ROBOT = Robot()
PUBLISHED_SEED = 6000  # tune on others
TUNED_ON = ("willow", "intel", "maze", "depot", "warehouse")  # as their files begin


class Building:
    """One map, and trips on it."""

    def __init__(self, file):
        self.name = file.parent.name if file.parent.name != "maps" else file.stem
        if file.suffix == ".gz":
            self.grid = map_from(read_log(file)[::5])
        else:
            self.grid = read_map(file, grey_is_floor=file.stem == "depot")
        self.sampler, self.tuned_on = TripSampler(self.grid), file.stem.startswith(TUNED_ON)

    def base(self, trip, seed):
        """The robot at the trip's start, with its two boxes, two people, and moved furniture."""
        walls = Walls(grid=changed(self.grid, seed, [*trip.way[::5], trip.goal]))
        things = [*trip.boxes, *people(trip, np.random.default_rng(seed))]
        base = WorldBase(ROBOT, World(walls, things), seed)
        base.reset(trip.start)
        return base


def shared_out(data, first_seed, count):
    """Each map's file, with its share of the seeds."""
    logs = sorted(Path(data).glob("laser_logs/freiburg*.gz")) if data else []
    files = [*map_files(data), *logs][:count]
    seeds = np.array_split(np.arange(first_seed, first_seed + count), len(files))
    return [(file, share.tolist()) for file, share in zip(files, seeds, strict=True)]
