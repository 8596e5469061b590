"""Exact identities near a rounded one. These need no bounded domain and no linear constraints."""

from collections.abc import Iterator, Sequence
from itertools import islice

from flint import fmpq

from certify.kernel.claims import Polynomial, Ring
from certify.kernel.proofs import Identity, Multiple, Square
from certify.proving.identities.mending.engine import Shortfall, short_by
from certify.proving.identities.signs.forms import Form, form_of, product_form, value_of
from certify.proving.proof.building import identity_of, weights_of
from certify.proving.search.budget import Budget, OutOfTime
from certify.proving.search.rationals import simplest_near
from certify.proving.search.solvers.combination import Combinations
from certify.proving.syntax.evaluate import constant_of

_DIGITS_TRUSTED = (2, 3, 4, 6, 9, 12)
_MOST_SNAPPED = 1000
"""Coefficients inside squares. More come from a factorisation, and were never simple."""
_MOST_COLUMNS = 6000
_MOST_MONOMIALS = 600


def snapped(identity: Identity, goal: Polynomial) -> Shortfall | None:
    """Reads 0.3333 as 1/3 throughout, if that leaves only a constant over."""
    if sum(len(f.base) for f in identity.factors if isinstance(f, Square)) > _MOST_SNAPPED:
        return None
    for digits in _DIGITS_TRUSTED:
        radius = fmpq(1, 10**digits)
        candidate = identity_of(
            [
                Square(_simplest(factor.base, radius)) if isinstance(factor, Square) else factor
                for factor in identity.factors
            ],
            {p: simplest_near(w, abs(w) * radius) for p, w in weights_of(identity).items()},
            [Multiple(m.equality, _simplest(m.times, radius)) for m in identity.multiples],
        )
        if (rest := goal - value_of(candidate, goal.context())).is_constant():
            return short_by(-constant_of(rest), goal, candidate)
    return None


def _simplest(polynomial: Polynomial, radius: fmpq) -> Polynomial:
    terms = {powers: simplest_near(c, abs(c) * radius) for powers, c in polynomial.terms()}
    return polynomial.context().from_dict(terms)


def refitted(
    identity: Identity, goal: Polynomial, facts: Sequence[Polynomial], seconds: float
) -> Shortfall | None:
    """The best new weights for the terms and the facts, by an exact linear program."""
    if not seconds:
        return None
    ring = goal.context()
    columns = list(islice(_columns(identity, facts, ring), _MOST_COLUMNS))
    values = [value_of(column.identity(), ring) for column in columns]
    if len({powers for value in values for powers in value.monoms()}) > _MOST_MONOMIALS:
        return None
    try:
        found = Combinations(values, Budget(seconds)).best(goal)
    except OutOfTime:
        return None
    if found is None or found.bound is None:
        return None
    total = Form()
    for index, weight in found.weights.items():
        total.add(columns[index].scaled(weight))
    return short_by(-found.bound, goal, total.identity())


def _columns(identity: Identity, facts: Sequence[Polynomial], ring: Ring) -> Iterator[Form]:
    """The terms as written come first, then whatever could take up their rounding errors."""
    form = form_of(identity)
    yield from (product_form(factors) for _, factors in form.terms)
    for multiple in identity.multiples:
        for powers in {*multiple.times.monoms(), (0,) * ring.nvars()}:
            yield from (
                Form([], [Multiple(multiple.equality, ring.term(s, powers))]) for s in (1, -1)
            )
    yield from (product_form([fact]) for fact in facts)
