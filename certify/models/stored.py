"""Results about a model class, checked from their own contents. See docs/model-format.md."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from flint import fmpq

from certify.kernel.claims import Claim, Polynomial, Rejected, Unreadable, check_ring
from certify.kernel.points import check_feasible, value_at
from certify.models import encoding, export, wording
from certify.models.distribution import check_distribution
from certify.models.model import Mixture, Model, Observable, Weights, distance_to
from certify.proving.certificate import SUFFIXES as PROOF_SUFFIXES
from certify.proving.certificate import Certificate
from certify.proving.export.attachment import with_attachment
from certify.proving.export.naming import DEFAULT_NAME, name_for
from certify.proving.proof.building import each
from certify.support.exact import to_fraction
from certify.support.files import PathLike, check_outputs, write_files
from certify.support.pickling import Rechecked

SUFFIXES = (*PROOF_SUFFIXES, ".csv")


@dataclass(frozen=True)
class DistanceBounds:
    """The L1 distance from the counts to the class lies between `gamma` and `gamma_upper`."""

    counts: Weights
    gamma: Fraction
    gamma_upper: Fraction
    mixture: Mixture


@dataclass(frozen=True)
class RangeEnd:
    """`certificate` bounds the query minus the observable's mean, and so the query by `value`.

    `mixture` fits the counts exactly, unless it is empty.
    """

    value: Fraction
    observable: Observable
    certificate: Certificate
    mixture: Mixture


class _Saved(Rechecked):
    def render(self, suffix: str, name: str = DEFAULT_NAME) -> str:
        """The text of a file with this ending.

        Coq and Lean get the polynomial inequalities alone, and CSV the observables.
        """
        raise NotImplementedError

    def save(self, *paths: PathLike, name: str | None = None) -> None:
        """Write each file in the format that its ending names, all of them or none."""
        check_outputs(paths, SUFFIXES)
        write_files({p: self.render(p.suffix.lower(), name_for(p, name)) for p in map(Path, paths)})


@dataclass(frozen=True, repr=False)
class ModelCertificate(_Saved):
    """A bound on an observable's mean over a class, and perhaps the separation that it gives.

    Making one checks it, and raises `Rejected` if it is wrong.
    """

    model: Model
    observable: Observable
    certificate: Certificate
    separation: DistanceBounds | None = None

    def __post_init__(self) -> None:
        check_distribution(self.model)
        check_claim(self.model, self.observable, self.certificate.claim)
        _check_witness(self.certificate, "certificate")
        if self.separation:
            self._check_separation(self.separation)

    def __repr__(self) -> str:
        return f"ModelCertificate({self.model.description}, terms={self.certificate.terms})"

    @property
    def parts(self) -> list[Certificate]:
        return [self.certificate]

    @property
    def bound(self) -> Fraction:
        return bound_of(self.certificate)

    @property
    def relation(self) -> str:
        return self.certificate.claim.conclusion.relation

    @property
    def statement(self) -> str:
        conclusion = self.certificate.claim.conclusion
        return wording.statement(self.model, self.observable, conclusion, self.separation)

    def render(self, suffix: str, name: str = DEFAULT_NAME) -> str:
        if suffix == ".json":
            return encoding.mean_json(self)
        if suffix == ".tex":
            return with_attachment(export.mean_document(self), self.render(".json"))
        if suffix == ".csv":
            return export.observable_table(self.model, {"value": self.observable})
        return self.certificate.render(suffix, name)

    def _check_separation(self, separation: DistanceBounds) -> None:
        model, counts = self.model, separation.counts
        _check_counts(model, counts, "separation.counts")
        shares = model.shares(counts)
        if any(abs(value) > shares[outcome] for outcome, value in self.observable.items()):
            cause = "a separating observable must lie between -1 and 1"
            raise Rejected(
                "observable", cause + ", times its setting's share" * bool(model.settings)
            )
        if self.relation != "<=":
            raise Rejected("certificate.claim", "a separation needs an upper bound on the mean")
        if separation.gamma > model.observed_mean(self.observable, counts) - self.bound:
            cause = "the observable's mean in the counts does not exceed its bound by this much"
            raise Rejected("separation.gamma", cause)
        _check_mixture(model, separation.mixture, "separation.mixture")
        if distance_to(model, separation.mixture, counts) > separation.gamma_upper:
            cause = "the mixture is farther than this from the counts"
            raise Rejected("separation.gamma_upper", cause)


@dataclass(frozen=True, repr=False)
class RangeCertificate(_Saved):
    """In every mixture that gives the counts' frequencies, the query's mean is between the ends.

    Making one checks it, and raises `Rejected` if it is wrong.
    """

    model: Model
    query: Polynomial
    counts: Weights
    low: RangeEnd
    high: RangeEnd

    def __post_init__(self) -> None:
        check_distribution(self.model)
        check_ring(self.model.ring, "range.query", self.query)
        _check_counts(self.model, self.counts, "range.counts")
        self._check_end(self.low, 1, "range.low")
        self._check_end(self.high, -1, "range.high")

    def __repr__(self) -> str:
        return f"RangeCertificate({self.model.description}, {self.low.value}, {self.high.value})"

    @property
    def parts(self) -> list[Certificate]:
        return [self.low.certificate, self.high.certificate]

    @property
    def certificate(self) -> Certificate:
        """Both inequalities as one theorem, which is checked again."""
        low, high = self.parts
        claim = Claim(self.model.constraints, low.claim.conclusion, (high.claim.conclusion,))
        return Certificate(claim, each([low.proof, high.proof]), low.witness)

    @property
    def statement(self) -> str:
        return wording.range_statement(self)

    def attained(self, end: RangeEnd) -> Fraction | None:
        """The query's mean in this end's mixture."""
        terms = [weight * value_at(self.query, point) for weight, point in end.mixture]
        return to_fraction(sum(terms, fmpq(0))) if terms else None

    def render(self, suffix: str, name: str = DEFAULT_NAME) -> str:
        if suffix == ".json":
            return encoding.range_json(self)
        if suffix == ".tex":
            return with_attachment(export.range_document(self), self.render(".json"))
        if suffix == ".csv":
            return export.observable_table(
                self.model, {"low": self.low.observable, "high": self.high.observable}
            )
        return self.certificate.render(suffix, name)

    def _check_end(self, end: RangeEnd, sign: int, place: str) -> None:
        model, claim = self.model, end.certificate.claim
        check_claim(model, end.observable, claim, self.query, f"{place}.")
        _check_witness(end.certificate, f"{place}.certificate")
        if claim.conclusion.relation != (relation := ">=" if sign > 0 else "<="):
            raise Rejected(f"{place}.certificate.claim", f"expected a bound with {relation}")
        shares = model.shares(self.counts)
        if any(value and not shares[outcome] for outcome, value in end.observable.items()):
            raise Rejected(f"{place}.observable", "it must be 0 in a setting that has no counts")
        shown = bound_of(end.certificate) + model.observed_mean(end.observable, self.counts)
        if sign * (shown - end.value) < 0:
            cause = "the bound plus the observable's mean in the counts does not reach this"
            raise Rejected(f"{place}.value", cause)
        if end.mixture:
            _check_mixture(model, end.mixture, f"{place}.mixture")
            if distance_to(model, end.mixture, self.counts):
                raise Rejected(f"{place}.mixture", "it does not give the counts' frequencies")


def bound_of(certificate: Certificate) -> Fraction:
    return to_fraction(sum(certificate.claim.conclusion.right.coeffs(), fmpq(0)))


def check_claim(
    model: Model,
    observable: Observable,
    claim: Claim,
    query: Polynomial | None = None,
    within: str = "",
) -> None:
    """That it bounds the observable's mean, or the query minus that, on the model's domain."""
    _check_outcomes(model, observable, f"{within}observable")
    place = f"{within}certificate"
    if claim.ring.names() != model.ring.names():
        raise Rejected(f"{place}.variables", f"these are not those of {model.description}")
    if claim != Claim(claim.constraints, claim.conclusion) or claim.conclusion.fact.sign != ">=":
        raise Rejected(f"{place}.claim", "expected one bound on a polynomial, with <= or >=")
    if claim.constraints != model.constraints:
        raise Rejected(f"{place}.constraints", f"these are not those of {model.description}")
    mean = model.mean(observable)
    if claim.conclusion.left != (mean if query is None else query - mean):
        wanted = "the query minus " * (query is not None) + "the observable's mean"
        raise Rejected(f"{place}.claim", f"the left side is not {wanted} in {model.description}")
    if not claim.conclusion.right.is_constant():
        raise Rejected(f"{place}.claim", "the right side is not a number")


def _check_witness(certificate: Certificate, place: str) -> None:
    if certificate.witness is None:
        raise Unreadable(place, "a witness must show that the class is not empty")


def _check_outcomes(model: Model, values: Observable | Weights, place: str) -> None:
    for outcome in sorted(values.keys() - model.outcomes.keys()):
        raise Rejected(place, f"the model has no outcome {outcome!r:.60}")


def _check_counts(model: Model, counts: Weights, place: str) -> None:
    _check_outcomes(model, counts, place)
    if min(counts.values(), default=0) < 0 or not any(counts.values()):
        raise Rejected(place, "counts must not be negative, nor all zero")


def _check_mixture(model: Model, mixture: Mixture, place: str) -> None:
    weights = [weight for weight, _ in mixture]
    if sum(weights) != 1 or min(weights) < 0:
        raise Rejected(place, "the weights must be non-negative and sum to 1")
    facts = [constraint.fact for constraint in model.constraints]
    for index, (_, point) in enumerate(mixture):
        check_feasible(facts, point, f"{place}[{index}]")
