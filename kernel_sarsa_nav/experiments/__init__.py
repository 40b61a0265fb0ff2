"""The papers' experiments, parameter sweeps and the fault campaign."""
