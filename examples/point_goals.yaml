# Training on point goals alone.
path_share: 0
steps: 15000
