"""The PR2's contact sensor in Gazebo, and the log of touches that is made from it."""

import struct
from bisect import bisect_left
from collections import deque
from typing import NamedTuple

import numpy as np

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import Odometry
from kernel_sarsa_nav.core.run import Contact
from kernel_sarsa_nav.simulation.base import SUBSTEP
from kernel_sarsa_nav.simulation.contacts import ContactLog, is_at_fault
from kernel_sarsa_nav.simulation.gazebo.transport import Subscription, fields, repeated, stamp
from kernel_sarsa_nav.simulation.gazebo.world import read_robot

PAIRS_FIELD = 2  # of gz.msgs.Contacts
OWN_FIELD, OTHER_FIELD, POINTS_FIELD, NORMALS_FIELD, DEPTHS_FIELD = range(2, 7)  # of its Contact
NAME_FIELD = 3  # of gz.msgs.Entity
MOMENTS = 6000  # that are remembered, because the sensor's messages come late, in another thread


class Moment(NamedTuple):
    """The robot at the start of a substep."""

    gazebo_time: float  # s
    state: Odometry  # the truth, on the base's clock
    pose: Pose  # in Gazebo's world
    wheels: tuple[float, float]  # m/s and rad/s that the motors are asked for


class Touches:
    """Logs what the body touches, and blames the robot as the built-in simulator does."""

    def __init__(self) -> None:
        self._messages: deque[bytes] = deque()
        self.restart()
        robot = read_robot()
        self._centres = {  # of the body's shapes, in the base frame
            shape.get("name"): complex(*map(float, shape.findtext("pose", "").split()[:2]))
            for shape in robot.findall("link[@name='body']/collision")
        }
        topic = robot.findtext("link/sensor/contact/topic", "")
        self.subscription = Subscription(topic, self._messages.append, parse=bytes)

    def restart(self) -> None:
        """Forget all that happens before the next moment."""
        self._moments: deque[Moment] = deque(maxlen=MOMENTS)
        self._log = ContactLog()

    def remember(self, moment: Moment) -> None:
        """Call this before each substep."""
        self.log()
        self._moments.append(moment)

    def log(self) -> ContactLog:
        """Every touch since the restart."""
        while self._messages:
            message = self._messages.popleft()
            now = stamp(fields(message)) - 1e-6
            if later := bisect_left(self._moments, now, key=lambda each: each.gazebo_time):
                for pair in repeated(message, PAIRS_FIELD):
                    self._log.note(self._contact(pair, self._moments[later - 1]))
        return self._log

    def _contact(self, pair: bytes, moment: Moment) -> Contact:
        """The touch between one of the body's shapes and another, from a gz.msgs.Contact."""
        state, pose, parts = moment.state, moment.pose, fields(pair)
        own, other = (  # each is model::link::shape
            fields(parts[number])[NAME_FIELD].decode().split("::")
            for number in (OWN_FIELD, OTHER_FIELD)
        )
        points, normals = (
            np.array([_horizontal(vector) for vector in repeated(pair, number)])
            for number in (POINTS_FIELD, NORMALS_FIELD)
        )
        turn = np.exp(-1j * pose.yaw)
        points, normals = (points - complex(pose.x, pose.y)) * turn, normals * turn
        outwards = points - self._centres[own[-1]]
        normals *= np.sign((outwards * normals.conj()).real)  # Gazebo gives either sense
        # The body's motion counts, as in a skid, and so does that of wheels which push in vain.
        v, omega = np.array([state[4:], moment.wheels]).T[..., None]
        closing = ((v + 1j * omega * points) * normals.conj()).real.max(axis=0)
        # The robot's last step may have begun a substep before Gazebo noticed the overlap.
        gaps = 2 * SUBSTEP * closing - np.frombuffer(parts[DEPTHS_FIELD], "<f8")
        return Contact(state.time, state.x, state.y, is_at_fault(gaps, closing), state.v, other[0])


def _horizontal(vector: bytes) -> complex:
    """x (2) and y (3) of a gz.msgs.Vector3d, whose doubles come as whole numbers."""
    bits = fields(vector)
    return complex(*struct.unpack("<2d", struct.pack("<2Q", bits.get(2, 0), bits.get(3, 0))))
