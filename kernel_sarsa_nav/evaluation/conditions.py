"""The conditions of an evaluation, which are the same for every controller."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cached_property

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.grid import OCCUPIED, OccupancyGrid
from kernel_sarsa_nav.core.limits import GOAL_TOLERANCE
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.run import Run
from kernel_sarsa_nav.core.scene_settings import SceneSettings
from kernel_sarsa_nav.evaluation.closed_loop import ClosedLoop
from kernel_sarsa_nav.evaluation.comparison import LEARNED, capped_limits, unattended
from kernel_sarsa_nav.evaluation.drive import PathController, drive, drive_mission
from kernel_sarsa_nav.formats.maps import resampled_mask
from kernel_sarsa_nav.missions.executor import MissionSettings, check_mission
from kernel_sarsa_nav.missions.mission import Mission
from kernel_sarsa_nav.navigator import Navigator
from kernel_sarsa_nav.simulation.base import Base
from kernel_sarsa_nav.simulation.gazebo.world import OPEN_FLOOR
from kernel_sarsa_nav.simulation.localiser import Localiser
from kernel_sarsa_nav.simulation.robots import check_simulator, open_base
from kernel_sarsa_nav.simulation.scene import Scene
from kernel_sarsa_nav.simulation.walls import Walls
from kernel_sarsa_nav.task.policy import Policy

PHYSICS_STEP = 0.002  # s; finer than training's, so that a policy cannot profit from its errors


@dataclass(frozen=True, eq=False)
class Conditions:
    """A simulated robot and its surroundings.

    Attributes:
        robot: Its file names the simulator.
        grid: A map, whose walls are solid.
        extras: Boxes, people and a localiser's error.
        world: For Gazebo: a bundled world's name, or an SDF file.
        start: Where the robot stands; by default as `Scene` chooses.
        avoid: The policy may leave a plan for an obstacle.
        seed: Of all noise, and of where boxes and people are put.
        physics_step: Gazebo's, in s.
        localise: On a mission, the robot finds itself on the map. It is told `start`, if given.
        keepout, speed_mask: The planner's masks. A keep-out zone is not solid.
    """

    robot: Robot = field(default_factory=Robot)
    grid: OccupancyGrid | None = None
    extras: SceneSettings = field(default_factory=SceneSettings)
    world: str | None = None
    start: Pose | None = None
    avoid: bool = False
    seed: int = 0
    physics_step: float = PHYSICS_STEP
    localise: bool = False
    keepout: OccupancyGrid | None = None
    speed_mask: OccupancyGrid | None = None

    def __post_init__(self) -> None:
        check_simulator(self.robot, self.world)

    def navigator(self, policy: Policy, finds_way: bool = False) -> Navigator:
        """One that is enabled, and has the map and the masks if it `finds_way` or may avoid."""
        plans = finds_way or self.avoid
        grids = (self.grid, self.keepout, self.speed_mask) if plans else (None, None, None)
        navigator = Navigator(policy, unattended(self.robot, self._sees), *grids, self.localise)
        if self.localise and self.start is not None:
            navigator.set_pose(*self.start)
        return navigator

    def plan_runs(
        self, drivers: Mapping[str, Callable[[], PathController]], plans: Mapping[str, Array]
    ) -> Iterator[Run]:
        """Each controller, by name and maker, on each plan in turn."""
        limits = capped_limits(self.robot)
        with ExitStack() as open_bases:
            base = None
            for controller, make_driver in drivers.items():
                for number, (name, plan) in enumerate(plans.items()):
                    seed = self.seed + number
                    scene = Scene(self.robot, self._allowed, plan=plan, start=self.start, seed=seed)
                    if base is None or self.extras.has_obstacles:  # they start afresh
                        open_bases.close()
                        base = open_bases.enter_context(closing(self._open(scene)))
                    run = drive(
                        make_driver(),
                        base,
                        plan,
                        limits,
                        name,
                        controller,
                        scene.start,
                        self._localiser(seed),
                        avoid=self.avoid and controller == LEARNED,
                        tolerance=self._tolerance,
                    )
                    yield self._outlined(run)

    def mission_run(
        self,
        policy: Policy,
        mission: Mission,
        name: str,
        seconds: float,
        settings: MissionSettings | None = None,
        progress: Callable[[float], object] = float,
    ) -> Run:
        """As `drive_mission`, for at most `seconds`. `progress` takes the seconds simulated."""
        navigator = self.navigator(policy, finds_way=True)
        check_mission(mission, navigator.check_place)  # before Gazebo takes its time to start
        scene = Scene(
            self.robot, self._allowed, mission.positions, start=self.start, seed=self.seed
        )
        with closing(self._open(scene)) as base:
            loop = ClosedLoop(navigator, base, scene.start, self._localiser(self.seed))
            run = drive_mission(
                loop,
                mission,
                name,
                seconds=seconds,
                settings=settings,
                tolerance=self._tolerance,
                on_tick=lambda *_: progress(loop.time),
            )
        return self._outlined(run)

    @property
    def _tolerance(self) -> float:
        return max(self.robot.tracking.xy_goal_tolerance, GOAL_TOLERANCE)

    @property
    def _sees(self) -> bool:
        """The sensors are on wherever there is something to see."""
        return bool(self.grid or self.extras.has_obstacles or self.world not in (None, OPEN_FLOOR))

    @cached_property
    def _allowed(self) -> OccupancyGrid | None:
        """The map with its keep-out zones as walls, so that the start and the boxes avoid them."""
        if self.grid is None or self.keepout is None:
            return self.grid
        cells = self.grid.data.copy()
        cells[resampled_mask(self.keepout, self.grid).occupied] = OCCUPIED
        return replace(self.grid, data=cells)

    def _open(self, scene: Scene) -> Base:
        world = scene.world(self.extras) if self.grid or self.extras.has_obstacles else None
        if world and self.keepout:
            world.walls = Walls(grid=self.grid)
        robot = replace(self.robot, sensors=unattended(self.robot, sees=True).sensors)
        step = self.physics_step
        return open_base(robot, self.seed, self.world, step, self._sees, scene=world)

    def _localiser(self, seed: int) -> Localiser | None:
        scale = self.extras.localiser_error
        return Localiser(seed, scale) if scale else None

    def _outlined(self, run: Run) -> Run:
        guard, interface = self.robot.guard, self.robot.interface
        return replace(run, footprint=guard.footprint, laser_pose=interface.laser_pose)
