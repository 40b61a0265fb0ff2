"""Kernel learners and their storage. Knows no robots."""
