"""An executor, with the test in the place of the robot."""

import json

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.records import State, Status
from kernel_sarsa_nav.missions.executor import MissionExecutor
from kernel_sarsa_nav.missions.mission import Mission, MissionSettings, Waypoint

A, B, SHUT = Waypoint("a", 1, 0, 1.5, wait=2), Waypoint("b", 2, 0), Waypoint("shut", -1, 0)


def entries(journal, *events):
    """Those of these events, or all. Every line must be JSON."""
    lines = map(json.loads, journal.read_text("utf-8").splitlines())
    return [entry for entry in lines if not events or entry["event"] in events]


class Patrol:
    """An executor whose target takes a second over each goal, and fails left of the origin."""

    def __init__(self, *places, laps=1, charger=None, journal=None, tasks=None, **settings):
        self.ticks, self.goals, self.goal, self.edge = 0, [], None, 100
        self.goal_number, self.state, self.pose, self.held = 0, State(), None, None
        self.executor = MissionExecutor(self, self.check_place, journal, tasks)
        self.executor.start(Mission(places, laps, charger=charger), MissionSettings(**settings))

    def check_place(self, x, y, yaw):
        if x > self.edge:
            raise InputError("it is off the map")

    def go_to(self, x, y, yaw=None):
        self.check_place(x, y, yaw)
        self.goal, self.since = (x, y, yaw), self.ticks
        self.goals.append(self.goal)

    def cancel(self):
        self.goal = None

    def run(self, seconds, **readings):
        """While `held` is a state, that is all that the target reports."""
        for _ in range(round(10 * seconds)):
            self.ticks += 1
            self.state = self.held or State(Status.FOLLOWING if self.goal else Status.IDLE)
            if self.goal and self.ticks >= self.since + 10 and not self.held:
                arrives = self.goal[0] > 0
                self.state = State(Status.ARRIVED if arrives else Status.FAILED, reason="no way")
                self.pose = self.goal[:2] if arrives else self.pose
            self.executor.update(self.ticks / 10, self.state, **readings)
        return str(self.executor.progress)

    @property
    def visits(self):
        return [visit[:3] for visit in self.executor.visits]

    @property
    def outcomes(self):
        return [f"{visit.name} {visit.status}" for visit in self.executor.visits]
