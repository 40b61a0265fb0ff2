"""The program that speaks ROS 1. Ubuntu's Python runs this folder, and cannot import the rest."""
