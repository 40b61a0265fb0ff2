"""The guard section of a robot file."""

from dataclasses import dataclass

from kernel_sarsa_nav.core.footprint import Footprint
from kernel_sarsa_nav.core.settings import Settings, setting

PR2_FOOTPRINT = (-0.325, -0.325, 0.325, -0.325, 0.46, 0.0, 0.325, 0.325, -0.325, 0.325)


@dataclass(frozen=True)
class GuardSettings(Settings):
    """What the guard requires and allows. InputError for a value out of range."""

    footprint: tuple[float, ...] = setting(
        PR2_FOOTPRINT, "Convex outline in the base frame: x, y, x, y, …", "m", (-5.0, 5.0)
    )
    height: float = setting(1.65, "The robot's; what is higher passes over it", "m", (0.1, 4.0))
    require_scan: bool = setting(False, "Check the laser, and stop while it is silent")
    require_run_stop: bool = setting(False, "Stay disabled until the run-stop has reported")
    run_stop_timeout: float = setting(
        3.0, "Silence of a run-stop that repeats itself; 0 allows any", "s", (0.0, 60.0)
    )
    start_enabled: bool = setting(True, "Drive without waiting to be enabled")
    speed_cap: float = setting(2.0, "Lowers the top speed; may change while running", "m/s", (0, 2))
    max_reverse_velocity: float = setting(0.1, "For backing out; 0 never reverses", "m/s", (0, 0.5))
    max_reverse_distance: float = setting(
        2.0, "Over floor just driven, where no sensor looks behind", "m", (0.5, 40.0)
    )
    scan_timeout: float = setting(0.5, "Silence of the laser that stops the base", "s", (0.2, 5.0))
    reaction_time: float = setting(0.4, "Least time from a scan to braking", "s", (0.1, 2.0))
    obstacle_margin: float = setting(0.04, "Kept clear round the footprint", "m", (0.02, 1.0))
    obstacle_gap: float = setting(0.15, "Also kept clear ahead after stopping", "m", (0.0, 2.0))
    body_depth: float = setting(
        5.0, "Returns this far inside the footprint are always the robot", "m", (0.0, 5.0)
    )
    corridor: float = setting(0.75, "Distance from the plan at which it fails", "m", (0.1, 50.0))
    max_approach: float = setting(5.0, "Farthest start from a plan", "m", (0.1, 1000.0))
    max_goal_distance: float = setting(100.0, "Farthest point goal", "m", (0.1, 1e6))
    progress_timeout: float = setting(10.0, "Time without progress that fails", "s", (1.0, 600.0))
    resume_timeout: float = setting(60.0, "A stop this long ends the plan", "s", (1.0, 1e6))
    jump_distance: float = setting(0.5, "Unexplained step in odometry that brakes", "m", (0.05, 10))
    jump_angle: float = setting(0.5, "The same, for the heading", "rad", (0.05, 3.2))
    min_coverage: float = setting(0.05, "Least kernel value to any stored sample", "", (0.0, 1.0))

    def __post_init__(self) -> None:
        super().__post_init__()
        Footprint(self.footprint)
