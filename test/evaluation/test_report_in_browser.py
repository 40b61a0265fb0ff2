"""The report as a real browser shows it, on a desktop and on a phone."""

from dataclasses import replace

import numpy as np
import pytest
from chromium import chromium_tab
from PIL import Image

from kernel_sarsa_nav.core.records import Scan
from kernel_sarsa_nav.core.run import Contact, ObstacleTrack, Run, Stop, Visit
from kernel_sarsa_nav.evaluation.report import write_report
from kernel_sarsa_nav.evaluation.report.page import PLOT_STYLE
from kernel_sarsa_nav.evaluation.section import Section
from kernel_sarsa_nav.task.policy import Policy

ODD = '</script><!--<script><img src=x onerror="alert(1)"> & Küche'
LONG = "/a_name_with_no_place_to_break_it" * 3
FAR = np.array([500_000.0, 5_400_000.0])  # as in UTM, where single precision is 0.5 m
SQUARE = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])
PHONE = (390, 700)
BOX, PERSON, TRACK = (168, 138, 92), (123, 82, 171), (0, 95, 95)
MADE, UNMADE = (0, 120, 79), (196, 22, 28)


def at(x, y):
    return FAR[0] + x, FAR[1] + y


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with chromium_tab(tmp_path_factory.mktemp("profile")) as opened:
        yield opened


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """A failed patrol and a good one. At 5 s the robot is 2 m north; all else is east of it."""
    folder, times = tmp_path_factory.mktemp("report"), np.arange(101) / 10
    floor = np.full((40, 40), 254, np.uint8)
    floor[:10, 20:30] = 0  # in the turned map, a pillar at (3, 3.5) from the start
    Image.fromarray(floor).save(folder / "map.png")
    origin = [*(FAR + np.array([-0.5, 6.0])).tolist(), -np.pi / 2]
    (folder / "map.yaml").write_text(f"image: map.png\nresolution: 0.1\norigin: {origin}")
    states = np.array([(t, *at(0, 0.4 * t), np.pi / 2, 0.4, 0) for t in times])
    commands = np.column_stack([times, 0.4 * (times >= 7), 0 * times])
    good = Run(ODD, "kernel_sarsa", "arrived", None, states, commands)
    good = replace(good, visits=(Visit(LONG, "arrived", 9.0, "", at(4, 1)),))
    failed = replace(
        good,
        controller=f"{LONG}.npz",
        status="failed",
        footprint=tuple(SQUARE.ravel() * 0.4),
        stops=(Stop(4.5, ODD), *(Stop(8 + n / 100, f"stop {n + 2}") for n in range(59))),
        visits=(Visit(ODD, "skipped", 9.0, ODD, at(4, 1)),),
        places=((ODD, at(4, 1)), ("store", at(4, 4))),
        visits_left=1,
        contacts=1,
        contact_log=(Contact(7.5, *at(0, 3), at_fault=True),),
        obstacles=(
            ObstacleTrack(SQUARE / 4, np.array([(0, *FAR), (10, *at(4, 0))])),
            ObstacleTrack(SQUARE / 8, np.array([(0, *at(1, 4)), (10, *at(1, 4))]), person=True),
        ),
        tracks=np.array([(t, *at(t / 2 - 1.5, 1), 0.5, 0) for t in (4.25, 4.75, 5.25)]),
        scans=(Scan(5.0, np.full(200, 2.0), -np.pi / 2 - 0.05, 0.0005, 0, 9),),
    )
    sections = [Section("Findings", rows=[("Odometry", LONG)])]
    write_report(
        folder / "a.html", [failed, good], Policy.load(), folder / "map.yaml", sections=sections
    )
    return (folder / "a.html").as_uri()


def pixels(picture, colour):
    """Those of that colour, as x + iy with y upwards."""
    rows, columns = np.nonzero((np.abs(picture - colour) <= 2).all(axis=2))
    return columns - 1j * rows


def shown(tab):
    """The chosen run, and the seconds by the slider and by the words under the picture."""
    controls = tab.value("[element('run').selectedIndex, element('time').valueAsNumber]")
    return (*controls, float(tab.texts("#now")[0][3:7]))


def test_the_first_screen_of_a_phone_tells_a_failed_patrol_from_a_good_one(tab, report):
    tab.open(report, *PHONE)
    assert tab.texts(".bad h2")[0].endswith(".npz: 0 of 2 visits made, with 1 contact")
    assert [text.split("\n") for text in tab.texts(".outcome.bad dl div")] == [
        ["Visits made", "0"],
        ["Skipped", "1"],
        ["Not reached", "1"],
        ["Contacts", "1", "1 at fault"],
        ["Longest stop", "2.5 s", "of 60, at 00:04.5"],
    ]
    assert tab.texts(".bad li") == [
        "It ended with 1 still to visit, and never came to store",
        "00:07.5 Contact: it drove into something",
        f"00:09.0 {ODD}: skipped, {ODD}",
    ]
    assert tab.texts(".good h2") == ["Kernel-SARSA(λ): 1 of 1 visits made"]
    assert tab.boxes(".outcome.bad")[0, 3] < PHONE[1]


def test_every_stop_is_listed_and_names_stay_text(tab, report):
    tab.open(f"{report}#t=5")
    assert tab.texts("#now") == [
        f"00:05.0 of 00:10.0 · x 500000.00, y 5400002.00 m · 0.40 m/s · Stop: {ODD}"
    ]
    reasons = [ODD, *(f"stop {n}" for n in range(2, 61))]
    assert tab.texts("details:last-of-type td:last-child") == reasons
    assert [text.partition("Stop: ")[2] for text in tab.texts("#events .stop")] == reasons
    assert "Goal error, of arrivals only" in tab.texts("th")


@pytest.mark.parametrize("width", [390, 800, 1120])
def test_no_table_is_cut_off_and_no_figure_is_too_small_to_read(tab, report, width):
    tab.open(report, width)
    assert tab.value("document.documentElement.scrollWidth") <= width
    assert tab.boxes("td, th, img")[:, 2].max() <= width
    cut = "[...document.querySelectorAll('td')].filter(e => e.scrollWidth > e.clientWidth).length"
    assert tab.value(cut) == 0
    scales = tab.value("[...document.images].map(e => e.width / e.naturalWidth)")
    assert len(scales) == 8
    assert min(scales) * PLOT_STYLE["font.size"] * 96 / 72 > 10  # pixels


def test_map_robot_box_person_track_and_laser_are_drawn_in_one_frame(tab, report):
    def middle(colour):
        found = pixels(picture, colour)
        return np.median(found.real) + 1j * np.median(found.imag)

    tab.open(f"{report}#t=5")
    picture = tab.picture("#scene")
    robot, laser = middle((241, 201, 170)), middle((204, 47, 138))  # stopped, so filled with orange
    metre = abs(laser - robot) / 2
    found = [(each - robot) / metre for each in (laser, *map(middle, (BOX, PERSON, (70, 70, 70))))]
    assert found == pytest.approx([2, 2 - 2j, 1 + 2j, 3 + 1.5j], abs=0.1)
    # The ring is round (1, 1) by now, and 3 s at 0.5 m/s end at (2.5, 1).
    track = (pixels(picture, TRACK) - robot) / metre
    ends = [track.real.min(), track.real.max(), np.median(track.imag)]
    assert ends == pytest.approx([0.73, 2.53, -1], abs=0.07)
    assert len(tab.texts("#key :is(.obstacle, .person, .track):not([hidden])")) == 3

    tab.open(f"{report}#t=6.5")
    assert len(pixels(tab.picture("#scene"), TRACK)) == 0
    tab.open(f"{report}#run=2")
    assert tab.texts("#key :not([hidden])") == ["Place to visit", "Visited"]


@pytest.mark.parametrize(("run", "present", "absent"), [(1, UNMADE, MADE), (2, MADE, UNMADE)])
def test_a_skipped_place_does_not_look_like_a_visited_one(tab, report, run, present, absent):
    tab.open(f"{report}#run={run}&t=9.5")
    picture = tab.picture("#scene")
    assert len(pixels(picture, present)) > len(pixels(picture, absent)) == 0


def test_a_held_slider_holds_and_the_playback_then_goes_on(tab, report):
    tab.open(report)
    tab.value("element('speed').value = 1")
    tab.click("#play")
    tab.mouse("mousePressed", "#time", 0.3)
    held = shown(tab)
    tab.frames(10)
    assert shown(tab) == held == pytest.approx((0, 3, 3), abs=0.2)
    tab.mouse("mouseReleased", "#time", 0.3)
    tab.frames()
    assert shown(tab)[1] > held[1]


def test_arrow_keys_move_by_a_second(tab, report):
    tab.open(f"{report}#t=2.5")
    tab.press("ArrowRight", 39)
    assert shown(tab) == (0, 3.5, 3.5)
    tab.value("element('time').focus()")
    for key in (("ArrowUp", 38), ("ArrowRight", 39), ("ArrowLeft", 37)):
        tab.press(*key)
    assert shown(tab) == (0, 4.5, 4.5)


def test_after_back_the_controls_agree_with_the_picture(tab, report):
    tab.open(report)
    tab.value("element('run').focus()")
    tab.press("ArrowDown", 40)
    tab.click("#time", 0.8)
    before, picture = shown(tab), tab.picture("#scene")
    assert before == pytest.approx((1, 8, 8), abs=0.2)

    tab.click(".outcome dl a")  # the longest stop, of the other run
    assert shown(tab) == (0, 4.5, 4.5)
    tab.back()
    assert shown(tab) == pytest.approx(before, abs=0.01)

    tab.click("#follow")
    tab.navigate("Page.navigate", url="about:blank")
    tab.back()
    assert shown(tab) == pytest.approx(before, abs=0.01)
    changed = (tab.picture("#scene") != picture).mean() > 0.005
    assert changed == tab.value("element('follow').checked")
