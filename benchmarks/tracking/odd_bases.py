"""Simulated bases that the robot file does not describe."""

from kernel_sarsa_nav.core.robot import BaseResponse

SKID = {"angular_gain": 0.85, "skid": 1.0}  # turns 85% of what is asked at rest, 55% at top speed
BASES = {
    "plain": ("Plain", BaseResponse()),
    "casters": ("Caster flip", BaseResponse(caster_drag=0.03)),
    "stiction": ("Stiction", BaseResponse(deadband=0.05, turn_deadband=0.15)),
    "unequal": ("Unequal wheels", BaseResponse(linear_gain=0.975, angular_gain=0.975, veer=0.1)),
    "slope": ("Slope", BaseResponse(slide=0.04, veer=0.06)),
    "saturation": ("Wheel saturation", BaseResponse(wheel_limit=0.55)),
    "behind": ("Skid steer, pivot behind", BaseResponse(**SKID, pivot_offset=0.15)),
    "ahead": ("Skid steer, pivot ahead", BaseResponse(**SKID, pivot_offset=-0.15)),
    "heavy": ("Heavy load", BaseResponse(lag=0.0, ringing=4.0, damping=0.3)),
}
