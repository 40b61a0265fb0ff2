"""A world file, completed with the PR2, its props and the systems that Gazebo must load."""

import copy
import re
import xml.etree.ElementTree as ET
from pathlib import Path
from xml.parsers import expat

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.resources import WORLDS
from kernel_sarsa_nav.simulation.obstacles import BOX_SIZE

OPEN_FLOOR = "floor"
BUNDLED = (OPEN_FLOOR, "corridor")
ROBOT, BOX, FLOOR = "pr2", "ksnav_box", "varied_floor"
# Gazebo cannot change a surface while it runs, so copies of the floor wait out of reach.
FLOOR_FRICTIONS = {FLOOR: None, "smooth_floor": 0.5, "slippery_floor": 0.2}
PARKED = -50.0  # m, the height of a prop that is not in use


def world_path(world: str | Path | None) -> Path:
    """A bundled world, by name, or a file. The default is the open floor."""
    name = str(world or OPEN_FLOOR)
    path = WORLDS / f"{name}.sdf" if name in BUNDLED else Path(name).expanduser()
    if not path.is_file():
        raise InputError(f"no world {name!r}; give an SDF file or one of {', '.join(BUNDLED)}")
    return path.resolve()


def read_world(world: str | Path | None) -> ET.Element:
    """The <sdf> element of a world. Raises `InputError` if the PR2 cannot be added to it."""
    path = world_path(world)
    try:
        root = _parse_sdf(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except expat.ExpatError as error:
        raise InputError(f"{path} is not an SDF file: {error}") from error
    if len(root.findall("world")) != 1:
        raise InputError(f"{path} must hold exactly one <world> inside <sdf>")
    if root.find(f"world/model[@name='{ROBOT}']") is not None:
        raise InputError(f"{path} already has a model named {ROBOT}; remove it, as one is added")
    for uri in root.iter("uri"):  # the completed world is written to another folder
        beside = path.parent / (uri.text or "").strip()
        if beside.exists():
            uri.text = str(beside.resolve())
    return root


def read_robot() -> ET.Element:
    """The PR2's <model> element."""
    return ET.parse(WORLDS / "pr2.sdf").getroot()[0]


def complete_world(
    root: ET.Element, physics_step: float, *, obstacles: bool, laser: bool, gui: bool
) -> None:
    """Add to `root` what a run needs, and no more: every system and shape slows each step."""
    world = root.findall("world")[0]
    _set_physics(world, physics_step)
    _set_system(world, "physics", "Physics", True)
    _set_system(world, "contact", "Contact", obstacles)
    _set_system(world, "sensors", "Sensors", laser)
    _set_system(world, "scene-broadcaster", "SceneBroadcaster", gui)
    _set_system(world, "user-commands", "UserCommands", gui)
    if obstacles:
        world.append(_box())
    world.extend([read_robot(), *_spare_floors(world)])
    if not (laser or gui):
        for link in world.iter("link"):
            link[:] = [part for part in link if part.tag != "visual"]


def _parse_sdf(text: bytes) -> ET.Element:
    """SDF is laxer than XML: Gazebo's own worlds have -- in comments, and undeclared prefixes."""
    bare = re.sub(rb"<!--.*?-->|<\?.*?\?>", lambda m: b"\n" * m[0].count(b"\n"), text, flags=re.S)
    tree, parser = ET.TreeBuilder(), expat.ParserCreate()  # which leaves prefixes as they are
    parser.StartElementHandler, parser.EndElementHandler = tree.start, tree.end
    parser.CharacterDataHandler = tree.data
    parser.Parse(bare, True)
    return tree.close()


def _set_physics(world: ET.Element, step: float) -> None:
    for physics in world.findall("physics"):
        world.remove(physics)
    physics = ET.SubElement(world, "physics", name="lockstep", type="dart")
    ET.SubElement(physics, "max_step_size").text = repr(step)
    ET.SubElement(physics, "real_time_factor").text = "0"  # the caller sets the pace


def _set_system(world: ET.Element, library: str, system: str, wanted: bool) -> None:
    """Keep the world's own entry, with its options, unless it has Ignition's old name."""
    name = f"gz::sim::systems::{system}"
    for plugin in world.findall("plugin"):
        own = plugin.get("name", "")
        if own.endswith(f"::systems::{system}") and not (wanted and own == name):
            world.remove(plugin)
    if wanted and world.find(f"plugin[@name='{name}']") is None:
        ET.SubElement(world, "plugin", filename=f"gz-sim-{library}-system", name=name)


def _box() -> ET.Element:
    geometry = f"<geometry><box><size>{BOX_SIZE} {BOX_SIZE} {BOX_SIZE}</size></box></geometry>"
    return ET.fromstring(
        f"""<model name="{BOX}"><static>true</static><pose>0 0 {PARKED} 0 0 0</pose>
          <link name="box"><collision name="box">{geometry}</collision>
            <visual name="cardboard">{geometry}<material>
              <ambient>0.7 0.45 0.2 1</ambient><diffuse>0.7 0.45 0.2 1</diffuse>
            </material></visual></link></model>"""
    )


def _spare_floors(world: ET.Element) -> list[ET.Element]:
    floor = world.find(f"model[@name='{FLOOR}']")
    spares = []
    for name, friction in FLOOR_FRICTIONS.items():
        if floor is None or friction is None:
            continue
        spare = copy.deepcopy(floor)
        spare.set("name", name)
        _replace(spare, f"<pose>0 0 {PARKED} 0 0 0</pose>")
        for collision in spare.findall("link/collision"):
            mu = f"<mu>{friction}</mu><mu2>{friction}</mu2>"
            _replace(collision, f"<surface><friction><ode>{mu}</ode></friction></surface>")
        spares.append(spare)
    return spares


def _replace(parent: ET.Element, xml: str) -> None:
    child = ET.fromstring(xml)
    parent[:] = [*(old for old in parent if old.tag != child.tag), child]
