"""The laser section of a robot file."""

from dataclasses import dataclass

from kernel_sarsa_nav.core.settings import Settings, setting


@dataclass(frozen=True)
class LaserModel(Settings):
    """The built-in simulator's laser, which stands at `laser_pose`. The default is the PR2's."""

    beams: int = setting(1040, "Beams in a sweep", "", (2, 20000))
    field_of_view: float = setting(4.5378, "Angle swept, centred ahead", "rad", (0.1, 6.2832))
    range_min: float = setting(0.03, "Nearer returns read as −inf", "m", (0.0, 1.0))
    range_max: float = setting(10.0, "Farther returns read as +inf", "m", (1.5, 100.0))
    range_noise: float = setting(0.005, "Standard deviation of a range", "m", (0.0, 0.1))
