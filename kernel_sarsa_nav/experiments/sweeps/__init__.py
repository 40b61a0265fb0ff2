"""Searching a grid of settings: what to try, one trial, where trials run, and their results."""
