"""What a simulation adds to a map."""

from dataclasses import dataclass

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.settings import Settings, setting

MAX_OBSTACLES = 200  # of each kind


@dataclass(frozen=True)
class SceneSettings(Settings):
    """Boxes, furniture and people that the map lacks, and a localiser's error."""

    boxes: int = setting(0, "Boxes of 0.5 m, put on the way at random", "", (0, MAX_OBSTACLES))
    box_lifetime: float = setting(0.0, "After this they move elsewhere; 0 is never", "s", (0, 1e6))
    box_at: tuple[float, ...] = setting((), "More boxes, at x, y, x, y, …", "m")
    tables: int = setting(0, "Tables, put on the way at random", "", (0, MAX_OBSTACLES))
    table_at: tuple[float, ...] = setting((), "More tables, along x, at x, y, x, y, …", "m")
    pallets: int = setting(0, "Low pallets, put on the way at random", "", (0, MAX_OBSTACLES))
    overhangs: int = setting(0, "Shelves with nothing under them, likewise", "", (0, MAX_OBSTACLES))
    stairwells: int = setting(0, "Holes in the floor, likewise", "", (0, MAX_OBSTACLES))
    people: int = setting(0, "People who walk to and fro on the way", "", (0, MAX_OBSTACLES))
    localiser_error: float = setting(0.0, "1 is 2 cm and 1°, redrawn each second", "", (0.0, 10.0))

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, places, what in (
            ("box", self.box_at, "boxes"),
            ("table", self.table_at, "tables"),
        ):
            if len(places) % 2 or len(places) > 2 * MAX_OBSTACLES:
                most = f"{MAX_OBSTACLES} {what}"
                raise InputError(f"{name}_at must be an x and a y for each of up to {most}")

    @property
    def has_obstacles(self) -> bool:
        """There is a box, a piece of furniture or a person."""
        furniture = (
            self.tables or self.table_at or self.pallets or self.overhangs or self.stairwells
        )
        return bool(self.boxes or self.box_at or self.people or furniture)
