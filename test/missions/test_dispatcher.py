"""Orders and their frames, with the test in the place of the follower."""

import math

import numpy as np
import pytest
from missions.patrol import entries

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import OCCUPIED, OccupancyGrid
from kernel_sarsa_nav.core.marks import Marks
from kernel_sarsa_nav.core.records import TICK, Cause, Odometry, State, Status
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.missions.dispatcher import Dispatcher
from kernel_sarsa_nav.missions.executor import MissionSettings
from kernel_sarsa_nav.missions.journal import Journal
from kernel_sarsa_nav.missions.mission import Mission, Waypoint
from kernel_sarsa_nav.missions.orders import Order, OrderKind
from kernel_sarsa_nav.missions.route_server import RouteServer
from kernel_sarsa_nav.tracking.planner_link import FrameFix, Whereabouts

IN_MAP = Pose(2.0, 1.0, math.pi / 2)  # the robot, which stands at the odometry's origin
FIXES = {"map": FrameFix(IN_MAP), "base_link": FrameFix(Pose(), on_robot=True)}
PILLAR = (4.0, 4.0)


def room():
    cells = np.zeros((60, 60), np.int8)
    cells[38:42, 38:42] = OCCUPIED
    return OccupancyGrid(cells, 0.1)


def goal(*pose, frame="map"):
    return Order.to_places(OrderKind.GOAL, [np.array(pose)], frame)


class Desk(Dispatcher):
    def __init__(self, mapped=True, **options):
        self.visits, self.refusals, self.time = [], [], 0.0
        settings = MissionSettings(retries=1, retry_delay=0.5)
        super().__init__(Robot(), settings, self.visits.append, self.refusals.append, **options)
        if mapped:
            self.set_grid("map", room(), "map")

    def run(self, ticks=1, driving=Status.FOLLOWING, fixes=FIXES):
        for _ in range(ticks):
            self.time += TICK
            missing = FrameFix(None, "no transform")
            known = {name: fixes.get(name, missing) for name in set(self.frames) - {"", "odom"}}
            odometry = Odometry(self.time, 0.0, 0.0, 0.0, 0.0, 0.0)
            self.update(Whereabouts(odometry, "odom", known), Marks(), State(driving))
        return self.state


@pytest.mark.parametrize(
    ("mapped", "frame", "planned_in", "end"),
    [
        (True, "map", "map", (1.0, 2.0, 0.5)),
        (True, "", "map", (1.0, 2.0, 0.5)),
        (True, "odom", "map", (0.0, 2.0, 0.5 + math.pi / 2)),
        (False, "/map", "map", (1.0, 2.0, 0.5)),
        (False, "base_link", "odom", (1.0, 2.0, 0.5)),
        (False, "", "odom", (1.0, 2.0, 0.5)),
    ],
)
def test_order_is_moved_into_the_frame_that_is_planned_in(mapped, frame, planned_in, end):
    desk = Desk(mapped=False)
    if mapped:
        desk.set_grid("map", OccupancyGrid(room().data, 0.1, Pose(-1.0, -1.0)), "map")
    desk.submit(goal(1.0, 2.0, 0.5, frame=frame))
    assert desk.run().status is Status.FOLLOWING
    assert desk.frame == planned_in
    assert desk.planner.route.poses[-1] == pytest.approx(end)


def test_unknown_frame_is_refused_though_sent_again_and_again_unless_the_order_is_patient():
    desk = Desk()
    for _ in range(21):
        desk.submit(goal(1.0, 1.0, frame="moon"), repeats=True)
        desk.run()
    assert desk.state == State(Status.FAILED, Cause.UNLOCATED, "goal refused: no transform")
    desk.submit(Order(OrderKind.MISSION, "map", goal(2.0, 3.0).mission, patient=True))
    assert desk.run(50, fixes={}) == State(Status.STOPPED, Cause.UNLOCATED, "no transform")
    assert desk.run().status is Status.FOLLOWING


def test_goal_that_is_published_again_and_again_is_driven_once():
    desk, routes = Desk(), set()
    for driving in [Status.FOLLOWING] * 3 + [Status.ARRIVED] * 5:
        desk.submit(goal(2.0, 3.0), repeats=True)
        desk.run(3, driving)
        routes.add(id(desk.planner.route))
    assert (len(routes), len(desk.visits), desk.state.status) == (1, 1, Status.ARRIVED)
    desk.run(50, Status.ARRIVED)
    desk.submit(goal(2.0, 3.0), repeats=True)
    assert desk.run().status is Status.FOLLOWING


def test_mission_is_refused_whole_for_a_place_that_a_waypoint_list_skips():
    desk, places = Desk(), [np.array(PILLAR), np.array([2.0, 3.0])]
    desk.submit(Order.to_places(OrderKind.MISSION, places, "map"))
    assert desk.run().reason.startswith("mission refused: place '1'")
    assert desk.planner.route is None
    desk.submit(Order.to_places(OrderKind.WAYPOINTS, places, "map"))
    assert desk.run(2).status is Status.STOPPED
    desk.run(10)
    assert desk.run(3, Status.ARRIVED).status is Status.ARRIVED
    assert [visit.status for visit in desk.visits] == ["skipped", "arrived"]


def test_first_map_moves_a_running_goal_into_its_frame_and_a_mask_must_share_it():
    desk = Desk(mapped=False)
    desk.submit(goal(2.0, 0.0, frame="odom"))
    desk.run()
    desk.set_grid("map", room(), "map")
    assert desk.run().status is Status.FOLLOWING
    assert desk.planner.route.poses[-1, :2] == pytest.approx((2.0, 3.0))
    with pytest.raises(InputError, match="'odom', and the others in 'map'"):
        desk.set_grid("keepout", room(), "odom")


def test_mission_is_stopped_but_not_paused_until_the_follower_first_reports():
    server = RouteServer(desk := Desk(), resume_timeout=60.0)
    server.submit(Order(OrderKind.MISSION, "map", Mission((Waypoint("a", 2, 3),)), patient=True))
    for seconds, phase in ((1.0, "driving"), (3.0, "stopped"), (100.0, "stopped")):
        server.hear_nothing(seconds)
        assert desk.progress.phase == phase
    desk.run(2)
    assert desk.progress.phase == "driving"


def test_the_journal_says_why_a_mission_has_not_begun(tmp_path):
    desk = Desk(mapped=False, wait_for_map=True, journal=Journal(file := tmp_path / "j.jsonl"))
    desk.submit(Order(OrderKind.MISSION, "map", Mission((Waypoint("a", *PILLAR),)), patient=True))
    desk.run(30)
    desk.set_grid("map", room(), "map")
    desk.run(2)
    stop, refusal = entries(file, "stop", "refused")
    assert (stop["reason"], "'a'" in refusal["reason"]) == ("waiting for the map", True)
