# A Clearpath Jackal, as in the BARN benchmark. It has been run in the built-in simulator only.
simulator: builtin
policy: jackal

# The speeds are those of Clearpath's jackal_control. That allows 20 m/s² and 25 rad/s², and
# BARN's own planner 10 and 20. These are half of BARN's, as the guard counts on them to brake.
limits:
  max_linear_velocity: 2.0
  max_angular_velocity: 4.0
  max_linear_acceleration: 5.0
  max_angular_acceleration: 10.0

guard:
  require_scan: true
  footprint: [-0.21, -0.165, 0.21, -0.165, 0.21, 0.165, -0.21, 0.165]
  max_reverse_velocity: 0.5  # BARN's escape_vel
  reaction_time: 0.25  # one tick, and the base's delay and lag
  obstacle_margin: 0.02
  obstacle_gap: 0.05

base:
  delay: 0.04
  lag: 0.1
  noise: 0.03

interface:
  scan_topic: front/scan
  laser_pose: [0.055, 0.0, 0.0]
