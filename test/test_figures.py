"""The way of a measured figure from its benchmark to the manual."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
SCRIPT = runpy.run_path(str(ROOT / "scripts" / "fill_figures.py"))
filled = SCRIPT["filled"]
FIGURES = {
    "a.speed": "2.5",
    "a.table": [["Run", "m"], ["first", "1"]],
    "b.table": [["Run", "m"], ["second", "2"]],
    "c.table": [["Run", "km"], ["third", "3"]],
}
BENCHMARK = """from benchmarks.publish import publish
publish({"speed": 2.5, "table": [("Run", "m"), ("[λ]", 1)]})
"""


@pytest.mark.parametrize("page", SCRIPT["PAGES"], ids=lambda path: path.name)
def test_page_shows_the_stored_figures(page):
    text = page.read_text("utf-8")
    assert text == filled(text, SCRIPT["stored_figures"]()), "./run python scripts/fill_figures.py"


def test_a_figure_is_renewed_in_its_sentence():
    page = "At <!--a.speed-->9<!--/--> m/s, or <!--a.speed--><!--/-->."
    assert (
        filled(page, FIGURES) == "At <!--a.speed-->2.5<!--/--> m/s, or <!--a.speed-->2.5<!--/-->."
    )


def test_tables_are_joined():
    marker, table = (
        "<!--a.table b.table-->",
        "| Run | m |\n|---|---|\n| first | 1 |\n| second | 2 |",
    )
    assert filled(f"{marker}\n| old |\n<!--/-->", FIGURES) == f"{marker}\n\n{table}\n\n<!--/-->"


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ("At <!--a.sped-->1<!--/-->", "a.sped--> names no figure"),
        ("At 1<!--/-->", "names no figure"),
        ("At <!--a.speed-->1, or <!--a.speed-->1<!--/-->", "lacks its"),
        ("At\n<!--a.speed-->1<!--/-->", "starts a line"),
        ("<!--a.table c.table--><!--/-->", "must all have the headers"),
    ],
)
def test_a_bad_marker_is_refused(page, cause):
    with pytest.raises(ValueError, match=cause):
        filled(page, FIGURES)


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_only_a_run_with_the_default_settings_reaches_the_manual(tmp_path):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    for file in ("__init__.py", "publish.py", "tables.py", "../scripts/fill_figures.py"):
        (tmp_path / "benchmarks" / file).resolve().parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / "benchmarks" / file, tmp_path / "benchmarks" / file)
    (tmp_path / "benchmarks/figures").mkdir()
    (tmp_path / "benchmarks/sprint.py").write_text(BENCHMARK, "utf-8")
    (page := tmp_path / "README.md").write_text("At <!--sprint.speed-->9<!--/--> m/s")
    run("git", "init")
    author = "-c", "user.name=test", "-c", "user.email=test@example.org"
    run("git", *author, "commit", "--allow-empty", "--no-gpg-sign", "-m", "Start")
    sprint = sys.executable, "-m", "benchmarks.sprint"
    file = tmp_path / "benchmarks/figures/sprint.json"

    for arguments in (["--smoke"], ["--jobs", "2", "--runs", "5"], ["other_data"]):
        assert "speed = 2.5" in run(*sprint, *arguments)
        assert not file.exists()
    run(*sprint, "--jobs", "2")
    assert json.loads(file.read_text("utf-8")) == {
        "command": "python benchmarks/sprint.py --jobs 2",
        "commit": run("git", "rev-parse", "--short", "HEAD"),
        "figures": {"speed": "2.5", "table": [["Run", "m"], ["[λ]", "1"]]},
    }
    run(sys.executable, "scripts/fill_figures.py")
    assert page.read_text() == "At <!--sprint.speed-->2.5<!--/--> m/s"
