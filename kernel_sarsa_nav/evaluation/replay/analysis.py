"""All that replay finds in a bag."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.frames import frame_name
from kernel_sarsa_nav.core.grid import OccupancyGrid
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.run import Run
from kernel_sarsa_nav.core.sensors import CLOUD, Sensor
from kernel_sarsa_nav.evaluation.replay.fit import Fit, fit_base
from kernel_sarsa_nav.evaluation.replay.footage import Footage, recorded_map
from kernel_sarsa_nav.evaluation.replay.lacks import lacks_of
from kernel_sarsa_nav.evaluation.replay.shadow import Shadow
from kernel_sarsa_nav.evaluation.replay.surroundings import Surroundings
from kernel_sarsa_nav.evaluation.replay.ticks import ticks_of
from kernel_sarsa_nav.evaluation.replay.tracker import Tracker
from kernel_sarsa_nav.formats.bags import topics
from kernel_sarsa_nav.formats.bags.recording import PlanMessage, Recording, read_recording
from kernel_sarsa_nav.formats.bags.storage import Bag, Topic, open_bag
from kernel_sarsa_nav.formats.plans import PlanFile
from kernel_sarsa_nav.task.following import follower_for
from kernel_sarsa_nav.task.navigation_task import NavigationTask
from kernel_sarsa_nav.task.policy import Policy
from kernel_sarsa_nav.tracking.follower import WaypointFollower

SAMPLED = Sensor(type=CLOUD, topic=topics.SAMPLED_RETURNS, pose=(0.0,) * 6)
MAP_FRAME = "map"


class Asked(NamedTuple):
    """Topics named by the user; the others are found."""

    odometry: str | None = None
    commands: str | None = None
    plans: str | None = None
    scans: str | None = None


@dataclass(frozen=True, eq=False)
class Replay:
    """A bag's runs, and what the policy and the fit make of them."""

    topics: dict[str, str | None]  # by the fields of `Asked`
    recording: Recording
    runs: list[Run]  # with their foreseen stops; the recorded ones are in `recording`
    shadow: Shadow | None  # None without a policy or without a plan
    fit: Fit
    notes: list[str]
    lacks: list[str]  # as `lacks_of` names them
    footage: Footage | None = None  # only where it was asked for
    map: OccupancyGrid | None = None  # the bag's own, with the footage


def replay(
    path: str | Path,
    robot: Robot,
    policy: Policy | None,
    plan: PlanFile | None = None,
    asked: Asked | None = None,
    on_map: bool = False,
    watch: bool = False,
    follower: WaypointFollower | None = None,
) -> Replay:
    """Read a bag, cut it into runs, and play it to the policy.

    Args:
        path: A ROS 2 bag's folder, or a .bag, .db3 or .mcap file.
        robot: Its limits, guard and topic names.
        policy: None leaves out the comparison with a policy.
        plan: Takes the place of any in the bag.
        asked: Topics that are not to be looked for.
        on_map: Locate runs without a plan in `map`.
        watch: Also keep the footage for a report, and without `on_map` the bag's map.
        follower: Follows every run, and so learns from them all. By default each has a new one.

    Raises:
        InputError: The bag cannot be read, a topic is in doubt, or `plan` is in no known frame.
    """
    asked, interface = asked or Asked(), robot.interface
    with open_bag(path) as bag:
        odometry = topics.odometry_topic(bag, interface, asked.odometry)
        commands = topics.command_topic(bag, interface, asked.commands, odometry)
        planner = None if plan else topics.plan_topic(bag, asked.plans, odometry)
        decisions = topics.topic_named(bag, "decision", topics.STATUS, odometry)
        visits = None if plan else topics.topic_named(bag, topics.VISITS, topics.STATUS, odometry)
        status = decisions and topics.topic_named(bag, "status", topics.STRING, odometry)
        stops = topics.topic_named(bag, topics.STOPS, topics.STRING, odometry)
        recording = read_recording(
            bag, odometry, commands, planner, decisions, visits, status, robot.guard, stops
        )
        plans = [PlanMessage(0.0, plan.frame, plan.poses)] if plan else recording.plans

        shadow, laser, streamed = None, None, []
        if policy is not None and plans:
            # The nodes run a mission with the laser on, whatever a simulated robot's file says.
            if robot.guard.require_scan or asked.scans or (decisions and visits):
                laser = _laser(bag, robot, asked, odometry)
            shadow = Shadow(policy, robot.limits, unattended(robot, laser is not None).guard)
            run_stop = topics.topic_named(bag, interface.run_stop_topic, topics.BOOL, odometry)
            streamed = [topic for topic in (laser, run_stop) if topic]
        grid, map_frame = None, MAP_FRAME if on_map else ""
        if watch and not on_map:
            grid, map_frame = recorded_map(bag, odometry)
        shown = _laser_to_show(bag, robot, asked, odometry) if watch and not laser else None
        streamed += [shown] if shown else []
        own_frames = {"", frame_name(recording.frames[0])}
        if (
            laser
            or shown
            or map_frame
            or any(frame_name(message.frame) not in own_frames for message in plans)
        ):
            streamed += topics.transform_topics(bag, odometry)

        listed = _listed_topics(bag, robot, odometry) if laser else {}
        robot = replace(robot, sensors={name: robot.sensors[name] for name in listed.values()})
        filmed = robot
        if shown and (
            returns := topics.topic_named(bag, topics.SAMPLED_RETURNS, topics.POINT_CLOUD, odometry)
        ):
            filmed, listed = replace(robot, sensors={"sampled": SAMPLED}), {returns: "sampled"}
        surroundings = Surroundings(bag, streamed, recording, filmed, listed)
        task = policy.navigation_task() if policy else NavigationTask()
        footage = Footage(recording, surroundings, filmed) if watch else None
        correction = policy.correction if policy else None

        def new_follower() -> WaypointFollower:
            if follower is None:
                return follower_for(task, unattended(robot, laser is not None), False, correction)
            follower.cancel()
            return follower

        tracker = Tracker(plans, surroundings.tree, new_follower, map_frame, recording.visits)
        runs = _play(recording, tracker, surroundings, shadow, footage, laser is not None)
        problems = list(tracker.problems)
        if plan and not runs:
            raise InputError(f"--plan cannot be used with {path}: {'; '.join(problems)}")
        if not runs:  # no plan or frame could be used, so report what needs none
            shadow, tracker = None, Tracker([], surroundings.tree, new_follower)
            runs = _play(recording, tracker, surroundings, None, None, False)
        lacks = lacks_of(bag, recording, odometry, on_map, plan is not None)
        if others := sorted(tracker.frames - {map_frame}):
            lacks += ["map_frame"] if grid else []
            grid = None
            if on_map:
                problems.append(f"the frame {others[0]!r} of the paths is taken to be the map's")

    used = (odometry, commands, planner, laser)
    names = {role: topic and topic.name for role, topic in zip(Asked._fields, used, strict=True)}
    notes = list(dict.fromkeys([*bag.notes, *problems]))
    fit = fit_base(recording, robot.base)
    return Replay(names, recording, runs, shadow, fit, notes, lacks, footage, grid)


def unattended(robot: Robot, laser: bool = False) -> Robot:
    """With no operator to enable it or to report the run-stop."""
    guard = replace(robot.guard, start_enabled=True, require_run_stop=False, require_scan=laser)
    return replace(robot, guard=guard)


def _laser(bag: Bag, robot: Robot, asked: Asked, odometry: Topic) -> Topic | None:
    laser = topics.scan_topic(bag, robot.interface, asked.scans, odometry)
    if laser is None:
        bag.notes.append("without scans, the guard's check for obstacles is not replayed")
    return laser


def _listed_topics(bag: Bag, robot: Robot, odometry: Topic) -> dict[Topic, str]:
    """The topics of those listed sensors that the bag has, with the sensors' names."""
    found = {}
    for name, sensor in robot.sensors.items():
        kind = topics.POINT_CLOUD if sensor.type == CLOUD else topics.SCAN
        if topic := topics.topic_named(bag, sensor.topic, kind, odometry):
            found[topic] = name
        else:
            bag.notes.append(f"the sensor {name!r} is not replayed, as there is no {sensor.topic}")
    return found


def _laser_to_show(bag: Bag, robot: Robot, asked: Asked, odometry: Topic) -> Topic | None:
    try:
        laser = topics.scan_topic(bag, robot.interface, asked.scans, odometry)
    except InputError as error:
        bag.notes.append(f"the report shows no laser: {error}")
        return None
    if laser or asked.scans:
        return laser
    return topics.topic_named(bag, topics.SAMPLED_SCANS, topics.SCAN, odometry)


def _play(
    recording: Recording,
    tracker: Tracker,
    surroundings: Surroundings,
    shadow: Shadow | None,
    footage: Footage | None,
    checks_laser: bool,
) -> list[Run]:
    for tick in ticks_of(recording):
        surroundings.catch_up(tick.received)
        if not checks_laser:  # or else the tracker does, as it hands them over
            surroundings.feed.place()
        if footage is not None:
            footage.add(tick)
        if shadow is not None and shadow.was_overruled(tick):
            tracker.retry()
        begun = tracker.begun
        sensed = (surroundings.scan(), surroundings.feed) if checks_laser else ()
        guidance = tracker.step(tick, *sensed)
        if shadow is not None:
            if tracker.begun > begun:
                shadow.restart()
                tick = tick._replace(missed=0)
            shadow.step(tick._replace(odometry=guidance.odometry), guidance, surroundings)
    runs = tracker.runs(recording.commands)
    if shadow is not None:
        runs = [replace(r, foreseen_stops=shadow.stops(*r.states[[0, -1], 0])) for r in runs]
    return runs
