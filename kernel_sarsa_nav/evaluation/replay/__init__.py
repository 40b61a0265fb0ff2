"""Score a recording, hold a policy against it, and fit the base that made it."""
