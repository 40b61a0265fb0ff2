"""The simulator node alone, in a building."""

import math

import pytest
from geometry_msgs.msg import PointStamped, Twist, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan

from kernel_sarsa_nav.core.resources import OFFICE_MAP
from kernel_sarsa_nav.nodes import messages, topics

from nodes.rig import Rig

LASER_AHEAD, HALF_BOX = 0.275, 0.25  # m


def test_it_sees_walls_and_boxes_and_logs_running_into_one(tmp_path, interfaces):
    from tf2_msgs.msg import TFMessage

    with Rig(tmp_path, interfaces) as rig:
        scans, odometry = rig.listen(LaserScan, "scan"), rig.listen(Odometry, "odom", topics.NEWEST)
        tf = rig.listen(TFMessage, "/tf")
        scene = {"map": str(OFFICE_MAP), "box_at": [3.0, 0.0], "localiser_error": 1.0}
        rig.start("simulator", map_frame="map", real_time_factor=3.0, **scene)

        def sees_ahead(x):
            return scans and scans[-1].ranges[520] + LASER_AHEAD == pytest.approx(x, abs=0.03)

        rig.wait_until(lambda: sees_ahead(3 - HALF_BOX))
        box = PointStamped()
        box.point.x = 1.0
        rig.publisher(PointStamped, "box").publish(box)
        rig.wait_until(lambda: sees_ahead(1 - HALF_BOX))

        commands = rig.publisher(Twist, "sim/cmd_vel")
        rig.node.create_timer(0.02, lambda: commands.publish(Twist(linear=Vector3(x=0.3))))
        rig.wait_for_log("simulator", "the robot's fault")
        rig.wait_until(lambda: messages.read_odometry(odometry[-1]).x > 0.28)
        assert messages.read_odometry(odometry[-1]).x < 0.30

        def corrections():
            links = (each for message in tf for each in message.transforms)
            return {
                round(math.hypot(each.transform.translation.x, each.transform.translation.y), 3)
                for each in links
                if each.header.frame_id == "map"
            }

        rig.wait_until(lambda: len(corrections()) > 3)
        assert max(corrections()) < 0.1
