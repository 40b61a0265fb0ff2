# For params_file:= beside a Nav2 that you start yourself; see docs/nav2.md.
/**/waypoint_follower:
  ros__parameters:
    # Nav2 publishes every computed path on plan, even those that are not to be driven.
    listen_to_topics: false
    # Nav2's controller server may keep running, and has follow_path.
    action_name: learned_follow_path
/**/planner:
  ros__parameters:
    # If a map starts our planner too, Nav2's actions and services stay Nav2's.
    replace_nav2: false
