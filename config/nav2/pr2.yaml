# Nav2 on a PR2, on Humble and Jazzy alike. nav2.launch.py takes the footprint, the base frame and
# the topics from the robot file instead. Whatever is left out has Nav2's default, such as the NavFn
# planner. No controller server or behaviour server runs, so only the learner commands the base.
bt_navigator:
  ros__parameters:
    global_frame: map
    robot_base_frame: base_footprint
    odom_topic: /base_odometry/odom
    default_server_timeout: 1000  # ms to accept a goal; 20 is too short for Python and a long path
    wait_for_service_timeout: 10000  # ms to find the action servers, when it is activated

planner_server:
  ros__parameters:
    expected_planner_frequency: 1.0
    GridBased:
      allow_unknown: false
      tolerance: 0.1  # m by which it may move a goal

global_costmap:
  global_costmap:
    ros__parameters:
      global_frame: map
      robot_base_frame: base_footprint
      initial_transform_timeout: 86400.0  # s; AMCL gives map only after someone gives it a pose
      footprint: "[[-0.325, -0.325], [0.325, -0.325], [0.46, 0.0], [0.325, 0.325], [-0.325, 0.325]]"
      footprint_padding: 0.05  # m; more than the guard's obstacle_margin
      resolution: 0.05
      update_frequency: 2.0
      track_unknown_space: true
      plugins: [static_layer, obstacle_layer, inflation_layer]
      static_layer:
        plugin: nav2_costmap_2d::StaticLayer
        map_subscribe_transient_local: true
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: scan
        scan:
          topic: /base_scan
          data_type: LaserScan
          marking: true
          clearing: true
          inf_is_valid: true
          max_obstacle_height: 2.0
          obstacle_max_range: 4.0
          raytrace_max_range: 5.0
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 1.0
        cost_scaling_factor: 3.0

waypoint_follower:  # Nav2's own; ours is named learned_follower here
  ros__parameters:
    stop_on_failure: false

# Not started, as the learner keeps to the base's limits by itself. If you put it before the base,
# these make it send zero within 0.15 s of the last command, inside the PR2's timeout of 0.2 s. By
# default it would repeat that command for a second, and then slow down gently.
velocity_smoother:
  ros__parameters:
    velocity_timeout: 0.1
    smoothing_frequency: 50.0
    feedback: OPEN_LOOP
    odom_topic: /base_odometry/odom
    max_velocity: [0.55, 0.0, 1.0]
    min_velocity: [-0.55, 0.0, -1.0]
    max_accel: [2.0, 0.0, 2.0]
    max_decel: [-30.0, 0.0, -50.0]
