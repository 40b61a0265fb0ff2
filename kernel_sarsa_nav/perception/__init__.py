"""What is round the robot: the laser, and the one memory of obstacles."""
