"""Learn to drive a mobile base along a plan with Kernel-SARSA(λ)."""

__version__ = "0.1.0"
