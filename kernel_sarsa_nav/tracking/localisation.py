"""Puts the robot on the map: by its own scans, or by an outside localiser that they refine."""

from collections.abc import Callable

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.footprint import Footprint
from kernel_sarsa_nav.core.frames import FrameError, TransformTree, frame_name
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.people import BODY_RADIUS, People
from kernel_sarsa_nav.core.records import Cause, Fault, Odometry
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.estimation.map_localiser import MapIndex, MapLocaliser
from kernel_sarsa_nav.estimation.map_to_odom import MapToOdom
from kernel_sarsa_nav.estimation.odometry_check import FARTHEST
from kernel_sarsa_nav.perception.perception import Perception
from kernel_sarsa_nav.perception.pinning import Pinning

NO_MAP = Fault(Cause.LOST, "lost: there is no map to find itself on")

PoseKeeper = Callable[[Pose | None, bool], None]  # takes the pose, and whether the robot moves


class Localisation:
    """Pins the robot's pose in the map's frame in `tree`, so that all who ask it get that pose.

    Without a map or a laser it does nothing, and the tree answers from TF.

    Attributes:
        alone: No outside localiser gives a pose, so the robot has to find itself.
        frame: The map's.
        localiser: Is there once there is a map.
        lost: Why the pose is unknown, if the scans are to say so.
    """

    def __init__(self, robot: Robot, tree: TransformTree, perception: Perception) -> None:
        self._tree, self._perception, self._pinning = tree, perception, Pinning(perception.memory)
        self._refines, self._radius = (
            robot.tracking.refine_pose,
            Footprint(robot.guard.footprint).radius,
        )
        self.alone, self.frame = False, ""
        self.localiser: MapLocaliser | None = None
        self.lost: Fault | None = None
        self._outside, self._has_seen = MapToOdom(), False
        self._first_pose: Pose | None = None
        self._keep: PoseKeeper = lambda pose, moving: None
        self._has_had_pose = False

    @property
    def wants_map(self) -> bool:
        """Whether it would use one."""
        return self.alone or self._refines

    @property
    def doubtful(self) -> bool:
        """Whether the scans do not bear the pose out just now, so that an arrival must wait."""
        return self.localiser is not None and self.localiser.doubtful

    @property
    def wants_to_turn(self) -> bool:
        """Whether it is lost, and a turn on the spot may help."""
        return self.lost is not None and self.localiser is not None and self.localiser.wants_to_turn

    def off_the_walls(self, people: People) -> People:
        """Without those in `odom` who seem to stand where the map has a wall or a post."""
        if self.localiser is None or self.localiser.pose is None or people.walking.all():
            return people
        odom = self.localiser.pose.compose(self._perception.estimator.odometry.pose.inverse())
        on_map = odom.points_to_parent(people.positions)
        return people.only(people.walking | ~self.localiser.walls.are_near(on_map, BODY_RADIUS))

    def set_map(self, index: MapIndex, frame: str) -> None:
        """Take a map in that frame. One in the same frame as the last keeps the pose."""
        self._pinning.release()
        if self.localiser is not None and frame_name(frame) == self.frame:
            self.localiser.set_map(index)
        else:
            self.localiser, self.frame = MapLocaliser(index, self._radius), frame_name(frame)
        if self._first_pose is not None:
            self.set_pose(self._first_pose)

    def set_pose(self, pose: Pose) -> None:
        """Take the robot's rough pose on the map, which may be yet to come.

        Raises InputError if it is not finite.
        """
        if not sum(map(abs, pose)) < FARTHEST:
            raise InputError(f"a pose must be a finite x, y and yaw, not {tuple(pose)}")
        self._has_had_pose = True
        self._pinning.release()
        self._first_pose = pose if self.localiser is None else None
        if self.localiser is not None:
            self.localiser.set_pose(pose)

    def keep_pose(self, last: Pose | None, keep: PoseKeeper) -> None:
        """Begin from the `last` pose of an earlier run, unless there is a newer one.

        From now on, `keep` is told each pose that the scans bear out, and None on losing it.
        """
        self._keep = keep
        if last is not None and not self._has_had_pose:
            self.set_pose(last)

    def tick(self, sample: Odometry) -> None:
        """One tick, after the perception's, from a sample in the odometry's own frame."""
        localiser, perception, outside = self.localiser, self._perception, None
        estimator, self.lost = perception.estimator, None
        self._tree.unpin()
        if localiser is None:
            if self.alone:
                self.lost = NO_MAP
                self._tree.pin(self.frame, NO_MAP.reason)
            return
        localiser.move(estimator.motion)
        self._has_seen |= perception.scanned
        if not self.alone:
            outside = self._outside_pose(sample) if self._refines and self._has_seen else None
            if outside is None:
                return
        carries, view = localiser.carries, perception.view() if localiser.wants_view else None
        was_located = localiser.pose is not None
        localiser.observe(estimator.odometry.pose, view, outside)
        if localiser.carries > carries:
            perception.forget_earlier_scans()
        if localiser.pose is None:
            self.lost = Fault(Cause.LOST, f"lost: {localiser.trouble}")
            self._pinning.release()
        elif localiser.fixed:
            self._pinning.fix(localiser.pose, estimator.odometry.pose, estimator.uncertainty)
        if (was_located or localiser.pose) and not localiser.doubtful:
            self._has_had_pose = True
            self._keep(localiser.pose, estimator.moving)
        self._tree.pin(self.frame, self.lost.reason if self.lost else localiser.pose or Pose())

    def _outside_pose(self, sample: Odometry) -> Pose | None:
        estimator = self._perception.estimator
        if not sum(map(abs, sample.pose)) < FARTHEST:
            return None
        try:
            located = self._tree.locate(self.frame, Odometry(*sample[:4], *estimator.odometry[4:]))
        except FrameError:  # and so says the tree to whoever asks next
            return None
        sane = sum(map(abs, located.pose)) < FARTHEST
        return self._outside.update(located.pose, estimator.motion) if sane else None
