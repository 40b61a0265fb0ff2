"""Entry point. A subcommand is a module with `add_arguments(parser)` and `run(args) -> int`."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from kernel_sarsa_nav import __version__
from kernel_sarsa_nav.core.errors import KsnavError
from kernel_sarsa_nav.core.extras import EXTRAS, missing_extra
from kernel_sarsa_nav.core.settings import as_listed

COMMANDS = {
    "demo": "train a policy, drive a plan through the ROS 2 nodes, and write a report",
    "init": "write a robot file from Nav2's parameters",
    "map": "write a page for putting places and keep-out zones on a map",
    "train": "train a policy",
    "evaluate": "drive plans in simulation, beside pure pursuit",
    "replay": "score a recording",
    "improve": "improve a policy for your base, from a recording",
    "plan": "show how a plan file is read",
    "route": "find a route on a map",
    "policy": "show what a policy is and how it was trained",
    "reproduce": "run a paper's experiments",
    "sweep": "search a grid of settings",
    "node": "run one ROS 2 node",
}
EXIT_ERROR = 2
EXIT_INTERRUPTED = 130
EXIT_BROKEN_PIPE = 141


class _StoreOnce(argparse.Action):
    """argparse would keep the last of a flag's values, and drop the others in silence."""

    given = False

    def __call__(self, parser: Any, namespace: Any, values: Any, flag: str | None = None) -> None:
        if self.given:
            parser.error(f"{flag} is given twice; keep one")
        self.given = True
        setattr(namespace, self.dest, values)


class _Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, without the usage."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.register("action", None, _StoreOnce)

    def error(self, message: str) -> NoReturn:
        self.exit(EXIT_ERROR, f"{self.prog}: {message} (see {self.prog} --help)\n")


def parse(words: Sequence[str]) -> argparse.Namespace:
    """The arguments of a command line, with the function to `run`. A mistake ends the process."""
    words = [*(as_listed(word, COMMANDS) for word in words[:1]), *words[1:]]
    parser = _Parser(prog="ksnav", description="Learn to drive along a plan with Kernel-SARSA(λ).")
    parser.add_argument("--version", action="version", version=__version__)
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if name in words[:1]:  # import only what this command needs
            module = importlib.import_module(f"{__package__}.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser.parse_args(words)


def main(argv: Sequence[str] | None = None) -> int:
    """Run `ksnav` with these words, by default the command line's, and return its exit status."""
    try:
        args = parse(list(sys.argv[1:] if argv is None else argv))
        return int(args.run(args))
    except KsnavError as error:
        print(f"ksnav: {error}", file=sys.stderr)
        return EXIT_ERROR
    except ModuleNotFoundError as error:
        library = (error.name or "").partition(".")[0]
        if library not in EXTRAS:
            raise
        print(f"ksnav: {missing_extra(library)}", file=sys.stderr)
        return EXIT_ERROR
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_BROKEN_PIPE
    except KeyboardInterrupt:
        print("ksnav: interrupted", file=sys.stderr)
        return EXIT_INTERRUPTED
