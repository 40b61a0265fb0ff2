# The PR2 in Gazebo Classic, through gazebo_ros on Humble. The sensors' topics are the real robot's,
# as worlds/pr2_classic.sdf remaps them, but nothing there publishes a run-stop.
extends: pr2
simulator: gazebo_classic

guard:
  start_enabled: true
  require_run_stop: false

sensors:
  tilt: false
