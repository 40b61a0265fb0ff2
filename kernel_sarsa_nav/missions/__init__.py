"""What the robot is asked to do: goals, taught routes and missions."""
