"""Draws worlds/office.png, the map of the demo's office. Its scale is in worlds/office.yaml."""

from pathlib import Path

import numpy as np
import yaml
from PIL import Image

WORLDS = Path(__file__).resolve().parents[1] / "worlds"
SIZE = (14.0, 10.0)  # m
WALL, FLOOR, OUTSIDE = 0, 254, 205  # greys, as map_saver writes them

# Rectangles: x from, x to, y from, y to, in m.
BUILDING = [(-2.1, 11.1, -4.6, 4.6)]
ROOMS = [
    (-2.0, 11.0, -1.2, 1.2),  # the hall
    (-2.0, 4.4, 1.3, 4.5),  # the meeting room
    (4.5, 11.0, 1.3, 4.5),  # the lab
    (-2.0, 3.9, -4.5, -1.3),  # desks
    (4.0, 11.0, -4.5, -1.3),  # the kitchen
]
DOORS = [
    (0.2, 1.4, 1.2, 1.3),
    (8.4, 9.6, 1.2, 1.3),
    (4.4, 4.5, 2.2, 3.4),
    (1.0, 2.1, -1.3, -1.2),
    (5.4, 6.6, -1.3, -1.2),
    (8.8, 10.0, -1.3, -1.2),
]
FURNITURE = [
    (-2.0, -1.5, -0.8, 0.8),  # the reception desk
    (-1.5, -0.5, 2.2, 3.9),  # the meeting table
    (1.6, 3.8, 4.1, 4.5),
    (5.2, 9.0, 3.9, 4.5),  # benches
    (10.3, 11.0, 1.9, 4.5),
    (5.6, 7.6, 1.3, 1.8),
    (-2.0, -1.2, -4.5, -1.9),  # desks
    (-0.6, 1.0, -4.5, -3.7),
    (1.6, 3.2, -4.5, -3.7),
    (4.0, 4.6, -4.5, -2.0),  # the kitchen's counters
    (4.6, 9.4, -4.5, -3.9),
    (7.3, 8.1, -1.8, -1.3),
]


def main():
    scale = yaml.safe_load((WORLDS / "office.yaml").read_text())
    cell, (left, bottom, _) = scale["resolution"], scale["origin"]
    image = np.full((round(SIZE[1] / cell), round(SIZE[0] / cell)), OUTSIDE, np.uint8)
    for rectangles, grey in ((BUILDING, WALL), (ROOMS + DOORS, FLOOR), (FURNITURE, WALL)):
        corners = np.round((np.array(rectangles) - (left, left, bottom, bottom)) / cell)
        for x0, x1, y0, y1 in corners.astype(int):
            image[y0:y1, x0:x1] = grey
    Image.fromarray(image[::-1]).save(WORLDS / "office.png", optimize=True)


if __name__ == "__main__":
    main()
