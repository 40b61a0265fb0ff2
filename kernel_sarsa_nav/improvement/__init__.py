"""Practice in the learned model of the base, which gives a correction to the steering."""
