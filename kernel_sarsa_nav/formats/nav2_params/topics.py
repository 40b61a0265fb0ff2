"""The robot's topics, frames and sensors, from Nav2's nodes and its observation sources."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kernel_sarsa_nav.core.interface import ROS_NAME, Interface
from kernel_sarsa_nav.core.sensors import CLOUD, LASER
from kernel_sarsa_nav.formats.nav2_params.parameters import (
    CONTROLLER,
    COSTMAPS,
    MONITOR,
    SMOOTHER,
    SUBSTITUTION,
    ImportedValue,
    Nav2Parameters,
)

SENSOR_TYPES = {"laserscan": LASER, "scan": LASER, "pointcloud2": CLOUD, "pointcloud": CLOUD}
DEFAULT_LAYERS = ["static_layer", "obstacle_layer", "inflation_layer"]
FRAME = re.compile(r"[\w/.-]+", re.ASCII)
# Where each name may be found, best first.
SOURCES = {
    "odom_topic": [(node, "odom_topic") for node in (CONTROLLER, "bt_navigator", SMOOTHER)],
    "command_topic": [(MONITOR, "cmd_vel_out_topic")],
    "base_frame": [(node, "robot_base_frame") for node in COSTMAPS] + [("amcl", "base_frame_id")],
    "tf_odom_frame": [("amcl", "odom_frame_id"), (MONITOR, "odom_frame_id")],
}
NAV2_DEFAULTS = Interface(base_frame="base_link")


class ObservationSource(NamedTuple):
    """A sensor that Nav2 marks obstacles with."""

    name: str
    type: str  # as the robot file calls it
    topic: str
    source: str  # where it is in Nav2's file


def topic_values(parameters: Nav2Parameters) -> list[ImportedValue]:
    """The interface and sensors sections. One laser is the interface's, by choice AMCL's."""
    sources: dict[str, ObservationSource] = {}
    for source in _observation_sources(parameters):
        sources.setdefault(_resolved(parameters, source.topic), source)
    lasers = [each for each in sources.values() if each.type == LASER]
    amcl = _name(parameters, "amcl", "scan_topic")
    main = sources.get(_resolved(parameters, amcl))
    if main not in lasers:
        main = ObservationSource("", LASER, amcl, "amcl.scan_topic")
        if lasers and amcl:
            parameters.reject("amcl", "scan_topic", "the costmap's laser also serves to localise")
        main = lasers[0] if lasers else main
    if not main.topic:
        main = main._replace(topic="scan", source="assumed")
        parameters.to_check.append(
            "The file names no LaserScan, and the robot needs one. The topic scan is assumed; "
            "pointcloud_to_laserscan can make it from a cloud."
        )
    others = [each for each in sources.values() if each is not main]
    values = {name: _first(parameters, name) for name in SOURCES}
    if any(each.type == CLOUD for each in others):
        values["base_frame"] = _frame_on_floor(parameters, values["base_frame"])
    scan = ImportedValue("interface", "scan_topic", main.topic, main.source)
    return [*values.values(), scan, _stamped(parameters), *_sensors(others)]


def _first(parameters: Nav2Parameters, setting: str) -> ImportedValue:
    places = list(SOURCES[setting])
    if setting == "tf_odom_frame" and "map" not in parameters.text(COSTMAPS[0], "global_frame"):
        places.append((COSTMAPS[0], "global_frame"))
    given = [(name, place) for place in places if (name := _name(parameters, *place))]
    if not given:
        default = getattr(NAV2_DEFAULTS, setting)
        return ImportedValue("interface", setting, default, "Nav2's default")
    name, (node, key) = given[0]
    for other, place in given[1:]:
        if setting == "odom_topic" and _resolved(parameters, other) != _resolved(parameters, name):
            parameters.reject(*place, f"the odometry is that of {node}")
    return ImportedValue("interface", setting, name, f"{node}.{key}")


def _frame_on_floor(parameters: Nav2Parameters, frame: ImportedValue) -> ImportedValue:
    """A cloud's heights count from the base frame, and base_link is often above the floor."""
    if frame.value.endswith("footprint"):
        return frame
    if (name := _name(parameters, "amcl", "base_frame_id")).endswith("footprint"):
        return frame._replace(value=name, source="amcl.base_frame_id, which lies on the floor")
    parameters.to_check.append(
        f"A cloud needs a base_frame that lies on the floor. If {frame.value} does not, change it."
    )
    return frame


def _name(parameters: Nav2Parameters, node: str, key: str) -> str:
    """A topic or a frame; empty if there is none that can be used.

    A topic below a namespace that the launch file fills in becomes relative, as ours take theirs.
    """
    name = parameters.text(node, key)
    if "frame" in key:
        name, pattern = name.lstrip("/"), FRAME
    else:
        first, _, rest = name.lstrip("/").partition("/")
        if SUBSTITUTION.fullmatch(first) and re.search(r"namespace|\bns\b", first, re.I):
            parameters.to_check.append("Topics are within a namespace; launch with namespace:=.")
            name = rest
        pattern = ROS_NAME
    if name and not pattern.fullmatch(name):
        parameters.reject(node, key, "it is no name that ROS allows")
        return ""
    return name


def _resolved(parameters: Nav2Parameters, topic: str) -> str:
    return (topic if topic.startswith("/") else f"{parameters.namespace}/{topic}").strip("/")


def _stamped(parameters: Nav2Parameters) -> ImportedValue:
    """The last node that a command passes through decides what the base is sent."""
    for node in (MONITOR, SMOOTHER, CONTROLLER):
        if (stamped := parameters.flag(node, "enable_stamped_cmd_vel")) is not None:
            source = f"{node}.enable_stamped_cmd_vel"
            return ImportedValue("interface", "stamped_commands", stamped, source)
    stamped = parameters.get("bt_navigator", "error_code_name_prefixes") is not None  # since Kilted
    source = "Nav2's default from Kilted on" if stamped else "Nav2's default up to Jazzy"
    kind = "TwistStamped" if stamped else "Twist"
    parameters.to_check.append(f"Commands are taken to be {kind}, which is {source}.")
    return ImportedValue("interface", "stamped_commands", stamped, source)


def _observation_sources(parameters: Nav2Parameters) -> Iterator[ObservationSource]:
    for node, prefix, type_key in _observers(parameters):
        for name in parameters.names(node, f"{prefix}observation_sources"):
            key = prefix + name
            off = [
                k for k in ("marking", "enabled") if not parameters.flag(node, f"{key}.{k}", True)
            ]
            kind = SENSOR_TYPES.get(parameters.text(node, f"{key}.{type_key}", "scan").lower())
            if off:
                parameters.reject(node, f"{key}.{off[0]}", "that sensor marks no obstacles")
            elif kind is None:
                parameters.reject(node, f"{key}.{type_key}", "only lasers and clouds are read")
            elif not parameters.text(node, f"{key}.topic"):
                parameters.unused.append(f"{node}.{key}: that sensor names no topic.")
            elif topic := _name(parameters, node, f"{key}.topic"):
                yield ObservationSource(name, kind, topic, f"{node}.{key}")


def _observers(parameters: Nav2Parameters) -> Iterator[tuple[str, str, str]]:
    """What may list sources: its node, the start of its names, and its word for a source's type."""
    for node in COSTMAPS:
        listed = parameters.names(node, "plugins") or parameters.names(node, "plugin_names")
        for layer in (listed or DEFAULT_LAYERS) + parameters.names(node, "filters"):
            plugin = parameters.text(node, f"{layer}.plugin")
            if mask := re.search("(Keepout|Speed)Filter", plugin):
                flag = {"Keepout": "keepout", "Speed": "speed_mask"}[mask[1]]
                parameters.unused.append(f"{layer}: give its mask to the launch as {flag}:=FILE.")
            elif not parameters.flag(node, f"{layer}.enabled", True):
                parameters.reject(node, f"{layer}.enabled", "that layer is off")
            elif parameters.get(node, f"{layer}.observation_sources") is not None:
                yield node, f"{layer}.", "data_type"
            elif parameters.get(node, f"{layer}.inflation_radius") is not None:
                why = "routes keep to the middle of the room that there is"
                parameters.reject(node, f"{layer}.inflation_radius", why)
            elif plugin and not re.search("Static|Inflation|Obstacle|Voxel", plugin):
                parameters.reject(node, f"{layer}.plugin", "there is no such layer here")
    if parameters.names(MONITOR, "polygons"):
        parameters.reject(MONITOR, "polygons", "the guard stops by the footprint and its speed")
    yield MONITOR, "", "type"


def _sensors(sources: list[ObservationSource]) -> Iterator[ImportedValue]:
    names: set[str] = set()
    for name, kind, topic, source in sources:
        while name in names:
            name += "_2"
        names.add(name)
        yield ImportedValue("sensors", name, {"type": kind, "topic": topic}, source)
