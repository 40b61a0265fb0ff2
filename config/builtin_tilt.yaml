# The built-in simulator's PR2, with its tilting laser.
extends: builtin

sensors:
  tilt: {type: tilting_laser, topic: tilt_scan, pose: [0.05, 0.0, 1.05, 0, 0, 0]}
