"""The base model, with the faults that real bases have and that the model leaves out."""

import math

from kernel_sarsa_nav.core.geometry import Pose, wrap_angle
from kernel_sarsa_nav.core.limits import clamp
from kernel_sarsa_nav.core.records import Velocities
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.estimation.base_model import BaseModel
from kernel_sarsa_nav.simulation.base import SUBSTEP

HALF_TRACK = 0.25  # m from the base frame to each wheel
CASTER_ARM, CASTER_TRAIL = 0.25, 0.05  # m: ahead of the frame, and rolled while it swings round


class Drivetrain(BaseModel):
    """Adds wheels that saturate, skid, ringing, casters, veer and slide, as its response says."""

    def __init__(self, response: BaseResponse) -> None:
        super().__init__(response)
        self._driven: Velocities = (0.0, 0.0)  # the speeds before they ring
        self._accelerations: Velocities = (0.0, 0.0)
        self._caster = 0.0  # rad

    def steady_speeds(self, linear: float, angular: float) -> Velocities:
        """The speeds that a command leads to in the end, as the wheels count them."""
        v, omega = super().steady_speeds(linear, angular)
        if top := self.response.wheel_limit:
            left, right = (clamp(v + side * HALF_TRACK * omega, -top, top) for side in (-1, 1))
            v, omega = (left + right) / 2, (right - left) / (2 * HALF_TRACK)
        return v, omega / (1 + self.response.skid * abs(v))

    def advance(self, seconds: float) -> tuple[float, float]:
        """Let whole substeps pass. Returns the metres driven and the radians turned."""
        response = self.response
        distance, turn = self._ring(seconds) if response.ringing else super().advance(seconds)
        if response.caster_drag:
            rolled = complex(distance, CASTER_ARM * turn)
            swivel = wrap_angle(math.atan2(rolled.imag, rolled.real) - self._caster)
            swivel *= -math.expm1(-abs(rolled) / CASTER_TRAIL)
            self._caster += swivel
            turn -= response.caster_drag * swivel
        return distance, turn

    def moved(self, pose: Pose, distance: float, turn: float) -> Pose:
        """`pose` after the wheels have driven an arc of `distance` m and `turn` rad."""
        pose = super().moved(pose, distance, turn + self.response.veer * distance)
        slide = self.response.slide * distance
        return pose.stepped(0.0, slide, 0.0) if slide else pose

    def _ring(self, seconds: float) -> tuple[float, float]:
        """speed″ = ω² (driven − speed) − 2 ζ ω speed′, with ω `ringing` and ζ `damping`."""
        frequency, damping = self.response.ringing, self.response.damping
        speeds, rates = complex(*self.speeds), complex(*self._accelerations)  # both axes at once
        self.speeds, moved = self._driven, 0j
        for _ in range(round(seconds / SUBSTEP)):
            driven = complex(*super().advance(SUBSTEP)) / SUBSTEP
            rates += SUBSTEP * frequency * (frequency * (driven - speeds) - 2 * damping * rates)
            speeds += SUBSTEP * rates
            moved += SUBSTEP * speeds
        self._driven, self.speeds = self.speeds, (speeds.real, speeds.imag)
        self._accelerations = rates.real, rates.imag
        return moved.real, moved.imag
