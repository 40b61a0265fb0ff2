# A TurtleBot3 Burger on Jazzy or later: an example for any differential base.
# It needs a policy for its own limits:
#   ksnav train --robot turtlebot --out turtlebot.npz
simulator: none

limits:
  max_linear_velocity: 0.22
  max_angular_velocity: 1.0
  max_linear_acceleration: 1.0
  max_angular_acceleration: 2.0

guard:
  start_enabled: false
  require_scan: true
  footprint: [-0.105, -0.09, 0.04, -0.09, 0.04, 0.09, -0.105, 0.09]

# What training simulates. `ksnav replay` fits these to a recording of your robot.
base:
  delay: 0.05
  lag: 0.1

interface:
  stamped_commands: true
  laser_pose: [-0.032, 0.0, 0.0]
