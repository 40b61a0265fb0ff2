# The PR2 in Gazebo Harmonic or Jetty: the real robot's sensors, frames and checks.
# Like every simulated base, it takes its commands under sim/.
extends: pr2
simulator: gazebo

guard:
  start_enabled: true
