"""What is to be started, in terms that need neither `ros2 launch` nor a running ROS."""

import atexit
import json
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

PACKAGE = "kernel_sarsa_nav"


def scratch_folder() -> Path:
    """For files that a launch makes for other programs. It is removed when the launch ends."""
    folder = tempfile.mkdtemp(prefix="ksnav-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


@dataclass(frozen=True)
class NodeSpec:
    """One process."""

    executable: str
    parameters: dict[str, Any] = field(default_factory=dict)
    package: str = PACKAGE
    arguments: tuple[str, ...] = ()
    essential: bool = True  # when it ends, all end
    name: str = ""  # empty for the node's own
    after_follower: bool = False  # started only once the waypoint follower is ready


@dataclass(frozen=True)
class Wiring:
    """All the processes of one launch."""

    nodes: list[NodeSpec]
    namespace: str = ""
    params_file: str = ""
    classic_world: Path | None = None  # for gazebo_ros' own launch file
    simulated: bool = False  # then its processes keep to this computer

    @property
    def remappings(self) -> list[tuple[str, str]]:
        """TF goes into the namespace, as Nav2 has it; but Classic's plugins do not put it there."""
        moved = self.namespace and self.classic_world is None
        return [("/tf", "tf"), ("/tf_static", "tf_static")] if moved else []

    def ros_arguments(self, node: NodeSpec) -> list[str]:
        """What starts `node` without `ros2 launch`."""
        words = ["--ros-args", *(["-r", f"__node:={node.name}"] if node.name else [])]
        for name, value in node.parameters.items():
            words += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
        namespace = [("__ns", f"/{self.namespace}")] if self.namespace else []
        for old, new in namespace + self.remappings:
            words += ["-r", f"{old}:={new}"]
        return words + (["--params-file", self.params_file] if self.params_file else [])
