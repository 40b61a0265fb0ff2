"""Builds tf2_msgs and nav2_msgs from our own field lists, as no wheels of them exist."""

import ctypes
import fcntl
import hashlib
import importlib
import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
DEPENDENCIES = {
    "tf2_msgs": "geometry_msgs",
    "nav2_msgs": "action_msgs;builtin_interfaces;geometry_msgs;nav_msgs;std_msgs",
}
MANIFEST = """<package format="3">
  <name>{name}</name><version>0.0.0</version><description>For tests</description>
  <maintainer email="maintainers@example.com">Maintainers</maintainer><license>Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>"""


def missing_tool():
    """What this machine lacks to build them, if anything."""
    if _installed():
        return None
    if not (Path(sys.prefix) / "share" / "rosidl_core_generators").exists():
        return "the generators of requirements/dev-jazzy.txt"
    if not (Path(sysconfig.get_path("include")) / "Python.h").exists():
        return "Python's headers"
    return next((tool for tool in ("c++", "make") if not shutil.which(tool)), None)


def provide():
    """Make both importable here; returns the variables that do so for a child process."""
    if not _installed():
        prefix = _built_prefix()
        for library in (prefix / "lib").glob("*.so"):  # ROS loads them by name, not by path
            ctypes.CDLL(str(library))
        sys.path.append(str(prefix / "python"))
        importlib.invalidate_caches()
    packages = Path(importlib.util.find_spec("nav2_msgs").origin).parents[1]
    paths = {"PYTHONPATH": packages, "LD_LIBRARY_PATH": packages.parent / "lib"}
    return {
        name: os.pathsep.join(filter(None, [os.environ.get(name), str(path)]))
        for name, path in paths.items()
    }


def _installed():
    return all(map(importlib.util.find_spec, DEPENDENCIES))


def _built_prefix():
    """Built once for each environment and set of field lists."""
    sources = sorted([HERE / "CMakeLists.txt", *HERE.glob("*_msgs/*/*")])
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    prefix = Path(sys.prefix) / f"test-interfaces-{digest}"
    with prefix.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "ready").exists():
            for name in DEPENDENCIES:
                _build(name, prefix)
            (prefix / "ready").touch()
    return prefix


def _build(name, prefix):
    with tempfile.TemporaryDirectory() as folder:
        source, build = shutil.copytree(HERE / name, Path(folder) / name), Path(folder) / "build"
        shutil.copy(HERE / "CMakeLists.txt", source)
        (source / "package.xml").write_text(MANIFEST.format(name=name))
        options = {
            "NAME": name,
            "DEPENDENCIES": DEPENDENCIES[name],
            "BUILD_TESTING": "OFF",
            "CMAKE_PREFIX_PATH": sys.prefix,
            "CMAKE_INSTALL_PREFIX": prefix,
            "CMAKE_INSTALL_RPATH": prefix / "lib",
            "Python3_EXECUTABLE": sys.executable,
            "PYTHON_INSTALL_DIR": "python",
        }
        definitions = [f"-D{option}={value}" for option, value in options.items()]
        for arguments in (
            ["-S", source, "-B", build, *definitions],
            ["--build", build, "--parallel", "2", "--target", "install"],
        ):
            done = subprocess.run(
                [sys.executable, "-m", "cmake", *arguments],
                env={**os.environ, "AMENT_PREFIX_PATH": sys.prefix},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            assert done.returncode == 0, done.stdout[-4000:]
