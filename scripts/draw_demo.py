"""Draws the README's animation: the shipped policy on the demo's patrol, at six times its speed.

./run python scripts/draw_demo.py docs/images/demo.gif
"""

import sys

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from PIL import Image

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.cli.demo import BOX
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.resources import OFFICE_MAP, OFFICE_PATROL
from kernel_sarsa_nav.core.scene_settings import SceneSettings
from kernel_sarsa_nav.evaluation.conditions import Conditions
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.formats.missions import read_mission

SPEED_UP = 6
VIEW = (-2.1, 11.1, -4.6, 4.6)  # m
WALL, ROBOT, ROUTE = "#46505a", "#6a3fb5", "#1d9a5b"
LASER, CARDBOARD, GREY = "#e5484d", "#d99a45", "#8a939c"


def draw_office(axes, grid, run):
    height, width = np.array(grid.data.shape) * grid.resolution
    extent = (grid.origin.x, grid.origin.x + width, grid.origin.y, grid.origin.y + height)
    colours = ListedColormap(["white", WALL])
    axes.imshow(grid.occupied, colours, origin="lower", extent=extent, interpolation="nearest")
    for box in run.obstacles:
        axes.add_patch(Polygon(box.outline + box.track[0, 1:], color=CARDBOARD))
        axes.text(box.track[0, 1], 0.65, "not on the map", ha="center", color=CARDBOARD, size=9)
    for visit in run.visits:
        x, y = visit.position
        axes.text(x, y - 0.75, visit.name, ha="center", color=WALL, size=10)
    axes.axis(VIEW)
    axes.axis("off")


def draw_moment(axes, run, scan):
    """The artists of one frame."""
    so_far = run.states[run.states[:, 0] < scan.time + 1e-6]
    pose = Pose(*so_far[-1, 1:4])
    routes = [route.poses for route in run.routes if route.time <= scan.time] or [so_far[:0]]
    beams = np.flatnonzero(np.isfinite(scan.ranges))[::4]
    hits = scan.ranges[beams] * np.exp(1j * (scan.angle_min + beams * scan.angle_increment))
    laser = pose.compose(Pose(*run.laser_pose))
    outline = np.transpose(pose.to_parent(*np.reshape(run.footprint, (-1, 2)).T))
    places = np.transpose([visit.position for visit in run.visits])
    fills = [ROUTE if visit.time <= scan.time else "white" for visit in run.visits]
    return [
        *axes.plot(*routes[-1][:, :2].T, color=ROUTE, lw=2),
        *axes.plot(*so_far[:, 1:3].T, color=ROBOT, lw=1, alpha=0.5),
        *axes.plot(*laser.to_parent(hits.real, hits.imag), ".", color=LASER, ms=3),
        axes.scatter(*places, s=60, c=fills, edgecolors=GREY, zorder=3),
        axes.add_patch(Polygon(outline, color=ROBOT, zorder=4)),
    ]


def main(out):
    grid = read_map(OFFICE_MAP)
    conditions = Conditions(grid=grid, extras=SceneSettings(box_at=BOX))
    run = conditions.mission_run(Policy.load(), read_mission(OFFICE_PATROL), "patrol", 200.0)
    figure = Figure(figsize=(6.6, 4.6), dpi=100)
    canvas, axes = FigureCanvasAgg(figure), figure.add_axes((0, 0, 1, 1))
    draw_office(axes, grid, run)
    frames = []
    for scan in run.scans:
        artists = draw_moment(axes, run, scan)
        canvas.draw()
        frames.append(Image.fromarray(np.array(canvas.buffer_rgba())).convert("RGB"))
        for artist in artists:
            artist.remove()
    palette = frames[len(frames) // 2].quantize(32, method=Image.MAXCOVERAGE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.NONE) for frame in frames)
    period = 1000 * (run.scans[1].time - run.scans[0].time) / SPEED_UP
    first.save(out, save_all=True, append_images=rest, duration=period, loop=0, optimize=True)


if __name__ == "__main__":
    main(sys.argv[1])
