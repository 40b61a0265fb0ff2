"""Speed and acceleration limits and goal tolerances, from Nav2's controller and its smoother."""

import re

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.settings import Declaration
from kernel_sarsa_nav.core.tracking_settings import TrackingSettings
from kernel_sarsa_nav.formats.nav2_params.parameters import (
    CONTROLLER,
    SMOOTHER,
    ImportedValue,
    Nav2Parameters,
    as_number,
)

# What DWB, MPPI, Regulated Pure Pursuit, the graceful controller and others call each limit.
CONTROLLER_NAMES = {
    "max_linear_velocity": "max_vel_x max_speed_xy max_trans_vel vx_max desired_linear_vel "
    "max_linear_vel v_linear_max",
    "max_angular_velocity": "max_vel_theta max_rot_vel wz_max max_angular_vel v_angular_max",
    "max_linear_acceleration": "acc_lim_x decel_lim_x ax_max ax_min max_linear_accel "
    "max_linear_decel",
    "max_angular_acceleration": "acc_lim_theta decel_lim_theta az_max max_angular_accel "
    "max_angular_decel",
}
# The smoother's lists, and the place in each: x comes first, and the turn about z last.
SMOOTHER_NAMES = {
    "max_linear_velocity": (["max_velocity"], 0),
    "max_angular_velocity": (["max_velocity", "min_velocity"], -1),
    "max_linear_acceleration": (["max_accel", "max_decel"], 0),
    "max_angular_acceleration": (["max_accel", "max_decel"], -1),
}
WITH_DEFAULT_SPEED = re.compile("MPPI|RegulatedPurePursuit|Graceful")
NAV2_SPEED = 0.5  # m/s, the default of those controllers
ASSUMED = Limits(max_linear_velocity=0.25)  # where the file gives no limit
BACKWARDS = ("min_vel_x", "vx_min", "min_linear_vel")
SIDEWAYS = ("max_vel_y", "vy_max")
Source = tuple[float, str]  # a value, and where it is from


def limit_values(parameters: Nav2Parameters) -> list[ImportedValue]:
    """Each limit is the lowest that the controller and the smoother give, braking included.

    Raises:
        InputError: A limit is lower than any that can be kept to.
    """
    plugin, values = _controller(parameters), []
    for name, declaration in Limits.declarations().items():
        sources = _of_controller(parameters, plugin, name) + _of_smoother(parameters, name)
        if not sources:
            sources = [(getattr(ASSUMED, name), "assumed")]
            shown = f"{sources[0][0]:g} {declaration.unit}"
            parameters.to_check.append(f"The file gives no {name}, so {shown} is assumed.")
        value, source = min(sources, key=lambda each: each[0])
        least, most = declaration.limits or (0.0, value)
        if value < least:
            raise InputError(f"{source} is {value:g}; the least is {least:g} {declaration.unit}")
        if value > most:
            parameters.unused.append(f"{source} is {value:g}: the most here is {most:g}.")
            value, source = most, f"the most here; {source} is {value:g}"
        values.append(ImportedValue("limits", name, value, f"{declaration.unit}; {source}"))
    _report_other_motions(parameters, plugin)
    return values


def tolerance_values(parameters: Nav2Parameters) -> list[ImportedValue]:
    """Those of the first goal checker."""
    listed = (parameters.names(CONTROLLER, f"goal_checker_plugin{s}") for s in ("s", ""))
    checker, values = next(filter(None, listed), ["goal_checker"])[0], []
    for name in ("xy_goal_tolerance", "yaw_goal_tolerance"):
        declaration: Declaration = TrackingSettings.declarations()[name]
        if (value := parameters.number(CONTROLLER, f"{checker}.{name}")) is not None:
            least, most = declaration.limits or (value, value)
            if not least <= value <= most:
                why = f"it must be from {least:g} to {most:g} here"
                parameters.reject(CONTROLLER, f"{checker}.{name}", why)
            source = f"{declaration.unit}; {CONTROLLER}.{checker}.{name}"
            values.append(ImportedValue("tracking", name, min(max(value, least), most), source))
    return values


def _controller(parameters: Nav2Parameters) -> str:
    """The one that Nav2's own behaviour trees choose, or else the first."""
    plugins = parameters.names(CONTROLLER, "controller_plugins") or ["FollowPath"]
    chosen = "FollowPath" if "FollowPath" in plugins else plugins[0]
    for other in plugins:
        if other != chosen:
            parameters.unused.append(f"{CONTROLLER}.{other}: the limits are those of {chosen}.")
    return chosen


def _prefixes(plugin: str) -> tuple[str, str]:
    """A rotation shim's controller has its values beside the shim's, or in a group below them."""
    return plugin, f"{plugin}.primary_controller"


def _of_controller(parameters: Nav2Parameters, plugin: str, limit: str) -> list[Source]:
    def given(*names: str) -> list[Source]:
        keys = [f"{prefix}.{name}" for prefix in _prefixes(plugin) for name in names]
        numbers = {key: parameters.number(CONTROLLER, key) for key in keys}
        return [(abs(value), f"{CONTROLLER}.{key}") for key, value in numbers.items() if value]

    found = given(*CONTROLLER_NAMES[limit].split())  # 0 is DWB's default, and so no limit
    if limit == "max_angular_velocity":
        return found or given("rotate_to_heading_angular_vel")
    kinds = (f"{plugin}.plugin", f"{plugin}.primary_controller", f"{_prefixes(plugin)[1]}.plugin")
    has_default = any(WITH_DEFAULT_SPEED.search(parameters.text(CONTROLLER, k)) for k in kinds)
    keys = (f"{each}.{n}" for each in _prefixes(plugin) for n in CONTROLLER_NAMES[limit].split())
    is_silent = all(parameters.get(CONTROLLER, key) is None for key in keys)
    if limit == "max_linear_velocity" and has_default and is_silent:
        return [(NAV2_SPEED, f"Nav2's default for {CONTROLLER}.{plugin}")]
    return found


def _of_smoother(parameters: Nav2Parameters, limit: str) -> list[Source]:
    (names, axis), found = SMOOTHER_NAMES[limit], []
    for name in names:
        if (numbers := parameters.get(SMOOTHER, name)) is not None:
            is_list = isinstance(numbers, list) and len(numbers) in (3, 6)
            if (value := as_number(numbers[axis]) if is_list else None) is None:
                parameters.reject(SMOOTHER, name, "it is not a list of three numbers")
            elif value:
                found.append((abs(value), f"{SMOOTHER}.{name}"))
    return found


def _report_other_motions(parameters: Nav2Parameters, plugin: str) -> None:
    for prefix in _prefixes(plugin):
        model = parameters.text(CONTROLLER, f"{prefix}.motion_model").lower()
        if "ackermann" in model:
            raise InputError(
                f"{CONTROLLER}.{prefix}.motion_model is for a car, and the robot here turns on the "
                "spot; if yours can, remove that line"
            )
        for key in (f"{prefix}.{name}" for name in BACKWARDS):
            if (parameters.number(CONTROLLER, key) or 0) < 0:
                parameters.reject(CONTROLLER, key, "the robot reverses only to make room")
        for key in (f"{prefix}.{name}" for name in SIDEWAYS):
            if parameters.number(CONTROLLER, key) and "diff" not in model:
                parameters.reject(CONTROLLER, key, "the robot never drives sideways")
