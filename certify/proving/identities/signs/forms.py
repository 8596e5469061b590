"""Sums of products of facts and squares, plus multiples of equalities: identities in the making."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from flint import fmpq
from flint.utils.flint_exceptions import DomainError

from certify.kernel.claims import Polynomial, Ring, text_of
from certify.kernel.limits import expand, product_of
from certify.kernel.proofs import Identity, Multiple, Square
from certify.proving.proof.building import Factor, unfolded
from certify.proving.proof.terms import Term, identity_from, terms_in
from certify.proving.syntax.limits import MAX_EXPANSION_BITS

ZERO, ONE = fmpq(0), fmpq(1)


@dataclass(slots=True)
class Form:
    """Σ weight · Π factors + Σ times · equality, where no weight is negative."""

    terms: list[Term] = field(default_factory=list)
    multiples: list[Multiple] = field(default_factory=list)

    def __add__(self, other: "Form") -> "Form":
        return Form(self.terms + other.terms, self.multiples + other.multiples)

    def add(self, other: "Form") -> None:
        self.terms += other.terms
        self.multiples += other.multiples

    def scaled(self, scale: fmpq) -> "Form":
        """Only a form with no terms may be given a negative scale."""
        terms = [(weight * scale, factors) for weight, factors in self.terms if scale]
        return Form(terms, [Multiple(m.equality, m.times * scale) for m in self.multiples])

    def times(self, factors: Sequence[Factor]) -> "Form":
        terms: list[Term] = [(weight, [*factors, *own]) for weight, own in self.terms]
        if not self.multiples or not factors:
            return Form(terms, self.multiples[:])
        value = value_of_product(factors)
        return Form(terms, [Multiple(m.equality, times(m.times, value)) for m in self.multiples])

    def identity(self) -> Identity:
        return identity_from(self.terms, self.multiples)


def product_form(factors: Iterable[Factor] = (), weight: fmpq = ONE) -> Form:
    return Form([(weight, list(factors))] if weight else [])


def form_of(identity: Identity) -> Form:
    plain = unfolded(identity)
    return Form(terms_in(plain), list(plain.multiples))


def multiplied(*powers: tuple[Polynomial, int]) -> Polynomial:
    """The product of one power or more, unless it would be too large."""
    return product_of(powers, powers[0][0].context(), "identity", MAX_EXPANSION_BITS)


def times(first: Polynomial, second: Polynomial) -> Polynomial:
    return multiplied((first, 1), (second, 1))


def value_of_product(factors: Sequence[Factor]) -> Polynomial:
    return multiplied(*((f.base, 2) if isinstance(f, Square) else (f, 1) for f in factors))


def value_of(identity: Identity, ring: Ring) -> Polynomial:
    """What an identity with no sum over permutations multiplies out to."""
    factors = [multiplied((f.base, 2)) if isinstance(f, Square) else f for f in identity.factors]
    products = expand(identity.terms, factors, ring, "identity")
    return sum((times(m.times, m.equality) for m in identity.multiples), products)


def shape_of(polynomial: Polynomial) -> str:
    """The same for polynomials that differ by a constant factor other than zero."""
    return text_of(polynomial / polynomial.leading_coefficient())


def exact_quotient(dividend: Polynomial, divisor: Polynomial) -> Polynomial | None:
    try:
        return dividend / divisor
    except DomainError:
        return None
