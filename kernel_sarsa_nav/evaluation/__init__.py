"""Scoring of driven and recorded runs: metrics, baselines, replay and reports."""
