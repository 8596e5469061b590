from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from certify.commands.cli.common import (
    Answer,
    Status,
    add_constraints,
    add_proof_outputs,
    add_time_limit,
    add_variables,
    keywords,
)
from certify.commands.cli.proofs import (
    add_problem_file,
    answer_of,
    check_proof_outputs,
    point_text,
    proof_answer,
)

if TYPE_CHECKING:
    from certify.commands.prove import Decision


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("claim", nargs="?", help='such as "a/b + b/a >= 2"')
    add_problem_file(parser)
    add_constraints(parser)
    add_variables(parser)
    add_time_limit(parser)
    add_proof_outputs(parser, "the proof, if there is one, as .json, .tex, .v or .lean")


def run(options: Namespace) -> Answer:
    from certify.commands.cli.backstop import in_time
    from certify.commands.prove import OVERDUE, prove

    check_proof_outputs(options.output, [options.file] if options.file else [])
    work = partial(prove, **keywords(options, "output", "name"))
    describe = partial(answer_of, options, partial(_answer, options.name))
    return in_time(work, describe, OVERDUE, options)


def _answer(name: str | None, result: "Decision", outputs: Sequence[str]) -> Answer:
    from certify.proving.syntax.text import number_text

    lines = [f"{result.status.title()}: {result.claim}"]
    if result.reason:
        lines.append(f"Note that {result.reason}.")
    if result.certificate is not None:
        return proof_answer(result, lines, outputs, name)
    if result.left is not None and result.right is not None:
        where = f"At {point_text(result.point)} the" if result.point else "The"
        left, right = number_text(result.left), number_text(result.right)
        which = (
            ""
            if result.claim.startswith(f"{result.fails} for")
            or result.claim == f"{result.fails} everywhere"
            else f" of {result.fails}"
        )
        lines.append(f"{where} left side{which} is {left} and the right is {right}.")
        if result.approximate:
            lines.append("The decimals are rounded; the irrational values were checked exactly.")
    if outputs:
        lines.append("There is no proof, so no file was written.")
    return Answer(
        result, "\n".join(lines), Status.REFUTED if result.status == "refuted" else Status.UNDECIDED
    )
