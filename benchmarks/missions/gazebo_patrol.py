"""The patrol of patrol.py in Gazebo, with tables, for ten minutes. Use `./run --gazebo`."""

from benchmarks.missions.patrol import main

if __name__ == "__main__":
    main(robot="gazebo", hours=10 / 60, seeds=1, tables=4, verdicts=False)
