"""Simulated bases and Gymnasium environments."""
