"""One run of the fault campaign: a follower and a controller, wired as the two nodes are."""

import math
from collections.abc import Callable
from typing import NamedTuple

from kernel_sarsa_nav.control.controller import Controller
from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.records import TICK, Command, Decision, Odometry, State, Status
from kernel_sarsa_nav.experiments.campaign.faults import FREEZES, LASER_FAILURES, FaultyBase, Kind
from kernel_sarsa_nav.experiments.campaign.judge import Judge, Violation
from kernel_sarsa_nav.experiments.campaign.scenario import FOR_EVER, Scenario
from kernel_sarsa_nav.simulation.localiser import Localiser
from kernel_sarsa_nav.simulation.world import World
from kernel_sarsa_nav.task.following import follower_for
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.tracking.blind_way import BlindWay
from kernel_sarsa_nav.tracking.plan import Plan
from kernel_sarsa_nav.tracking.plan_manager import PlanManager

RESTARTS = frozenset({Kind.FOLLOWER_RESTART, Kind.CONTROLLER_RESTART})
NO_VALID_INPUT = FREEZES | LASER_FAILURES | RESTARTS | {Kind.DROPOUT, Kind.GARBAGE, Kind.GLITCH}
DISPLACING = FREEZES | {Kind.PUSH, Kind.SPIN, Kind.DELAY}
LEEWAY, DISPLACED_LEEWAY = 0.3, 1.0  # m from each point of the plan
TIME_TO_ARRIVE = 450  # ticks after the last fault has cleared
STANDING_TO_END = 25  # ticks of standing that end a run which need not arrive
LONG_WATCH_EVERY, LONG_WATCH = 10, 300  # seeds, and the ticks for which those are watched instead
WATCH_AFTER_ARRIVAL = 12  # ticks, if the plan is still being sent
RESENDS = 2  # by the operator, after failures


class CampaignTrial(NamedTuple):
    """How a run went."""

    scenario: Scenario
    state: State  # the follower's last
    violations: dict[Violation, str]  # empty if all is well
    resends: int  # that the operator had to make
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
        self._judge = Judge(self._robot)
        self._plans = [Plan(poses) for poses in scenario.plans]  # the first is in force
        self._controller: Controller | None = None
        self._manager: PlanManager | None = None
        self._blind_way = BlindWay()  # in the nodes, a file
        self._state = State()
        self._decision: Decision | None = None  # the controller's last
        self._heard_by: PlanManager | None = None
        self._errors = [Pose()] * 3  # the localiser's, behind the last verdict
        self._arrived_at: int | None = None
        self._resends = self._standing = 0
        self._begun = max(fault.tick for fault in scenario.faults)
        self._cleared = max(f.tick + f.ticks % FOR_EVER for f in scenario.faults)

    def run(self) -> CampaignTrial:
        base, judge = self._base, self._judge
        judge.see_motion(base.true_state(), valid_input=True)
        while not self._is_over():
            self._restart()
            self._send_plan()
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
        robot, active = self._robot, self._base.active
        if Kind.CONTROLLER_RESTART in active:
            self._controller = None
        elif self._controller is None:
            self._controller = Controller(self._policy, robot.limits, robot.guard)
            self._judge.restart_controller()
        if Kind.FOLLOWER_RESTART in active and self._arrived_at is None:
            self._manager = None
        elif self._manager is None:
            follower = follower_for(self._policy.navigation_task(), robot)
            self._manager = PlanManager(follower, blind_way=self._blind_way)
            self._manager.submit(self._plans[0], patient=True)

    def _send_plan(self) -> None:
        tick, period = self._base.tick, self._scenario.period
        if self._manager is None:
            return
        if period and tick % period == 0:
            self._manager.submit(self._plans[0])
        elif self._state.status is Status.FAILED and self._operator_helps():
            self._resends += 1
            self._manager.submit(self._plans[0])

    def _operator_helps(self) -> bool:
        cleared = self._base.tick > self._cleared and self._standing > 0
        return cleared and not self._scenario.period and self._resends < RESENDS

    def _control(self) -> None:
        base, manager, controller = self._base, self._manager, self._controller
        truth, scan = base.true_state(), base.scan()
        record = manager.tick(self._localise(base.odometry(), truth)) if manager else None
        if controller is None:
            if manager:
                manager.hear_nothing("the controller is down")
                self._state = manager.state
            return
        if scan is not None:
            controller.see(scan, Pose(*self._robot.interface.laser_pose))
            if LASER_FAILURES.isdisjoint(base.active):
                self._judge.see_scan(scan, truth)
        command = controller.step(*record) if record else controller.miss("waypoint")
        if manager and record:
            if self._decision and manager is not self._heard_by:
                manager.hear(self._decision)  # it was still on its way to the old follower
            self._decision = controller.decision(*record)
            self._heard_by = manager
            manager.hear(self._decision)
            self._state = manager.state
        self._judge.see_command(command, truth)
        if self._watcher:
            self._watcher(base, command)
        base.command(command.linear, command.angular)
        self._standing = 0 if command.linear or command.angular else self._standing + 1

    def _localise(self, odometry: Odometry, truth: Odometry) -> Odometry:
        """As in `Navigator`, the localiser's error is in the only pose that the robot has."""
        if not self._scenario.localiser:
            return odometry
        _, x, y, yaw, _, _ = self._localiser.estimate(truth)
        error = Pose(x - truth.x, y - truth.y, wrap_angle(yaw - truth.yaw))
        self._errors = [*self._errors[1:], error]
        return odometry._replace(
            x=odometry.x + error.x, y=odometry.y + error.y, yaw=odometry.yaw + error.yaw
        )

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
        self._judge.see_arrival(self._plans[0].poses, truth, error, leeway)
        if len(self._plans) > 1:
            self._plans, self._manager, self._state = self._plans[1:], None, State()
            self._cleared = max(self._cleared, self._base.tick)
        else:
            self._arrived_at = self._base.tick
