"""A building as it has become since it was mapped."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from kernel_sarsa_nav.core.grid import FREE, OCCUPIED

FURNITURE = 2.5  # m; a free-standing thing up to this long can be moved
MOVED = 0.1  # share of the furniture
SHIFT = (0.2, 0.8)  # m


def changed(grid, seed, clear_of=()):
    """With moved furniture. On odd seeds unknown space is solid, as most of it really is."""
    if seed % 2:
        grid = replace(grid, data=np.where(grid.free, grid.data, np.int8(OCCUPIED)))
    return refurnished(grid, np.random.default_rng(seed), clear_of)


def refurnished(grid, random, clear_of=()):
    """The grid with a tenth of its furniture moved, though not to within 1 m of `clear_of`."""
    data, kept = grid.data.copy(), np.reshape(clear_of, (-1, 2)) @ [1, 1j]
    labels, _ = ndimage.label(grid.occupied, np.ones((3, 3)))
    for number, box in enumerate(ndimage.find_objects(labels), 1):
        length = max(side.stop - side.start for side in box) * grid.resolution
        if length > FURNITURE or random.random() > MOVED:
            continue
        cells = np.argwhere(labels[box] == number) + [side.start for side in box]
        data[tuple(cells.T)] = FREE
        shift = random.uniform(*SHIFT) * np.exp(2j * np.pi * random.random()) / grid.resolution
        cells = np.add(cells, [round(shift.imag), round(shift.real)]).clip(
            0, np.array(data.shape) - 1
        )
        if np.abs((grid.centres(*cells.T) @ [1, 1j])[:, None] - kept).min(initial=np.inf) > 1.0:
            data[tuple(cells.T)] = OCCUPIED
    return replace(grid, data=data)
