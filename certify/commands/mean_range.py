"""`certify.mean` with counts: the range of a hidden quantity, such as the effect of a treatment."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from certify.commands.searching import named_point, searching
from certify.errors import InputError
from certify.models.separation.bracket import separate_from
from certify.models.separation.deviance import misfit_of
from certify.models.separation.inequalities import inequality_text
from certify.models.separation.inputs.data import is_distribution, model_and_data
from certify.models.separation.inputs.model_files import read_query
from certify.models.separation.inputs.options import ModelChoice
from certify.models.separation.ranges import RangeSearch
from certify.models.stored import ModelCertificate, RangeCertificate, RangeEnd
from certify.models.wording import query_text
from certify.support import defaults
from certify.support.arguments import real_number
from certify.support.clock import Clock
from certify.support.exact import to_fraction
from certify.support.results import Result

# Shares of the time that is left, for the test of fit and then for the sharp range.
_TESTING_SHARE, _RANGE_SHARE = 1 / 3, 2 / 3


@dataclass(frozen=True)
class MixturePart:
    weight: Fraction
    point: dict[str, Fraction]


@dataclass(frozen=True, repr=False, kw_only=True)
class MeanRange(Result):
    """In every mixture that gives the observed frequencies, the mean is from `low` to `high`.

    `low_mixture` is one of them, and has the mean `low_attained`; likewise at the other end.
    If `fits` is false there is none: the frequencies break the inequality `violated`, and
    `certificate` is that of `separate`. `fits` is None if neither was shown.

    The confidence limits allow for sampling error. They are None if the data reject the model at
    the level `alpha`, or are exact probabilities.
    """

    low: Fraction | None = None
    high: Fraction | None = None
    confidence_low: float | None = None
    confidence_high: float | None = None
    alpha: float
    fits: bool | None = False
    p_value: float | None
    violated: str | None = None
    converged: bool = True
    low_attained: Fraction | None = None
    high_attained: Fraction | None = None
    low_mixture: tuple[MixturePart, ...] = ()
    high_mixture: tuple[MixturePart, ...] = ()
    query: str
    model: str
    total: int
    claim: str
    certificate: ModelCertificate | RangeCertificate = field(repr=False)


def mean_range(
    written: Any,
    choice: ModelChoice,
    counts: Any,
    alpha: float,
    tolerance: float,
    clock: Clock,
    max_terms: int,
) -> MeanRange:
    if (alpha := real_number("alpha", alpha, 0, 1)) in (0, 1):
        raise InputError("alpha: expected a number between 0 and 1, such as 0.05")
    model, data = model_and_data(choice, counts, has_query=True)
    query, is_sample = read_query(written, model, choice.over), not is_distribution(counts)
    with searching(clock, 1, max_terms) as budget:
        budget.report = lambda *_: None  # the searches below report in units of their own
        search = RangeSearch(model, query, data, tolerance, budget)
        best = separate_from(
            model, data, defaults.SEPARATION_TOLERANCE, budget.portion(_TESTING_SHARE)
        )
        misfit = misfit_of(best, budget.portion(_TESTING_SHARE))
        test = misfit.plain
        result = MeanRange(
            alpha=alpha,
            p_value=misfit.p_value if is_sample else None,
            query=query_text(model, query),
            model=model.description,
            total=int(sum(data.values())),
            claim=test.statement,
            certificate=test,
        )
        if test.separation and test.separation.gamma:
            result = replace(result, violated=inequality_text(test))
        else:
            found = search.sharp(budget.portion(_RANGE_SHARE if is_sample else 1))
            result = _with_range(result, found, tolerance * search.spread)
        if not is_sample:
            return result
        low, high, is_tight = search.confidence(alpha, budget)
    result = replace(result, converged=result.converged and is_tight)
    return replace(result, confidence_low=low, confidence_high=high) if low <= high else result


def _with_range(result: MeanRange, found: RangeCertificate, gap: float) -> MeanRange:
    def parts(end: RangeEnd) -> tuple[MixturePart, ...]:
        ring = found.model.ring
        return tuple(MixturePart(to_fraction(w), named_point(x, ring)) for w, x in end.mixture)

    result = replace(result, claim=found.statement, certificate=found)
    low, high = found.low.value, found.high.value
    if low > high:  # a misfit too slight for the test
        return result
    at_low, at_high = found.attained(found.low), found.attained(found.high)
    is_met = at_low is not None and at_high is not None and max(at_low - low, high - at_high) <= gap
    return replace(
        result,
        low=low,
        high=high,
        fits=True if found.low.mixture or found.high.mixture else None,
        converged=is_met,
        low_attained=at_low,
        high_attained=at_high,
        low_mixture=parts(found.low),
        high_mixture=parts(found.high),
    )
