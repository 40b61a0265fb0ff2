"""Serves pip and colcon alike."""

import re
import sys
from pathlib import Path

from setuptools import find_packages, setup

NAME = "kernel_sarsa_nav"
ROOT = Path(__file__).resolve().parent

# colcon runs these commands, and pip does not. In a workspace, package.xml names what is needed,
# and pkg_resources would refuse to start `ksnav` for want of any extra that was listed here.
IN_WORKSPACE = not {"install", "develop"}.isdisjoint(sys.argv)


def requirements(name: str) -> list[str]:
    lines = (ROOT / "requirements" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def files_below(folder: Path, relative_to: Path) -> list[str]:
    """Follows the links from the package's data folder to config/ and worlds/."""
    found = []
    for path in sorted(folder.iterdir()):
        if path.is_dir() and path.name != "__pycache__":
            found += files_below(path, relative_to)
        elif path.is_file():
            found.append(str(path.relative_to(relative_to)))
    return found


def shared(folder: str) -> list[tuple[str, list[str]]]:
    """A folder of the checkout, installed where ROS tools look for it."""
    return [
        (f"share/{NAME}/{Path(file).parent}", [file]) for file in files_below(ROOT / folder, ROOT)
    ]


setup(
    name=NAME,
    version=re.findall(r'__version__ = "(.+)"', (ROOT / NAME / "version.py").read_text("utf-8"))[0],
    description="Learn to drive a mobile base along a plan with Kernel-SARSA(lambda)",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={
        NAME: [
            file
            for file in files_below(ROOT / NAME, ROOT / NAME)
            if not file.endswith(".py")  # data, and templates beside their modules
        ]
    },
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        # pip ignores install_scripts, so the executables that ROS looks for are data files.
        (f"lib/{NAME}", files_below(ROOT / "scripts" / "nodes", ROOT)),
        *shared("launch"),
        *shared("config"),
        *shared("worlds"),
    ],
    install_requires=[] if IN_WORKSPACE else requirements("runtime"),
    extras_require={
        "jazzy": requirements("jazzy"),
        "kilted": requirements("kilted"),
        "cluster": requirements("cluster"),
        "benchmarks": ["mushroom-rl", "stable-baselines3>=2.7"],
        "test": ["pytest", "hypothesis", "psutil"],
    },
    entry_points={"console_scripts": [f"ksnav = {NAME}.cli.main:main"]},
)
