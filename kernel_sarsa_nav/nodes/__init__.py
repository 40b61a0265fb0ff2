"""The ROS 2 nodes and their wiring. The only importer of rclpy."""
