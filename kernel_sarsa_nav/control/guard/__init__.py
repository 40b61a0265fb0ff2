"""The guard: fixed rules that can only slow or stop the robot. Nothing here is learned.

`guard.Guard` asks the rules in order, and `states` says what follows from their answers. To add
a rule, write a small class that returns a `Fault` or None, and ask it in `Guard.inspect` (about
the robot and its inputs), `Guard.check_plan` (about the plan) or `Guard.limit` (about a motion).
"""
