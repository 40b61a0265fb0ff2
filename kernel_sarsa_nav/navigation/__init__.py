"""Plans, the moving waypoint, the task, the controller and its guard. Knows no ROS or clock."""
