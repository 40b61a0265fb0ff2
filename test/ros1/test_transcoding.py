"""Against rosbags, which has its own converter between the two serialisations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_typestore

from kernel_sarsa_nav.nodes.ros1_link import transcoding
from kernel_sarsa_nav.nodes.ros1_link.transcoding import transcode

STORE = get_typestore(Stores.ROS2_JAZZY)
LAYOUTS = {
    "std_msgs/msg/Bool": transcoding.BOOL,
    "geometry_msgs/msg/Twist": transcoding.TWIST,
    "nav_msgs/msg/Odometry": transcoding.ODOMETRY,
    "nav_msgs/msg/Path": transcoding.PATH,
    "sensor_msgs/msg/BatteryState": transcoding.BATTERY_STATE,
    "sensor_msgs/msg/LaserScan": transcoding.LASER_SCAN,
    "sensor_msgs/msg/PointCloud2": transcoding.POINT_CLOUD,
    "tf2_msgs/msg/TFMessage": transcoding.TF_MESSAGE,
}


def random_value(random, kind, detail):
    if kind == Nodetype.NAME:
        fields = STORE.fielddefs[detail][1]
        return STORE.types[detail](*(random_value(random, *field) for _, field in fields))
    if kind == Nodetype.BASE:
        if detail[0] == "string":
            return "".join(random.choice(list("ab_é"), random.integers(0, 10)))
        return np.array(random.integers(0, 3) * 123.5).astype(detail[0]).item()
    item, length = detail
    items = [random_value(random, *item) for _ in range(length or random.integers(0, 4))]
    return np.array(items, item[1][0]) if item[0] == Nodetype.BASE else items


def both_serialisations(name, seed):
    message = random_value(np.random.default_rng(seed), Nodetype.NAME, name)
    cdr = bytes(STORE.serialize_cdr(message, name))
    return bytes(STORE.cdr_to_ros1(cdr, name)), cdr


@pytest.mark.parametrize("name", LAYOUTS)
@given(seed=st.integers(0, 2**32))
def test_the_bytes_are_those_that_ros2_would_write(name, seed):
    ros1, cdr = both_serialisations(name, seed)
    assert transcode(LAYOUTS[name], ros1) == cdr


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_message_that_is_cut_short_or_too_long_is_refused(name):
    ros1, _ = both_serialisations(name, 1)
    for wrong in [ros1 + b"\0", *(ros1[:length] for length in range(len(ros1)))]:
        with pytest.raises(ValueError, match=r"the message|utf-8"):
            transcode(LAYOUTS[name], wrong)
