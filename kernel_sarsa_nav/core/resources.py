"""Where the files that ship with the package are, in a checkout and once installed."""

from pathlib import Path

DATA = Path(__file__).parents[1] / "data"
CONFIG = DATA / "config"
WORLDS = DATA / "worlds"
PLANS = DATA / "plans"
SHIPPED_POLICY = DATA / "pr2.npz"
OFFICE_MAP = WORLDS / "office.yaml"
OFFICE_PATROL = WORLDS / "office_patrol.yaml"


def find_plan(name: str | Path) -> Path:
    """The user's file of that name if there is one, or else the bundled plan, such as `corners`."""
    path = Path(name).expanduser()
    bundled = {key: file for file in PLANS.glob("*.csv") for key in (file.stem, file.name)}
    return path if path.is_file() else bundled.get(str(name), path)
