"""The arguments and the printed answer of `certify mean`."""

from argparse import ArgumentParser, Namespace
from decimal import ROUND_CEILING, ROUND_FLOOR
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING

from certify.commands.cli import modelling
from certify.commands.cli.common import Answer, Status, keywords
from certify.commands.cli.proofs import point_text
from certify.support import defaults

if TYPE_CHECKING:
    from certify.commands.mean import MeanBound
    from certify.commands.mean_range import MeanRange


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "observable",
        metavar="OBSERVABLE|QUERY",
        help="c1, c2, or a table of values by outcome; with --counts, a polynomial in the model's "
        "variables or a name that it defines, such as effect",
    )
    modelling.add_model(parser)
    parser.add_argument(
        "--counts", metavar="COUNTS.csv", help="find the query's range over the mixtures that fit"
    )
    parser.add_argument(
        "--alpha",
        type=float,
        default=defaults.ALPHA,
        metavar="A",
        help="the chance that the confidence interval misses (default: %(default)g)",
    )
    parser.add_argument("--min", action="store_true", help="bound the mean from below")
    parser.add_argument(
        "--tol",
        default=defaults.MEAN_TOLERANCE,
        metavar="T",
        help="stop when the bound is relatively this near an attained mean (default: %(default)g)",
    )
    modelling.add_budgets(parser)
    modelling.add_result_outputs(parser)


def run(options: Namespace) -> Answer:
    from certify.commands.cli.backstop import in_time
    from certify.commands.mean import MeanBound, mean
    from certify.commands.mean_range import MeanRange

    modelling.check_result_outputs(options, options.observable, options.counts)
    sense = "min" if options.min else "max"
    work = partial(mean, **keywords(options, "output", "name", "min"), sense=sense)
    if options.counts is None:
        return in_time(work, partial(_bound_answer, options), MeanBound, options)
    return in_time(work, partial(_range_answer, options), MeanRange, options)


def _bound_answer(options: Namespace, result: "MeanBound") -> Answer:
    where = f" at {point_text(result.point)}" if result.point else ""
    lines = [f"Proved: {result.claim}."]
    if result.certificate.certificate.claim.conclusion.left.is_constant():
        lines.append("The mean is exactly this throughout the class.")
    elif result.attained == result.bound:
        lines.append(f"The bound is attained{where}.")
    else:
        lines.append(f"The mean is about {modelling.decimal(result.attained)}{where}.")
    if not result.converged:
        lines.append("The search stopped short of the tolerance; the bound holds all the same.")
    lines += modelling.save_result(result.certificate, options.output, options.name)
    return Answer(result, "\n".join(lines))


def _range_answer(options: Namespace, result: "MeanRange") -> Answer:
    lines = [f"In {result.model}, given {result.total:,} observations, {result.query}:"]
    if result.violated:
        lines += [
            "No mixture fits the frequencies exactly, so they give no range.",
            f"The class has {result.violated}.",
            modelling.p_value_text(result.p_value),
        ]
    else:
        lines += _range(result)
    level = f"{100 * (1 - result.alpha):.12g}% confidence interval"
    if result.confidence_low is None or result.confidence_high is None:
        lines.append(f"The {level} is empty: the data reject the model.")
    else:
        ends = Fraction(result.confidence_low), Fraction(result.confidence_high)
        lines.append(f"{level}, valid at any sample size: {_interval(*ends)}.")
    if not result.converged:
        lines.append(
            "The search stopped short of the tolerance, and these limits hold all the same. "
            "A higher --time-limit or --max-terms may narrow them."
        )
    lines += modelling.save_result(result.certificate, options.output, options.name)
    return Answer(
        result, "\n".join(lines), Status.UNDECIDED if result.fits is None else Status.DONE
    )


def _range(result: "MeanRange") -> list[str]:
    low, high = result.low, result.high
    if low is None or high is None:
        return ["No mixture fits the frequencies exactly, though one comes very near."]
    lines = [f"Proved: it lies in {_interval(low, high)} in every mixture that fits."]
    if (result.low_attained, result.high_attained) == (low, high):
        return [*lines, f"The range is sharp: exactly {low} to {high}, and both ends are attained."]
    attained = [x for x in (result.low_attained, result.high_attained) if x is not None]
    if not attained:
        return [*lines, "No mixture that fits exactly was found, and there may be none."]
    lines.append(f"Mixtures that fit give {' and '.join(map(modelling.decimal, attained))}.")
    return lines


def _interval(low: Fraction, high: Fraction) -> str:
    return f"[{modelling.decimal(low, ROUND_FLOOR)}, {modelling.decimal(high, ROUND_CEILING)}]"
