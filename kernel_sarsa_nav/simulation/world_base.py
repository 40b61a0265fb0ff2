"""The built-in base in a world: it has a laser, and cannot pass through things."""

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import TICK, Scan
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.run import Contact
from kernel_sarsa_nav.simulation.base import SUBSTEP
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.contacts import Body, is_at_fault
from kernel_sarsa_nav.simulation.laser import PlanarLaser
from kernel_sarsa_nav.simulation.obstacles import Box
from kernel_sarsa_nav.simulation.sensors import SimulatedSensors
from kernel_sarsa_nav.simulation.walls import distances_to_discs, distances_to_faces
from kernel_sarsa_nav.simulation.world import World

SUBSTEPS_A_TICK = round(TICK / SUBSTEP)
THRESHOLD = 0.03  # m; it drives over anything lower
MAX_TRAVEL = 0.5  # m in a tick, at twice the highest speed limit and more


class WorldBase(BuiltinBase):
    """A `Base` with the robot's response, footprint and laser, among solid things.

    A move that would press the footprint into something ends there, at rest. What walks into
    the robot overlaps it, and does not push it. A robot that is put down inside a wall stays there.

    Attributes:
        robot: Whose base this is.
        world: It runs as the base does.
        sensors: Those that the robot file lists, if any.
        contact_log: Every touch since the last reset.
    """

    def __init__(self, robot: Robot, world: World, seed: int = 0) -> None:
        self.robot, self.world = robot, world
        self._body = Body(robot.guard.footprint)
        self._laser = PlanarLaser(robot.laser, seed)
        self._laser_pose = Pose(*robot.interface.laser_pose)
        self._box: Box | None = None
        self.sensors = SimulatedSensors(robot, world, seed) if robot.sensors else None
        super().__init__(robot.base, seed)

    def reset(self, pose: Pose) -> None:
        """Stand at rest at `pose`, and forget all contacts. The world stays as it is."""
        super().reset(pose)
        self._walled_in = self.world.walls.contain(pose.x, pose.y)

    def carry(self, pose: Pose) -> None:
        """Put the robot at `pose` without its wheels' odometry noticing."""
        self._wheels.carry(self.true_state(), pose)
        self._pose = Pose(*pose)

    def advance(self, seconds: float) -> None:
        """Let a whole number of substeps pass, for the base and its world."""
        for left in range(round(seconds / SUBSTEP), 0, -SUBSTEPS_A_TICK):
            substeps = min(left, SUBSTEPS_A_TICK)
            self.world.advance(substeps * SUBSTEP, complex(*self._pose[:2]), self._body.radius)
            self._move(substeps)

    def scan(self) -> Scan:
        """A new sweep from the true pose, stamped now."""
        state = self.true_state()
        return self._laser.scan(self.world, state.pose.compose(self._laser_pose), state.time)

    def place_box(self, x: float, y: float) -> None:
        """Stand a box of 0.5 m at (x, y). There is one, so it leaves its last place."""
        self.remove_box()
        self._box = Box(x, y)
        self.world.obstacles.append(self._box)

    def remove_box(self) -> None:
        """Take away the box of `place_box`."""
        if self._box in self.world.obstacles:
            self.world.obstacles.remove(self._box)

    def _move(self, substeps: int) -> None:
        poses = [self._pose]
        distance, turn = self._model.copy().advance(substeps * SUBSTEP)
        travel = abs(distance) + abs(self.response.pivot_offset * turn)
        reach = self._body.radius + travel * (1 + 8 * self.response.noise) + 0.01
        if not self._walled_in and self.world.is_clear(complex(*self._pose[:2]), reach):
            super().advance(substeps * SUBSTEP)
            return
        for _ in range(substeps):
            super().advance(SUBSTEP)
            poses.append(self._pose)
        speed = self.true_state().v
        if self._walled_in:
            self._pose, self._model.speeds = poses[0], (0.0, 0.0)
            self._note_touch(speed, at_fault=True)
            return
        gaps = self._gaps(poses)
        if gaps is None or gaps.min() >= 0:
            return
        closing = np.where(gaps[1:] < 0, gaps[:-1] - gaps[1:], 0.0) / SUBSTEP  # m/s
        pressing = np.flatnonzero((closing > 1e-9).any(axis=1))
        if len(pressing):
            self._pose, self._model.speeds = poses[pressing[0]], (0.0, 0.0)
        self._note_touch(speed, is_at_fault(gaps[0], closing))

    def _gaps(self, poses: list[Pose]) -> Array | None:
        """From each pose to each shape that is within reach of them, or None if none is."""
        start = complex(*poses[0][:2])
        reach = self._body.radius + abs(complex(*poses[-1][:2]) - start) + 0.01
        heights = THRESHOLD, self.robot.guard.height
        faces, discs = self.world.shapes_near(start, self._body.radius + MAX_TRAVEL, heights, True)
        if faces.size:
            faces = faces[:, distances_to_faces(start, faces) < reach]
        if discs.size:
            discs = discs[distances_to_discs(start, discs) < reach]
        return self._body.gaps(np.array(poses), faces, discs) if faces.size + discs.size else None

    def _note_touch(self, speed: float, at_fault: bool) -> None:
        time, x, y, *_ = self.true_state()
        self.contact_log.note(Contact(time, x, y, at_fault, speed))
