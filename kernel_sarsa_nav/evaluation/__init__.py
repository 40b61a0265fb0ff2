"""Scoring of driven and recorded runs, reports, experiments and sweeps."""
