import math
from dataclasses import replace

import numpy as np
import pytest
from recordings import (
    CORNER,
    STAMP,
    command,
    driven,
    header,
    make,
    odometry,
    plan,
    save,
    straight,
    transform,
)

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.interface import Interface
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.robot import Robot, load_robot
from kernel_sarsa_nav.core.run import Stop
from kernel_sarsa_nav.evaluation.baselines import PurePursuit
from kernel_sarsa_nav.evaluation.drive import drive
from kernel_sarsa_nav.evaluation.metrics import score
from kernel_sarsa_nav.evaluation.replay.analysis import replay
from kernel_sarsa_nav.evaluation.replay.summary import findings, with_all_stops
from kernel_sarsa_nav.formats.bags import topics, write_bag
from kernel_sarsa_nav.formats.plans import PlanFile, read_plan
from kernel_sarsa_nav.navigator import Navigator
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.task.policy import Policy

LINE = [[0, 0], [4, 0]]


@pytest.fixture(scope="module")
def policy():
    return Policy.load()


@pytest.fixture
def found(tmp_path):
    def find(messages, policy=None, robot=None, storage="sqlite3", **options):
        bag = save(tmp_path / ("a.bag" if storage == "ros1" else "a"), messages, storage)
        return findings(replay(bag, robot or Robot(), policy, **options), Limits())

    return find


def standing(start, seconds, x, y=0.0):
    return [odometry(start + n / 20, x, y) for n in range(1, round(seconds * 20) + 1)]


def test_figures_of_a_drive_beside_its_plan(found):
    result = found([plan(0, LINE), *straight(8, y=0.05), *standing(8, 2, 4.0, 0.05)])
    (run,) = result["runs"]
    assert run["status"] == "arrived"
    figures = ("time_s", "distance_m", "cross_track_rms_m", "cross_track_max_m", "goal_error_m")
    assert [run[name] for name in figures] == pytest.approx([8.1, 4, 0.05, 0.05, 0.05], abs=1e-6)
    assert result["odometry"]["rate_hz"] == pytest.approx(20)
    assert result["odometry"]["max_linear_acceleration_m_s2"] == pytest.approx(1.0)


def test_without_a_plan_there_are_only_the_figures_that_need_none(found, policy):
    result = found(straight(), policy)
    assert [(run["status"], run["cross_track_rms_m"]) for run in result["runs"]] == [
        ("no_plan", None)
    ]
    assert (result["policy"], result["commands"]) == (None, None)


def test_a_plan_file_takes_the_place_of_the_bags(found):
    result = found([plan(0, LINE), *straight()], plan=PlanFile(np.array([[0, 0.2], [2, 0.2]])))
    assert result["runs"][0]["cross_track_rms_m"] == pytest.approx(0.2)


def test_each_moment_is_scored_against_the_plan_then_in_force(found):
    plans = [plan(0, LINE), plan(4, [[2, 0.3], [6, 0.3]])]
    (run,) = found([*plans, *straight(7.9)])["runs"]
    assert run["cross_track_max_m"] == pytest.approx(0.3)
    assert run["cross_track_rms_m"] == pytest.approx(0.3 / math.sqrt(2))


def test_a_plan_sent_every_second_even_after_arrival_is_one_run(found):
    plans = [plan(time, LINE) for time in range(14)]
    runs = found([*plans, *straight(8), *standing(8, 6, 4.0)])["runs"]
    assert [run["status"] for run in runs] == ["arrived"]


def test_a_plan_repeated_after_arrival_does_not_send_the_policy_back(found, policy):
    messages = driven(Navigator(policy))
    end, last = next(item[::2] for item in reversed(messages) if item[1] == "/odom")
    rest = standing(end, 4, last.pose.pose.position.x, last.pose.pose.position.y)
    rest += [command(time, 0.0) for time, _, _ in rest]
    result = found(messages + rest + [plan(t, CORNER) for t in range(1, int(end) + 4)], policy)
    assert (len(result["runs"]), result["policy"]["identical"]) == (1, 1.0)


def test_a_twist_that_is_always_zero_is_noted(found):
    result = found([plan(0, LINE), *(odometry(n / 20, n / 40) for n in range(60))])
    assert "twist does not match its pose" in result["notes"][0]


def test_a_new_goal_after_a_rest_is_a_new_run(found):
    first = [plan(0, LINE), *straight(7.6), *standing(7.6, 2.35, 3.8)]
    second = [plan(9.9, [[3.8, 0], [5.8, 0]]), *straight(4, 10, 3.8), *standing(14, 1, 5.8)]
    runs = found(first + second)["runs"]
    assert [run["status"] for run in runs] == ["not_arrived", "arrived"]
    assert [run["goal_error_m"] for run in runs] == pytest.approx([0.2, 0.0], abs=1e-9)


def test_driving_away_after_arrival_is_not_part_of_the_run(found):
    messages = [plan(0, LINE), *straight(8), *standing(8, 1.95, 4.0), *straight(4, 10, 4.0)]
    (run,) = found(messages)["runs"]
    assert (run["status"], run["goal_error_m"]) == ("arrived", 0.0)


@pytest.mark.parametrize("plans", [[], [plan(0, LINE)], [plan(0, LINE), plan(10.5, LINE)]])
def test_a_robot_that_is_put_back_begins_a_new_run(found, plans):
    lap = [*straight(8), *standing(8, 1.95, 4.0)]
    again = [odometry(10, 0.0), *standing(10, 0.95, 0.0), *straight(8, 11), *standing(19, 2, 4.0)]
    result = found(plans + lap + again)
    assert [run["distance_m"] for run in result["runs"]] == pytest.approx([4, 4])
    assert result["odometry"]["distance_m"] == pytest.approx(8)


def test_an_empty_path_ends_the_run(found):
    (run,) = found([plan(0, LINE), plan(2.01, []), *straight(8)])["runs"]
    assert (run["status"], run["distance_m"]) == ("not_arrived", pytest.approx(1.0))


@pytest.mark.parametrize("storage", ["ros1", "mcap"])
def test_a_plan_in_map_follows_localisation_though_the_odometry_frame_is_not_in_tf(found, storage):
    messages = [plan(0, [[10, 20], [10, 24]], "map"), *straight(7.9)]
    for time in np.arange(80) / 10:
        correction = (10.0 + 0.1 * (time >= 4), 20.0, math.pi / 2)
        messages.append(transform(time, "map", "odom_combined", correction))
        messages.append(transform(time, "odom_combined", "base_footprint", (time / 2, 0, 0)))
    (run,) = found(messages, storage=storage)["runs"]
    assert run["cross_track_max_m"] == pytest.approx(0.1)
    assert run["cross_track_rms_m"] == pytest.approx(0.1 / math.sqrt(2))


@pytest.mark.parametrize(("localised", "end"), [(True, 12), (False, 2)])
def test_a_run_without_a_plan_is_put_on_the_map_or_a_note_says_not(tmp_path, localised, end):
    corrections = [transform(n / 2, "map", "odom", (10, 0, 0)) for n in range(1, 9) if localised]
    result = replay(save(tmp_path / "a", straight() + corrections), Robot(), None, on_map=True)
    assert result.runs[0].states[-1, 1] == pytest.approx(end)
    assert ["'odom'" in note for note in result.notes] == ([] if localised else [True])


def test_a_plan_in_an_unknown_frame_is_named_and_not_used(found):
    result = found([plan(0, LINE, "map"), *straight()])
    assert result["runs"][0]["status"] == "no_plan"
    assert "'map'" in result["notes"][0]


def test_a_plan_file_in_an_unknown_frame_is_refused(found):
    with pytest.raises(InputError, match="'map'"):
        found(straight(), plan=PlanFile(np.array(LINE, float), "map"))


def test_a_plan_that_is_not_finite_leaves_the_running_one_alone(found):
    result = found([plan(0, LINE), plan(1, [[0, math.nan], [9, 9]]), *straight()])
    assert [run["cross_track_max_m"] for run in result["runs"]] == pytest.approx([0], abs=1e-9)
    assert "not finite" in result["notes"][0]


def test_gaps_are_counted_but_not_silence_after_a_stop(found):
    times = [time for time in np.arange(80) / 20 if not 1 < time < 1.5]
    commands = [command(time, 0.5) for time in times] + [command(4, 0.0), command(9, 0.0)]
    result = found([*straight(2), *straight(2, 3, 1.5), *commands])
    for stream, longest in (("odometry", 1.0), ("commands", 0.5)):
        figures = [result[stream][name] for name in ("rate_hz", "gaps", "longest_gap_s")]
        assert figures == pytest.approx([20, 1, longest])


@pytest.mark.parametrize(("acceleration", "breached"), [(1.0, False), (1.9, True)])
def test_breaches_of_a_20_hz_controller(found, acceleration, breached):
    ramp = [command(t, 0.0, min(acceleration * t, 1.8) - 0.9) for t in np.arange(60) / 20]
    breaches = found(straight() + ramp)["commands"]["breaches"]
    assert (breaches.pop("max_angular_acceleration") > 0) == breached
    assert not any(breaches.values())


@pytest.mark.parametrize("stamped", [False, True])
def test_our_own_recording_reproduces_its_commands_and_figures(tmp_path, policy, stamped):
    plans = [CORNER, np.array([[0, 0, 0], [1, 1, 0.0]]), np.array([[1.0, -1.0]]), CORNER]
    runs = [drive(Navigator(policy), BuiltinBase(), poses, Limits()) for poses in plans]
    write_bag(tmp_path / "a", runs, Interface(stamped_commands=stamped))
    result = findings(replay(tmp_path / "a", Robot(), policy), Limits())
    assert (result["policy"]["identical"], result["policy"]["coverage"]) == (1.0, 1.0)
    for row, run in zip(result["runs"], runs, strict=True):
        expected = score(run, Limits())
        assert (row["status"], row["guard_stops"]) == ("arrived", 0)
        assert (row["time_s"], row["cross_track_rms_m"]) == pytest.approx(
            (expected.time_s, expected.cross_track_rms_m)
        )
    assert result["policy"]["guard_stops"] == 0
    assert not any(result["commands"]["breaches"].values())


def test_a_recording_is_never_overwritten(tmp_path):
    with pytest.raises(InputError, match="exists already"):
        write_bag(tmp_path, [])


def test_ticks_are_found_in_fast_odometry_with_repeated_commands(found, policy):
    messages = [*standing(-1, 0.9, 0.0), odometry(-0.03, 0.0), *driven(Navigator(policy))]
    result = found([(time + 1, *rest) for time, *rest in messages], policy)["policy"]
    assert result["ticks_compared"] > 60
    assert result["identical"] == 1.0


def test_commands_that_a_busy_recorder_got_late_are_timed_by_the_learners_record(found, policy):
    messages, random, arrived = [], np.random.default_rng(0), 0.0
    for time, topic, message in driven(Navigator(policy)):
        if topic == "/cmd_vel":
            tick = math.floor(time * 10) / 10
            values = {
                "time": STAMP + tick,
                "linear": message.linear.x,
                "angular": message.angular.z,
            }
            pairs = [make("diagnostic_msgs/msg/KeyValue", k, repr(v)) for k, v in values.items()]
            status = ("stopped", "an obstacle") if tick == 2 else ("following", "")
            messages.append((time, "/decision", make(topics.STATUS, 0, *status, "", pairs)))
            time = arrived = max(arrived + 1e-4, time + random.uniform(0, 0.25))
        messages.append((time, topic, message))
    result = found(messages, policy)
    assert result["policy"]["identical"] == 1.0
    assert result["fit"]["base"]["delay"] == pytest.approx(0.1, abs=0.02)
    assert result["recorded_stops"] == [{"time_s": pytest.approx(2), "reason": "an obstacle"}]


def test_another_controller_does_not_agree(found, policy):
    result = found(driven(PurePursuit(Limits())), policy)["policy"]
    assert result["identical"] < result["agreement"] < 0.9
    assert result["angular_rms_rad_s"] > 0.005


def test_states_far_from_every_sample_are_not_covered(found, policy):
    expansion = replace(policy.expansion, samples=policy.expansion.samples + 50)
    result = found([plan(0, LINE), *straight()], replace(policy, expansion=expansion))["policy"]
    assert result["coverage"] == 0
    assert "no sample" in result["stops"][0]["reason"]


def test_the_guard_would_have_stopped_for_a_gap_and_for_leaving_the_plan(found, policy):
    veering = [odometry(3 + t, 1.5, t / 2, math.pi / 2, 0.5) for t in np.arange(40) / 20]
    stops = found([plan(0, LINE), *straight(2), *veering], policy)["policy"]["stops"]
    assert "no fresh odometry" in stops[0]["reason"]
    assert "from the plan" in stops[-1]["reason"]
    assert stops[-1]["time_s"] == pytest.approx(4.6, abs=0.11)
    assert len(stops) <= 3


def test_the_report_tells_stops_that_happened_from_those_that_would_have(tmp_path, policy):
    messages = [plan(0, LINE), *straight(2), *straight(2, 3, 1.5), *straight(2, 6, 3.0)]
    result = replay(save(tmp_path / "a", messages), Robot(), policy)
    result.recording.stops.append(Stop(2.3, "no fresh odometry"))
    (run,) = with_all_stops(result)
    assert run.stops == (Stop(2.3, "no fresh odometry"),)
    assert [(stop.time > 5, stop.reason) for stop in run.foreseen_stops] == [
        (True, "no fresh odometry")
    ]


def test_the_guard_would_have_stopped_for_an_obstacle_and_the_run_stop(found, policy):
    def scan(time):
        ranges = np.full(9, 2.5 - time / 2, np.float32)  # a wall 2.775 m from the start
        fields = (-0.4, 0.4, 0.1, 0.0, 0.0, 0.05, 30.0, ranges, ranges[:0])
        return time, "/base_scan", make(topics.SCAN, header(STAMP + time, "laser"), *fields)

    halts = [(t, "/pr2_ethercat/motors_halted", make(topics.BOOL, t == 1)) for t in (0, 1, 1.5)]
    messages = [plan(0, LINE), *straight(4.6), *halts, *map(scan, np.arange(46) / 10)]
    first, second = found(messages, policy, load_robot("pr2"))["policy"]["stops"]
    assert (first["time_s"], first["reason"]) == (pytest.approx(1.0), "the run-stop is pressed")
    assert "obstacle" in second["reason"]
    assert 3 < second["time_s"] < 4.5


@pytest.mark.parametrize(
    ("bag", "topic", "messages", "distance", "commands"),
    [
        ("husky/test1.bag", "/husky_velocity_controller/odom", 3952, 358.80, None),
        ("turtlebot3", "/odom", 826, 4.76, 140),
        ("turtlebot3/rosbag_0.db3", "/odom", 826, 4.76, 140),
    ],
)
def test_public_bags(shared_data, bag, topic, messages, distance, commands):
    result = findings(replay(shared_data / "bags" / bag, Robot(), None), Limits())
    assert (result["odometry"]["topic"], result["odometry"]["messages"]) == (topic, messages)
    assert result["odometry"]["distance_m"] == pytest.approx(distance, abs=0.005)
    assert (result["commands"] and result["commands"]["messages"]) == commands


def test_the_huskys_route_is_driven_to_its_end(shared_data, policy):
    route = read_plan(shared_data / "bags/husky/test1.bag").poses
    run = drive(Navigator(policy), BuiltinBase(), route, Limits())
    figures = score(run, Limits())
    assert (run.status, run.foreseen_stops) == ("arrived", ())
    assert figures.distance_m == pytest.approx(358.8, abs=0.5)
    assert figures.cross_track_rms_m < 0.05
