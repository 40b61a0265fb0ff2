"""Settings, errors, geometry, frames, the robot, and the records that pass between stages."""
