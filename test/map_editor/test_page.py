"""The page of `ksnav map` in a real browser, and what the product reads from the files it saves."""

import math
import re
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from chromium import chromium_tab
from floor_plans import drawn

from kernel_sarsa_nav.cli.main import main
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import FREE, OCCUPIED
from kernel_sarsa_nav.formats.maps import read_map, write_map
from kernel_sarsa_nav.formats.missions import read_mission

ODD = "</script><!--<img src=x onerror=\"document.title=1\"> & 'Küche' $map: #1, {a} \\ 🚪"
# An L-shaped floor, on a map that is turned and far from the frame's origin.
ORIGIN = Pose(500_000.0, 5_400_000.0, 0.5)
FLOOR = replace(drawn((0.5, 0.5, 11.5, 4), (0.5, 4, 5, 7.5)), origin=ORIGIN)
BY_HAND = """# Night shift
laps: 0
retries: 1   # the lift is slow
waypoints:
# First the ground floor.
- name: 'Bob''s desk'   # by the window
  x: 500002.0
  y: 5400003
  wait: 2 min

  note: |
    x: not this one
- {x: 500003, y: 5400004, yaw: 1.0, wait: 5,
   note: "a, b}"}  # unnamed
- {name: 007, x: 500004.5, y: 5400004.5}
wait: 3
"""


def at(x, y):
    """In the map frame, the point that is x and y metres along the sides of the map's image."""
    return ORIGIN.to_parent(x, y)


class Editor:
    """The page as its user works it: by the mouse, the keys and the browser's files."""

    def __init__(self, tab):
        self.tab, self._saves = tab, 0

    def load(self, *flags, width=1200):
        assert main(["map", str(write_map(FLOOR, Path())), "--out=page.html", *flags]) == 0
        self.tab.value("onbeforeunload = null")
        self.tab.open(Path("page.html").resolve().as_uri(), width)

    def pointer_at(self, pixel):
        self._mouse("mouseMoved", pixel, "none")
        x, y, verdict = re.match(r"x (\S+), y (\S+) m · (.*)", *self.tab.texts("#pointer")).groups()
        return complex(float(x), float(y)), verdict

    def pixel(self, point):
        """Found from the coordinates that the page shows, with x to the right and y up."""
        self.tab.value("document.querySelector('#map').scrollIntoView({block: 'nearest'})")
        left, top, right, bottom = self.tab.boxes("#map")[0].round().tolist()
        (first, _), (last, _) = map(self.pointer_at, [(left + 2, top + 2), (right - 2, bottom - 2)])
        scale = (right - left - 4) / (last - first).real
        return left + 2 + (point[0] - first.real) * scale, top + 2 + (first.imag - point[1]) * scale

    def stroke(self, tool, *points):
        """A click at one point, or a drag through several."""
        self.tab.click(f"[value={tool}]")
        pixels = [self.pixel(point) for point in points]
        self._mouse("mousePressed", pixels[0])
        for pixel in pixels[1:]:
            self._mouse("mouseMoved", pixel)
        self._mouse("mouseReleased", pixels[-1])

    def type(self, text, number=None, name=None):
        if number:
            field = f"document.querySelector('li:nth-child({number}) [name={name}]')"
            self.tab.value(f"{field}.focus(); {field}.select()")
        self.tab.press("Backspace", 8)
        self.tab.call("Input.insertText", text=text)
        self.tab.press("Tab", 9)

    def save(self, what):
        """The downloaded files, YAML last."""
        self._saves += 1
        folder = Path(f"downloads{self._saves}").resolve()
        self.tab.call("Page.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
        self.tab.click(f"#save-{what}")
        for _ in range(3000):
            files = [*folder.glob("*.pgm"), *folder.glob("*.yaml")]
            if len(files) == 1 + (what == "mask") and not [*folder.glob("*.crdownload")]:
                return files
            time.sleep(0.02)
        raise AssertionError(self.tab.texts("#message"))

    def open(self, *files):
        """Returns what the page says."""
        self.tab.value("document.querySelector('#message').textContent = ''")
        chooser = self.tab.call("Runtime.evaluate", expression="document.querySelector('#files')")
        paths = [str(Path(file).resolve()) for file in files]
        self.tab.call("DOM.setFileInputFiles", files=paths, objectId=chooser["result"]["objectId"])
        for _ in range(3000):
            self.tab.frames(1)
            if said := self.tab.texts("#message")[0]:
                return said
        raise AssertionError("the page said nothing")

    def names(self):
        return self.tab.value("[...document.querySelectorAll('li [name=name]')].map(e => e.value)")

    def _mouse(self, kind, pixel, button="left"):
        place = {"x": pixel[0], "y": pixel[1], "button": button, "clickCount": 1}
        self.tab.call("Input.dispatchMouseEvent", type=kind, **place)


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with chromium_tab(tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture
def editor(tab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Editor(tab)


def test_the_picture_and_the_words_under_the_pointer_agree_with_the_map(editor, tab):
    editor.load()
    picture, corner = tab.picture("#map"), tab.boxes("#map")[0][:2].round()
    for point, words, colour in [
        (at(2.2, 6.1), "room to turn", (196, 232, 216)),
        (at(8.2, 6.1), "in a wall", (48, 54, 60)),
        (at(8.2, 0.65), "too close", (236, 238, 240)),
        (at(8.2, 0.93), "tight", (247, 232, 168)),
        (at(6, -0.5), "off the map", (180, 186, 192)),
    ]:
        pixel = editor.pixel(point)
        assert words in editor.pointer_at(pixel)[1]
        column, row = (pixel - corner).astype(int)
        patch = picture[row - 2 : row + 3, column - 2 : column + 3]
        assert np.median(patch, axis=(0, 1)).tolist() == list(colour)


def test_places_are_saved_as_a_mission_that_is_driven_and_opened_again(editor, tab):
    editor.load()
    editor.stroke("place", at(2, 2))
    editor.type(ODD)
    editor.stroke("place", at(4, 2), at(4, 3.5))
    editor.type("null")
    (file,) = editor.save("mission")
    first, second = read_mission(file).waypoints
    assert (first.name, first.yaw, second.name) == (ODD, None, "null")
    assert math.dist(first[1:3], at(2, 2)) + math.dist(second[1:3], at(4, 2)) < 0.06
    assert second.yaw == pytest.approx(ORIGIN.yaw + math.pi / 2, abs=0.03)
    assert main(["evaluate", "--map=map.yaml", f"--mission={file}", "--require-arrival"]) == 0

    editor.load()
    editor.open(file)
    assert editor.names() == [ODD, "null"]
    editor.load(f"--mission={file}")
    assert editor.names() == [ODD, "null"]
    assert tab.value("document.images.length + document.title") == "0Places on map.yaml"


def test_a_place_is_dragged_and_a_bad_one_is_named(editor, tab):
    editor.load()
    editor.stroke("place", at(2, 2))
    editor.stroke("place", at(2, 2), at(8, 6))
    assert tab.texts(".verdict") == ["in a wall"]
    editor.save("mission")
    assert "does not fit at place 1" in tab.texts("#message")[0]
    tab.click("#undo")
    assert tab.texts(".verdict") == ["the robot has room to turn"]


def test_an_edit_changes_nothing_else_in_a_file_that_was_written_by_hand(editor, tab):
    Path("night.yaml").write_text(BY_HAND)
    editor.load("--mission=night.yaml")
    assert editor.names() == ["Bob's desk", "", "007"]
    assert editor.save("mission")[0].read_text() == BY_HAND

    for text, *field in [("90", 1, "yaw"), ("", 2, "yaw"), ("hall", 2, "name"), ("7", 3, "x")]:
        editor.type(text, *field)
    expected = BY_HAND.replace("5400003\n", "5400003\n  yaw: 1.5708\n").replace(", yaw: 1.0", "")
    expected = expected.replace("{x:", "{name: hall, x:").replace("500004.5", "7")
    assert editor.save("mission")[0].read_text() == expected

    tab.click("li:nth-child(1) [name=down]")
    tab.click("li:nth-child(3) [name=remove]")
    tab.click("#add")
    mission = read_mission(editor.save("mission")[0])
    waits = [(place.name, place.wait) for place in mission.waypoints]
    assert waits == [("hall", 5), ("Bob's desk", 120), ("place 3", 3)]


@pytest.mark.parametrize("flow", [False, None])
def test_tasks_and_the_charger_are_kept(editor, tab, flow):
    place = {"name": "lab", "x": 1.0, "y": 2.0, "task": "photo", "more": {"x": [1, 2]}}
    charger = {"x": 0.0, "y": 0.0, "below": 0.3}
    mission = {"waypoints": [place], "charger": charger, "task_timeout": 9}
    Path("night.yaml").write_text(yaml.safe_dump(mission, default_flow_style=flow))
    editor.load()
    editor.open("night.yaml")
    assert "task: photo" in tab.texts(".others")[0]
    assert tab.value("charger.others") == ["below: 0.3"]
    editor.type("5", 1, "x")
    place["x"] = 5
    assert yaml.safe_load(editor.save("mission")[0].read_text()) == mission


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", '# retries: 0\nname,x,y,yaw,wait\n"a, b",1,2,,4\nc,3,4,0,\n'),
        ("a.yaml", "waypoints:\n  - {name: a, x: 1, y: 2, yaw_deg: 90, task: photo}\n"),
        ("a.json", '{"charger": {"x": 0, "y": 1, "until": "80%"}, "waypoints": [[1, 2]]}'),
        ("a.yaml", "waypoints:\n  waypoint0:\n    pose: [1, 2, 0]\n    orientation: [0, 0, 0, 1]"),
        ("a.yaml", "laps: 2\nwaypoints:\n  - [1, 2]\n  - {x: 1e-7, y: 3}"),
    ],
)
def test_another_form_of_mission_is_converted_by_the_command_that_the_page_names(
    editor, name, text
):
    Path(name).write_text(text)
    editor.load(f"--mission={name}")
    assert "ksnav map MAP --mission FILE" in editor.open(name)
    (file,) = editor.save("mission")
    assert (file.name, read_mission(file)) == ("a_converted.yaml", read_mission(name))


def test_zones_are_saved_as_a_mask_on_the_same_floor_and_opened_again(editor, tab):
    editor.load()
    x, y = at(8, 2)
    editor.stroke("zone", (x - 1, y - 0.5), (x + 1, y + 0.5))
    for corner in [at(1, 5), at(4, 5), at(1, 7), at(1, 5)]:
        editor.stroke("zone", corner)
    files = editor.save("mask")
    mask = read_map(files[-1])
    inside = [(x - 0.9, y + 0.4), (x + 0.9, y - 0.4), at(1.2, 6.6), at(3.4, 5.2)]
    outside = [(x - 1.15, y), (x, y + 0.65), at(3, 6.2), at(1.2, 1.4)]
    assert mask.values_at(inside + outside).tolist() == [OCCUPIED] * 4 + [FREE] * 4
    assert mask.occupied.sum() * mask.resolution**2 == pytest.approx(2 + 3, rel=0.12)
    assert "too close to a keep-out" in editor.pointer_at(editor.pixel((x, y + 0.75)))[1]

    editor.load()
    assert files[0].name in editor.open(files[1])
    editor.open(files[0])
    assert np.array_equal(read_map(editor.save("mask")[-1]).data, mask.data)
    editor.stroke("erase", (x, y))
    changed = editor.save("mask")
    assert read_map(changed[-1]).values_at(inside).tolist() == [FREE] * 2 + [OCCUPIED] * 2
    assert changed[0].name != files[0].name


def test_a_mask_from_elsewhere_keeps_its_greys_and_the_map_is_not_taken_for_one(editor):
    greys = np.resize(np.arange(101, dtype=np.int8), FLOOR.data.shape)
    Path("theirs").mkdir()
    editor.load(f"--keepout={write_map(replace(FLOOR, data=greys), Path('theirs'))}")
    assert "--keepout FILE" in editor.open("map.yaml", "map.pgm")
    assert np.array_equal(read_map(editor.save("mask")[-1]).data, greys)


def test_a_phone_shows_all_of_it_and_a_zoom_keeps_the_coordinates(editor, tab):
    Path("night.yaml").write_text(BY_HAND.replace("007", "W" * 90))
    editor.load("--mission=night.yaml", width=390)
    assert tab.value("document.documentElement.scrollWidth") <= 390
    assert tab.boxes("button, input, canvas")[:, 2].max() <= 390
    tab.click("#zoom-in")
    editor.stroke("pan", at(6, 4), at(5, 3.5))
    editor.stroke("place", at(8, 2))
    assert math.dist(read_mission(editor.save("mission")[0]).positions[-1], at(8, 2)) < 0.05


@pytest.mark.parametrize("out", ["map.yaml", "map.pgm", "night.yaml"])
def test_the_page_replaces_no_other_kind_of_file(tmp_path, monkeypatch, out):
    monkeypatch.chdir(tmp_path)
    write_map(FLOOR, tmp_path)
    Path("night.yaml").write_text(BY_HAND)
    before = Path(out).read_bytes()
    assert main(["map", "map.yaml", "--out", out]) == 2
    assert Path(out).read_bytes() == before
