"""All the nodes in the bundled office, in lockstep, and what a test sees of them."""

import math

from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import Odometry
from std_msgs.msg import String
from std_srvs.srv import Trigger

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.nodes import messages, topics

PACE = 8.0  # times real time at most, so that a test that is held up does not miss a whole drive
KITCHEN, IN_A_WALL = (7.0, -3.0), (5.0, 1.25)


def stamped(x, y, yaw=0.0, frame="map"):
    return messages.pose_message(Pose(x, y, yaw), messages.header(0.0, frame))


class Office:
    """Simulated time waits for the nodes, so tests wait for events and not for times."""

    def __init__(self, rig, parameters=None, **arguments):
        self.rig = rig
        self._odometry = rig.listen(Odometry, "ground_truth")
        self._statuses = rig.listen(String, topics.STATUS, topics.LATCHED_HISTORY)
        self._progress = rig.listen(String, topics.MISSION_PROGRESS, topics.LATCHED_HISTORY)
        self._visits = rig.listen(DiagnosticStatus, topics.MISSION_VISITS, topics.LATCHED_HISTORY)
        parameters = dict(parameters or {})
        parameters["simulator"] = {"real_time_factor": PACE} | parameters.get("simulator", {})
        rig.launch(lockstep=True, parameters=parameters, **{"map": str(OFFICE_MAP)} | arguments)
        self._goals = rig.publisher(PoseStamped, topics.GOAL)
        self._poses = rig.publisher(PoseWithCovarianceStamped, "initialpose")
        rig.wait_until(lambda: len(self._odometry) > 3 and self._statuses and self._progress)

    @property
    def now(self):
        return messages.read_odometry(self._odometry[-1])

    @property
    def track(self):
        return [messages.read_odometry(message) for message in self._odometry]

    @property
    def statuses(self):
        return [message.data for message in self._statuses]

    @property
    def progress(self):
        return [message.data for message in self._progress]

    @property
    def visits(self):
        return [messages.read_visit(message) for message in self._visits]

    def distance_to(self, point):
        return math.dist(self.now[1:3], point[:2])

    def go_to(self, *pose, frame="map"):
        self._goals.publish(stamped(*pose, frame=frame))

    def ask(self, service):
        return self.rig.call(Trigger, f"planner/{service}")

    def wait_for_status(self, start):
        self.rig.wait_until(lambda: self.statuses[-1].startswith(start))
        return self.statuses[-1]

    def wait_for_speed(self, speed=0.3):
        self.rig.wait_until(lambda: self.now.v > speed)

    def wait_for_rest(self):
        self.rig.wait_until(lambda: abs(self.now.v) + abs(self.now.omega) < 1e-3)

    def let_pass(self, seconds):
        end = self.now.time + seconds
        self.rig.wait_until(lambda: self.now.time >= end)

    def reset(self):
        """Idle and at rest at the origin, with nothing remembered of earlier tests."""
        self.ask("cancel")
        self.wait_for_rest()
        message = PoseWithCovarianceStamped(header=messages.header(0.0, "map"))
        self._poses.publish(message)
        self.rig.wait_until(lambda: self.distance_to((0, 0)) + abs(self.now.yaw) < 1e-6)
        self.let_pass(2.0)
        del self._odometry[:-1], self._statuses[:-1], self._progress[:-1], self._visits[:]
