"""Simulated bases, training on them, and Gymnasium environments."""
