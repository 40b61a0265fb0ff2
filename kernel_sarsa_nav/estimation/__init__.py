"""Where the robot is and how it moves: the base model, the motion estimator, scan matching."""
