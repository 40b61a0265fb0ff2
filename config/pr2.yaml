# A real PR2: the native ROS 2 port, or a stock ROS 1 robot with ros1_master:=.
# The footprint and the default limits are those of the PR2's own move_base.
simulator: none

guard:
  start_enabled: false
  require_scan: true
  require_run_stop: true
  footprint: [[-0.325, -0.325], [0.325, -0.325], [0.46, 0.0], [0.325, 0.325], [-0.325, 0.325]]

interface:
  odom_topic: base_odometry/odom
  command_topic: base_controller/command
  scan_topic: base_scan
  run_stop_topic: pr2_ethercat/motors_halted
  mains_cable: true
  base_frame: base_footprint
  laser_pose: [0.275, 0.0, 0.0]
  odom_rate: 100
  tf_odom_frame: odom_combined  # the filter's frame; the wheels' own frame, odom, is not in TF

sensors:
  # TF places it as it sweeps. The pose, with the torso down, is for the simulators.
  tilt: {type: tilting_laser, topic: tilt_scan, pose: [0.05, 0.0, 1.05, 0, 0, 0]}
