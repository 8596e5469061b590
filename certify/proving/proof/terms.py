"""Identities built from terms that name their factors, so that nobody has to number them."""

from collections.abc import Iterable, Sequence
from math import gcd, lcm

from flint import fmpq

from certify.kernel.claims import Polynomial, Ring
from certify.kernel.limits import total
from certify.kernel.proofs import Identity, Multiple, Square
from certify.proving.proof.building import (
    Factor,
    Product,
    identity_of,
    sum_of,
    text_key,
    weights_of,
)

Term = tuple[fmpq, Sequence[Factor]]
"""A weight, and the facts and squares that it multiplies. A list of terms is their sum."""
WeightedRow = tuple[fmpq, dict[int, fmpq]]
"""The weight of a square, and its base's coefficients in some basis."""


def identity_from(terms: Iterable[Term], multiples: Iterable[Multiple] = ()) -> Identity:
    """The multiples of one equality are added up."""
    gathered: dict[str, list[Multiple]] = {}
    for multiple in multiples:
        gathered.setdefault(text_key(multiple.equality), []).append(multiple)
    merged = [
        Multiple(same[0].equality, total([m.times for m in same], same[0].times.context()))
        for same in gathered.values()
    ]
    return identity_of(*_numbered(terms), merged)


def terms_in(identity: Identity) -> list[Term]:
    weights = weights_of(identity).items()
    return [(weight, [identity.factors[i] for i in product]) for product, weight in weights]


def multiplied_out(terms: Iterable[Term], ring: Ring) -> Polynomial:
    return sum_of(*_numbered(terms), ring)


def square_term(weight: fmpq, base: Polynomial, facts: Sequence[Polynomial] = ()) -> Term:
    """weight · base² · Π facts, with the base scaled to coprime whole numbers."""
    scale = content(base.coeffs()) * (-1 if base.leading_coefficient() < 0 else 1)
    return weight * scale**2, [*facts, Square(base / scale)]


def combined(row: dict[int, fmpq], basis: Sequence[Polynomial]) -> Polynomial:
    return total([basis[i] * entry for i, entry in row.items() if entry], basis[0].context())


def content(numbers: list[fmpq]) -> fmpq:
    """The positive rational that divides these into coprime whole numbers."""
    return fmpq(gcd(*(int(x.p) for x in numbers)) or 1, lcm(*(int(x.q) for x in numbers)))


def _numbered(terms: Iterable[Term]) -> tuple[list[Factor], dict[Product, fmpq]]:
    """The distinct factors, facts before squares, and the total weight of each product."""
    listed = list(terms)
    # Each object is printed once, and equal ones share a place.
    objects = {id(factor): factor for _, product in listed for factor in product}
    texts = {key: text_key(factor) for key, factor in objects.items()}
    distinct = {texts[key]: factor for key, factor in objects.items()}
    order = sorted(distinct, key=lambda text: isinstance(distinct[text], Square))
    places = {text: place for place, text in enumerate(order)}
    weights: dict[Product, fmpq] = {}
    for weight, product in listed:
        key = tuple(sorted([places[texts[id(factor)]] for factor in product]))
        weights[key] = weights.get(key, 0) + weight
    return [distinct[text] for text in order], weights
