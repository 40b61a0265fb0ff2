"""A plan from a bag's odometry, to repeat a route that someone drove."""

from pathlib import Path

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.interface import Interface
from kernel_sarsa_nav.formats.bags.recording import read_recording, route_of
from kernel_sarsa_nav.formats.bags.storage import open_bag
from kernel_sarsa_nav.formats.bags.topics import odometry_topic
from kernel_sarsa_nav.formats.plans.plan_file import PlanFile


def plan_of_bag(path: Path, odom_topic: str | None) -> PlanFile:
    with open_bag(path) as bag:
        topic = odometry_topic(bag, Interface(), odom_topic)
        recording = read_recording(bag, topic)
    if len(recording.pose_jumps):
        time = recording.odometry[recording.pose_jumps[0], 0]
        raise InputError(
            f"{path}: the pose on {topic.name} jumps after {time:.1f} s, so it is not one route; "
            "cut the bag there"
        )
    form = "; ".join([f"the odometry on {topic.name}", *bag.notes])
    return PlanFile(route_of(recording.odometry), recording.frames[0].lstrip("/"), form)
