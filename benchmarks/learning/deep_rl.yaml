# For each learner of racers.py: the settings raced, and the values that --tune tries.
kernel_sarsa:
  label: Kernel-SARSA(λ)
  settings:
    width: 1.0
    exploration: 0.05
    discount: 0.7
    trace_decay: 0.3
    learning_rate: 0.2
    tolerance: 0.1
  search: &kernel
    width: [0.7, 0.85, 1.0, 1.2, 1.5]
    exploration: [0.0, 0.02, 0.05, 0.1, 0.2]
    discount: [0.7, 0.8, 0.9, 0.95]
    trace_decay: [0.3, 0.5, 0.7, 0.85]
    learning_rate: [0.05, 0.1, 0.2, 0.35, 0.5]
    tolerance: [0.05, 0.1, 0.2, 0.4]
plain_kernel_sarsa:
  label: Kernel-SARSA(λ), plain
  settings:
    width: 2.0
    exploration: 0.02
    discount: 0.9
    trace_decay: 0.7
    learning_rate: 0.35
    tolerance: 0.1
  search:
    <<: *kernel
    width: [1.0, 1.5, 2.0, 2.5, 3.0]
dqn:
  label: DQN
  settings:
    envs: 4
    layers: [64, 64]
    exploring_steps: 5000
    learning_rate: 0.008
    batch_size: 128
    learning_starts: 1000
    gamma: 0.98
    target_update_interval: 500
    train_freq: 2
    exploration_final_eps: 0.02
    n_steps: 3
  search:
    envs: [4, 8, 16, 32]
    layers: [[32, 32], [64], [64, 64], [128, 128], [256, 256]]
    exploring_steps: [1000, 2500, 5000, 10000]
    learning_rate: [0.001, 0.002, 0.004, 0.008, 0.016]
    batch_size: [64, 128, 256]
    learning_starts: [100, 500, 1000]
    gamma: [0.8, 0.9, 0.95, 0.98]
    target_update_interval: [100, 250, 500, 1000]
    train_freq: [1, 2]
    exploration_final_eps: [0.02, 0.07, 0.2]
    n_steps: [1, 3, 5, 8]
ppo:
  label: PPO
  settings:
    envs: 16
    layers: [64, 64]
    activation: ReLU
    n_steps: 32
    batch_size: 256
    n_epochs: 6
    learning_rate: 0.005
    gamma: 0.95
    gae_lambda: 0.9
    ent_coef: 0.03
    clip_range: 0.3
  search:
    envs: [8, 16, 32]
    layers: [[32, 32], [64], [64, 64], [128, 128]]
    activation: [Tanh, ReLU]
    n_steps: [16, 32, 64]
    batch_size: [64, 128, 256]
    n_epochs: [3, 6, 10]
    learning_rate: [0.001, 0.0025, 0.005, 0.01, 0.02]
    gamma: [0.8, 0.9, 0.95, 0.98]
    gae_lambda: [0.7, 0.8, 0.9, 0.95]
    ent_coef: [0.0, 0.003, 0.01, 0.03]
    clip_range: [0.2, 0.3, 0.4]
