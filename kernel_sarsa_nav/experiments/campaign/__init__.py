"""The fault campaign: seeded runs with injected faults, judged from the true pose."""
