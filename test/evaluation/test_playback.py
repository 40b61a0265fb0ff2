"""The data of the report's playback. test_report_in_browser.py has what a browser makes of it."""

import base64
from dataclasses import replace

import numpy as np

from kernel_sarsa_nav.core.records import Scan
from kernel_sarsa_nav.core.run import ObstacleTrack, PlannedRoute, Run, Stop, Visit
from kernel_sarsa_nav.evaluation.metrics import distances_to_line
from kernel_sarsa_nav.evaluation.report import write_report
from kernel_sarsa_nav.evaluation.report.playback import playback
from kernel_sarsa_nav.simulation.obstacle_log import ObstacleLog
from kernel_sarsa_nav.simulation.obstacles import Box, Disc
from kernel_sarsa_nav.simulation.people import Person
from kernel_sarsa_nav.simulation.world import World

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
        tracks=np.column_stack([times, circle, speeds]).repeat(3, axis=0),
        scans=tuple(Scan(t, random.uniform(1, 9, 1040), -2.3, 0.0044, 0, 30) for t in times[::5]),
    )


def unpacked(text, kind="<f4", width=2):
    return np.frombuffer(base64.b64decode(text), kind).reshape(-1, width)


def test_an_hour_takes_under_ten_megabytes(tmp_path):
    write_report(tmp_path / "a.html", [patrol(3600)])
    assert (tmp_path / "a.html").stat().st_size < 9.5e6  # which leaves room for a map and a policy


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


def test_eight_hours_of_tracks_are_thinned_by_whole_moments():
    times = np.arange(8 * 7200).repeat(5) / 2
    rows = np.column_stack([times, np.tile([*FAR, 1.0, 0.0], (len(times), 1))])
    tracks = playback([replace(patrol(1), tracks=rows)], None)["runs"][0]["tracks"]
    moments, people = np.unique(unpacked(tracks["rows"], width=5)[:, 0], return_counts=True)
    assert len(tracks["rows"]) < 1.4e6
    assert (set(people), set(np.diff(moments))) == ({5}, {tracks["period"]})
    assert moments[-1] >= times[-1] - tracks["period"]


def test_a_box_that_is_put_down_elsewhere_keeps_every_stay_among_many_people():
    stays = np.column_stack([np.arange(40), np.arange(40) // 2, np.zeros(40)])
    walk = np.column_stack([np.arange(60_000), np.zeros((60_000, 2))])
    things = (ObstacleTrack(SQUARE, stays), *[ObstacleTrack(SQUARE, walk, person=True)] * 3)
    packed = playback([replace(patrol(1), obstacles=things)], None)["runs"][0]["obstacles"]
    assert [len(unpacked(each["track"], width=3)) for each in packed] == [40, *[13_320] * 3]


def test_the_log_tells_people_from_other_things():
    log = ObstacleLog(World(obstacles=[Box(1, 1), Disc(2, 2), Person([[0, 3], [4, 3]])]))
    log.sample(0.0)
    assert [each.person for each in log.tracks()] == [False, False, True]
