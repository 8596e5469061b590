"""The arguments and the printed answer of `certify separate`."""

from argparse import ArgumentParser, Namespace
from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from certify.commands.cli import modelling
from certify.commands.cli.common import Answer, Status, keywords
from certify.commands.cli.modelling import decimal
from certify.support import defaults

if TYPE_CHECKING:
    from certify.commands.separate import Separation


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "counts",
        metavar="COUNTS.csv",
        help="a,b,count; z,x,y,count; x,y,a,b,count; or outcome,count",
    )
    modelling.add_model(parser)
    parser.add_argument(
        "--degree", type=int, metavar="D", help="solve the paper's Eq. 1.7 at this degree instead"
    )
    parser.add_argument(
        "--tol",
        default=defaults.SEPARATION_TOLERANCE,
        metavar="T",
        help="stop when gamma is within this share of gamma_upper (default: %(default)g)",
    )
    modelling.add_budgets(parser)
    modelling.add_result_outputs(parser)


def run(options: Namespace) -> Answer:
    from certify.commands.cli.backstop import in_time
    from certify.commands.separate import Separation, separate

    modelling.check_result_outputs(options, options.counts)
    work = partial(separate, **keywords(options, "output", "name"))
    return in_time(work, partial(_answer, options), Separation, options)


def _answer(options: Namespace, result: "Separation") -> Answer:
    is_unsolved = options.degree is not None and not result.converged
    lines = _findings(result, None if is_unsolved else options.degree)
    if is_unsolved:
        lines.append(
            f"Time ran out before the LP of degree {options.degree} was solved, so this is not its "
            "value. Raise --time-limit, or leave out --degree."
        )
    elif not result.converged:
        lines.append(
            "The search stopped short of the tolerance, and both sides hold all the same. "
            "A higher --time-limit or --max-terms may bring them closer."
        )
    lines += modelling.save_result(result.certificate, options.output, options.name)
    is_undecided = is_unsolved or not (result.converged or result.gamma)
    return Answer(result, "\n".join(lines), Status.UNDECIDED if is_undecided else Status.DONE)


def _findings(result: "Separation", degree: int | None) -> list[str]:
    upper = f"gamma_upper = {decimal(result.gamma_upper, ROUND_CEILING)}"
    if not result.gamma:
        return [
            f"Not separated from {result.model}: gamma = 0.",
            f"No test can exceed {upper}, the L1 distance to an explicit mixture.",
            "This test finds no evidence against the model: p = 1.",
        ]
    at_degree = "" if degree is None else f" at degree {degree}"
    return [
        f"Separated from {result.model}{at_degree}: gamma = {decimal(result.gamma, ROUND_FLOOR)}.",
        f"The observable's mean is {decimal(result.mean)} in the data, "
        f"and at most {decimal(result.bound, ROUND_CEILING)} in the class.",
        f"No test can exceed {upper}, the L1 distance to an explicit mixture.",
        f"The Euclidean distance is at least {decimal(Fraction(result.euclidean), ROUND_FLOOR)}.",
        "This is about the observed frequencies: sampling error alone can separate them.",
        *[f"The class has {result.violated}."] * bool(result.certificate.model.columns),
        modelling.p_value_text(result.p_value),
    ]
