# Practice on point goals alone, which needs a tenth of the default steps.
path_share: 0
steps: 15000
finish_round: 3000
