# For params_file:= when the follower drives for Nav2; see docs/deployment.md.
/**/waypoint_follower:
  ros__parameters:
    # Nav2 publishes every computed path on plan, even those that are not to be driven.
    listen_to_topics: false
    # Nav2's controller server keeps running: the recoveries need its local costmap.
    action_name: learned_follow_path
