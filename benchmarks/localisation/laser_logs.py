"""Reads the Radish repository's laser logs, and makes maps from them."""

import gzip
import math

import numpy as np

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import FREE, OCCUPIED, UNKNOWN, OccupancyGrid
from kernel_sarsa_nav.core.records import Scan

CELL, REACH, NO_ECHO = 0.05, 20.0, 80.0  # m
OCCUPIED_SHARE = 0.25  # of the beams that meet a cell, those that must end in it


def read_log(file):
    """The laser's poses, and its scans."""
    log = []
    for line in gzip.decompress(file.read_bytes()).decode().splitlines():
        if line.startswith("FLASER"):
            count, *numbers = line.split()[1:]
            numbers = np.array(numbers[: int(count) + 3], float)
            scan = Scan(0.0, numbers[:-3], -math.pi / 2, math.pi / int(count), 0.05, NO_ECHO)
            log.append((Pose(*numbers[-3:]), scan))
    return log


def map_from(log):
    """Counts how often beams end in each cell, and how often they pass through it."""
    places = np.array([complex(pose.x, pose.y) for pose, _ in log])
    corner = complex(places.real.min(), places.imag.min()) - (REACH + 1) * (1 + 1j)
    shape = [int((np.ptp(axis) + 2 * REACH + 2) / CELL) for axis in (places.imag, places.real)]
    ends, passes, steps = np.zeros(shape), np.zeros(shape), np.arange(0, REACH, CELL)

    def count(counts, points):
        cells = (points - corner) / CELL
        np.add.at(counts, (cells.imag.astype(int), cells.real.astype(int)), 1)

    for (pose, scan), place in zip(log, places, strict=True):
        angles = pose.yaw + scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))
        ranges, beams = (
            each[np.abs(scan.ranges) < REACH] for each in (scan.ranges, np.exp(1j * angles))
        )
        count(ends, place + ranges * beams)
        count(passes, (place + beams[:, None] * steps)[steps < ranges[:, None] - CELL])
    data = np.where(ends > OCCUPIED_SHARE * (ends + passes), OCCUPIED, FREE)
    data = np.where(ends + passes > 1, data, UNKNOWN).astype(np.int8)
    return OccupancyGrid(data, CELL, Pose(corner.real, corner.imag))
