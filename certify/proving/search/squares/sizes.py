"""Products that give up, by raising `Unreadable`, before they grow past any use."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import comb

from certify.kernel import limits
from certify.kernel.claims import Polynomial, Ring
from certify.kernel.proofs import Square
from certify.proving.proof.building import Factor

MOST_TERMS = 10_000
"""A longer polynomial has more coefficients than a Gram matrix that can be solved has entries."""
HIGHEST_FACTORED = 48
"""Factoring cannot be interrupted, and takes minutes at a degree of 200."""
_MOST_BITS = 1000 * MOST_TERMS


def multiplied(factors: Sequence[Factor], ring: Ring) -> Polynomial:
    counted = [(factor, len(list(run))) for factor, run in groupby(factors)]
    powers = [(f.base, 2 * k) if isinstance(f, Square) else (f, k) for f, k in counted]
    return limits.product_of(powers, ring, "search", _MOST_BITS)


def factors_of(polynomial: Polynomial) -> list[tuple[Polynomial, int]]:
    """Its irreducible factors with their powers, or just itself."""
    if polynomial.total_degree() > HIGHEST_FACTORED:
        return [(polynomial, 1)]
    return [(factor, int(power)) for factor, power in polynomial.factor()[1]]


def factorings_of(polynomial: Polynomial) -> Iterator[tuple[Polynomial, Polynomial]]:
    """Each irreducible factor with its cofactor; then each square-free one."""
    irreducible = [factor for factor, _ in factors_of(polynomial)]
    yield from ((factor, polynomial / factor) for factor in irreducible)
    for factor, _ in polynomial.factor_squarefree()[1] if len(irreducible) > 1 else ():
        if factor not in irreducible:
            yield factor, polynomial / factor


def composed_with(polynomial: Polynomial, images: Sequence[Polynomial], ring: Ring) -> Polynomial:
    """`images` are linear."""
    degree = max(int(polynomial.total_degree()), 0)
    if comb(ring.nvars() + degree, degree) <= MOST_TERMS:
        return polynomial.compose(*images, ctx=ring)
    return limits.expand(polynomial, images, ring, "search", _MOST_BITS)
