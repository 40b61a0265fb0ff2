import csv
import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import gymnasium as gym
import pytest

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.cli.main import main
from kernel_sarsa_nav.experiments.sweeps import workers
from kernel_sarsa_nav.experiments.sweeps.grid import read_sweep
from kernel_sarsa_nav.experiments.sweeps.results import read_scores
from kernel_sarsa_nav.simulation.environments.play import evaluate

ROOT = Path(__file__).resolve().parents[2]
GRID = """\
env: CartPole-v1
seeds: 3
episodes: 5
fixed: {steps: 4000}
grid:
  learning_rate: [3e-1, 0.001, 9]
  trace_decay: [0.5, 0.8]
"""
TRIALS = 18
KSNAV = [sys.executable, "-c", "from kernel_sarsa_nav.cli.main import main; exit(main())"]


def kept(folder):
    return {path.name: path.read_text() for path in folder.glob("trials/*.json")}


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """The folder of a whole run on all cores, with the sweep's file in it."""
    folder = tmp_path_factory.mktemp("local")
    (folder / "grid.yaml").write_text(GRID)
    subprocess.run([*KSNAV, "sweep", folder / "grid.yaml", "--out", folder], check=True)
    return folder


@pytest.fixture
def sweep(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(text, *words):
        Path("grid.yaml").write_text(text)
        return main(["sweep", "grid.yaml", *(words or ("--jobs", "1"))]), *capsys.readouterr()

    return run


@pytest.fixture
def start():
    """Starts a process, which ends with the test."""
    with ExitStack() as stack:

        def started(*command, **options):
            process = stack.enter_context(subprocess.Popen(command, **options))
            stack.callback(process.kill)
            return process

        yield started


@pytest.fixture
def scheduler(start, tmp_path):
    """A real Dask scheduler on loopback: its process and its address."""
    pytest.importorskip("distributed")
    file = tmp_path / "scheduler.json"
    options = "--host 127.0.0.1 --port 0 --no-dashboard --dashboard-address 127.0.0.1:0"
    process = start(
        sys.executable, "-m", "dask", "scheduler", *options.split(), "--scheduler-file", file
    )

    def address():
        with suppress(OSError, ValueError):
            return json.loads(file.read_text())["address"]

    return process, wait_for(address)


def test_the_ranking_puts_learning_first_and_divergence_last(local):
    rows = list(csv.DictReader((local / "results.csv").read_text().splitlines()))
    assert (len(kept(local)), len(rows)) == (TRIALS, 6)
    returns = [float(row["return"]) for row in rows[:4]]
    assert returns == sorted(returns, reverse=True)
    assert [(row["learning_rate"], row["diverged"], row["return"]) for row in rows[4:]] == [
        ("9.0", "3", "")
    ] * 2


def test_the_printed_command_trains_the_winning_trial(sweep, local):
    status, _, err = sweep(GRID, "--out", str(local))
    assert status == 0
    assert main([*shlex.split(err.splitlines()[-1])[1:], "--seed", "2"]) == 0
    policy = Policy.load("policy.npz")
    (scores,) = (
        trial["scores"]
        for trial in map(json.loads, kept(local).values())
        if trial["seed"] == 2 and trial["settings"].items() <= policy.training["settings"].items()
    )
    assert evaluate(policy, gym.make("CartPole-v1"), 5, first_seed=0).mean() == scores["return"]


def test_ctrl_c_keeps_finished_trials_and_the_sweep_resumes(sweep, start, local, tmp_path):
    folder, command = tmp_path / "out", [*KSNAV, "sweep", local / "grid.yaml", "--jobs", "1"]
    process = start(
        *command,
        *("--out", folder),
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_for(lambda: len(kept(folder)) >= 2)
    process.send_signal(signal.SIGINT)
    assert "trials are kept" in process.communicate()[1]
    before = {path: path.stat().st_ino for path in folder.glob("trials/*.json")}
    assert (process.returncode, 2 <= len(before) < TRIALS) == (130, True)

    _, out, _ = sweep(GRID, "--out", str(folder), "--jobs", "1", "--json")
    assert json.loads(out)["reused"] == len(before)
    assert all(path.stat().st_ino == inode for path, inode in before.items())
    assert kept(folder) == kept(local)


def test_a_cluster_that_loses_a_worker_gives_the_local_results(start, scheduler, local, tmp_path):
    from distributed import Client

    address, folder = scheduler[1], tmp_path / "out"
    options = (
        "--host 127.0.0.1 --nthreads 1 --no-nanny --no-dashboard --dashboard-address 127.0.0.1:0"
    )
    victim, _ = (
        start(sys.executable, "-m", "dask", "worker", address, *options.split(), "--name", name)
        for name in ("victim", "survivor")
    )
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=240)
        (place,) = (worker for worker, pid in client.run(os.getpid).items() if pid == victim.pid)
        run = start(*KSNAV, "sweep", local / "grid.yaml", "--out", folder, "--scheduler", address)
        wait_for(lambda: kept(folder) and client.processing()[place])
        victim.kill()
        assert len(kept(folder)) < TRIALS
        assert run.wait(timeout=240) == 0
        assert len(client.nthreads()) == 1
    assert kept(folder) == kept(local)
    for name in ("results.csv", "best.yaml"):
        assert (folder / name).read_bytes() == (local / name).read_bytes()


def test_losing_the_scheduler_ends_the_sweep_with_a_reason(start, scheduler, local, tmp_path):
    process, address = scheduler
    command = [*KSNAV, "sweep", local / "grid.yaml", "--out", tmp_path, "--scheduler", address]
    run = start(*command, stderr=subprocess.PIPE, text=True)
    assert any("waiting for one" in line for line in run.stderr)
    process.kill()
    assert run.wait(timeout=240) == 2
    assert run.stderr.read().splitlines()[-1].startswith("ksnav: lost the scheduler")


def test_an_address_with_no_scheduler_is_one_line(sweep, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "CONNECT_TIMEOUT", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        status, _, err = sweep(GRID, "--scheduler", f"tcp://127.0.0.1:{closed.getsockname()[1]}")
    assert status == 2
    assert err.splitlines()[-1].startswith("ksnav: no Dask scheduler answers at")


def test_an_edited_file_reuses_only_the_trials_that_are_the_same(sweep):
    text = "env: CartPole-v1\nseeds: 1\nepisodes: {}\nfixed: {{steps: {}}}\ngrid: {{width: {}}}"
    edits = [(1, 50, [1, 2]), (1, 50, [2.0, 3, 1]), (1, 60, [1]), (2, 50, [1])]
    outputs = [sweep(text.format(*edit), "--jobs", "1", "--json")[1] for edit in edits]
    assert [json.loads(out)["reused"] for out in outputs] == [0, 2, 0, 0]


def test_when_every_trial_diverges_there_are_no_best_settings(sweep):
    assert sweep("env: MountainCar-v0\nseeds: 1\ngrid: {steps: [10]}\nepisodes: 1")[0] == 0
    status, _, err = sweep("env: MountainCar-v0\nseeds: 1\ngrid: {learning_rate: [9]}")
    assert (status, Path("sweep-grid/best.yaml").exists()) == (1, False)
    assert "Every trial diverged" in err


def test_a_driving_sweep_uses_a_robot_file_beside_it(sweep):
    Path("slow.yaml").write_text("limits: {max_linear_velocity: 0.3}")
    text = "robot: slow.yaml\npreset: paper\nseeds: 1\nepisodes: 1\ngrid: {steps: [200, 300]}"
    status, out, err = sweep(text)
    assert (status, "mean_rms_m" in out) == (0, True)
    assert main(shlex.split(err.splitlines()[-1])[1:]) == 0
    policy = Policy.load("policy.npz")
    assert (policy.training["preset"], policy.task.limits.max_linear_velocity) == ("paper", 0.3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gird: {budget: [1]}", "unknown key 'gird'"),
        ("grid: {lambda: [1]}", "unknown setting 'lambda'"),
        ("grid: {trace_decay: [0.5, 2]}", "trace_decay must be from 0 to 1"),
        ("grid: {trace_decay: 0.5}", "needs a list"),
        ("grid: {learning_rate: [0,1, 0,2]}", "lists 0.0 twice"),
        ("grid: [1]", "grid must hold"),
        ("grid:", "nothing varies"),
        ("grid: {budget: [1]}\nfixed: {budget: 2}", "both fixed and grid"),
        ("grid: {budget: [1]}\nseeds: [1, 1]", "seeds lists 1 twice"),
        ("grid: {budget: [1]}\nseeds: []", "seeds must be"),
        ("grid: {budget: [1, 2]}\nseeds: 60000", "120,000 trials exceed"),
        ("grid: {budget: [1]}\nrank_by: return", "rank_by must be one of mean_rms_m"),
        ("grid: {budget: [1]}\nenv: Pendulum-v1", "needs Discrete"),
        ("grid: {budget: [1]}\nenv: CartPole-v1\nrobot: pr2", "without a robot"),
        ("grid: {budget: [1]}\nrobot: gazebo", "built-in base"),
        ("grid: {budget: [1]}\npreset: best", "no preset"),
    ],
)
def test_a_mistake_in_the_file_is_one_line_before_anything_runs(sweep, text, message):
    status, _, err = sweep(text)
    assert (status, err.count("\n"), Path("sweep-grid").exists()) == (2, 1, False)
    assert message in err


@pytest.mark.parametrize(("name", "candidates"), [("paper", 2112), ("driving", 4)])
def test_the_examples_are_valid(name, candidates):
    assert len(read_sweep(ROOT / "examples" / f"{name}_sweep.yaml").candidates) == candidates


def test_a_trial_file_of_version_1_still_reads_and_others_are_refused(tmp_path):
    sample, path = Path(__file__).parent / "data" / "trial_v1.json", tmp_path / "trial.json"
    assert read_scores(sample) == json.loads(sample.read_text())["scores"]
    newer = sample.read_text().replace('"version": 1', '"version": 2')
    for text, message in ((newer, "newer format"), (newer[:40], "delete it"), ("[]", "delete it")):
        path.write_text(text)
        with pytest.raises(ValueError, match=message):
            read_scores(path)
