"""The policy file: an .npz of a JSON header and float arrays. Never a pickle."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import atomic_write
from kernel_sarsa_nav.learning.expansion import KernelExpansion

FORMAT = "kernel_sarsa_nav.policy"
# Format 1 lacks the settings of the reference placement, which then default to off.
# Formats 1 and 2 have only the Gaussian kernel, and lack the features `goal_afterstate` and a
# correction.
VERSION = 3
ARRAYS = {  # by the kind of kernel
    "gaussian": ("samples", "weights", "widths"),
    "tabulated": ("samples", "weights", "widths", "profile"),
}
MAX_BYTES = 256_000_000  # unpacked; the shipped policy takes about 50 kB


def write_policy_file(path: Path, expansion: KernelExpansion, header: dict[str, Any]) -> None:
    """Write atomically. `header` is JSON, to which the format's name and version are added."""
    kernel = expansion.kernel_kind
    text = json.dumps({"format": FORMAT, "version": VERSION, "kernel": kernel, **header})
    arrays = {name: getattr(expansion, name) for name in ARRAYS[kernel]}
    with atomic_write(path) as stream:
        np.savez_compressed(stream, header=np.array(text), **arrays)


def read_policy_file(path: Path) -> tuple[KernelExpansion, dict[str, Any]]:
    """Raises InputError, which does not repeat the path, for anything but a whole policy."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"it unpacks to more than {MAX_BYTES / 1e6:g} MB")
        with np.load(path, allow_pickle=False) as content:
            header = json.loads(str(content["header"]))
            _check_format(header)
            arrays = {name: content[name].astype(float) for name in ARRAYS[header["kernel"]]}
        return KernelExpansion(**arrays), header
    except InputError:
        raise
    except OSError as error:
        raise InputError(error.strerror or "it is damaged") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        MemoryError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(f"it is damaged or is no policy file ({error})") from error


def _check_format(header: Any) -> None:
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise InputError("it is no policy file")
    if header["version"] > VERSION:
        raise InputError(
            f"its format {header['version']} is newer than this release's {VERSION}; "
            "upgrade kernel_sarsa_nav"
        )
    if header["kernel"] not in ARRAYS:
        raise InputError(f"its kernel {header['kernel']!r} is unknown")
