"""A Gazebo server in this process, stepped by the caller, with a PR2 in it."""

import math
import operator
import os
import signal
import tempfile
import threading
import uuid
import xml.etree.ElementTree as ET
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.simulation.gazebo.bindings import GazeboError, load_bindings
from kernel_sarsa_nav.simulation.gazebo.casters import JOINTS, STILL
from kernel_sarsa_nav.simulation.gazebo.world import ROBOT

MAX_TILT = 0.5  # rad; the PR2 tips over at about 0.4
MAX_DROP = 0.5  # m


class Server:
    """No Python runs inside a physics step, where any exception, Ctrl-C too, aborts the process.

    The first step hands over Gazebo's entity manager, which is then used between steps.
    """

    def __init__(self, world: ET.Element, physics_step: float) -> None:
        self._gz = load_bindings()
        self.physics_step = physics_step
        self.steps = 0
        self._load(world)
        sim, entities = self._gz.sim, self._entities
        self._world = sim.World(sim.world_entity(entities))
        robot = self._model(ROBOT)
        self._body = sim.Link(robot.link_by_name(entities, "body"))
        self._body.enable_velocity_checks(entities, True)
        self._joints = [sim.Joint(robot.joint_by_name(entities, name)) for name in JOINTS]
        self._steering_joints = self._joints[::3]
        for joint in self._steering_joints:
            joint.enable_position_check(entities, True)
        self.drive(STILL, physics_step)
        if not self._steering_joints[0].position(entities):  # only an engine fills these in
            raise GazeboError(
                "Gazebo's physics engine did not load, for the reason that Gazebo gave above; "
                "`./run --gazebo COMMAND` installs a working one"
            )

    @property
    def time(self) -> float:
        """Simulated seconds since the world was loaded."""
        return self.steps * self.physics_step

    def drive(self, rates: Sequence[float], seconds: float) -> None:
        """Let time pass while the motors try to hold `rates`, in the order of JOINTS."""
        entities = self._entities
        self._earlier_pose = self._body.world_pose(entities)
        for _ in range(round(seconds / self.physics_step)):
            for joint, rate in zip(self._joints, rates, strict=True):
                joint.set_velocity(entities, (rate,))  # Gazebo forgets it after one step
            self._step()

    def steering(self) -> list[float]:
        """Each caster's angle, in rad."""
        return [joint.position(self._entities)[0] for joint in self._steering_joints]

    def state(self) -> tuple[float, float, float, float, float]:
        """The body's x, y, yaw, forward speed and turning speed."""
        pose = self._body.world_pose(self._entities)
        upright = math.hypot(pose.roll(), pose.pitch()) < MAX_TILT and pose.z() > -MAX_DROP
        if not upright:  # also when it is not a number
            raise GazeboError(
                "the PR2 has fallen in Gazebo, down a stairwell or for want of a floor at z = 0"
            )
        yaw, earlier = pose.yaw(), self._earlier_pose
        if (pose.x(), pose.y(), yaw) == (earlier.x(), earlier.y(), earlier.yaw()):
            return pose.x(), pose.y(), yaw, 0.0, 0.0  # Gazebo leaves a still link's velocity stale
        velocity = self._body.world_linear_velocity(self._entities)
        v = velocity.x() * math.cos(yaw) + velocity.y() * math.sin(yaw)
        return pose.x(), pose.y(), yaw, v, self._body.world_angular_velocity(self._entities).z()

    def has_model(self, name: str) -> bool:
        """Whether the world has a model of this name."""
        return bool(self._model(name).valid(self._entities))

    def move(self, name: str, pose: Pose, z: float = 0.0) -> None:
        """Put a model at `pose` at the start of the next step. It keeps its velocity."""
        target = self._gz.math.Pose3d(pose.x, pose.y, z, 0.0, 0.0, pose.yaw)
        self._model(name).set_world_pose_cmd(self._entities, target)

    def straighten_casters(self) -> None:
        """Point every caster ahead, with its wheels at rest."""
        for joint in self._joints:
            joint.reset_position(self._entities, [0.0])
            joint.reset_velocity(self._entities, [0.0])

    def close(self) -> None:
        """End the server, and take the process's signals back from it."""
        # The fixture owns the server and the entities; it must be the last to go.
        del self._entities, self._run
        del self._fixture
        _reclaim_signals()

    def _load(self, world: ET.Element) -> None:
        # Gazebo's own traffic stays on this machine, and apart from any other simulation.
        os.environ.update(GZ_IP="127.0.0.1", GZ_PARTITION=f"ksnav-{uuid.uuid4().hex[:8]}")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "world.sdf"
            ET.ElementTree(world).write(path)
            self._fixture = self._gz.sim.TestFixture(str(path))
        _reclaim_signals()
        handed_over: dict[Any, Any] = {}
        self._fixture.on_pre_update(handed_over.__setitem__)  # (update info, entities)
        self._fixture.finalize()
        self._run = self._fixture.server().run
        self._run(True, 1, False)
        if not (handed_over and self._fixture.server().has_entity(ROBOT, 0)):
            raise GazeboError("Gazebo could not load the world, for the reason that it gave above")
        self._fixture.on_pre_update(operator.is_)  # a no-op that runs no Python code
        (self._entities,) = handed_over.values()
        self.steps = 1

    def _step(self) -> None:
        if not self._run(True, 1, False):  # blocking, one step, not paused
            raise GazeboError("Gazebo has stopped; see its messages above")
        self.steps += 1

    def _model(self, name: str) -> Any:
        return self._gz.sim.Model(self._world.model_by_name(self._entities, name))


def _reclaim_signals() -> None:
    """Gazebo takes over SIGINT and SIGTERM, and Python would never hear of them."""
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            if (handler := signal.getsignal(number)) is not None:
                signal.signal(number, handler)
