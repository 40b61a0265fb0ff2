# A robot with a laser at each of two corners, and a depth camera on a mast.
# It is simulated. For a real one, copy this file and set simulator to none.
simulator: builtin

guard:
  footprint: [[-0.35, -0.28], [0.35, -0.28], [0.35, 0.28], [-0.35, 0.28]]
  height: 1.4
  require_scan: true
  max_reverse_velocity: 0.15

interface:
  scan_topic: scan_front
  laser_pose: [0.33, 0.26, 0.7854]

sensors:  # pose is x, y, z, roll, pitch and yaw in the base frame
  rear: {type: laser, topic: scan_rear, pose: [-0.33, -0.26, 0.3, 0, 0, -2.3562]}
  camera: {type: cloud, topic: camera/points, pose: [0.1, 0, 1.3, 0, 0.6, 0]}
