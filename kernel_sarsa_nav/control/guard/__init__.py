"""The guard: fixed rules that can only slow or stop the robot. Nothing here is learned."""
