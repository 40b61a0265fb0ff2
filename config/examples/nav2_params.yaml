# The parts of a Nav2 parameter file that `ksnav init` reads, for the tutorial's made-up robot.
amcl:
  ros__parameters:
    base_frame_id: base_footprint
    odom_frame_id: odom
    scan_topic: scan

controller_server:
  ros__parameters:
    odom_topic: odom
    controller_plugins: [FollowPath]
    FollowPath:
      plugin: dwb_core::DWBLocalPlanner
      max_vel_x: 0.45
      max_vel_theta: 1.2
      acc_lim_x: 1.0
      acc_lim_theta: 2.0

local_costmap:
  local_costmap:
    ros__parameters:
      robot_base_frame: base_footprint
      footprint: "[[0.3, 0.24], [0.3, -0.24], [-0.26, -0.24], [-0.26, 0.24]]"
      plugins: [obstacle_layer]
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: scan
        scan: {topic: scan, data_type: LaserScan, marking: true, clearing: true}
