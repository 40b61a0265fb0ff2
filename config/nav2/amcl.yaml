# AMCL for amcl:=true. The launch file adds the frames and the scan topic from the robot file.
# Where nothing else is said, the values are those of pr2_navigation's own amcl_node.xml.
/**/amcl:
  ros__parameters:
    # Ours never drives sideways, but a joystick can.
    robot_model_type: nav2_amcl::OmniMotionModel
    # Nav2's defaults. They scale variances here, and scaled standard deviations in ROS 1.
    alpha1: 0.2
    alpha2: 0.2
    alpha3: 0.2
    alpha4: 0.2
    alpha5: 0.2
    min_particles: 500
    max_particles: 5000
    laser_model_type: likelihood_field
    laser_likelihood_max_dist: 2.0
    sigma_hit: 0.2
    z_hit: 0.5
    z_rand: 0.5
    # More beams and more frequent updates than the PR2's 30, 0.2 m and 0.5 rad, so that each
    # correction is small.
    max_beams: 120
    update_min_d: 0.1
    update_min_a: 0.1
