"""One run of the fault campaign: a `Navigator`, whose parts restart as their nodes would."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from kernel_sarsa_nav.control.controller import Controller
from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.records import TICK, Command, Odometry, State, Status
from kernel_sarsa_nav.experiments.campaign.faults import FREEZES, LASER_FAILURES, FaultyBase, Kind
from kernel_sarsa_nav.experiments.campaign.judge import Judge, Violation
from kernel_sarsa_nav.experiments.campaign.scenario import FOR_EVER, Scenario
from kernel_sarsa_nav.navigator import Navigator
from kernel_sarsa_nav.simulation.localiser import Localiser
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.task.policy import Policy

RESTARTS = frozenset({Kind.FOLLOWER_RESTART, Kind.CONTROLLER_RESTART})
NO_VALID_INPUT = FREEZES | LASER_FAILURES | RESTARTS | {Kind.DROPOUT, Kind.GARBAGE, Kind.GLITCH}
DISPLACING = FREEZES | {Kind.PUSH, Kind.SPIN, Kind.DELAY}
LEEWAY, DISPLACED_LEEWAY = 0.3, 1.0  # m from each point of the plan
TIME_TO_ARRIVE = 450  # ticks after the last fault has cleared
STANDING_TO_END = 25  # ticks of standing that end a run which need not arrive
LONG_WATCH_EVERY, LONG_WATCH = 10, 300  # seeds, and the ticks for which those are watched instead
WATCH_AFTER_ARRIVAL = 12  # ticks, if the plan is still being sent
RESENDS = 2  # by the operator, after failures
OPERATOR_WAIT = 30  # ticks of standing after the faults have cleared, before it is enabled once
DECIDING = 0.15  # s from a scan to a command


class CampaignTrial(NamedTuple):
    """How a run went."""

    scenario: Scenario
    state: State  # the follower's last
    violations: dict[Violation, str]  # empty if all is well
    resends: int  # that the operator had to make
    enabled: bool  # whether the operator had to enable it
    farthest_blind: float  # m
    touched: bool  # anything at all, even with no time to brake
    ticks: int


Watcher = Callable[[FaultyBase, Command], None]


def run_trial(policy: Policy, scenario: Scenario, watcher: Watcher | None = None) -> CampaignTrial:
    """Drive a scenario to its end or its first violation. `watcher` is shown each command."""
    return _TrialLoop(policy, scenario, watcher).run()


class _TrialLoop:
    """The loop of one trial, with the operator who sends the plans."""

    def __init__(self, policy: Policy, scenario: Scenario, watcher: Watcher | None) -> None:
        self._watcher = watcher
        self._policy, self._scenario, self._robot = policy, scenario, scenario.robot
        world = None if scenario.walls is None else World(scenario.walls)
        self._base = FaultyBase(scenario.faults, scenario.response, scenario.seed, world)
        self._base.reset(scenario.start)
        self._localiser = Localiser(scenario.seed, scale=float(scenario.localiser))
        reaction = max(self._robot.guard.reaction_time, scenario.response.slowness + DECIDING)
        guard = replace(self._robot.guard, reaction_time=reaction)  # only the judge knows the base
        self._judge = Judge(replace(self._robot, guard=guard))
        self._plans = scenario.plans  # the first is in force
        self._navigator = Navigator(policy, self._robot)
        self._navigator.follow(self._plans[0])
        self._follower_down = self._controller_down = self._enabled = False
        self._state = State()
        self._errors = [Pose()] * 3  # the localiser's, behind the last verdict
        self._arrived_at: int | None = None
        self._resends = self._standing = 0
        self._begun = max((fault.tick for fault in scenario.faults), default=0)
        self._cleared = max((f.tick + f.ticks % FOR_EVER for f in scenario.faults), default=0)

    def run(self) -> CampaignTrial:
        base, judge = self._base, self._judge
        judge.see_motion(base.true_state(), valid_input=True)
        while not self._is_over():
            self._restart()
            self._operate()
            self._control()
            self._check_status()
            base.advance(TICK)
            state = base.true_state()
            valid = NO_VALID_INPUT.isdisjoint(base.active)
            judge.see_motion(state, valid, carried=Kind.PUSH in base.active)
            judge.see_pause(base.active.get(Kind.PAUSE, 0.0))
            if base.pressing:
                judge.see_touch(state, base.touched_since(), base.legs_gone())
        arrived = self._state.status is Status.ARRIVED
        if self._scenario.must_arrive and not (arrived or judge.violations):
            judge.note(Violation.NO_ARRIVAL, base.true_state(), str(self._state))
        return CampaignTrial(
            self._scenario,
            self._state,
            judge.violations,
            self._resends,
            self._enabled,
            judge.farthest_blind,
            judge.touches,
            base.tick,
        )

    def _is_over(self) -> bool:
        scenario, tick = self._scenario, self._base.tick
        if self._judge.violations or tick > self._cleared + TIME_TO_ARRIVE:
            return True
        if self._arrived_at is not None:
            return not scenario.period or tick > self._arrived_at + WATCH_AFTER_ARRIVAL
        watch = LONG_WATCH if scenario.seed % LONG_WATCH_EVERY == 1 else STANDING_TO_END
        return not scenario.must_arrive and tick > self._begun and self._standing > watch

    def _restart(self) -> None:
        """Take down the parts that are to be down, and start those that are to be up."""
        robot, active, navigator = self._robot, self._base.active, self._navigator
        was_down, self._controller_down = self._controller_down, Kind.CONTROLLER_RESTART in active
        if was_down and not self._controller_down:
            navigator.controller = Controller(self._policy, robot.limits, robot.guard)
            self._judge.restart_controller()
        was_down = self._follower_down
        self._follower_down = Kind.FOLLOWER_RESTART in active and self._arrived_at is None
        if was_down and not self._follower_down:
            self._navigator = Navigator(self._policy, robot)
            self._navigator.controller = navigator.controller
            self._navigator.follow(self._plans[0])
            self._navigator.guide.hear(navigator.controller.decision)  # it was on its way

    def _operate(self) -> None:
        scenario, tick, status = self._scenario, self._base.tick, self._state.status
        if self._follower_down:
            return
        cleared = tick > self._cleared and self._standing > 0
        if scenario.period and tick % scenario.period == 0:
            self._navigator.follow(self._plans[0])
        elif (
            status is Status.FAILED and cleared and not scenario.period and self._resends < RESENDS
        ):
            self._resends += 1
            self._navigator.follow(self._plans[0])
        waited = tick > self._cleared + OPERATOR_WAIT and self._standing > OPERATOR_WAIT
        if status is Status.STOPPED and scenario.faults_clear and waited and not self._enabled:
            self._enabled = self._navigator.enable()

    def _control(self) -> None:
        base, navigator = self._base, self._navigator
        truth, scan, (odometry, map_to_odom) = base.true_state(), base.scan(), self._localise()
        if self._controller_down:
            if not self._follower_down:
                navigator.sense(odometry, scan, map_to_odom)
                navigator.guide.plans.hear_nothing("the controller is down")
                self._state = navigator.guide.state
            return
        if self._follower_down:
            command = navigator.controller.miss("waypoint")
        else:
            command = navigator.step(*odometry, scan, map_to_odom)
            self._state = navigator.state
        if scan is not None and LASER_FAILURES.isdisjoint(base.active):
            self._judge.see_scan(scan, truth)
        self._judge.see_command(command, truth)
        if self._watcher:
            self._watcher(base, command)
        base.command(command.linear, command.angular)
        self._standing = 0 if command.linear or command.angular else self._standing + 1

    def _localise(self) -> tuple[Odometry, Pose | None]:
        """The arguments of `step`. A localiser learns of motion only as the odometry shows it."""
        odometry, (truth, wheels) = self._base.odometry(), self._base.shown
        now = truth._replace(time=self._base.true_state().time)
        map_to_odom = self._localiser.map_to_odom(now, wheels.pose)
        x, y, yaw = map_to_odom.compose(wheels.pose)
        self._errors = [
            *self._errors[1:],
            Pose(x - truth.x, y - truth.y, wrap_angle(yaw - truth.yaw)),
        ]
        if not (self._scenario.one_pose and odometry.finite):
            return odometry, None if self._scenario.one_pose else map_to_odom
        return odometry._replace(**map_to_odom.compose(odometry.pose)._asdict()), None

    def _check_status(self) -> None:
        truth, arrived = self._base.true_state(), self._state.status is Status.ARRIVED
        if self._arrived_at is not None and not arrived:
            self._judge.note(Violation.NO_ARRIVAL, truth, "it set off again")
        if self._arrived_at is not None or not arrived:
            return
        leeway = LEEWAY if DISPLACING.isdisjoint(self._scenario.kinds) else DISPLACED_LEEWAY
        shift = max(math.hypot(error.x, error.y) for error in self._errors)
        twist = max(abs(error.yaw) for error in self._errors)
        error = Pose(
            shift + self._base.unseen(Kind.PUSH), 0.0, twist + self._base.unseen(Kind.SPIN)
        )
        self._judge.see_arrival(self._plans[0], truth, error, leeway)
        if len(self._plans) > 1:
            self._plans, self._follower_down, self._state = self._plans[1:], True, State()
            self._cleared = max(self._cleared, self._base.tick)
        else:
            self._arrived_at = self._base.tick
