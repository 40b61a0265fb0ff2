"""The ablation of learning.py among walls, with the pose from the robot's own localisation."""

from benchmarks.tracking.learning import main

if __name__ == "__main__":
    main("own", 1, ("plain", "slope", "saturation", "behind", "ahead", "heavy"))
