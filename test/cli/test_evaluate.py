import csv
import json
import subprocess
import sys

import pytest

from kernel_sarsa_nav.cli.main import main


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plan.csv").write_text("x,y,yaw\n5,5,0\n5,7,0\n7,7,1.5\n")
    return "--plan=plan.csv"


def runs_of(capsys, *flags):
    assert main(["evaluate", "--json", *flags]) == 0
    return json.loads(capsys.readouterr().out)["runs"]


def test_both_controllers_arrive_on_the_bundled_plans(capsys):
    runs = runs_of(capsys)
    assert [run["controller"] for run in runs] == ["kernel_sarsa", "pure_pursuit"] * 4
    for run in runs:
        assert run["status"] == "arrived"
        assert run["time_s"] > 20
        assert run["cross_track_rms_m"] < min(0.05, run["cross_track_max_m"])
        assert run["goal_error_m"] < 0.1
    assert min(run["learned_share"] for run in runs[::2]) >= 0.98


def test_the_plans_of_a_real_building_are_followed_within_five_centimetres(shared_data):
    plans = [f"--plan={file}" for file in (shared_data / "plans").glob("*.csv")]
    assert main(["evaluate", *plans, "--require-arrival", "--max-rms=0.05"]) == 0


def test_generated_routes_and_goals_are_named_by_their_seeds(capsys):
    runs = runs_of(capsys, "--routes=1", "--goals=1")
    assert [run["plan"] for run in runs[::2]] == ["grid_10000", "goal_10000"]


def test_the_lookahead_changes_pure_pursuit_alone(capsys, plan):
    usual, long = runs_of(capsys, plan), runs_of(capsys, plan, "--pursuit-lookahead=1.2")
    assert usual[0] == long[0]
    assert usual[1]["cross_track_max_m"] < long[1]["cross_track_max_m"]


def test_more_baselines_add_rows_and_change_none(capsys, plan):
    usual = runs_of(capsys, plan, "--goals=1")
    more = runs_of(capsys, plan, "--goals=1", "--baseline=dwpp", "--baseline=dwpp_tuned")
    assert [run["controller"] for run in more[2:4]] == ["dwpp", "dwpp_tuned"]
    assert more[:2] + more[4:6] == usual


def test_a_missed_threshold_sets_the_exit_status(capsys, plan):
    assert main(["evaluate", plan, "--max-time=1"]) == 1
    assert "time_s" in capsys.readouterr().err


def test_a_real_robots_profile_drives_without_its_laser_and_run_stop(capsys, plan):
    assert runs_of(capsys, plan, "--robot=pr2")[0]["status"] == "arrived"


def test_it_writes_a_table_a_report_and_a_bag(capsys, plan, tmp_path):
    runs = runs_of(capsys, plan, "--csv=runs.csv", "--report=report.html", "--record=bag")
    rows = csv.DictReader((tmp_path / "runs.csv").read_text().splitlines())
    assert [float(row["time_s"]) for row in rows] == [run["time_s"] for run in runs]
    assert "plan.csv" in (tmp_path / "report.html").read_text()
    assert (tmp_path / "bag" / "metadata.yaml").exists()


def test_the_files_are_written_though_nobody_reads_the_table(plan, tmp_path):
    script = "from kernel_sarsa_nav.cli.main import main; main()"
    command = [sys.executable, "-c", script, "evaluate", plan, "--csv=runs.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert "pure_pursuit" in (tmp_path / "runs.csv").read_text()


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--plan=absent.csv", "absent.csv"),
        ("--policy=plan.csv", "cannot use the policy"),
        ("--robot=r2d2", "builtin"),
        ("--world=corridor", "gazebo"),
        ("--map=map.yaml", "--report"),
        ("--pursuit-lookahead=0", "lookahead"),
        ("--goals=-1", "--goals"),
        ("--csv=plan.csv", "also an input"),
        ("--report=.", "is a folder"),
        ("--csv=out --report=out", "also another output"),
    ],
)
def test_a_mistake_gets_one_line(capsys, plan, flag, cause):
    assert main(["evaluate", plan, *flag.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_no_output_replaces_a_robot_or_a_part_of_a_bag(capsys, plan, tmp_path):
    (tmp_path / "robot.yaml").write_text("base: {delay: 0.1}")
    assert main(["evaluate", plan, "--record=run", "--csv=run/runs.csv"]) == 0
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    for command in (
        f"evaluate {plan} --robot=robot.yaml --csv=robot.yaml",
        "evaluate --plan=run --csv=run/run.db3",
        "plan run --out=run/metadata.yaml",
    ):
        assert main(command.split()) == 2
        assert "also an input" in capsys.readouterr().err
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.*")} == before


def test_a_plan_in_millimetres_is_refused_at_once(capsys, plan, tmp_path):
    (tmp_path / "plan.csv").write_text("x,y\n0,0\n80000,0\n")
    assert main(["evaluate", plan]) == 2
    assert "metres" in capsys.readouterr().err


def test_it_needs_neither_ros_nor_a_compiler(plan):
    script = (
        "import sys; sys.modules.update(rclpy=None, numba=None)\n"
        "from kernel_sarsa_nav.cli.main import main\n"
        f"sys.exit(main(['evaluate', {plan!r}]))"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
