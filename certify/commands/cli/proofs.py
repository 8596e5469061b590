"""Saving and describing the proofs that `bound` and `prove` find."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from textwrap import indent
from typing import TYPE_CHECKING, Any

from certify.commands.cli.common import Answer, Status
from certify.support.files import check_outputs

if TYPE_CHECKING:
    from certify.proving.certificate import Certificate


def check_proof_outputs(outputs: Sequence[str], inputs: Sequence[str] = ()) -> None:
    from certify.proving.certificate import SUFFIXES

    check_outputs(outputs, SUFFIXES, inputs)


def proof_answer(
    result: Any, findings: Sequence[str], outputs: Sequence[str], name: str | None
) -> Answer:
    text = "\n".join([*findings, *proof_lines([result.certificate], outputs)])
    return Answer(result, text, files=result.certificate.files(*outputs, name=name))


def proof_lines(parts: Sequence["Certificate"], outputs: Sequence[str]) -> list[str]:
    terms, cells = sum(part.terms for part in parts), 1 + sum(part.cells - 1 for part in parts)
    size = f"{terms:,} term{'s' * (terms != 1)}" + f" in {cells:,} cells" * (cells > 1)
    return [f"The proof has {size}, checked exactly.", *(f"Wrote {path}" for path in outputs)]


def add_problem_file(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--file", metavar="PROBLEM", help="a .json, .lp or .pip file; a JSON list runs as a batch"
    )
    parser.add_argument("--jobs", type=int, metavar="N", help="processes for a batch (default: 1)")


def answer_of(
    options: Namespace,
    single: Callable[[Any, Sequence[str]], Answer],
    result: Any,
    name: str | None = None,
) -> Answer:
    """For one result, a batch, or its problem of this `name`. `single` names a proof's files."""
    from certify.commands.batches import Batch, paths_for

    if name is not None:
        check_proof_outputs(paths := paths_for(name, options.output), [options.file])
        return replace(single(result, paths), result=replace(result, certificate=None))
    if not isinstance(result, Batch):
        return single(result, options.output)
    answers = {  # a problem with no answer yet has no proof
        name: each if isinstance(each, Answer) else single(each, options.output)
        for name, each in result.results.items()
    }
    result = Batch({name: answer.result for name, answer in answers.items()}, result.errors)
    texts = {name: answer.text for name, answer in answers.items()}
    texts |= {name: f"Refused: {message}" for name, message in result.errors.items()}
    statuses = {answer.status for answer in answers.values()}
    worst = next((s for s in (Status.REFUTED, Status.UNDECIDED) if s in statuses), Status.DONE)
    text = "\n".join(f"{name}:\n{indent(own, '  ')}" for name, own in texts.items())
    return Answer(result, text, Status.BAD_INPUT if result.errors else worst)


def point_text(point: Mapping[str, Fraction]) -> str:
    from certify.proving.syntax.text import number_text

    return ", ".join(f"{name} = {number_text(x)}" for name, x in point.items())
