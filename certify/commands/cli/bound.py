from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from decimal import Context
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
from certify.support import defaults

if TYPE_CHECKING:
    from certify.commands.bound import Bound

_LONGEST_SHOWN = 600  # characters; --json has the whole claim
_MOST_COORDINATES = 40
_LONGEST_COORDINATE = 60
_DIGITS = Context(prec=9)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("polynomial", nargs="?", help='such as "a*(1-p)*p" or "sqrt(x)/(1 + x)"')
    add_problem_file(parser)
    add_constraints(parser)
    add_variables(parser)
    sense = parser.add_mutually_exclusive_group()
    sense.add_argument(
        "--min", dest="sense", action="store_const", const="min", help="bound the minimum"
    )
    sense.add_argument(
        "--max", dest="sense", action="store_const", const="max", help="bound the maximum (default)"
    )
    parser.add_argument(
        "--degree", type=int, help="give the plain Handelman bound of this degree: one identity"
    )
    parser.add_argument(
        "--tol",
        default=defaults.BOUND_TOLERANCE,
        help="stop when the bound is relatively this near an attained value (default: %(default)g)",
    )
    add_time_limit(parser)
    add_proof_outputs(parser, "the proof as .json, .tex, .v or .lean")


def run(options: Namespace) -> Answer:
    from certify.commands.bound import Bound, bound
    from certify.commands.cli.backstop import in_time

    check_proof_outputs(options.output, [options.file] if options.file else [])
    work = partial(bound, **keywords(options, "output", "name"))
    describe = partial(answer_of, options, partial(_answer, options.name))
    return in_time(work, describe, Bound(), options)


def _answer(name: str | None, result: "Bound", outputs: Sequence[str]) -> Answer:
    if result.unbounded:
        unwritten = ["No file was written, since there is no bound to certify."] * bool(outputs)
        lines = [f"Proved unbounded: {result.claim}", "A curve that shows it was checked exactly."]
        return Answer(result, "\n".join(lines + unwritten))
    if result.certificate is not None:
        return proof_answer(result, _findings(result), outputs, name)
    if result.lp_variables is not None:
        text = "Undecided: the LP was not solved in time. Raise --time-limit, or drop --degree."
    elif result.attained is None:
        text = "Undecided: no bound was proved within the limits, and no feasible point was found."
    else:
        text = f"Undecided: no bound was proved. The best value found is {_reached(result)}."
    return Answer(result, text, Status.UNDECIDED)


def _findings(result: "Bound") -> list[str]:
    from certify.proving.syntax.text import hypotheses_text, number_text, side_texts

    assert result.certificate is not None
    claim = result.certificate.claim
    if result.bound is None:
        return [f"Proved empty: no point satisfies {hypotheses_text(claim).removeprefix('for ')}"]
    relation = claim.conclusion.relation
    optimum = "maximum" if relation == "<=" else "minimum"
    is_long = len(claim.conclusion.left) > _LONGEST_SHOWN and not claim.conclusion.written
    formula = result.typed or ("" if is_long else side_texts(claim.conclusion)[0])
    if not 0 < len(formula) <= _LONGEST_SHOWN:
        formula = "the objective"
    domain = hypotheses_text(claim)
    if len(domain) > _LONGEST_SHOWN:
        domain = f"under {len(claim.constraints):,} constraints"
        domain += f", assuming {', '.join(result.assumed)}" * bool(result.assumed)
    lines = [f"Proved: {formula} {relation} {number_text(result.bound, relation)} {domain}"]
    if result.attained is None:
        lines.append("No point that meets the constraints was found, and there may be none.")
    elif result.attained == result.bound:
        lines.append(f"This is the {optimum}: it is attained{_where(result)}.")
    else:
        lines.append(f"The {optimum} lies between this bound and {_reached(result)}.")
    if result.lp_variables is not None:
        lines.append(f"The LP had {result.lp_variables:,} variables.")
    elif not result.converged and result.attained is not None:
        lines.append("The search stopped short of the tolerance; the bound holds all the same.")
    return lines


def _where(result: "Bound") -> str:
    if not result.point:
        return ""
    if len(result.point) > _MOST_COORDINATES:
        return " at the point that --json gives"
    text = point_text(result.point)
    if (
        result.approximate
        or "(about" in text
        or len(text) > _LONGEST_COORDINATE * len(result.point)
    ):
        decimals = {
            name: _DIGITS.divide(x.numerator, x.denominator) for name, x in result.point.items()
        }
        return " near " + ", ".join(f"{name} = {x.normalize():f}" for name, x in decimals.items())
    return f" at {text}"


def _reached(result: "Bound") -> str:
    return f"{_roughly(result)}, the value{_where(result)}"


def _roughly(result: "Bound") -> str:
    from certify.proving.syntax.text import number_text

    assert result.attained is not None
    text = number_text(result.attained)
    return text[text.index("(") + 1 : -1] if len(text) > 40 and "(" in text else text
