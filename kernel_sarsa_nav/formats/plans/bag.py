"""A plan from a bag: the route that someone drove, or else the last Path."""

from pathlib import Path

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.frames import frame_name
from kernel_sarsa_nav.core.interface import Interface
from kernel_sarsa_nav.formats.bags import topics
from kernel_sarsa_nav.formats.bags.recording import poses_of_path, read_recording, route_of
from kernel_sarsa_nav.formats.bags.storage import Bag, Topic, open_bag
from kernel_sarsa_nav.formats.plans.plan_file import PlanFile


def read_bag(path: Path, odom_topic: str | None) -> PlanFile:
    """The route of a bag's odometry. In a bag without any, the last Path that has poses."""
    with open_bag(path) as bag:
        driven = odom_topic or any(topic.type == topics.ODOMETRY for topic in bag.counts)
        if not driven and (paths := topics.plan_topic(bag, None, None)):
            return _last_path(bag, paths)
        topic = topics.odometry_topic(bag, Interface(), odom_topic)
        recording = read_recording(bag, topic)
    if len(recording.pose_jumps):
        time = recording.odometry[recording.pose_jumps[0], 0]
        raise InputError(
            f"the pose on {topic.name} jumps after {time:.1f} s, so it is not one route; "
            "cut the bag there"
        )
    form = "; ".join([f"the odometry on {topic.name}", *bag.notes])
    return PlanFile(route_of(recording.odometry), frame_name(recording.frames[0]), form)


def _last_path(bag: Bag, topic: Topic) -> PlanFile:
    last = None
    for _, _, data in bag.messages([topic]):
        if (message := bag.decode(topic, data)) and message.poses:
            last = message
    if last is None:
        raise InputError(f"no Path on {topic.name} has any poses")
    form = "; ".join([f"the last Path on {topic.name}", *bag.notes])
    return PlanFile(poses_of_path(last), frame_name(last.header.frame_id), form)
