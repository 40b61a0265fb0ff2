#!/usr/bin/env python3
"""Print the folder of a conda-forge environment, making it first if need be.

usage: conda_env.py gazebo-harmonic | gazebo-jetty | python-3.10 | python-3.11

The environment is shared by all checkouts, below KSNAV_CACHE or the user's cache folder.
"""

import asyncio
import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# With an older sqlite the physics engine fails to load.
COMMON = ["python=3.11", "pip", "sqlite>=3.46", "protobuf"]
ENVIRONMENTS = {
    "gazebo-harmonic": [*COMMON, "gz-sim8", "gz-math7-python", "sdformat14-python"],
    "gazebo-jetty": [*COMMON, "gz-sim=10", "gz-sim-python", "gz-math-python", "sdformat-python"],
    "python-3.10": ["python=3.10", "pip"],
    "python-3.11": ["python=3.11", "pip"],
}
RATTLER = "py-rattler>=0.20,<1"  # conda's solver and installer, as a wheel


def main(name: str = "", *flags: str) -> None:
    if name not in ENVIRONMENTS:
        sys.exit(f"no environment {name!r}; there are {', '.join(ENVIRONMENTS)}")
    prefix = cache_folder() / name
    if "--with-rattler" in flags:
        asyncio.run(install_with_rattler(prefix, ENVIRONMENTS[name]))
        return
    try:
        ensure(prefix, name)
    except (OSError, subprocess.CalledProcessError) as error:
        cause = error if isinstance(error, OSError) else "the installer's messages are above"
        sys.exit(f"cannot install {name} from conda-forge into {prefix}: {cause}")
    print(prefix)


def cache_folder() -> Path:
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("KSNAV_CACHE") or user_cache / "kernel_sarsa_nav").resolve()


def ensure(prefix: Path, name: str) -> None:
    prefix.parent.mkdir(parents=True, exist_ok=True)
    finished = prefix / ".ksnav-finished"  # written last, so that an interrupted install is redone
    with prefix.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if finished.exists():
            return
        print(f"Installing {name} into {prefix}, once; this may take minutes", file=sys.stderr)
        shutil.rmtree(prefix, ignore_errors=True)
        if shutil.which("micromamba"):
            channel = ["--override-channels", "--channel", "conda-forge"]
            run("micromamba", "create", "-y", "--prefix", prefix, *channel, *ENVIRONMENTS[name])
        else:
            with tempfile.TemporaryDirectory() as folder:
                python = Path(folder) / "bin" / "python"
                run(sys.executable, "-m", "venv", folder)
                run(python, "-m", "pip", "install", "-q", "--disable-pip-version-check", RATTLER)
                run(python, __file__, name, "--with-rattler")
        finished.touch()


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL, stdout=sys.stderr)


async def install_with_rattler(prefix: Path, packages: list[str]) -> None:
    from rattler import VirtualPackage, install, solve

    records = await solve(["conda-forge"], packages, virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=prefix)


if __name__ == "__main__":
    main(*sys.argv[1:])
