"""The report's playback: its data, and what a real browser makes of it."""

import base64
import html
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from kernel_sarsa_nav.core.records import Scan
from kernel_sarsa_nav.core.run import ObstacleTrack, PlannedRoute, Run, Stop, Visit
from kernel_sarsa_nav.evaluation.metrics import distances_to_line
from kernel_sarsa_nav.evaluation.report import write_report
from kernel_sarsa_nav.evaluation.report.playback import playback

ODD = '</script><!--<script><img src=x onerror="alert(1)"> & Küche'
FAR = np.array([500_000.0, 5_400_000.0])  # as in UTM, where single precision is 0.5 m
SQUARE = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])


def patrol(seconds):
    """Round a circle of 4 m among noisy returns, with a new route every 3 s and people about."""
    random = np.random.default_rng(0)
    times = np.arange(10 * seconds) / 10
    speeds = 0.5 + random.normal(0, 0.02, (len(times), 2))
    circle = FAR + 4 * np.column_stack([np.sin(times / 8), 1 - np.cos(times / 8)])
    wavy = FAR + np.column_stack([np.arange(600) / 20, np.sin(np.arange(600) / 20)])
    return Run(
        *("patrol", "kernel_sarsa", "arrived", None),
        states=np.column_stack([times, circle, times / 8, speeds]),
        commands=np.column_stack([times, speeds]),
        stops=tuple(Stop(time, "an obstacle is in the way") for time in times[::300]),
        routes=tuple(PlannedRoute(time, wavy) for time in times[::30]),
        visits=tuple(Visit("lab", "arrived", time, "", tuple(FAR)) for time in times[::300]),
        obstacles=(ObstacleTrack(SQUARE / 4, np.column_stack([times, circle[::-1]])),) * 5,
        scans=tuple(Scan(t, random.uniform(1, 9, 1040), -2.3, 0.0044, 0, 30) for t in times[::5]),
    )


def unpacked(text, kind="<f4"):
    return np.frombuffer(base64.b64decode(text), kind).reshape(-1, 2)


def test_an_hour_takes_under_ten_megabytes(tmp_path):
    write_report(tmp_path / "a.html", [patrol(3600)])
    assert (tmp_path / "a.html").stat().st_size < 9e6  # which leaves room for a map and a policy


def test_a_route_keeps_its_shape_with_far_fewer_points():
    run = patrol(2)
    line = unpacked(playback([run], None)["runs"][0]["routes"][0]["points"]).astype(float)
    assert len(line) < 300
    assert distances_to_line(run.routes[0].poses - FAR, line).max() < 0.02


def test_a_leg_one_beam_wide_is_kept_and_placed_by_the_lasers_pose():
    ranges = np.resize([np.inf, np.nan, 0.0, 30.0], 1040)
    ranges[501] = 2.0
    scan = Scan(0.0, ranges, -501 * 0.004, 0.004, 0.05, 30.0)
    run = replace(patrol(1), scans=(scan,), laser_pose=(0.3, 0.0, np.pi / 2))
    points = playback([run], None)["runs"][0]["scans"]["points"]
    assert unpacked(points, "<i2").tolist() == [[30, 200]]


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """The page and its picture at 5 s. The robot has driven 2 m north; all else is east of it."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    folder, times = tmp_path_factory.mktemp("report"), np.arange(101) / 10
    floor = np.full((40, 40), 254, np.uint8)
    floor[:10, 20:30] = 0  # in the turned map, a pillar at (3, 3.5) from the start
    Image.fromarray(floor).save(folder / "map.png")
    origin = [*(FAR + np.array([-0.5, 6.0])).tolist(), -np.pi / 2]
    (folder / "map.yaml").write_text(f"image: map.png\nresolution: 0.1\norigin: {origin}")
    states = np.array([(t, FAR[0], FAR[1] + 0.4 * t, np.pi / 2, 0.4, 0) for t in times])
    run = Run(
        *(ODD, "kernel_sarsa", "arrived", None, states, states[:, [0, 4, 5]]),
        footprint=tuple(SQUARE.ravel() * 0.4),
        stops=(Stop(4.5, ODD),),
        visits=(Visit(ODD, "skipped", 9.0, ODD, (FAR[0] + 4, FAR[1] + 1)),),
        obstacles=(ObstacleTrack(SQUARE / 4, np.array([(0, *FAR), (10, FAR[0] + 4, FAR[1])])),),
        scans=(Scan(5.0, np.full(200, 2.0), -np.pi / 2 - 0.05, 0.0005, 0, 9),),
    )
    write_report(folder / "a.html", [run], map_file=folder / "map.yaml")
    flags = "--headless --no-sandbox --disable-background-networking --virtual-time-budget=500"
    command = [chromium, *flags.split(), "--window-size=1200,900", "--dump-dom", "--screenshot"]
    command += [f"--user-data-dir={folder}/profile", f"{(folder / 'a.html').as_uri()}#t=5"]
    page = subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=200).stdout
    return page.decode(), np.asarray(Image.open(folder / "screenshot.png").convert("RGB"), int)


def test_the_browser_shows_the_moment_and_keeps_names_as_text(opened):
    page, _ = opened
    now = html.unescape(re.search(r'<p id="now">([^<]*)</p>', page)[1])
    assert now == f"00:05.0 of 00:10.0 · x 500000.00, y 5400002.00 m · 0.40 m/s · Stop: {ODD}"
    events = map(html.unescape, re.findall(r'<button class="\w+">([^<]*)</button>', page))
    assert list(events) == [f"00:04.5\u2002Stop: {ODD}", f"00:09.0\u2002{ODD}: skipped, {ODD}"]


def test_the_browser_draws_map_robot_obstacle_and_laser_in_one_frame(opened):
    def middle(*colour):
        rows, columns = np.nonzero((np.abs(opened[1][:800] - colour) <= 2).all(axis=2))  # no key
        return np.median(columns) - 1j * np.median(rows)

    robot, laser = middle(241, 201, 170), middle(204, 47, 138)  # stopped, so filled with orange
    metre = abs(laser - robot) / 2
    found = [(each - robot) / metre for each in (laser, middle(168, 138, 92), middle(70, 70, 70))]
    assert found == pytest.approx([2, 2 - 2j, 3 + 1.5j], abs=0.1)
