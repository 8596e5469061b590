"""`certify.separate`: the best test of a table of counts against a model class."""

from dataclasses import dataclass, field
from fractions import Fraction
from math import sqrt
from typing import Any

from certify.commands.searching import searching, tolerance_of
from certify.models.separation.bracket import separate_at_degree, separate_from
from certify.models.separation.deviance import misfit_of
from certify.models.separation.inequalities import inequality_text
from certify.models.separation.inputs.data import is_distribution, model_and_data
from certify.models.separation.inputs.options import Assignments, Delta, ModelChoice, ModelSource
from certify.models.separation.nearest import INSIDE, NEGLIGIBLE
from certify.models.stored import ModelCertificate
from certify.proving.search.rationals import ONE
from certify.proving.syntax.limits import MAX_DEGREE
from certify.proving.syntax.reader import Names
from certify.support import defaults
from certify.support.arguments import whole_number
from certify.support.clock import Clock
from certify.support.results import Result

_SECONDS_PER_OUTCOME = 2e-5  # to round the observable, check the mixture and find the p-value


@dataclass(frozen=True, repr=False)
class Separation(Result):
    """The L1 distance from the data to the class, the best γ, lies from `gamma` to `gamma_upper`.

    `observable` has the mean `mean` in the data, and at most `bound` in the class. `euclidean` is
    γ/|c|, a lower bound on the Euclidean distance. With a degree, `converged` says that its LP was
    solved; otherwise, that the two sides are within the tolerance.

    `p_value` is that of the class, for independent draws, and None for exact probabilities.
    `violated` writes out the inequality that the frequencies break, if they break one.
    """

    gamma: Fraction
    gamma_upper: Fraction
    p_value: float | None
    violated: str | None
    converged: bool
    euclidean: float
    mean: Fraction
    bound: Fraction
    model: str
    terms: int
    cells: int
    observable: dict[str, Fraction]
    certificate: ModelCertificate = field(repr=False)


def separate(
    counts: Any,
    model: ModelSource = "none",
    delta: Delta = None,
    *,
    waves: int | None = None,
    degree: int | None = None,
    tol: float | str | Fraction = defaults.SEPARATION_TOLERANCE,
    time_limit: float | None = defaults.TIME_LIMIT,
    max_terms: int = defaults.PROOF_TERMS,
    monotone: bool = False,
    columns: Assignments = None,
    levels: Assignments = None,
    over: Names = None,
) -> Separation:
    """Find the observable in [-1, 1] whose mean in the data most exceeds its means in the class.

    `counts` is a file, a data frame, or a mapping from outcomes to counts or exact probabilities.
    The search ends when `gamma` is within a share `tol` of `gamma_upper`, or at either budget.
    `degree` asks instead for the paper's relaxation, Eq. 1.7, at that degree.

    >>> coin = {"constraints": ["0 <= p <= 1"],
    ...         "outcomes": {"00": "(1-p)^2", "01": "p(1-p)", "10": "p(1-p)", "11": "p^2"}}
    >>> separate({"01": 50, "10": 50}, coin).gamma
    Fraction(1, 1)
    """
    clock = Clock.of(time_limit)
    tolerance = float(min(tolerance_of(tol), ONE))
    if degree is not None:
        whole_number("degree", degree, 0, MAX_DEGREE)
    chosen, data = model_and_data(
        ModelChoice(model, waves, delta, monotone, columns, levels, over), counts
    )
    with searching(clock, 1, max_terms) as budget:
        budget.reserve(budget.to_finish(len(chosen.outcomes) * _SECONDS_PER_OUTCOME))
        if degree is None:
            found, solved = separate_from(chosen, data, tolerance, budget), None
        else:
            found, solved = separate_at_degree(chosen, data, int(degree), tolerance, budget)
        misfit = misfit_of(found, budget)
    plain = misfit.plain.separation
    if degree is None and plain and plain.gamma >= (1 - tolerance) * plain.gamma_upper:
        found = misfit.plain
    assert found.separation is not None
    gamma, upper = found.separation.gamma, found.separation.gamma_upper
    is_tight = upper <= INSIDE or upper - gamma <= max(tolerance * upper, NEGLIGIBLE)
    observable = {
        outcome: found.observable.get(outcome, Fraction(0)) for outcome in chosen.outcomes
    }
    shares = chosen.shares(data)
    length = sqrt(sum((c / shares[outcome]) ** 2 for outcome, c in observable.items() if c))
    return Separation(
        gamma=gamma,
        gamma_upper=upper,
        p_value=None if is_distribution(counts) else misfit.p_value,
        violated=inequality_text(misfit.plain) if gamma else None,
        converged=is_tight if solved is None else solved,
        euclidean=gamma / length if gamma else 0.0,
        mean=chosen.observed_mean(observable, data),
        bound=found.bound,
        model=chosen.description,
        terms=found.certificate.terms,
        cells=found.certificate.cells,
        observable=observable,
        certificate=found,
    )
