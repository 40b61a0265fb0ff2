"""The battery's level and the mains cable, from BatteryState or from a PR2's power_state."""

import math
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from sensor_msgs.msg import BatteryState

from kernel_sarsa_nav.nodes import topics
from kernel_sarsa_nav.nodes.process import ConfiguredNode

SURVEY_PERIOD = 1.0  # s between looks for new publishers
PR2 = "pr2"  # the `location` of what came from power_state, whose robot has a cable for certain
ON_MAINS = (
    BatteryState.POWER_SUPPLY_STATUS_CHARGING,
    BatteryState.POWER_SUPPLY_STATUS_NOT_CHARGING,
    BatteryState.POWER_SUPPLY_STATUS_FULL,
)


def from_power_state(percent: int, packs_on_mains: int) -> BatteryState:
    """The `relative_capacity` and `AC_present` of a pr2_msgs/PowerState, as a BatteryState."""
    unknown = ("voltage", "temperature", "current", "charge", "capacity", "design_capacity")
    message = BatteryState(present=True, location=PR2, **dict.fromkeys(unknown, math.nan))
    message.percentage = percent / 100 if percent >= 0 else math.nan
    message.power_supply_status = (
        message.POWER_SUPPLY_STATUS_CHARGING
        if packs_on_mains > 0
        else message.POWER_SUPPLY_STATUS_DISCHARGING
    )
    return message


def level_of(message: BatteryState) -> float:
    """The share of a full battery; NaN if the message does not say."""
    if message.power_supply_status == BatteryState.POWER_SUPPLY_STATUS_FULL:
        return 1.0
    if math.isnan(message.percentage) and message.capacity > 0:
        return float(message.charge / message.capacity)
    return float(message.percentage)


class BatteryTopics:
    """Tells `take` each level, and whether the robot is plugged in, or None if that is unknown."""

    def __init__(self, node: ConfiguredNode, take: Callable[[float, bool | None], None]) -> None:
        interface = node.robot.interface
        self._take, self._has_cable = take, interface.mains_cable
        self._inputs = [topics.AnyPublisher(node, BatteryState, interface.battery_topic, self._on)]
        if find_spec("pr2_msgs"):  # a PR2 that runs ROS 2
            kind = import_module("pr2_msgs.msg").PowerState
            self._inputs.append(topics.AnyPublisher(node, kind, topics.POWER_STATE, self._on_pr2))
        node.every(SURVEY_PERIOD, self._survey)

    def expect_latched(self) -> None:
        """As `AnyPublisher.expect_latched`, for the BatteryState."""
        self._inputs[0].expect_latched()

    def _survey(self) -> None:
        for subscription in self._inputs:
            subscription.adapt()

    def _on(self, message: BatteryState) -> None:
        status = message.power_supply_status
        has_cable = self._has_cable or message.location == PR2
        known = has_cable and status != BatteryState.POWER_SUPPLY_STATUS_UNKNOWN
        self._take(level_of(message), status in ON_MAINS if known else None)

    def _on_pr2(self, message: Any) -> None:
        self._on(from_power_state(message.relative_capacity, message.ac_present))
