"""The file in which what has been learned of a base outlasts a restart. It is JSON."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from kernel_sarsa_nav.core.arrays import Array
from kernel_sarsa_nav.core.errors import InputError
from kernel_sarsa_nav.core.files import MAX_SETTINGS_BYTES, atomic_write, read_text
from kernel_sarsa_nav.core.robot import BaseResponse
from kernel_sarsa_nav.estimation.learned_base import ESTIMATED, BaseMemory
from kernel_sarsa_nav.estimation.residual_fit import MOTION_SHAPE, UNSEEN_SHAPE
from kernel_sarsa_nav.tracking.correction import Correction

FORMAT, VERSION = "kernel_sarsa_nav.base", 1
MAX_SUM = 1e5


def write_base_file(path: str | Path, memory: BaseMemory, correction: Correction | None) -> None:
    """Write it atomically, with a line for each entry. Raises InputError if that fails."""
    entries = {
        "format": FORMAT,
        "version": VERSION,
        "response": {name: getattr(memory.response, name) for name in ESTIMATED},
        "top_speeds": memory.top_speeds,
        "correction": correction and correction.describe(),
        "unseen": memory.unseen.tolist(),
        "motion": memory.motion.tolist(),
    }
    lines = ",\n".join(f'  "{name}": {json.dumps(value)}' for name, value in entries.items())
    with atomic_write(Path(path)) as stream:
        stream.write(f"{{\n{lines}\n}}\n".encode())


def read_base_file(path: str | Path) -> tuple[BaseMemory, Correction | None]:
    """Raises InputError, naming the file, for one that is damaged or of a later release."""
    text = read_text(path := Path(path).expanduser(), MAX_SETTINGS_BYTES)
    try:
        content = json.loads(text)
        if content["format"] != FORMAT:
            raise ValueError(f"its format is {content['format']!r}")
        if content["version"] > VERSION:
            raise InputError(f"its format {content['version']} is newer; upgrade kernel_sarsa_nav")
        linear, angular = map(float, content["top_speeds"])
        memory = BaseMemory(
            BaseResponse(**{name: content["response"][name] for name in ESTIMATED}),
            (linear, angular),
            _sums(content["motion"], MOTION_SHAPE),
            _sums(content["unseen"], UNSEEN_SHAPE),
        )
        return memory, Correction.from_description(content.get("correction"))
    except InputError as error:
        raise InputError(f"cannot use the learned base {path}: {error}") from error
    except (LookupError, TypeError, ValueError, OverflowError, RecursionError) as error:
        cause = f"it is damaged or is no such file ({error}); delete it to learn anew"
        raise InputError(f"cannot use the learned base {path}: {cause}") from error


def _sums(rows: Any, shape: tuple[int, int]) -> Array:
    """Sums of z zᵀ are symmetric, and have no negative eigenvalue."""
    sums, size = np.array(rows, dtype=float), sum(shape) + 1
    if sums.shape != (size, size) or not (np.abs(sums) < MAX_SUM).all():
        raise ValueError("a table has the wrong size or range")
    if (sums != sums.T).any() or np.linalg.eigvalsh(sums)[0] < -1e-8:
        raise ValueError("a table does not add up")
    return sums
