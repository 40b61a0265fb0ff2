# Which λ and η drive best? Settings that are not named here keep the preset's values.
robot: builtin
seeds: 3
episodes: 12
rank_by: mean_rms_m
grid:
  trace_decay: [0.6, 0.8]
  learning_rate: [0.05, 0.1]
