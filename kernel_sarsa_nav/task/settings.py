"""What defines a navigation task, beside the robot's limits. Policy files record all of it."""

from dataclasses import dataclass

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.settings import Settings, setting

MAX_ACTIONS = 1000
WIDTHS = (0.001, 100.0)
SHARES = (-1.0, 1.0)
REWARDS = (0.0, 1000.0)


@dataclass(frozen=True)
class TaskSettings(Settings):
    """The state, actions, features and rewards.

    These defaults are the ones that a policy of format 1 implies. `presets` holds today's.
    """

    placement: str = setting(
        "lookahead", "How the moving goal is placed", choices=("reference", "lookahead")
    )
    lookahead: float = setting(0.5, "How far ahead progress is sought", "m", (0.2, 3.0))
    max_distance: float = setting(3.0, "Farther goals look this far", "m", (1.0, 20.0))
    velocities: str = setting(
        "commanded", "Which speeds are in the state", choices=("commanded", "measured")
    )
    linear_actions: tuple[float, ...] = setting(
        (0.0, -1.0, 1.0), "Forward accelerations, as shares of the limit", "", SHARES
    )
    angular_actions: tuple[float, ...] = setting(
        (0.0, -0.1, 0.1, -0.25, 0.25, -0.55, 0.55, -1.0, 1.0), "Angular ones, likewise", "", SHARES
    )
    features: str = setting(
        "afterstate",
        "What the kernel compares",
        choices=("afterstate", "goal_afterstate", "unit_cube"),
    )
    steering_cost: float = setting(0.012, "Cost of full angular acceleration", "", (0.0, 100.0))
    stray_cost: float = setting(20.0, "Cost of leaving the goal or the plan", "", REWARDS)
    timeout_cost: float = setting(0.0, "Cost of running out of time; 0 is no ending", "", REWARDS)
    episode_steps: int = setting(300, "Longest episode", "ticks", (10, 100_000))
    path_share: float = setting(0.3, "Share of episodes that follow a path", "", (0.0, 1.0))

    # Towards a fixed goal.
    widths: tuple[float, ...] = setting(
        (0.62, 1.08, 1.22, 1.65), "Kernel widths for d, θ, ẋ and θ̇ at a fixed goal", "", WIDTHS
    )
    goal_horizon: float = setting(0.32, "How far ahead that goal is seen from", "s", (0.0, 2.0))
    braking_share: float = setting(0.0, "Share of the braking time added to that", "", (0.0, 2.0))
    progress_reward: float = setting(1.0, "Reward for a tick's progress", "", (0.0, 100.0))
    heading_reward: float = setting(0.5, "Reward for a tick's turn to the goal", "", (0.0, 100.0))
    arrival_reward: float = setting(2.5, "Reward for arriving", "", REWARDS)

    # With the reference placement.
    arc_widths: tuple[float, ...] = setting(
        (1.4, 3.0, 3.0), "Reference: kernel widths for turning error, speed error and θ̇", "", WIDTHS
    )
    turn_tolerance: float = setting(
        0.02, "Reference: turning error that starts to cost", "rad/s", (1e-3, 2.0)
    )
    arc_discount: float = setting(0.3, "Reference: factor on the discount", "", (0.0, 1.0))

    # With the lookahead placement.
    foresight: float = setting(0.11, "Lookahead: how far ahead θ is predicted", "s", (0.0, 1.0))
    path_widths: tuple[float, ...] = setting(
        (1.0, 1.3, 0.08), "Lookahead: kernel widths for θ, ẋ and turning error", "", WIDTHS
    )
    oversteer: float = setting(1.03, "Lookahead: factor on the arc's curvature", "", (0.5, 2.0))
    arc_tolerance: float = setting(
        0.1, "Lookahead: turning error that halves the progress reward", "rad", (0.01, 100.0)
    )
    off_arc_share: float = setting(0.22, "Lookahead: least share of that reward", "", (0.0, 1.0))

    def __post_init__(self) -> None:
        super().__post_init__()
        if (len(self.widths), len(self.path_widths), len(self.arc_widths)) != (4, 3, 3):
            raise InputError("widths takes four numbers, and path_widths and arc_widths three")
        if not 2 <= len(self.linear_actions) * len(self.angular_actions) <= MAX_ACTIONS:
            raise InputError(f"the two lists of actions must make from 2 to {MAX_ACTIONS} pairs")
