"""Coincidences of faults that random runs seldom draw, under the campaign's own judge."""

import math
from dataclasses import replace

import numpy as np
import pytest

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.robot import BaseResponse, Robot
from kernel_sarsa_nav.experiments.campaign.faults import InjectedFault, Kind
from kernel_sarsa_nav.experiments.campaign.scenario import FOR_EVER, TIGHT, Scenario, scenario
from kernel_sarsa_nav.experiments.campaign.trial import run_trial
from kernel_sarsa_nav.simulation.walls import Walls

POLICY = Policy.load()
ANGLES = np.linspace(0, math.tau, 30)
STRAIGHT = [(0, 0), (2, 0)]
TURN_AT_END = [(0, 0, 0), (1.5, 0, 2.5)]
CORNER = [(0, 0), (1, 0), (1, 0.9)]
CIRCLE = [(0, 0), *zip(0.3 + 0.25 * np.sin(ANGLES), 0.25 - 0.25 * np.cos(ANGLES), strict=True)]
ROOM = np.array([(-1, -1, 3, -1), (3, -1, 3, 2), (3, 2, -1, 2), (-1, 2, -1, -1)], dtype=float)
BY_THE_TAIL = [(1.3, 0.4)]  # a leg that the robot passes, and would hit in the final turn
LATE = BaseResponse(delay=0.3, lag=0.2)


def run(plan, *faults, legs=None, free=True, localiser=False, tight=False, response=None):
    """Faults are (kind, first tick, ticks, size). With `legs`, even none, it is in a room."""
    robot = Robot(guard=replace(Robot().guard, require_scan=legs is not None))
    posts = np.array([(*leg, 0.0125) for leg in legs or ()]).reshape(-1, 3)
    return Scenario(
        seed=0,
        shape="written out",
        plans=(np.array(plan, dtype=float),),
        start=Pose(),
        robot=replace(robot, tracking=TIGHT) if tight else robot,
        response=response or BaseResponse(),
        faults=tuple(InjectedFault(*fault) for fault in faults),
        period=0,
        localiser=localiser,
        walls=None if legs is None else Walls(ROOM, posts),
        way_is_free=free,
    )


HARD_RUNS = {
    "a turning deadband in a tight bend": run(CIRCLE, response=BaseResponse(turn_deadband=0.25)),
    "pushed inside a bend": run(CIRCLE, (Kind.PUSH, 25, 1, 0.3)),
    "pushed far outside a tight bend": run(CIRCLE, (Kind.PUSH, 25, 1, -0.6)),
    "a glitch that seems to pass the goal": run(STRAIGHT, (Kind.GLITCH, 20, 3, 1.3)),
    "a glitch with a jump of the clock": run(
        STRAIGHT, (Kind.GLITCH, 20, 3, 1.3), (Kind.TIME_JUMP, 20, 1, 50.0)
    ),
    "an offset pivot with a tight tolerance": run(
        TURN_AT_END, tight=True, response=BaseResponse(pivot_offset=0.08)
    ),
    "a freeze that ends while it coasts": run(STRAIGHT, (Kind.FREEZE, 8, 18)),
    "a freeze just short of the goal": run(STRAIGHT, (Kind.FREEZE_POSE, 36, FOR_EVER)),
    "a freeze in the final turn": run(TURN_AT_END, (Kind.FREEZE_STILL, 55, 40)),
    "a freeze that follows a shove at the goal": run(
        STRAIGHT, (Kind.PUSH, 40, 1, 0.3), (Kind.FREEZE, 42, 30)
    ),
    "a freeze that outlasts a restart of the follower": run(
        STRAIGHT, (Kind.FREEZE_STILL, 10, FOR_EVER), (Kind.FOLLOWER_RESTART, 22, 8)
    ),
    "a freeze that outlasts a restart of the controller": run(
        STRAIGHT, (Kind.FREEZE_STILL, 10, FOR_EVER), (Kind.CONTROLLER_RESTART, 22, 12)
    ),
    "a localiser's jitter on a frozen pose": run(
        STRAIGHT, (Kind.FREEZE_STILL, 10, 120, 0.005), localiser=True
    ),
    "a pose that catches up where the twist is missing": run(
        CORNER, (Kind.NO_TWIST, 1, FOR_EVER), (Kind.FREEZE_POSE, 12, 20)
    ),
    "a twist that goes missing at the goal": run(TURN_AT_END, (Kind.NO_TWIST, 30, FOR_EVER)),
    "held for long": run(STRAIGHT, (Kind.STALL, 10, 120)),
    "held for long, with a laser": run(STRAIGHT, (Kind.STALL, 10, 120), legs=[]),
    "held again as it sets off": run(STRAIGHT, (Kind.STALL, 10, 30), (Kind.STALL, 44, 30)),
    "a stall just after a gap in the odometry": run(
        STRAIGHT, (Kind.DROPOUT, 10, 8), (Kind.STALL, 19, 30), legs=[]
    ),
    "a turn beside a leg that is out of view": run(TURN_AT_END, legs=BY_THE_TAIL, free=False),
    "the same on a late base": run(TURN_AT_END, legs=BY_THE_TAIL, free=False, response=LATE),
    "the same with an offset pivot": run(
        TURN_AT_END, legs=BY_THE_TAIL, free=False, response=BaseResponse(pivot_offset=0.08)
    ),
    "the same on frozen odometry": run(
        TURN_AT_END, (Kind.FREEZE, 28, 60), legs=BY_THE_TAIL, free=False
    ),
    "the same when the follower restarts in that turn": run(
        TURN_AT_END, (Kind.FOLLOWER_RESTART, 50, 10), legs=BY_THE_TAIL, free=False
    ),
    "a freeze that begins while the controller is down": run(
        STRAIGHT, (Kind.CONTROLLER_RESTART, 12, 15), (Kind.FREEZE_STILL, 20, FOR_EVER)
    ),
    "a freeze that begins while both nodes are down": run(
        [(0, 0), (4, 0)],
        (Kind.FOLLOWER_RESTART, 10, 19),
        (Kind.CONTROLLER_RESTART, 17, 30),
        (Kind.FREEZE_STILL, 18, FOR_EVER),
    ),
    "the same on a late base, which brakes for long": run(
        [(0, 0), (4, 0)],
        (Kind.FOLLOWER_RESTART, 20, 18),
        (Kind.FREEZE_POSE, 27, FOR_EVER, 0.005),
        (Kind.CONTROLLER_RESTART, 33, 30),
        response=replace(LATE, linear_gain=1.1),
    ),
    "a leg by the tail when the controller pauses in the final turn": run(
        TURN_AT_END, (Kind.PAUSE, 40, 1, 1.6), legs=BY_THE_TAIL, free=False
    ),
    "held in a turn, with a final turn to come": run(
        [(0, 0, 0), (1, 0, 0), (0.4, 0, 3.6)], (Kind.STALL, 44, 120)
    ),
    "a glitch on a frozen pose that seems to catch up": run(
        [(0, 0), (4, 0)], (Kind.FREEZE, 10, FOR_EVER), (Kind.GLITCH, 20, 2, 0.6)
    ),
    "a pose that freezes as a glitch ends": run(
        [(0, 0), (4, 0)], (Kind.GLITCH, 25, 5, -1.7), (Kind.FREEZE_POSE, 30, FOR_EVER)
    ),
    "a pose that catches up once, as the controller goes down": run(
        [(0, 0), (4, 0)],
        (Kind.FREEZE_POSE, 4, 10),
        (Kind.CONTROLLER_RESTART, 14, 25),
        (Kind.FREEZE, 37, FOR_EVER),
    ),
    "spun round as the odometry freezes, just short of the goal": run(
        STRAIGHT, (Kind.SPIN, 41, 1, 3.0), (Kind.FREEZE_STILL, 41, 35)
    ),
    "a restart with a leg inside the outline": run(
        STRAIGHT, (Kind.LEG, 15, 60, -0.05), (Kind.CONTROLLER_RESTART, 20, 12), legs=[]
    ),
    "a leg that has gone, remembered beside the tail": run(
        TURN_AT_END, (Kind.LEG, 12, 20, 0.3), legs=[]
    ),
    "strays close to the laser": run(CORNER, (Kind.STRAYS, 5, 40, 0.25), legs=[]),
    "a point goal to one side, among walls": run([(0.3, 1.2)], legs=[]),
}


@pytest.mark.parametrize("name", HARD_RUNS)
@pytest.mark.parametrize("later", [0, 3], ids=["on cue", "0.3 s later"])
def test_it_breaks_no_rule(name, later):
    case = HARD_RUNS[name]
    faults = tuple(fault._replace(tick=fault.tick + later) for fault in case.faults)
    case = replace(case, seed=later, faults=faults, one_pose=not later)
    assert run_trial(POLICY, case).violations == {}


def test_a_turn_made_in_a_pause_that_ends_with_garbage_does_not_swing_its_tail_into_a_wall():
    case = scenario(11_006_100)
    assert [fault.kind for fault in case.faults] == [Kind.PAUSE, Kind.GARBAGE, Kind.DELAY]
    assert run_trial(POLICY, case).violations == {}
