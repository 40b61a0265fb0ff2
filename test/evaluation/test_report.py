import base64
import re
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.run import Stop
from kernel_sarsa_nav.evaluation.baselines import PurePursuit
from kernel_sarsa_nav.evaluation.drive import drive
from kernel_sarsa_nav.evaluation.report import page, write_report
from kernel_sarsa_nav.evaluation.report.policy_figures import value_figures
from kernel_sarsa_nav.evaluation.report.run_figures import WALL_SHADE, path_figure
from kernel_sarsa_nav.evaluation.section import Section
from kernel_sarsa_nav.formats.maps import read_map
from kernel_sarsa_nav.learning.expansion import KernelExpansion
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.task.navigation_task import NavigationTask
from kernel_sarsa_nav.task.observation import Observation
from kernel_sarsa_nav.task.policy import Policy

CORNER = np.array([[0.0, 0.0], [2.0, 0.0], [2.0, 1.5]])
DESCRIPTION = "image: floor.pgm\nresolution: 0.5\norigin: [1.0, -1.0, 0.0]\n"


@pytest.fixture(scope="module")
def run():
    return drive(PurePursuit(Limits()), BuiltinBase(), CORNER, Limits(), "corner", "pure_pursuit")


@pytest.fixture
def floor(tmp_path):
    """Three by two cells: a wall at the top left, unknown at the top right."""
    Image.fromarray(np.array([[0, 254, 205], [254] * 3], np.uint8)).save(tmp_path / "floor.pgm")

    def describe(text=DESCRIPTION):
        (tmp_path / "floor.yaml").write_text(text)
        return tmp_path / "floor.yaml"

    return describe


def test_the_report_is_whole_in_one_file_and_keeps_text_as_text(tmp_path, run, floor):
    odd = "<script>$x^$ & co"
    runs = [replace(run, name=odd, stops=(Stop(2.0, odd),))]
    sections = [Section(odd, odd, [(odd, odd)])]
    write_report(tmp_path / "a.html", runs, Policy.load(), floor(), odd, sections=sections)
    html = (tmp_path / "a.html").read_text()
    assert html.count("<script") == 2  # the player and its data
    assert html.count("&lt;script&gt;$x^$ &amp; co") == 9
    sources = re.findall(r'(?:src|href)="([^#"][^"]*)"', html)
    assert len(sources) == 8  # path, time, and three each of the learning curve and the values
    assert all(source.startswith("data:image/svg+xml;base64,") for source in sources)
    assert b"<image" in base64.b64decode(sources[0].partition(",")[2])


def test_samples_are_drawn_in_the_slice_of_their_own_kind():
    """A goal may lie as good as at the lookahead, and is still no waypoint on a plan."""
    task = NavigationTask()
    d, v = task.settings.lookahead, task.top[0]
    states = [(d, 0.3, v, 0.2, True), (d, 0.8, 0.0, 0.0), (1.2, 0.0, v, 0.0)]
    samples = np.array([task.points(Observation(*state))[0] for state in states])  # no acceleration
    policy = Policy(KernelExpansion(samples, np.ones((3, 1)), task.widths), task)
    slices = [figure.axes[0] for figure, _ in value_figures(policy)]
    dots = np.concatenate([axes.lines[0].get_xydata() for axes in slices])
    ahead = 1.2 - v * task.settings.goal_horizon
    assert dots == pytest.approx(np.array([[0.3, 0.2], [0.8, d], [0.0, ahead]]), abs=1e-6)


def test_of_many_plans_the_worst_are_drawn(tmp_path, run, monkeypatch):
    monkeypatch.setattr(page, "MAX_PLANS_DRAWN", 1)
    stuck = replace(run, name="stuck", states=run.states[:1], commands=run.commands[:0])
    fine = replace(run, name="fine", stops=(Stop(1.0, "a stop of a run that is not drawn"),))
    write_report(tmp_path / "a.html", [run, stuck, fine])
    html = (tmp_path / "a.html").read_text()
    assert re.findall("<h3>(.*)</h3>", html) == ["stuck"]
    assert "a stop of a run that is not drawn" in html


@pytest.mark.parametrize(("yaw", "wall"), [(0.0, (1.25, -0.25)), (1.5708, (0.25, -0.75))])
def test_a_wall_is_drawn_where_the_map_puts_it(run, floor, yaw, wall):
    backdrop = read_map(floor(DESCRIPTION.replace("0.0]", f"{yaw}]")))
    canvas = FigureCanvasAgg(figure := path_figure([run], backdrop))
    canvas.draw()
    column, row = figure.axes[0].transData.transform(wall).astype(int)
    assert np.asarray(canvas.buffer_rgba())[-row, column, 0] == pytest.approx(WALL_SHADE, abs=2)
