"""Finding the way: the occupancy grid, route search, detours and recovery."""
