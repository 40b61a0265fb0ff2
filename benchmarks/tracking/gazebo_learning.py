"""The ablation of learning.py on a skid-steered base whose faults come from Gazebo's friction."""

from benchmarks.tracking.learning import main

if __name__ == "__main__":
    main(bases=("seized",))
