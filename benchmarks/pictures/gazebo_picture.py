"""The shipped policy turns into the corridor, seen by a Gazebo camera.

    ./run --gazebo python benchmarks/pictures/gazebo_picture.py docs/images/gazebo.png

As in the paper, the plan is green and the driven path purple. A first run finds that path.
"""

import argparse
import tempfile
import time
from contextlib import closing

import numpy as np
from PIL import Image

from kernel_sarsa_nav import Policy
from kernel_sarsa_nav.core.geometry import Pose
from kernel_sarsa_nav.core.resources import WORLDS
from kernel_sarsa_nav.core.robot import load_robot
from kernel_sarsa_nav.evaluation.comparison import policy_runs
from kernel_sarsa_nav.formats.plans import read_plan
from kernel_sarsa_nav.simulation.gazebo import GazeboBase
from kernel_sarsa_nav.simulation.gazebo.transport import Subscription
from kernel_sarsa_nav.tracking.plan import Plan

SIZE = (1920, 960)  # twice the picture's, for smooth edges
SPACING = 0.02  # m
PIXELS_FIELD = 5  # of gz.msgs.Image
CAMERA = f"""<sensor name="camera" type="camera"><pose>7.2 -0.75 1.9 0 0.43 2.76</pose>
  <topic>/picture</topic><update_rate>2</update_rate><always_on>true</always_on>
  <camera><horizontal_fov>1.15</horizontal_fov>
    <image><width>{SIZE[0]}</width><height>{SIZE[1]}</height></image></camera></sensor>"""


def line(name, poses, radius, height, colour):
    """Overlapping discs on the floor."""
    plan = Plan(poses)
    points = [plan.point_at(i * SPACING) for i in range(round(plan.length / SPACING))]
    return "".join(
        f'<visual name="{name}{i}"><pose>{x} {y} 0 0 0 0</pose><cast_shadows>false</cast_shadows>'
        f"<geometry><cylinder><radius>{radius}</radius><length>{height}</length></cylinder>"
        f"</geometry><material><ambient>{colour} 1</ambient><diffuse>{colour} 1</diffuse>"
        "</material></visual>"
        for i, (x, y) in enumerate(points)
    )


def main(out, smoke):
    robot, poses = load_robot("gazebo"), read_plan(WORLDS / "corridor_turn.csv").poses
    poses = np.array([(0.0, 0.0), (0.5, 0.0)]) if smoke else poses
    with closing(GazeboBase(robot.base, world="corridor")) as base:
        (run,) = policy_runs(Policy.load(), robot, base, {"turn": poses})
    driven = run.states[: (run.states[:, 3] > 0.3).argmax() or None]
    marks = line("plan", poses, 0.04, 0.004, "0.1 0.65 0.25")
    marks += line("path", driven[:, 1:3], 0.02, 0.008, "0.5 0.1 0.7")
    model = f'<model name="marks"><static>true</static><link name="marks">{marks}{CAMERA}</link>'
    text = (WORLDS / "corridor.sdf").read_text().replace("</world>", f"{model}</model></world>")

    with tempfile.NamedTemporaryFile("w", suffix=".sdf") as world:
        world.write(text)
        world.flush()
        with closing(GazeboBase(world=world.name, laser=True)) as base:
            base.reset(Pose(*driven[-1, 1:4]))
            frames = []
            with closing(Subscription("/picture", frames.append)):
                while len(frames) < 2:
                    base.advance(0.1)
                    time.sleep(0.1)
    picture = Image.frombytes("RGB", SIZE, frames[-1][PIXELS_FIELD]).reduce(2)
    if out:
        picture.save(out, optimize=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", nargs="?", help="the PNG file to write")
    parser.add_argument("--smoke", action="store_true", help="a short drive, to see that it runs")
    main(**vars(parser.parse_args()))
