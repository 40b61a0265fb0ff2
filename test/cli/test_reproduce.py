import json
from pathlib import Path

import pytest
from PIL import Image

from kernel_sarsa_nav.cli.main import main
from kernel_sarsa_nav.experiments.papers import kernel_sarsa, methods, sparse_svr, svr_sinc


@pytest.fixture
def reproduce(tmp_path, monkeypatch, capsys):
    """Every experiment, but far too briefly to learn anything."""
    two, one = dict.fromkeys(methods.TASKS, 2), dict.fromkeys(methods.TASKS, 1)
    monkeypatch.setattr(kernel_sarsa, "QUICK", kernel_sarsa.Scale(2, two, one, False, (0, 1), 200))
    monkeypatch.setattr(methods, "FROZEN_EPISODES", 1)
    trials = dict.fromkeys(sparse_svr.QUICK.grid_trials, 2)
    monkeypatch.setattr(sparse_svr, "QUICK", sparse_svr.SvrScale(2, trials, 2, 2, 2))
    monkeypatch.setattr(svr_sinc, "EXAMPLES", 20)
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(["reproduce", *words]), *capsys.readouterr())


@pytest.mark.parametrize(
    ("paper", "figures", "too_brief"),
    [
        ("kernel-sarsa", 4, "Fig. 4: the robot follows both paths (Table 1)"),
        ("sparse-svr", 3, "Table 1: dictionary sizes"),
    ],
)
def test_it_writes_figures_and_claims_and_says_which_fail(reproduce, paper, figures, too_brief):
    status, out, _ = reproduce(paper, "--quick", "--jobs", "1", "--json")
    document, folder = json.loads(out), Path(f"reproduce-{paper}-quick")
    verdicts = {claim["claim"]: claim["holds"] for claim in document["claims"]}
    assert status == 0
    assert len(verdicts) == len(document["claims"]) >= 6
    assert all(isinstance(holds, bool) for holds in verdicts.values())
    assert not verdicts[too_brief]
    assert any(verdicts.values())
    page = (folder / "claims.md").read_text(encoding="utf-8")
    assert all(f"| {c['published']} | {c['measured']} |" in page for c in document["claims"])
    assert json.loads((folder / "results.json").read_text()) == document
    assert len(document["figures"]) == figures
    for path in document["figures"]:
        with Image.open(path) as image:
            assert image.width > 500


@pytest.mark.parametrize(
    ("words", "message"), [(("--jobs", "0"), "at least 1"), (("--out", "file/x"), "cannot write")]
)
def test_a_mistake_shows_before_the_experiments(reproduce, words, message):
    Path("file").touch()
    status, _, err = reproduce("kernel-sarsa", *words)
    assert (status, message in err) == (2, True)
