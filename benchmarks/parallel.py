"""Shares a benchmark's runs among processes. Each run has its own seed, so results do not vary."""

import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context


def add_jobs(parser):
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes to use")


def in_parallel(function, cases, jobs):
    """Yields `function(*case)` for each case, in order."""
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        yield from pool.map(function, *zip(*cases, strict=True))
