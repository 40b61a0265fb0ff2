"""ROS 1 and ROS 2 recordings, read and written without ROS.

The modules within need rosbags, which only pip has. This one can be imported without it.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.extras import require
from kernel_sarsa_nav.core.files import check_writable
from kernel_sarsa_nav.core.interface import Interface
from kernel_sarsa_nav.core.run import Run


def check_new(folder: str | Path) -> None:
    """Check, before a drive, that it can be recorded into `folder`.

    Raises:
        InputError: The folder exists or cannot be made. A recording is never overwritten.
        MissingExtraError: rosbags is not installed.
    """
    require("rosbags")
    if os.path.lexists(path := Path(folder).expanduser()):
        raise InputError(f"{folder} exists already; record into a new folder")
    check_writable(path)


def write_bag(folder: str | Path, runs: Sequence[Run], interface: Interface | None = None) -> None:
    """Write runs one after another as a ROS 2 bag, under the topic names of `interface`.

    Raises:
        InputError: The folder exists or cannot be written. No part of a bag is left behind.
        MissingExtraError: rosbags is not installed.
    """
    check_new(folder)
    from kernel_sarsa_nav.formats.bags.writing import messages_of_runs, write_messages

    write_messages(Path(folder).expanduser(), messages_of_runs(runs, interface or Interface()))
