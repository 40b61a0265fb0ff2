"""From a moving goal to a safe command. Knows no ROS, clock or simulator."""
