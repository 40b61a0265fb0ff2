# The base section was estimated from how the robot answered its commands.
simulator: none
guard:
  require_scan: true
  require_run_stop: true
  start_enabled: false
base:
  delay: 0.21
  lag: 0.12
  linear_gain: 1.0
  angular_gain: 1.0
  noise: 0.03
  deadband: 0.0
  turn_deadband: 0.0
  pivot_offset: 0.0
interface:
  odom_topic: base_odometry/odom
  command_topic: base_controller/command
  scan_topic: base_scan
  run_stop_topic: pr2_ethercat/motors_halted
  odom_rate: 100.0
  tf_odom_frame: odom_combined
