"""Simulated bases that the robot file does not describe."""

from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.simulation.builtin import BuiltinBase
from kernel_sarsa_nav.simulation.gazebo import casters
from kernel_sarsa_nav.simulation.gazebo.base import GazeboBase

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
TITLES = {name: title for name, (title, _) in BASES.items()} | {"seized": "Front casters seized"}


class SeizedCasters(GazeboBase):
    """A PR2 whose front casters cannot steer. Friction decides how it then skids round."""

    def __init__(self, seed):
        super().__init__(seed=seed)
        self.use_floor("slippery_floor")  # on any other, its motors are too weak to turn it

    @staticmethod
    def joint_rates(v, omega, steering):
        rates = casters.joint_rates(v, omega, steering)
        for number, ((x, y), angle) in enumerate(
            zip(casters.CASTERS.values(), steering, strict=True)
        ):
            if x > 0:
                sides = y + casters.WHEEL_OFFSET, y - casters.WHEEL_OFFSET
                wheels = [(v - omega * side) / casters.WHEEL_RADIUS for side in sides]
                rates[3 * number : 3 * number + 3] = -casters.STEERING_GAIN * angle, *wheels
        return rates


def odd_base(name, seed):
    return BuiltinBase(BASES[name][1], seed) if name in BASES else SeizedCasters(seed=seed)
