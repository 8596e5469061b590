"""What the commands share: their answer, exit statuses and common options."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from certify.errors import InputError
from certify.support import defaults
from certify.support.files import holding_signals, write_files
from certify.support.supervisor import LastWord, leave

if TYPE_CHECKING:
    from certify.support.results import Result


class Status(IntEnum):
    DONE = 0
    REFUTED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    FAULT = 70
    INTERRUPTED = 130


@dataclass(frozen=True)
class Answer:
    result: "Result"
    text: str
    status: Status = Status.DONE
    files: Mapping[Path, str] = field(default_factory=dict)
    """Still to be written."""

    def output(self, is_json: bool) -> str:
        return json.dumps(self.result.to_dict(), allow_nan=False) if is_json else self.text


def deliver(
    text: str, status: Status = Status.DONE, files: Mapping[Path, str] | None = None
) -> int:
    if files:
        with holding_signals():  # once the files are there, only the text is still owed
            write_files(files)
            leave(LastWord(partial(deliver, text, status), after_interrupt=True))
    leave(LastWord())  # there is one answer at most
    try:
        write_line(text, sys.stdout)
    except BrokenPipeError:
        pass  # the reader has left, and the result's status stands
    except OSError as error:
        raise InputError(f"standard output: {error.strerror}") from None
    return int(status)


def write_line(text: str, stream: TextIO) -> None:
    """Characters that the stream's encoding lacks are written as escapes."""
    encoding = stream.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except OSError:
        with suppress(OSError):
            stream.close()  # or Python would try again as it exits, and change the status
        raise


def keywords(options: Namespace, *others: str) -> dict[str, Any]:
    """The options as arguments of the command's function, but for these, which it does not take."""
    left_out = {"command", "version", "json", *others}
    return {name: value for name, value in vars(options).items() if name not in left_out}


def add_constraints(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--on",
        dest="constraints",
        action="append",
        default=[],
        metavar="CONSTRAINTS",
        help='such as "0 <= x <= 1"; repeat it, or separate several with commas',
    )


def add_variables(parser: ArgumentParser) -> None:
    parser.add_argument("--integer", metavar="X,Y", help="the variables that are whole numbers")
    parser.add_argument("--over", metavar="A,B,C", help="the variables of cyclic sums, in order")


def add_outputs(parser: ArgumentParser, what: str, required: bool = False) -> None:
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        required=required,
        metavar="FILE",
        help=f"write {what}; may be repeated",
    )


def add_proof_outputs(parser: ArgumentParser, what: str, required: bool = False) -> None:
    add_outputs(parser, what, required)
    parser.add_argument(
        "--name",
        type=_theorem_name,
        help="of the theorem in a Coq or Lean file (default: the file's own, without its ending)",
    )


def _theorem_name(text: str) -> str:
    """A bad name is refused before a search, not after it."""
    from certify.proving.export.naming import checked_name

    try:
        return checked_name(text)
    except InputError as error:
        raise ArgumentTypeError(str(error).removeprefix("--name: ")) from None


def add_time_limit(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--time-limit",
        type=float,
        default=defaults.TIME_LIMIT,
        metavar="SECONDS",
        help="stop after this long (default: %(default)g)",
    )


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--seed", type=int, default=defaults.SEED, metavar="N", help="default: %(default)s"
    )
