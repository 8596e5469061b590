"""The arguments and the printed answer of `certify repair`."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING

from certify.commands.cli.common import Answer, Status, add_proof_outputs, add_time_limit, keywords
from certify.commands.cli.verify import add_reading_options

if TYPE_CHECKING:
    from certify.commands.repair import Repair


def configure(parser: ArgumentParser) -> None:
    add_reading_options(parser)
    add_proof_outputs(parser, "the exact proof as .json, .tex, .v or .lean", required=True)
    add_time_limit(parser)


def run(options: Namespace) -> Answer:
    from certify.commands.cli.backstop import in_time
    from certify.commands.repair import overdue, repair

    return in_time(partial(repair, **keywords(options)), _answer, overdue(options.file), options)


def _answer(result: "Repair") -> Answer:
    from certify.proving.syntax.text import number_text

    if result.slack is None:
        lines = [
            f"not repaired: {result.original}",
            *result.notes,
            "No exact proof of this, or of it loosened by a constant, was found. That does not "
            "make it false. Check the constraints: repair does best on a bounded polytope.",
        ]
        return Answer(result, "\n".join(lines), Status.UNDECIDED)
    cost = f"so this is weaker than the file's claim: {result.original}"
    lines = [
        f"proved: {result.claim}",
        f"slack: {number_text(result.slack)}, {cost if result.slack else 'so the claim stands'}",
        *result.notes,
        *(f"Wrote {path}" for path in result.files),
    ]
    return Answer(result, "\n".join(lines))
