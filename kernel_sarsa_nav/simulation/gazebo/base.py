"""The PR2 in Gazebo, as a `Base`."""

import math
import weakref
from contextlib import ExitStack
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.records import COMMAND_TIMEOUT, TICK, Odometry, Scan
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.core.run import Contact
from kernel_sarsa_nav.simulation.base import SUBSTEP
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.gazebo import casters
from kernel_sarsa_nav.simulation.gazebo.bindings import load_bindings
from kernel_sarsa_nav.simulation.gazebo.props import Props
from kernel_sarsa_nav.simulation.gazebo.rendering import require_renderer
from kernel_sarsa_nav.simulation.gazebo.sensors import Laser
from kernel_sarsa_nav.simulation.gazebo.server import Server
from kernel_sarsa_nav.simulation.gazebo.stairwell import cut_stairwell
from kernel_sarsa_nav.simulation.gazebo.touches import Moment, Touches
from kernel_sarsa_nav.simulation.gazebo.window import Window
from kernel_sarsa_nav.simulation.gazebo.world import (
    BOX,
    BOX_SIZE,
    FLOOR,
    FLOOR_FRICTIONS,
    OPEN_FLOOR,
    PARKED,
    ROBOT,
    complete_world,
    read_world,
)
from kernel_sarsa_nav.simulation.sensors import SimulatedSensors
from kernel_sarsa_nav.simulation.wheel_odometry import WheelOdometry
from kernel_sarsa_nav.simulation.world import World

AT_REST = 1e-4  # m/s and rad/s
BRAKING_SUBSTEPS = 300  # at most, before a reset moves the robot
SETTLING_TIME = 0.1  # s; long enough for the laser to see the new place
PROP_SUBSTEPS = 5  # between a person's steps: one for each sweep of the laser
FLOOR_REACH = 900.0  # m; the floor's slab ends at 1,000


class GazeboBase:
    """command → delay, lag and noise → the PR2's ramp and timeout → twelve motors → physics.

    Gazebo's motors are nearly ideal, so `response` is applied first, by the built-in model.
    Odometry is the body's true motion, miscounted by `WheelOdometry`, so it drifts.

    Args:
        response: By default, that of the built-in base.
        seed: Of the response's and the laser's noise, and of the drift.
        world: A bundled world's name, or an SDF file. By default, the open floor.
        physics_step: In s. It must divide 0.01.
        laser, gui: Whether to render the laser, and to show Gazebo's window.
        scene: Walls, boxes and people to add. Its obstacles may move, come and go, but those
            that join its list later are not built.
        sensors: The robot's listed ones. They are worked out from `scene`, and not rendered.

    Raises:
        InputError: The world or the step is unusable.
        GazeboError: Gazebo is missing, or fails.
    """

    joint_rates = staticmethod(casters.joint_rates)  # a subclass may drive the motors otherwise

    def __init__(
        self,
        response: BaseResponse | None = None,
        seed: int = 0,
        world: str | Path | None = None,
        physics_step: float = SUBSTEP,
        laser: bool = False,
        gui: bool = False,
        scene: World | None = None,
        sensors: SimulatedSensors | None = None,
    ) -> None:
        if not physics_step > 0 or abs(math.remainder(SUBSTEP, physics_step)) > 1e-12:
            raise InputError(f"the physics step must divide {SUBSTEP} s; {physics_step} does not")
        description = read_world(world)
        load_bindings()
        if laser:
            require_renderer()
        self._model = BuiltinBase(response, seed)
        self._wheels = WheelOdometry(self._model.response, seed)
        self._random = Random(f"floor {seed}")
        self._open_floor = world in (None, OPEN_FLOOR) and scene is None
        self.world, self.sensors = scene, sensors
        self._origin = Pose()  # of Gazebo's world, which follows the robot over the open floor
        self._floor = FLOOR
        self._substeps = 0
        self._speeds = (0.0, 0.0)  # what the motors are asked for
        self._touches: Touches | None = None
        self._laser: Laser | None = None
        self._window: Window | None = None

        obstacles = laser or gui or world is not None or scene is not None
        with ExitStack() as resources:
            self._props = None if scene is None else Props(scene)
            if scene is not None and self._props:
                cut_stairwell(description.findall("world")[0], scene)
                meshes = Path(resources.enter_context(TemporaryDirectory()))
                description.findall("world")[0].extend(self._props.models(meshes))
            complete_world(description, physics_step, obstacles=obstacles, laser=laser, gui=gui)
            self._server = Server(description, physics_step)
            resources.callback(self._server.close)
            if gui:
                self._window = Window()
                resources.callback(self._window.close)
            if obstacles:
                self._touches = Touches()
                resources.callback(self._touches.subscription.close)
            if laser:
                self._laser = Laser(seed)
                resources.callback(self._laser.subscription.close)
                self._laser.warm_up(lambda: self._server.drive(casters.STILL, SUBSTEP))
            self.reset(Pose())
            # Also at exit: a message that reaches a finished interpreter aborts the process.
            self._release = weakref.finalize(self, resources.pop_all().close)

    @property
    def contact_log(self) -> list[Contact]:
        """Every touch since the last reset, with the name of the model that was touched."""
        return self._touches.log() if self._touches else []

    @property
    def contacts(self) -> int:
        """Touches since the last reset, whoever was at fault."""
        return len(self.contact_log)

    def reset(self, pose: Pose) -> None:
        """Stand at rest at `pose`, with no command pending and no drift. Time goes on."""
        server = self._server
        for _ in range(BRAKING_SUBSTEPS):  # moving a model does not stop it
            if max(map(abs, server.state()[3:])) < AT_REST:
                break
            server.drive(casters.STILL, SUBSTEP)
        self._place(pose)
        server.straighten_casters()
        server.drive(casters.STILL, SETTLING_TIME + -server.time % SETTLING_TIME)
        if self._touches:
            self._touches.restart()
        self._halt()
        self._wheels.reset(self._truth(server.state()).pose)
        self._read_state()

    def vary(self) -> None:
        """Draw a new response and a new floor, for a training episode."""
        self._model.vary()
        self.use_floor(self._random.choice(list(FLOOR_FRICTIONS)))

    def use_floor(self, name: str) -> None:
        """Swap in one of FLOOR_FRICTIONS, in a world that has the bundled worlds' floor."""
        if name != self._floor and self._server.has_model(name):
            self._server.move(self._floor, Pose(), PARKED)
            self._server.move(name, Pose())
            self._floor = name

    def place_box(self, x: float, y: float) -> None:
        """Stand a box of 0.5 m at (x, y). There is one, so it leaves its last place."""
        if self._touches is None:
            raise InputError("a box needs a run with the laser on, or with a world named")
        self._server.move(BOX, Pose(*self._origin.to_local(x, y)), BOX_SIZE / 2)

    def remove_box(self) -> None:
        """Take away the box of `place_box`."""
        if self._touches:
            self._server.move(BOX, Pose(), PARKED)

    def command(self, linear: float, angular: float) -> None:
        """Receive a velocity command, in m/s and rad/s. One that is not finite is ignored."""
        if math.isfinite(linear) and math.isfinite(angular):
            self._model.command(linear, angular)
            patience = self._model.response.delay + COMMAND_TIMEOUT
            self._timeout_at = self._substeps + round(patience / SUBSTEP)

    def advance(self, seconds: float) -> None:
        """Let a whole number of substeps pass."""
        server, model = self._server, self._model
        if self._window:
            self._window.open_once(Pose(*server.state()[:3]))
        for done in range(round(seconds / SUBSTEP)):
            if done and done % round(TICK / SUBSTEP) == 0:
                self._read_state()  # the wheels are counted at least once a tick
            if self._substeps == self._timeout_at:
                self._halt()
            if self._props and self._substeps % PROP_SUBSTEPS == 0:
                self._props.advance(PROP_SUBSTEPS * SUBSTEP, server)
            model.advance(SUBSTEP)
            self._speeds = casters.ramp(self._speeds, *model.true_state()[4:])
            if self._touches:
                pose = Pose(*(state := server.state())[:3])
                self._touches.remember(Moment(server.time, self._truth(state), pose, self._speeds))
            server.drive(self.joint_rates(*self._speeds, server.steering()), SUBSTEP)
            self._substeps += 1
        self._read_state()

    def odometry(self) -> Odometry:
        """What the wheels report, stamped with the seconds for which the base has run."""
        return self._odometry

    def true_state(self) -> Odometry:
        """The body's pose and velocity in the world, with the same stamp."""
        return self._state

    def scan(self) -> Scan | None:
        """The latest sweep, if the laser is on."""
        now = self._server.time
        return self._laser.scan(now, self._state.time - now) if self._laser else None

    def close(self) -> None:
        """End Gazebo. It may be called again."""
        self._release()

    def _halt(self) -> None:
        """Zero with no ramp; only the motors' torque and the floor's grip soften it."""
        self._model.reset(Pose())
        self._speeds = (0.0, 0.0)
        self._timeout_at = -1

    def _place(self, pose: Pose) -> None:
        if self._open_floor:
            far = max(abs(pose.x), abs(pose.y)) > FLOOR_REACH
            self._origin = Pose(pose.x, pose.y) if far else Pose()
        self._server.move(ROBOT, Pose(*self._origin.to_local(pose.x, pose.y), pose.yaw))

    def _read_state(self) -> None:
        state = self._server.state()
        self._state = self._truth(state)
        self._odometry = self._wheels.measure(self._state)
        if self._open_floor and max(map(abs, state[:2])) > FLOOR_REACH:
            self._place(self._state.pose)

    def _truth(self, server_state: tuple[float, ...]) -> Odometry:
        x, y, *motion = server_state
        return Odometry(self._substeps * SUBSTEP, *self._origin.to_parent(x, y), *motion)
