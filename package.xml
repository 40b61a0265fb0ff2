<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>kernel_sarsa_nav</name>
  <version>0.2.0</version>
  <description>Learn to drive a mobile base along a plan with Kernel-SARSA(lambda).</description>
  <maintainer email="maintainers@example.com">The kernel_sarsa_nav maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- Every key is a package of ROS or Ubuntu. docs/install.md has what only pip can give. -->

  <!-- Driving -->
  <exec_depend>action_msgs</exec_depend>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>lifecycle_msgs</exec_depend>
  <exec_depend>nav2_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <!-- Simulation. Gazebo's Python bindings came to Jazzy with gz_sim_vendor 0.0.13. -->
  <exec_depend condition="$ROS_DISTRO == humble">gazebo_plugins</exec_depend>
  <exec_depend condition="$ROS_DISTRO == humble">gazebo_ros</exec_depend>
  <exec_depend condition="$ROS_DISTRO != humble">gz_math_vendor</exec_depend>
  <exec_depend condition="$ROS_DISTRO != humble">gz_sim_vendor</exec_depend>
  <exec_depend condition="$ROS_DISTRO != humble">python3-protobuf</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>rviz2</exec_depend>

  <!-- Training. rosdep knows this key on Ubuntu 24.04 too, but the package is in doubt there. -->
  <exec_depend condition="$ROS_DISTRO == humble">python3-numba</exec_depend>

  <!-- Playing what record:= writes. Later distributions have this storage by default. -->
  <exec_depend condition="$ROS_DISTRO == humble">rosbag2_storage_mcap</exec_depend>

  <!-- The ksnav command -->
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <exec_depend>python3-sklearn</exec_depend>

  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-psutil</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
