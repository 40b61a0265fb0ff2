"""The ablation of learning.py, with the pose from a localiser that is off by 2 cm and 1°."""

from benchmarks.tracking.learning import main

if __name__ == "__main__":
    main("noisy", 1, ("plain", "unequal", "slope", "saturation", "behind", "ahead", "heavy"))
