"""Measurements by subject. Run one with `./run python benchmarks/SUBJECT/NAME.py`."""
