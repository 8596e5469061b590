"""The `certify` command: picks a subcommand, runs it and prints its answer."""

import faulthandler
import os
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from certify.commands.cli.common import Status, deliver, write_line
from certify.errors import InputError
from certify.support.supervisor import Crashed, exit_if_answered, supervised

_TRACEBACK = "CERTIFY_TRACEBACK"

COMMANDS = {
    "bound": "prove an upper or lower bound for a polynomial on a polytope",
    "prove": "prove an inequality, or refute it with an exact counterexample",
    "verify": "check a certificate: ours, or an identity in text or LaTeX",
    "repair": "turn a rounded or slightly wrong certificate into an exact one",
    "export": "write a certificate as LaTeX, Coq or Lean",
    "mean": "bound a mean over a model class, or an effect given counts",
    "equalities": "list the equalities that every distribution of a model class satisfies",
    "separate": "find and certify the best test of a table of counts against a model class",
    "analyze": "test a network and a behaviour over time for contagion",
    "estimate": "estimate a peer effect, assuming that every confounder is observed",
    "simulate": "write simulated networks and panels",
    "study": "run the Monte Carlo study of the estimators",
    "reproduce": "recompute the claims of Ver Steeg and Galstyan's paper",
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see '{self.prog} --help')")

    def print_help(self, file: Any = None) -> None:
        deliver(self.format_help().rstrip())


def _parser(command: str | None) -> ArgumentParser:
    """Only the command in use is imported, so that each pays for its own libraries alone."""
    parser = _Parser(
        prog="certify",
        description="Proofs of inequalities and bounds, and tests for contagion in networks.",
        epilog="Exit status: 0 done, proved or valid; 1 refuted or invalid; 2 bad input; "
        "3 undecided within the limits; 70 a fault in certify.",
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")
    for name, summary in COMMANDS.items():
        subparser = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name == command:
            import_module(f"certify.commands.cli.{name}").configure(subparser)
            subparser.add_argument("--json", action="store_true", help="print one JSON object")
    return parser


def _shield_minus(argument: str) -> str:
    """argparse takes `-x^2` for an option, unless it holds a space."""
    is_option = argument in ("-h", "-o") or argument.startswith("--")
    return f" {argument}" if argument.startswith("-") and not is_option else argument


def _run(arguments: Sequence[str]) -> int:
    parser = _parser(arguments[0] if arguments else None)
    try:
        options = parser.parse_args([_shield_minus(argument) for argument in arguments])
    except SystemExit:  # after --help
        return Status.DONE
    if options.version:
        from importlib.metadata import version

        return deliver(f"certify {version('certify-bounds')}")
    if options.command is None:
        parser.print_help()
        return Status.BAD_INPUT
    answer = import_module(f"certify.commands.cli.{options.command}").run(options)
    return deliver(answer.output(options.json), answer.status, answer.files)


def _explained(error: BaseException) -> tuple[str, Status]:
    match error:
        case InputError():
            return str(error), Status.BAD_INPUT
        case OSError(filename=str(name), strerror=str(cause)):
            return f"{name}: {cause}", Status.BAD_INPUT
        case KeyboardInterrupt():
            return "interrupted", Status.INTERRUPTED
        case MemoryError():
            cause = "out of memory"
        case Crashed():
            cause = str(error)
        case _:
            cause = f"internal error ({type(error).__name__}: {' '.join(str(error).split()):.200})"
    advice = f"For a traceback to put in a bug report, run again with {_TRACEBACK}=1."
    return f"{cause}. There is no result. {advice}", Status.FAULT


def _status_of(command: Callable[[], int]) -> int:
    """Every failure becomes one message, and a status that no result has."""
    try:
        return int(command())
    except SystemExit:
        raise
    except BaseException as error:  # a panic in a Rust library is no `Exception`
        if isinstance(error, KeyboardInterrupt):
            exit_if_answered()
        message, status = _explained(error)
        with suppress(OSError, ValueError):  # standard error may be full or closed too
            if os.environ.get(_TRACEBACK) and not isinstance(error, Crashed):
                from traceback import format_exc

                write_line(format_exc(), sys.stderr)
            write_line(f"certify: {message}", sys.stderr)
        return int(status)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a command in this process, and returns its exit status."""
    return _status_of(lambda: _run(sys.argv[1:] if arguments is None else arguments))


def program() -> int:
    """`certify` and `python -m certify`, which have the process to themselves."""
    # Opened in this order, each takes its own descriptor, which a user's file would otherwise get.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    # Figures need no backend, and matplotlib fails to import if it lacks a notebook's.
    os.environ.pop("MPLBACKEND", None)
    if os.environ.get(_TRACEBACK):
        faulthandler.enable()
    return _status_of(lambda: supervised(main))
