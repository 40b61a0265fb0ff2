"""The RViz layout against running nodes: each display's topic, type, QoS and frame."""

from collections import defaultdict
from pathlib import Path as File

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import PointStamped, PolygonStamped, PoseStamped, PoseWithCovarianceStamped
from nav_msgs.msg import GridCells, OccupancyGrid, Path
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import LaserScan, PointCloud2
from visualization_msgs.msg import MarkerArray

from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.resources import CONFIG, OFFICE_MAP
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.nodes import messages, topics

from nodes.bench import Bench
from nodes.rig import Rig

LAYOUT = yaml.safe_load((CONFIG / "navigate.rviz").read_text())["Visualization Manager"]
TYPES = {  # by the name of RViz's plugin
    "Map": OccupancyGrid,
    "Path": Path,
    "Pose": PoseStamped,
    "Polygon": PolygonStamped,
    "GridCells": GridCells,
    "MarkerArray": MarkerArray,
    "LaserScan": LaserScan,
    "PointCloud2": PointCloud2,
    "SetInitialPose": PoseWithCovarianceStamped,
    "SetGoal": PoseStamped,
    "PublishPoint": PointStamped,
}
FOLLOWERS = {"drawn_plan", "local_plan", "trail", "waypoint", "footprint"}
PLANNERS = {"map", "obstacles", "places"}


def with_topics(section, layout=LAYOUT):
    return [
        (TYPES[item["Class"].partition("/")[2]], item["Topic"])
        for item in layout[section]
        if "Topic" in item
    ]


def choice(policy, name):
    return policy[name.upper().replace(" ", "_")]


class Viewer:
    """Subscribes as the layout makes RViz do."""

    def __init__(self, rig, layout=LAYOUT):
        from tf2_msgs.msg import TFMessage

        self.heard = {}
        for kind, topic in with_topics("Displays", layout):
            qos = QoSProfile(
                depth=topic["Depth"],
                durability=choice(DurabilityPolicy, topic["Durability Policy"]),
                reliability=choice(ReliabilityPolicy, topic["Reliability Policy"]),
            )
            self.heard[topic["Value"]] = rig.listen(kind, topic["Value"], qos)
        self._tf = [
            rig.listen(TFMessage, "/tf"),
            rig.listen(TFMessage, "/tf_static", topics.LATCHED),
        ]

    def shows(self, wanted):
        return all(self._tf) and all(map(self.frames, wanted))

    def frames(self, topic):
        parts = [
            p for message in self.heard[topic][-1:] for p in getattr(message, "markers", [message])
        ]
        return {part.header.frame_id for part in parts if getattr(part, "action", 0) == 0}

    def reachable(self, fixed_frame):
        neighbours = defaultdict(set)
        for link in (t for heard in self._tf for message in heard for t in message.transforms):
            neighbours[link.header.frame_id].add(link.child_frame_id)
            neighbours[link.child_frame_id].add(link.header.frame_id)
        found = {fixed_frame}
        for _ in list(neighbours):
            found = found.union(*(neighbours[frame] for frame in found))
        return found


@pytest.fixture
def rig(tmp_path, interfaces):
    with Rig(tmp_path, interfaces) as rig:
        yield rig


def launch(rig, **arguments):
    """Returns RViz's fixed frame."""
    rig.launch(without=["rviz2"], rviz=True, **arguments)
    words = rig.nodes.wiring.nodes[-1].arguments
    return words[words.index("-f") + 1]


@pytest.mark.parametrize(
    ("arguments", "wanted"),
    [
        ({"plan": "corners"}, FOLLOWERS),
        (
            {"map": str(OFFICE_MAP), "mission": str(OFFICE_MAP.with_name("office_patrol.yaml"))},
            FOLLOWERS | PLANNERS | {"base_scan"},
        ),
    ],
    ids=["plan", "mission"],
)
def test_simulated_pr2_is_shown_in_frames_that_are_in_tf(rig, tmp_path, arguments, wanted):
    robot = tmp_path / "robot.yaml"  # Gazebo's topics and frames, without its start-up time
    robot.write_text("extends: gazebo\nsimulator: builtin\n")
    viewer = Viewer(rig)
    fixed_frame = launch(rig, robot=str(robot), **arguments)
    rig.wait_until(lambda: viewer.shows(wanted), 120)

    def strays():  # the follower's first ticks may come before it has heard TF
        in_tf = viewer.reachable(fixed_frame)
        return [(topic, frame) for topic in wanted for frame in viewer.frames(topic) - in_tf]

    rig.spin(20, lambda: not strays())
    assert strays() == []
    in_tf = viewer.reachable(fixed_frame)
    assert LAYOUT["Views"]["Current"]["Target Frame"] in in_tf
    outline = [(point.x, point.y) for point in viewer.heard["footprint"][-1].polygon.points]
    assert np.ravel(outline) == pytest.approx(load_robot("pr2").guard.footprint)
    if "map" in wanted:
        for kind, topic in with_topics("Tools"):
            rig.publisher(kind, topic["Value"])  # waits for a subscriber of that type


def test_plan_in_the_wheels_frame_of_a_real_pr2_is_drawn_where_the_robot_will_drive(rig):
    from tf2_msgs.msg import TFMessage

    viewer, drift = Viewer(rig), Pose(-3.0, 1.0, 0.7)
    fixed_frame = launch(rig, robot="pr2", parameters={"learner": {"lockstep": True}})
    tf = rig.publisher(TFMessage, "/tf", listeners=2)
    bench = Bench(rig, load_robot("pr2").interface, child_frame="")

    def publish_tf(odometry):
        head = messages.header(odometry.time, fixed_frame)
        link = messages.transform_message(drift.compose(odometry.pose), head, "base_footprint")
        tf.publish(TFMessage(transforms=[link]))

    bench.before_tick = publish_tf
    bench.run(3)
    bench.follow([(0, 0), (2, 0)])
    drawn = viewer.heard["drawn_plan"]
    rig.wait_until(lambda: bench.tick() and drawn and drawn[-1].poses)
    end = drawn[-1].poses[-1].pose.position
    assert drawn[-1].header.frame_id == fixed_frame == "odom_combined"
    assert (end.x, end.y) == pytest.approx(drift.to_parent(2, 0), abs=0.01)


def test_a_person_is_drawn_with_the_walk_that_is_predicted(rig):
    viewer, mission = Viewer(rig), str(OFFICE_MAP.with_name("office_patrol.yaml"))
    fixed_frame = launch(rig, map=str(OFFICE_MAP), mission=mission, people=3)

    def walks():
        lines = [each.markers[1].points for each in viewer.heard["people"]]
        return [
            np.hypot(a.x - b.x, a.y - b.y)
            for line in lines
            for a, b in zip(line[::2], line[1::2], strict=True)
        ]

    rig.wait_until(lambda: any(3 * 0.4 < length < 3 * 1.3 for length in walks()), 120)
    frame = viewer.heard["people"][-1].markers[0].header.frame_id
    assert rig.spin(20, lambda: frame in viewer.reachable(fixed_frame))  # TF may be heard later


def test_each_listed_sensor_has_a_display(rig):
    fixed_frame = launch(rig, robot="two_lasers", map=str(OFFICE_MAP))
    layout = yaml.safe_load(File(rig.nodes.wiring.nodes[-1].arguments[1]).read_text())
    viewer, wanted = Viewer(rig, layout["Visualization Manager"]), {"scan_rear", "camera/points"}
    rig.wait_until(lambda: viewer.shows(wanted))
    assert set().union(*map(viewer.frames, wanted)) <= viewer.reachable(fixed_frame)
