"""A stock PR2 as ROS 1 sees it, at its rates. Ubuntu's Python runs this, with the real rospy.

Each line of input is JSON, [method, arguments...]; each line of output is one event, as JSON.
"""

import bisect
import ctypes
import json
import math
import os
import socket
import struct
import sys
import threading
import time

import rospy
from genpy.dynamic import generate_dynamic
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, TransformStamped, Twist
from nav_msgs.msg import Odometry, Path
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool, String
from tf2_msgs.msg import TFMessage

PERIOD = 0.01  # s
COMMAND_TIMEOUT = 0.2  # s, after which the base's target is zero
ACCELERATION = 2.0  # m/s² and rad/s²
JOINTS = 45  # that move, each a transform at 50 Hz
BEAMS, FIELD = 1040, 2.2689
MAP_OFFSET = (10.0, -4.0)  # of odom_combined in map
HALL = (5.0, -8.0, 17.0, 1.0)  # its corners in map
POWER_STATE = f"""Header header
float64 power_consumption
duration time_remaining
string prediction_method
int8 relative_capacity
int8 AC_present
{"=" * 80}
MSG: std_msgs/Header
uint32 seq
time stamp
string frame_id
"""
LIBC = ctypes.CDLL(None)
SO_ATTACH_FILTER, SO_DETACH_FILTER = 26, 27
DROP_ALL = ctypes.create_string_buffer(struct.pack("HBBI", 0x06, 0, 0, 0))  # BPF: return 0


def transform(parent, child, x=0.0, y=0.0, yaw=0.0):
    message = TransformStamped(child_frame_id=child)
    message.header.frame_id, message.header.stamp = parent, rospy.Time.now()
    place(message.transform.translation, message.transform.rotation, x, y, yaw)
    return message


def place(position, orientation, x, y, yaw):
    position.x, position.y = x, y
    orientation.z, orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)


def report(event, **fields):
    os.write(1, json.dumps({"event": event, "time": time.time(), **fields}).encode() + b"\n")


class SimulatedPr2:
    def __init__(self):
        self.x = self.y = self.yaw = self.v = self.omega = 0.0
        self.target, self.commanded_at = (0.0, 0.0), -math.inf
        self.halted, self.muted, self.room, self.has_localiser = False, set(), HALL, True
        self.sweep = (0.0, 1.0), (0.0, 0.0)  # s and rad
        self.publishers = {}
        for topic, kind in [
            ("base_odometry/odom", Odometry),
            ("base_scan", LaserScan),
            ("tilt_scan", LaserScan),
            ("tf", TFMessage),
            ("tf_static", TFMessage),
            ("pr2_ethercat/motors_halted", Bool),
        ]:
            self.advertise(topic, kind, latch=topic in ("tf_static", "pr2_ethercat/motors_halted"))
        self.mount("base_footprint", "base_laser_link", 0.275)
        self.joints = TFMessage([transform("base_footprint", f"link_{n}") for n in range(JOINTS)])
        self.scan = LaserScan(
            angle_min=-FIELD,
            angle_max=FIELD,
            angle_increment=2 * FIELD / (BEAMS - 1),
            range_min=0.023,
            range_max=60.0,
        )
        self.scan.header.frame_id = "base_laser_link"
        # The real controller keeps only the newest; here every one that arrives is to be seen.
        rospy.Subscriber("base_controller/command", Twist, self.obey, tcp_nodelay=True)
        rospy.Subscriber("initialpose", PoseWithCovarianceStamped, self.relocate)
        rospy.Subscriber("laser_tilt_controller/set_traj_cmd", rospy.AnyMsg, self.start_tilting)

    def advertise(self, topic, kind, latch=True):
        if topic not in self.publishers:
            self.publishers[topic] = rospy.Publisher(topic, kind, tcp_nodelay=True, latch=latch)

    def publish(self, topic, message):
        if not self.muted & {topic, "all"}:
            self.publishers[topic].publish(message)

    def obey(self, message):
        """The base ignores linear.z, so a test may put the time of sending there."""
        sender = message._connection_header["callerid"]
        report("command", v=message.linear.x, sent=message.linear.z, sender=sender)
        self.target, self.commanded_at = (message.linear.x, message.angular.z), time.monotonic()

    def relocate(self, message):
        pose, frame = message.pose, message.header.frame_id
        report("initialpose", frame=frame, y=pose.pose.position.y, variance=pose.covariance[35])

    def start_tilting(self, message):
        """Reads a pr2_msgs/LaserTrajCmd with an empty frame, field by field."""
        data, header = message._buff, message._connection_header
        at = 20 + struct.unpack_from("<I", data, 16)[0]
        (count,) = struct.unpack_from("<I", data, at)
        pitches = struct.unpack_from(f"<{count}d", data, at + 4)
        parts = struct.unpack_from(f"<{2 * count}i", data, at + 8 + 8 * count)
        self.sweep = [s + ns / 1e9 for s, ns in zip(parts[::2], parts[1::2], strict=True)], pitches
        report("sweep", type=header["type"], md5=header["md5sum"], sweep=self.sweep)

    def tilt(self):
        """Its transform now, and a scan of bare floor that is stamped alike."""
        times, pitches = self.sweep
        now = time.monotonic() % times[-1]
        i = bisect.bisect(times, now)
        share = (now - times[i - 1]) / (times[i] - times[i - 1])
        pitch = pitches[i - 1] + share * (pitches[i] - pitches[i - 1])
        mount = transform("base_footprint", "laser_tilt_link", 0.05)
        mount.transform.translation.z = 1.05
        mount.transform.rotation.y, mount.transform.rotation.w = (
            math.sin(pitch / 2),
            math.cos(pitch / 2),
        )
        downs = (math.sin(pitch) * math.cos(0.03 * beam) for beam in range(-50, 51))
        ranges = [1.05 / down if down > 0.05 else math.inf for down in downs]
        scan = LaserScan(angle_min=-1.5, angle_increment=0.03, range_max=60.0, ranges=ranges)
        scan.header.frame_id, scan.header.stamp = "laser_tilt_link", mount.header.stamp
        return mount, scan

    def run(self):
        tick, last = 0, time.monotonic()
        while True:
            time.sleep(PERIOD - time.monotonic() % PERIOD)
            now = time.monotonic()
            self.move(now, now - last)
            self.sense(tick)
            if int(now) > int(last):  # by the clock, as a busy computer skips ticks
                self.publish("pr2_ethercat/motors_halted", Bool(self.halted))
            tick, last = tick + 1, now

    def move(self, now, dt):
        obeying = now - self.commanded_at <= COMMAND_TIMEOUT and not self.halted
        v, omega = self.target if obeying else (0.0, 0.0)
        step = ACCELERATION * dt
        self.v += min(max(v - self.v, -step), step)
        self.omega += min(max(omega - self.omega, -step), step)
        self.yaw += self.omega * dt
        self.x += self.v * math.cos(self.yaw) * dt
        self.y += self.v * math.sin(self.yaw) * dt

    def sense(self, tick):
        odometry = Odometry()  # with no child frame, in a frame that TF does not have
        place(odometry.pose.pose.position, odometry.pose.pose.orientation, self.x, self.y, self.yaw)
        odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = self.v, self.omega
        odometry.header.frame_id, odometry.header.stamp = "odom", rospy.Time.now()
        self.publish("base_odometry/odom", odometry)
        if tick % 2 == 0:
            self.joints.transforms[0].header.stamp = rospy.Time.now()
            self.publish("tf", self.joints)
        if tick % 3 == 0:
            filtered = transform("/odom_combined", "/base_footprint", self.x, self.y, self.yaw)
            localised = transform("/map", "/odom_combined", *MAP_OFFSET)
            self.publish(
                "tf", TFMessage([filtered, localised] if self.has_localiser else [filtered])
            )
        if tick % 5 == 0:
            self.scan.header.stamp = rospy.Time.now()
            self.scan.ranges = [self.range_of(beam) for beam in range(BEAMS)]
            self.publish("base_scan", self.scan)
            mount, scan = self.tilt()
            self.publish("tf", TFMessage([mount]))
            self.publish("tilt_scan", scan)
            report("state", x=self.x + MAP_OFFSET[0], y=self.y + MAP_OFFSET[1], v=self.v)

    def range_of(self, beam):
        x = self.x + MAP_OFFSET[0] + 0.275 * math.cos(self.yaw)
        y = self.y + MAP_OFFSET[1] + 0.275 * math.sin(self.yaw)
        angle, (x0, y0, x1, y1) = self.yaw - FIELD + beam * self.scan.angle_increment, self.room
        cos, sin = math.cos(angle) or 1e-9, math.sin(angle) or 1e-9
        return min(max((x0 - x) / cos, (x1 - x) / cos), max((y0 - y) / sin, (y1 - y) / sin))

    # What a test may ask for.

    def stand_in_room(self, *corners):
        """Its laser sees that rectangle on the map, and it has no localiser of its own."""
        self.room, self.has_localiser = corners, False

    def halt(self, halted):
        self.halted = halted

    def power(self, percent=None, packs_on_mains=0):
        """With no percentage, it only advertises. Like the real one, it is not latched."""
        kind = generate_dynamic("pr2_msgs/PowerState", POWER_STATE)["pr2_msgs/PowerState"]
        assert kind._md5sum == "e6fa46a387cad0b7a80959a21587a6c9"  # as pr2_msgs has it
        self.advertise("power_state", kind, latch=False)
        if percent is not None:
            fields = {"relative_capacity": percent, "AC_present": packs_on_mains}
            self.publish("power_state", kind(prediction_method="Advanced", **fields))

    def mute(self, *topics):
        self.muted = set(topics)

    def mount(self, parent, child, x):
        self.publish("tf_static", TFMessage([transform(parent, child, x)]))

    def cut(self, cut, still_heard=False):
        """Pull the cable: this process's own sockets drop every packet, and acknowledge none."""
        self.muted = {"all"} if cut and not still_heard else set()
        program = struct.pack("HP", 1, ctypes.addressof(DROP_ALL))
        outgoing = {
            link.socket.fileno() for p in self.publishers.values() for link in p.impl.connections
        }
        option = SO_ATTACH_FILTER if cut else SO_DETACH_FILTER
        for descriptor in map(int, os.listdir("/proc/self/fd")):  # noqa: PTH208
            if not (still_heard and descriptor in outgoing):
                # Wrapping it in a Python socket would make it non-blocking, for rospy too.
                LIBC.setsockopt(descriptor, socket.SOL_SOCKET, option, program, len(program))

    def hang_up(self, topic):
        for link in self.publishers[topic].impl.connections:
            link.close()

    def say(self, topic, text):
        self.advertise(topic, String)
        self.publish(topic, String(text))

    def command(self, topic, v):
        self.advertise(topic, Twist)
        message = Twist()
        message.linear.x = v
        self.publish(topic, message)

    def plan(self, topic, points):
        self.advertise(topic, Path)
        message = Path(poses=[PoseStamped() for _ in points])
        message.header.frame_id = "/map"
        for stamped, point in zip(message.poses, points, strict=True):
            place(stamped.pose.position, stamped.pose.orientation, *point, 0.0)
        self.publish(topic, message)


if __name__ == "__main__":
    rospy.init_node("pr2", disable_signals=True, disable_rosout=True)
    pr2 = SimulatedPr2()
    threading.Thread(target=pr2.run, daemon=True).start()
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        getattr(pr2, method)(*arguments)
        report("done")
    os._exit(0)
