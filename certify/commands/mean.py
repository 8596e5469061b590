"""`certify.mean`: a proved bound on a mean over a model class, or its range given counts."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal, overload

from certify.commands.mean_range import MeanRange, mean_range
from certify.commands.searching import named_point, searching, tolerance_of
from certify.errors import InputError
from certify.kernel.points import value_at
from certify.models.separation.inputs.observables import model_and_observable
from certify.models.separation.inputs.options import Assignments, Delta, ModelChoice, ModelSource
from certify.models.separation.means import bracket_mean
from certify.models.stored import ModelCertificate
from certify.proving.search.rationals import ONE
from certify.proving.syntax.reader import Names
from certify.support import defaults
from certify.support.arguments import one_of
from certify.support.clock import Clock
from certify.support.exact import to_fraction
from certify.support.results import Result


@dataclass(frozen=True, repr=False)
class MeanBound(Result):
    """The extreme mean lies between `bound` and `attained`, the mean at the parameters `point`."""

    bound: Fraction
    attained: Fraction
    point: dict[str, Fraction]
    converged: bool
    claim: str
    terms: int
    cells: int
    certificate: ModelCertificate = field(repr=False)


@overload
def mean(
    observable: Any,
    model: ModelSource = ...,
    delta: Delta = ...,
    *,
    counts: None = ...,
    **options: Any,
) -> MeanBound: ...


@overload
def mean(
    observable: Any, model: ModelSource = ..., delta: Delta = ..., *, counts: object, **options: Any
) -> MeanBound | MeanRange: ...


def mean(  # type: ignore[misc]
    observable: Any,
    model: ModelSource = "none",
    delta: Delta = None,
    *,
    counts: Any = None,
    alpha: float = defaults.ALPHA,
    waves: int | None = None,
    sense: Literal["max", "min"] = "max",
    tol: float | str | Fraction = defaults.MEAN_TOLERANCE,
    time_limit: float | None = defaults.TIME_LIMIT,
    max_terms: int = defaults.PROOF_TERMS,
    monotone: bool = False,
    columns: Assignments = None,
    levels: Assignments = None,
    over: Names = None,
) -> MeanBound | MeanRange:
    """Bound the highest mean of an observable in a class (or, with sense="min", the lowest).

    `observable` is "c1", "c2", a table, a mapping from outcomes to values, or a function. The
    search ends within `tol` of a mean that is attained, as for `bound`, or at either budget.

    >>> mean(lambda a, b: a == (0, 0, 1), "none", waves=3).bound
    Fraction(1, 4)

    With `counts`, the first argument is instead a query: a polynomial in the model's variables and
    named quantities. The result is the range of its mean over the mixtures that fit the counts,
    and a confidence interval of level 1 - `alpha`.

    >>> trial = {(0, 0, 0): 60, (0, 0, 1): 40, (1, 0, 0): 20, (1, 1, 0): 10, (1, 1, 1): 70}
    >>> found = mean("effect", "instrument", counts=trial)
    >>> found.low, found.high
    (Fraction(3, 10), Fraction(1, 2))
    """
    clock = Clock.of(time_limit)
    one_of("sense", sense, ("max", "min"))
    tolerance = float(min(tolerance_of(tol), ONE))
    choice = ModelChoice(model, waves, delta, monotone, columns, levels, over)
    if counts is not None:
        if sense != "max":
            raise InputError("sense: with counts, both ends of the range are found")
        return mean_range(observable, choice, counts, alpha, tolerance, clock, max_terms)
    chosen, values = model_and_observable(choice, observable)
    with searching(clock, 1 if sense == "min" else -1, max_terms) as budget:
        proof, converged = bracket_mean(chosen, values, tolerance, budget, sense)
    found = ModelCertificate(chosen, values, proof)
    assert isinstance(proof.witness, tuple)
    attained = to_fraction(value_at(proof.claim.conclusion.left, proof.witness))
    return MeanBound(
        bound=found.bound,
        attained=attained,
        point=named_point(proof.witness, chosen.ring),
        converged=converged,
        claim=found.statement,
        terms=proof.terms,
        cells=proof.cells,
        certificate=found,
    )
