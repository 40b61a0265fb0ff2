"""The launch arguments, and the combinations that are refused before any process starts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.robot import Robot
from kernel_sarsa_nav.core.scene_settings import SceneSettings
from kernel_sarsa_nav.core.settings import Settings, setting
from kernel_sarsa_nav.nodes.options import MODES

MAP_TOPIC = "topic"  # the value of map:= that names no file
OUR_SIMULATORS = ("builtin", "gazebo")  # those that run in the simulator node
TRUTH = {"true": True, "1": True, "false": False, "0": False}


@dataclass(frozen=True)
class _NodeArguments(Settings):
    """Those that are not about a simulated scene. They come first in every list."""

    robot: str = setting("builtin", "builtin, gazebo, gazebo_classic, pr2, or a robot's YAML file")
    mode: str = setting("drive", "Drive frozen, learn, or only report", choices=MODES)
    policy: str = setting("", "Policy to drive with or learn on from; in training, may be new")
    plan: str = setting("", "A plan to follow: a file, or a bundled name such as corners")
    plan_frame: str = setting("", "Its frame; empty for the file's own, or else the default")
    map: str = setting("", "A map_server YAML file, or `topic` to wait for the map topic")
    keepout: str = setting("", "A keep-out mask, in the same format")
    speed_mask: str = setting("", "A speed mask, in the same format")
    mission: str = setting("", "A mission file, or any plan file as a list of places")
    first_place: str = setting("", "The name of its place to begin at, whatever the journal says")
    journal: str = setting("", "The journal's file; empty for a real robot's usual, or none")
    avoid: bool = setting(False, "Leave a plan for what is in its way, and rejoin it")
    localise: bool = setting(False, "Find the robot on the map, with no outside localiser")
    amcl: bool = setting(False, "Start Nav2's AMCL on the map instead")
    start: tuple[float, ...] = setting(
        (), "x,y,yaw of a simulated start, and for localise", "m, rad"
    )
    world: str = setting("", "A Gazebo world; empty for open floor")
    params_file: str = setting("", "ROS parameters for the nodes, which override all others")
    namespace: str = setting("", "Namespace of the nodes, their topics and TF")
    rviz: bool = setting(False, "Start RViz")
    gui: bool = setting(False, "Show Gazebo's window")
    record: str = setting("", "A new folder to record a bag in")
    out: str = setting("", "Where training saves; empty for policy-DATE-TIME.npz")
    steps: int = setting(0, "Training's whole budget; 0 for the preset's", "", (0, 1e9))
    seed: int = setting(0, "Seed of training and simulation", "", (0, 2**31))
    learn_on_robot: bool = setting(False, "Allow mode:=train on a real robot")
    ros1_master: str = setting("", "For a ROS 1 robot, its master: a host, or http://HOST:PORT")


@dataclass(frozen=True)
class LaunchArguments(SceneSettings, _NodeArguments):
    """What `ros2 launch` takes as NAME:=VALUE."""

    @classmethod
    def from_text(cls, words: Mapping[str, str]) -> "LaunchArguments":
        """As `ros2 launch` gives them. Raises InputError for a bad name or value."""
        defaults = cls()
        return defaults.updated(
            {name: _parse(text, getattr(defaults, name, "")) for name, text in words.items()}
        )

    @property
    def map_file(self) -> str:
        """Empty if there is none."""
        return "" if self.map == MAP_TOPIC else self.map

    @property
    def plans_routes(self) -> bool:
        """Whether they ask for the planner node."""
        return bool(self.map or self.keepout or self.speed_mask or self.mission or self.avoid)

    def check(self, robot: Robot) -> None:
        """Raise `InputError`, with the remedy, if they do not go together or with `robot`."""
        real, training = robot.simulator == "none", self.mode == "train"
        scene = self.has_obstacles or self.localiser_error
        refusals = {
            "world:= and gui:= need robot:=gazebo; to watch others, use rviz:=true": (
                (self.world or self.gui) and not robot.simulator.startswith("gazebo")
            ),
            f"ros1_master:= needs a real robot, such as robot:=pr2, not {robot.name}": (
                self.ros1_master and not real
            ),
            f"{robot.name} is a real robot, and learning explores; train in simulation, "
            "or add learn_on_robot:=true": training and real and not self.learn_on_robot,
            "simulated training sets its own goals on open floor; drop the map, the mission, "
            "avoid:= and the obstacles": training and not real and (self.plans_routes or scene),
            "in mode:=shadow another planner is in charge; drop the map, the mission and avoid:=": (
                self.mode == "shadow" and self.plans_routes
            ),
            "give plan:= or mission:=, not both": self.plan and self.mission,
            "first_place:= needs mission:=": self.first_place and not self.mission,
            "the planner keeps the journal; add map:= or mission:=": (
                self.journal.lower() not in ("", "none") and not self.plans_routes
            ),
            "amcl:=true needs map:=FILE": self.amcl and not self.map_file,
            "localise:=true needs map:=FILE or map:=topic": self.localise and not self.map,
            "give one of localise:=true, amcl:=true and localiser_error:=": (
                self.localise and (self.amcl or self.localiser_error)
            ),
            "boxes, people and localiser_error:= need robot:=builtin or robot:=gazebo": (
                scene and robot.simulator not in OUR_SIMULATORS
            ),
            "localiser_error:= stands in for a localiser; drop it or amcl:=true": (
                self.localiser_error and self.amcl
            ),
            "start:= places a simulated robot; give a real one's pose to its localiser, "
            "or add localise:=true": (self.start and real and not self.localise),
            f"start must be x,y,yaw, not {list(self.start)}": len(self.start) not in (0, 3),
        }
        for reason, applies in refusals.items():
            if applies:
                raise InputError(reason)


def as_text(value: Any) -> str:
    """A default, as it would be typed."""
    return ",".join(map(str, value)) if isinstance(value, tuple) else str(value).lower()


def _parse(text: str, default: Any) -> Any:
    if isinstance(default, bool):
        return TRUTH.get(text.lower(), text)
    if isinstance(default, tuple):
        return text.strip("[]").replace(",", " ").split()
    return text
