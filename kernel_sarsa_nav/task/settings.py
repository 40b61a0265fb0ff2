"""What defines a navigation task, beside the robot's limits. Policy files record all of it."""

from dataclasses import dataclass

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.settings import Settings, setting

MAX_ACTIONS = 1000
WIDTHS = (0.001, 100.0)


@dataclass(frozen=True)
class TaskSettings(Settings):
    """The state, actions, features and rewards.

    These defaults are those of policy format 1, and `presets` holds today's.
    """

    placement: str = setting(
        "lookahead",
        "Whether the moving goal is placed from a smooth reference or at a fixed distance",
        choices=("reference", "lookahead"),
    )
    lookahead: float = setting(0.5, "Distance to the moving waypoint", "m", (0.2, 3.0))
    foresight: float = setting(0.11, "How far ahead its bearing is predicted", "s", (0.0, 1.0))
    max_distance: float = setting(3.0, "Farther goals look this far", "m", (1.0, 20.0))
    velocities: str = setting(
        "commanded", "Which velocities are in the state", choices=("commanded", "measured")
    )
    linear_actions: tuple[float, ...] = setting(
        (0.0, -1.0, 1.0), "Forward accelerations, as shares of the limit", "", (-1.0, 1.0)
    )
    angular_actions: tuple[float, ...] = setting(
        (0.0, -0.1, 0.1, -0.25, 0.25, -0.55, 0.55, -1.0, 1.0), "The same, turning", "", (-1.0, 1.0)
    )

    features: str = setting(
        "afterstate", "What the kernel compares", choices=("afterstate", "unit_cube")
    )
    widths: tuple[float, ...] = setting(
        (0.62, 1.08, 1.22, 1.65), "Kernel widths for d, θ, ẋ and θ̇, once warped", "", WIDTHS
    )
    path_widths: tuple[float, ...] = setting(
        (1.0, 1.3, 0.08), "Along a plan: for θ, ẋ and the miss of the arc", "", WIDTHS
    )
    arc_widths: tuple[float, ...] = setting(
        (1.4, 3.0, 3.0),
        "Along a reference: for the miss of the arc, of the speed, and θ̇",
        "",
        WIDTHS,
    )
    turn_tolerance: float = setting(
        0.02, "Along a reference: miss of the turning speed that starts to cost", "rad/s", (1e-3, 2)
    )
    goal_horizon: float = setting(0.32, "How far ahead a fixed goal is seen from", "s", (0.0, 2.0))
    braking_share: float = setting(
        0.0, "Share of the way needed to stop that is added to that horizon", "", (0.0, 2.0)
    )

    progress_reward: float = setting(1.0, "For a tick's progress at top speed", "", (0.0, 100.0))
    arc_discount: float = setting(0.3, "Along a reference, γ is this share of itself", "", (0, 1))
    heading_reward: float = setting(0.5, "For a tick's turn to the waypoint", "", (0.0, 100.0))
    oversteer: float = setting(1.03, "The best arc, over the one to the waypoint", "", (0.5, 2.0))
    arc_tolerance: float = setting(0.1, "Miss of it that halves the pay", "rad", (0.01, 100.0))
    off_arc_share: float = setting(0.22, "Of progress, paid whatever the miss", "", (0.0, 1.0))
    steering_cost: float = setting(0.012, "Of the top angular acceleration", "", (0.0, 100.0))
    arrival_reward: float = setting(2.5, "For arriving", "", (0.0, 1000.0))
    stray_cost: float = setting(20.0, "Of leaving the goal or the plan", "", (0.0, 1000.0))
    timeout_cost: float = setting(0.0, "If above 0, running out of time is final", "", (0, 1000))

    episode_steps: int = setting(300, "Length at which practice is cut off", "ticks", (10, 100_000))
    path_share: float = setting(0.3, "Practice episodes that follow a path", "", (0.0, 1.0))

    def __post_init__(self) -> None:
        super().__post_init__()
        if (len(self.widths), len(self.path_widths), len(self.arc_widths)) != (4, 3, 3):
            raise InputError("widths takes four numbers, and path_widths and arc_widths three")
        if not 2 <= len(self.linear_actions) * len(self.angular_actions) <= MAX_ACTIONS:
            raise InputError(f"the two lists of actions must make from 2 to {MAX_ACTIONS} pairs")
