"""Where the files that ship with the package are, in a checkout and once installed."""

from pathlib import Path

DATA = Path(__file__).parents[1] / "data"
CONFIG = DATA / "config"
WORLDS = DATA / "worlds"
PLANS = DATA / "plans"
SHIPPED_POLICY = DATA / "pr2.npz"
OFFICE_MAP = WORLDS / "office.yaml"
OFFICE_PATROL = WORLDS / "office_patrol.yaml"
