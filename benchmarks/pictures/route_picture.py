"""Draws docs/images/routes.png: a detour and a door, and the way out of a dead end."""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.planning.tight_places import there_and_back
from benchmarks.planning.trips import PR2
from kernel_sarsa_nav import Navigator, Policy
from kernel_sarsa_nav.core.arrays import as_complex
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.evaluation.drive import drive_to
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.planning.polyline import arc_lengths
from kernel_sarsa_nav.simulation.obstacles import Box
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.simulation.world_base import WorldBase

PICTURE = Path(__file__).resolve().parents[2] / "docs" / "images" / "routes.png"
OUTLINE_SPACING = 1.0  # m


def draw(axes, grid, states, title):
    rows, columns = grid.data.shape
    (left, bottom), (right, top) = grid.centres([-0.5, rows - 0.5], [-0.5, columns - 0.5])
    extent = left, right, bottom, top
    axes.imshow(~grid.free, cmap="Greys", vmax=2.5, origin="lower", extent=extent)
    corners = as_complex(np.reshape(PR2.guard.footprint, (-1, 2)))
    steps = np.unique(arc_lengths(states[:, 1:3]) // OUTLINE_SPACING, return_index=True)[1]
    for _, x, y, yaw, *_ in states[steps]:
        outline = complex(x, y) + corners * np.exp(1j * yaw)
        axes.fill(outline.real, outline.imag, fill=False, color="tab:blue", lw=0.6, alpha=0.6)
    backing = states[:, 4] < -0.02
    axes.plot(states[:, 1], states[:, 2], color="tab:blue", label="Driven")
    if backing.any():
        axes.plot(*states[backing, 1:3].T, color="tab:red", label="In reverse")
    axes.set(title=title, xlabel="m")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--smoke", action="store_true", help="draw a little, and save nothing")
    args = parser.parse_args()
    figure = Figure(figsize=(10, 4.2), constrained_layout=True)
    office, dead_end = figure.subplots(1, 2, gridspec_kw={"width_ratios": [1.55, 1]})

    grid, box = read_map(OFFICE_MAP), Box(3.0, -0.2)
    base = WorldBase(PR2, World(Walls(grid=grid), [box]))
    navigator = Navigator(Policy.load(None), PR2, grid)
    navigator.go_to(8.0, -3.0)
    navigator.step(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    office.plot(*navigator.route.poses.T, "--", color="black", lw=1, label="Route on the map")
    navigator = Navigator(Policy.load(None), PR2, grid)
    run = drive_to(navigator, base, Pose(), (8.0, -3.0), seconds=3 if args.smoke else 60)
    draw(office, grid, run.states, "Round a box, and through a door")
    office.fill(box.faces()[0].real, box.faces()[0].imag, "tab:orange", label="Not on the map")
    office.set(xlim=(-1, 9), ylim=(-4.3, 2))
    office.legend(loc="lower left")
    if args.smoke:
        return
    loop, _ = there_and_back("Dead end 0.9 m wide", 1, pose_error=False)
    states = loop.result("", "", "").states
    draw(dead_end, loop.base.world.walls.grid, states, "Into a 0.9 m dead end, and out")
    dead_end.set(xlim=(1.8, 8.5), ylim=(-0.3, 6), facecolor="0.71")
    dead_end.legend(loc="upper left")
    figure.savefig(PICTURE, dpi=100)


if __name__ == "__main__":
    main()
