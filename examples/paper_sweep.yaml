# The search space of Robards et al. (2011), for Kernel-SARSA(λ) on their mountain car.
# The paper leaves the range of its exponents open; these bracket its Table 1.
env: KernelSarsaNav/MountainCar-v0
seeds: 3
episodes: 20
fixed:  # the paper's learner: greedy, with a constant η, and no choice among checkpoints
  steps: 12000
  discount: 0.9999
  admission: error
  projection_interval: 1
  exploration: 0
  rate_decay: 1
  check_episodes: 0
grid:
  trace_decay: [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
  learning_rate: [0.01, 0.05, 0.1, 0.5]
  regularisation: [0, 1e-4, 5e-4]
  tolerance: [1e-5, 5e-5, 1e-4, 5e-4]
  width: [0.447, 0.316, 0.258, 0.224]  # √σ, for σ = 1/5, 1/10, 1/15 and 1/20
