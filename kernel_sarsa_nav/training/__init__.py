"""Learning to drive: the episodes, the agent that learns and the training loop."""
