"""Which topics of a bag to read: by type, then by namespace and the usual names."""

from collections.abc import Sequence
from typing import NamedTuple

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.interface import Interface
from kernel_sarsa_nav.formats.bags.storage import TF, Bag, Topic

ODOMETRY = "nav_msgs/msg/Odometry"
TWIST, TWIST_STAMPED = "geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"
PATH, STATUS = "nav_msgs/msg/Path", "diagnostic_msgs/msg/DiagnosticStatus"
SCAN, BOOL = "sensor_msgs/msg/LaserScan", "std_msgs/msg/Bool"
POINT_CLOUD = "sensor_msgs/msg/PointCloud2"
GRID, STRING = "nav_msgs/msg/OccupancyGrid", "std_msgs/msg/String"
VISITS = "mission/visits"
STOPS = "stops"  # of a simulated run: an empty text as it starts, then the reason of each stop
SAMPLED_SCANS = "sampled_scan"  # of a simulated run: enough to watch, but too few for the guard
NONE = "none"  # as a flag's value: ignore every topic of that kind
# Where a robot has been, or a piece, drawing or sample of the real thing: never chosen unasked.
SAMPLED_RETURNS = "sampled_returns"  # likewise, of its other sensors, as seen from above
SIDE_TOPICS = ("trail", "local_plan", "drawn_plan", "trajectory", SAMPLED_SCANS)


class Role(NamedTuple):
    """A kind of topic that is looked for."""

    what: str
    flag: str
    types: tuple[str, ...]
    usual: tuple[str, ...]  # best first


def odometry_topic(bag: Bag, interface: Interface, asked: str | None) -> Topic:
    """The topic that was `asked` for, or else the likeliest. The other roles are found near it.

    Raises:
        InputError: There is none, or several are equally likely. It lists what the bag has.
    """
    usual = (interface.odom_topic, "odom", "base_odometry/odom")
    topic = _choose(bag, Role("odometry", "--odom-topic", (ODOMETRY,), usual), asked, None)
    if topic is None:
        found = ", ".join(
            f"{name} ({kind.rpartition('/')[2]})" for name, kind in sorted(bag.counts)
        )
        damage = "".join(f"; {note}" for note in bag.notes)
        raise InputError(
            f"{bag.path} has no odometry; record the base's nav_msgs/Odometry topic too. "
            f"It has {found}{damage}"
        )
    return topic


def command_topic(bag: Bag, interface: Interface, asked: str | None, near: Topic) -> Topic | None:
    """The velocity commands of the robot whose odometry is `near`, if the bag has them."""
    usual = (interface.command_topic, "cmd_vel", "base_controller/command")
    role = Role("command", "--command-topic", (TWIST, TWIST_STAMPED), usual)
    return _choose(bag, role, asked, near)


def plan_topic(bag: Bag, asked: str | None, near: Topic | None) -> Topic | None:
    """The plans of the robot whose odometry is `near`, if the bag has them."""
    usual = ("received_plan", "plan", "global_plan")
    return _choose(bag, Role("plan", "--plan-topic", (PATH,), usual), asked, near)


def scan_topic(bag: Bag, interface: Interface, asked: str | None, near: Topic) -> Topic | None:
    """The laser of the robot whose odometry is `near`, if the bag has it."""
    usual = (interface.scan_topic, "scan", "base_scan")
    return _choose(bag, Role("laser", "--scan-topic", (SCAN,), usual), asked, near)


def topic_named(bag: Bag, name: str, kind: str, near: Topic) -> Topic | None:
    """For types too common to go by: the topic of that name in a namespace round the odometry."""
    suffix = "/" + name.lstrip("/")
    for topic in bag.counts:
        namespace = topic.name.removesuffix(suffix) + "/"
        if topic.type == kind and topic.name.endswith(suffix) and near.name.startswith(namespace):
            return topic
    return None


def transform_topics(bag: Bag, near: Topic) -> list[Topic]:
    """/tf and /tf_static, and their like in the robot's own namespace."""
    found = [topic for topic in bag.counts if topic.type == TF]
    own = [topic for topic in found if near.name.startswith(topic.name.rpartition("/")[0] + "/")]
    return own or found


def _choose(bag: Bag, role: Role, asked: str | None, near: Topic | None) -> Topic | None:
    fitting = sorted(topic for topic in bag.counts if topic.type in role.types)
    if asked is not None and asked.lower() == NONE:
        return None
    if asked is not None:
        if named := [topic for topic in fitting if topic.name == "/" + asked.lstrip("/")]:
            return max(named, key=bag.counts.__getitem__)
        choices = f"choose from {_names(fitting)}" if fitting else "it has none of that type"
        raise InputError(f"{role.flag}: {asked} is no {role.what} topic of {bag.path}; {choices}")
    fitting = [topic for topic in fitting if topic.name.rpartition("/")[2] not in SIDE_TOPICS]
    if near is not None:
        fitting = [topic for topic in fitting if not _of_another_robot(bag, topic, near)]
    for name in role.usual:
        usual = [topic for topic in fitting if topic.name.endswith("/" + name.lstrip("/"))]
        spaces = [topic.name.removesuffix(name.lstrip("/")) for topic in usual]
        # The nearest namespace round the odometry, or else the root.
        own = [space for space in spaces if (near.name if near else "/").startswith(space)]
        if own:
            usual = [
                t for t, space in zip(usual, spaces, strict=True) if space == max(own, key=len)
            ]
        if len({topic.name for topic in usual}) == 1:
            return max(usual, key=bag.counts.__getitem__)
    if len(fitting) > 1:
        raise InputError(
            f"{bag.path} has several {role.what} topics: {_names(fitting)}; "
            f"choose one with {role.flag}"
        )
    return fitting[0] if fitting else None


def _of_another_robot(bag: Bag, topic: Topic, odometry: Topic) -> bool:
    """Whether it lies in a namespace that has its own odometry, named like ours."""
    top, _, rest = odometry.name[1:].partition("/")
    other = topic.name[1:].partition("/")[0]
    return bool(rest) and other != top and Topic(f"/{other}/{rest}", ODOMETRY) in bag.counts


def _names(topics: Sequence[Topic]) -> str:
    return ", ".join(topic.name for topic in topics)
