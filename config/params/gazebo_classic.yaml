# For gzserver. At gazebo_ros' default of 10 Hz, /clock is too coarse to time a tick of 0.1 s.
gazebo:
  ros__parameters:
    publish_rate: 100.0
