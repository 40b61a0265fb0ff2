# `ksnav replay` fitted the base section to a recording.
simulator: builtin
base:
  delay: 0.101
  lag: 0.154
  linear_gain: 1.005
  angular_gain: 1.003
  noise: 0.024
  deadband: 0.0
