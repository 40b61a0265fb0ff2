"""The papers' presets. test/nodes/test_svr_policy.py drives the second paper's."""

import numpy as np
import pytest

from kernel_sarsa_nav.cli.main import main
from kernel_sarsa_nav.learning.sparse_svr import SvrSarsa
from kernel_sarsa_nav.task.following import follower_for
from kernel_sarsa_nav.tracking.paper_placement import PaperPlacement
from kernel_sarsa_nav.training.loop import train_to_drive
from kernel_sarsa_nav.training.sarsa_agent import SarsaAgent


def test_the_paper_preset_drives_the_bundled_plans_behind_the_papers_follower(tmp_path):
    policy = train_to_drive(preset="paper")
    placement = follower_for(policy.navigation_task()).placement
    assert (type(placement), placement.lookahead) == (PaperPlacement, 1.0)
    policy.save(tmp_path / "paper.npz")
    assert main(["evaluate", f"--policy={tmp_path / 'paper.npz'}", "--require-arrival"]) == 0


@pytest.mark.parametrize("tube", [0.0, 0.1])
def test_a_resumed_svr_starts_from_the_values_that_it_had(tube):
    policy = train_to_drive(preset="svr", steps=1000, tube=tube)
    learner, samples = SarsaAgent.resume(policy).learner, policy.expansion.samples
    assert isinstance(learner, SvrSarsa)
    assert np.ptp(learner.values(samples)) > 1
    assert learner.values(samples + 0.1) == pytest.approx(
        policy.expansion.values(samples + 0.1), abs=1e-4
    )


@pytest.mark.parametrize(
    "change", [{"bias": True}, {"features": "unit_cube"}, {"finish_share": 0.5}]
)
def test_what_the_svr_cannot_do_is_refused(change):
    with pytest.raises(ValueError, match=f"set {next(iter(change))} to"):
        train_to_drive(preset="svr", **change)
