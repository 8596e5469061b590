"""The options and printing that `equalities`, `mean` and `separate` share."""

from argparse import ArgumentParser, Namespace
from decimal import ROUND_CEILING, ROUND_HALF_EVEN, Context
from fractions import Fraction
from typing import TYPE_CHECKING

from certify.commands.cli.common import add_proof_outputs, add_time_limit
from certify.commands.cli.proofs import proof_lines
from certify.support import defaults
from certify.support.files import check_outputs

if TYPE_CHECKING:
    from certify.models.stored import ModelCertificate, RangeCertificate


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        default="none",
        metavar="M",
        help="none (no contagion, the default), delayed, instant, mutual, instrument, bell, "
        "or a model file",
    )
    parser.add_argument(
        "--delta",
        nargs=2,
        metavar=("LO", "HI"),
        help="the limits on the effect in the model 'delayed' (default: -1 1)",
    )
    parser.add_argument(
        "--waves", type=int, metavar="T", help="the number of waves, where no input shows it"
    )
    parser.add_argument(
        "--monotone", action="store_true", help="rule out defiers in the model 'instrument'"
    )
    parser.add_argument(
        "--columns",
        action="append",
        metavar="NAME=COLUMN",
        help="where the model's variables are, such as z=arm,x=took,y=cured,count=patients",
    )
    parser.add_argument(
        "--levels",
        action="append",
        metavar="NAME=A,B",
        help="a variable's levels in order, such as y=died,survived; may be repeated",
    )
    parser.add_argument("--over", metavar="A,B,C", help="the variables of cyclic sums, in order")


def add_budgets(parser: ArgumentParser) -> None:
    add_time_limit(parser)
    parser.add_argument(
        "--max-terms",
        type=int,
        default=defaults.PROOF_TERMS,
        metavar="N",
        help="stop when the proof has this many terms (default: %(default)s)",
    )


def add_result_outputs(parser: ArgumentParser) -> None:
    add_proof_outputs(parser, "the proof as .json, .tex, .v or .lean, or the observable as .csv")


def check_result_outputs(options: Namespace, *sources: str | None) -> None:
    from certify.models.stored import SUFFIXES

    check_outputs(options.output, SUFFIXES, filter(None, [options.model, *sources]))


def save_result(
    result: "ModelCertificate | RangeCertificate", outputs: list[str], name: str | None
) -> list[str]:
    result.save(*outputs, name=name)
    return proof_lines(result.parts, outputs)


def p_value_text(p_value: float | None) -> str:
    """Rounded up, so that it is still a p-value."""
    assert p_value is not None, "a file holds counts, not probabilities"
    shown = f"{Context(prec=2, rounding=ROUND_CEILING).create_decimal(repr(p_value)):g}"
    if p_value > defaults.ALPHA:
        return f"Sampling error could explain this: p = {shown}, for independent draws."
    return f"This is beyond sampling error: p = {shown}, for independent draws."


def decimal(number: Fraction, rounding: str = ROUND_HALF_EVEN) -> str:
    return f"{Context(prec=6, rounding=rounding).divide(number.numerator, number.denominator):g}"
