"""Applies the stopping rule to each command, with a wait before the robot sets off again."""

import math
from dataclasses import replace
from functools import lru_cache, partial

from kernel_sarsa_nav.control.guard.clearance import STEP_BACK, Obstacles, ends_on_trail
from kernel_sarsa_nav.control.guard.handover import Handover
from kernel_sarsa_nav.control.guard.people_room import RoomForPeople, within_reach
from kernel_sarsa_nav.control.guard.rear_bump import RearBump
from kernel_sarsa_nav.control.guard.stopping import CRAWL, StoppingRule
from kernel_sarsa_nav.core.footprint import Footprint
from kernel_sarsa_nav.core.guard_settings import GuardSettings
from kernel_sarsa_nav.core.guidance import Guidance
from kernel_sarsa_nav.core.limits import Limits
from kernel_sarsa_nav.core.records import TICK, Cause, Fault, Velocities
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.core.trail import Trail
from kernel_sarsa_nav.estimation.base_model import BaseModel
from kernel_sarsa_nav.perception.laser import SILENT

UNKNOWN_REACTION = 0.9  # s, until the base has shown how quickly it answers
AGREEING = 0.15  # m/s or rad/s between the speeds of the model and of the odometry
# After a stop the way must be this much freer, for this long, so that noise cannot restart it.
RESTART_MARGIN, RESTART_GAP, RESTART_TICKS = 0.005, 0.04, 5

IN_THE_WAY = Fault(Cause.OBSTACLE, "an obstacle is in the way")
PERSON = Fault(Cause.OBSTACLE, "a person is in the way")
FOLLOWED = Fault(Cause.OBSTACLE, "a person may be behind, and no sensor looks there")
HELD_BEHIND = Fault(Cause.OBSTACLE, "something behind has held it, and no sensor looks there")
INTRUDER = Fault(Cause.OBSTACLE, "an obstacle is inside the footprint")
SHORT_SIGHT = Fault(Cause.UNSEEN, "the sensors do not show enough of the way ahead")
UNKNOWN_FLOOR = Fault(Cause.OBSTACLE, "the floor behind has not just been driven over")


class ObstacleCheck:
    """Call `update` once a tick, and then `limit` before a motion.

    Attributes:
        speed_cap: The top forward speed that is worth proposing in the next tick, in m/s.
        handover: Keeps the marks of a follower that has restarted.
        bump: Knows what has held the robot's back.
    """

    def __init__(self, settings: GuardSettings, limits: Limits) -> None:
        self._settings, self._limits = settings, limits
        self._footprint, self._trail = Footprint(settings.footprint), Trail()
        self.bump = RearBump()
        self._stepped_back = 0.0  # m commanded, net, since someone may have been behind
        self._base, self.handover = BaseModel(BaseResponse()), Handover(self._footprint)
        self._guidance: Guidance | None = None
        self._waiting = 0  # ticks for which the way has yet to be free
        self._awaited = IN_THE_WAY
        self.speed_cap = math.inf

    def update(self, guidance: Guidance | None, sent: Velocities) -> None:
        """Take a tick's guidance if it came, and the command that was sent before it."""
        base = self._base
        base.command(*sent)
        moved = base.advance(TICK)
        if guidance is None:
            self.handover.miss(*moved)
        else:
            self._guidance, odometry = self.handover.update(guidance), guidance.odometry
            base.response = _without_deadbands(guidance.response)
            if self._settings.max_reverse_velocity and odometry.finite:
                self._trail.add(odometry._replace(v=min(odometry.v, sent[0])))
                self.bump.update(moved, (odometry.v, odometry.omega))
        followed = self._guidance is not None and self._guidance.followed
        self._stepped_back = max(self._stepped_back - moved[0], 0.0) * followed

    def limit(self, previous: Velocities, wanted: Velocities) -> Velocities | Fault:
        """The speeds to ramp to from the `previous` command, in place of `wanted`."""
        guidance, (v, omega) = self._guidance, wanted
        if guidance is None:
            return wanted
        if guidance.sensor_fault is not None:
            return guidance.sensor_fault
        if guidance.obstacles is None and self._settings.require_scan:  # the follower's may differ
            return SILENT
        if guidance.obstacles is None and v >= 0:
            return wanted
        rules = self._rules(guidance, previous)
        share = self._share(rules, guidance, wanted)
        if isinstance(share, Fault) and v > 0 and abs(omega) > CRAWL:
            turning = self._share(rules, guidance, (0.0, omega))  # it may face a way out
            v, share = (v, share) if isinstance(turning, Fault) else (0.0, turning)
        if isinstance(share, Fault):
            self._waiting, self.speed_cap, self._awaited = RESTART_TICKS, 2 * CRAWL, share
            return share

        # The cap stays a little above what was allowed, so that it finds out when more is.
        step = self._limits.max_linear_acceleration * TICK
        slowed = share < 1 or v != wanted[0]
        cap = max(share * abs(v) + step / 2, 2 * CRAWL) if slowed else self.speed_cap + step
        self.speed_cap = cap if cap < self._limits.max_linear_velocity else math.inf
        if self._waiting and any(wanted):
            self._waiting -= 1
        if self._waiting:
            return PERSON if self._awaited is PERSON else IN_THE_WAY
        return (share * v, share * omega) if slowed else wanted

    def _rules(self, guidance: Guidance, previous: Velocities) -> list[StoppingRule]:
        """The model or the odometry may be wrong. If they disagree, it must be safe by both."""
        pairs = list(zip(self._base.speeds, guidance.odometry[4:], strict=True))
        v, omega = (max(pair, key=abs) for pair in pairs)
        beliefs = [(v, omega)]
        if any(abs(modelled - measured) > AGREEING for modelled, measured in pairs):
            beliefs = [self._base.speeds, (guidance.odometry.v, guidance.odometry.omega)]
        reaction = max(
            self._settings.reaction_time, 0.0 if guidance.identified else UNKNOWN_REACTION
        )
        hold = max(reaction - guidance.response.slowness, TICK)
        rules = []
        for speeds in beliefs:
            base = self._base.copy()
            base.speeds = speeds
            rules.append(StoppingRule(base, previous, hold, self._limits, self._footprint.radius))
        return rules

    def _share(
        self, rules: list[StoppingRule], guidance: Guidance, wanted: Velocities
    ) -> float | Fault:
        shares = [self._share_by(rule, guidance, wanted) for rule in rules]
        return min(shares, key=lambda share: -1.0 if isinstance(share, Fault) else share)

    def _share_by(
        self, rule: StoppingRule, guidance: Guidance, wanted: Velocities
    ) -> float | Fault:
        settings, footprint, share = self._settings, self._footprint, 1.0
        sight, longest_stop = guidance.sight[wanted[0] < 0], rule.longest_stop(wanted)
        if not guidance.sight[1] and self.bump.forbids(wanted):
            return HELD_BEHIND
        if 0 < sight < longest_stop:
            found = rule.largest_share(wanted, lambda path: abs(path.distance) < sight)
            if found is None:
                return SHORT_SIGHT
            share = found
        elif wanted[0] < 0 and not sight:
            if guidance.followed:  # people leave a robot that much room
                left = STEP_BACK - self._stepped_back
                found = rule.largest_share(wanted, lambda path: -path.distance < left)
                if found is None:
                    return FOLLOWED
                share = found
            trail = self._trail.poses(settings.max_reverse_distance)
            on_trail = partial(ends_on_trail, footprint, guidance.odometry.pose, trail)
            if (found := rule.largest_share(wanted, on_trail)) is None:
                return UNKNOWN_FLOOR
            share = min(share, found)
        extra, gap = (RESTART_MARGIN, RESTART_GAP) if self._waiting else (0.0, 0.0)
        if len((people := within_reach(footprint, guidance.people, longest_stop)).positions):
            room = RoomForPeople(footprint, people, extra)
            if (found := rule.largest_share(wanted, room.is_left_by)) is None:
                return PERSON
            share = min(share, found)
        if guidance.obstacles is None or len(guidance.obstacles) == 0:
            return share
        obstacles = Obstacles(footprint, guidance.obstacles, settings.obstacle_margin, extra)
        if wanted[0] >= 0 and obstacles.intruded:
            return INTRUDER
        gap, end = gap + settings.obstacle_gap, guidance.tracking.remaining
        found = rule.largest_share(wanted, obstacles.are_clear_of, gap, end)
        return IN_THE_WAY if found is None else min(share, found)


@lru_cache(maxsize=1)
def _without_deadbands(response: BaseResponse) -> BaseResponse:
    """A stated deadband may be too wide, and the base would then move after all."""
    return replace(response, deadband=0.0, turn_deadband=0.0)
