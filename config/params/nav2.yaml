# For params_file:= when the follower stands in for Nav2's controller server.
/**/waypoint_follower:
  ros__parameters:
    # Nav2 publishes every computed path on plan, even those that are not to be driven.
    listen_to_topics: false
