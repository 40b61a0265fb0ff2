# The PR2 in Gazebo Harmonic or Jetty: the real robot's topics, frames and checks.
extends: pr2
simulator: gazebo

guard:
  start_enabled: true
