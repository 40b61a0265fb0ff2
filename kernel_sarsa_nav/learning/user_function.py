"""Calling a function that a user wrote, so that a mistake in it is reported in one line."""

import math
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from kernel_sarsa_nav.core.errors import InputError


def number_from(function: Callable[[Any], float], argument: object, role: str) -> float:
    """`function(argument)`, which must be a finite number. `role` names it in an InputError."""
    try:
        result = function(argument)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)[1:]
        if not frames:  # the call itself was refused
            raise InputError(f"the {role} must be a function of one argument: {error}") from error
        raise InputError(
            f"the {role} raised {error!r} at line {frames[0].lineno} of {frames[0].filename}, "
            f"given {argument!r}"
        ) from error
    with suppress(TypeError):
        if math.isfinite(result):
            return float(result)
    raise InputError(f"the {role} must return a finite number, not {result!r}, given {argument!r}")
