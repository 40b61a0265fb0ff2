"""From a plan and a pose to a moving goal: the plan, the follower and the goal checker."""
