"""Warnings about launch arguments that `ros2 launch` would ignore in silence."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

# Settings of launch itself, which can be given in the same way.
LAUNCH_SETTINGS = ("emulate_tty", "sigterm_timeout", "sigkill_timeout", "ros_namespace")
SIMILAR = 0.6  # difflib's ratio, from which a name is suggested
NEARLY_EQUAL = 0.8  # and from which another launch file's argument is taken for a slip


def unknown_argument_warnings(
    given: Iterable[str], known: Collection[str], included: bool
) -> list[str]:
    """One line for each name in `given` that is not `known`.

    Where another launch file has `included` ours, its own arguments are among those given, so
    only a name that is nearly one of ours draws a warning.
    """
    warnings = []
    for name in given:
        if name in known or name in LAUNCH_SETTINGS or name.startswith("launch-"):
            continue
        close = get_close_matches(name.lower(), known, 1, NEARLY_EQUAL if included else SIMILAR)
        if close or not included:
            advice = f"did you mean {close[0]}:=?" if close else "--show-args lists the known ones"
            warnings.append(f"Ignoring the unknown argument {name}:=; {advice}")
    return warnings
