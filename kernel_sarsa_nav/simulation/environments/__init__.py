"""Importing this registers the papers' tasks with Gymnasium, as KernelSarsaNav/…"""

from gymnasium import register

register(
    "KernelSarsaNav/MountainCar-v0", f"{__name__}.classic:MountainCarEnv", max_episode_steps=1000
)
register(
    "KernelSarsaNav/NoisyCartPole-v0",
    f"{__name__}.classic:NoisyCartPoleEnv",
    max_episode_steps=1000,
)
register("KernelSarsaNav/Gridworld-v0", f"{__name__}.classic:GridworldEnv", max_episode_steps=1000)
register("KernelSarsaNav/Navigation-v0", f"{__name__}.navigation:NavigationEnv")
