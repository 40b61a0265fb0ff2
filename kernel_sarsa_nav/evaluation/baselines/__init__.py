"""Nav2's path trackers, rewritten in Python, to compare the learned controller with.

They share nothing with it but the limits and the goal tolerances. Nav2's slowing near obstacles
is left out, as it needs a costmap.
"""

from collections.abc import Callable
from functools import partial

from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.evaluation.baselines.dynamic_window import TUNED, DynamicWindowPursuit
from kernel_sarsa_nav.evaluation.baselines.pure_pursuit import PurePursuit, PursuitSettings

__all__ = ["BASELINES", "DynamicWindowPursuit", "PurePursuit", "PursuitSettings"]

# What builds each baseline from a robot's limits, by the name that results give it.
BASELINES: dict[str, Callable[[Limits], PurePursuit]] = {
    "pure_pursuit": PurePursuit,
    "dwpp": DynamicWindowPursuit,
    "dwpp_tuned": partial(DynamicWindowPursuit, settings=TUNED),
}
