"""Size limits. FLINT aborts the process when memory runs out, so sizes are bounded beforehand."""

from collections.abc import Iterable, Sequence
from math import comb, lcm, prod

from flint import fmpq

from certify.kernel.claims import Polynomial, Ring, Unreadable

MAX_DEPTH = 200
MAX_FACTS = 20_000
MAX_NAMES = 10_000
MAX_DIGITS = 1_000_000
MAX_EXPONENT = 10_000
MAX_BITS = 2**32


def height(coefficients: Sequence[fmpq]) -> int:
    """Bounds the bits in the sum of the numerators, once they share a denominator."""
    common = 1
    for denominator in {coefficient.q for coefficient in coefficients}:
        common = lcm(common, int(denominator))
        if common.bit_length() * len(coefficients) > MAX_BITS:
            break
    largest = max(map(fmpq.height_bits, coefficients), default=0)
    return largest + common.bit_length() + len(coefficients).bit_length()


def bits_per_term(coefficient_bits: int, variable_count: int) -> int:
    return coefficient_bits + 8 * variable_count + 64


def _monomial_counts(outer: Polynomial, inner: Sequence[Polynomial], ring: Ring) -> Iterable[int]:
    """Upper bounds on the number of monomials in outer(inner), the cheapest first."""
    degree = int(outer.total_degree()) * max([0, *(int(p.total_degree()) for p in inner)])
    yield comb(ring.nvars() + max(degree, 0), ring.nvars())
    corners = [ring.term(1, [max(d, 0) for d in p.degrees()]) for p in inner]
    unsigned = outer.context().from_dict(dict.fromkeys(outer.monoms(), 1))
    yield prod(int(d) + 1 for d in unsigned.compose(*corners, ctx=ring).degrees())
    yield sum(
        prod(comb(len(p) + int(k) - 1, int(k)) for p, k in zip(inner, powers, strict=True) if k)
        for powers in outer.monoms()
    )


def expand(
    outer: Polynomial, inner: Sequence[Polynomial], ring: Ring, place: str, limit: int = MAX_BITS
) -> Polynomial:
    """outer(inner), multiplied out in `ring`, unless that could take more than `limit` bits."""
    powers = zip(outer.degrees(), inner, strict=True)
    bits = height(outer.coeffs()) + sum(int(k) * height(p.coeffs()) for k, p in powers if k > 0)
    affordable = limit // bits_per_term(bits, ring.nvars())
    if not affordable or all(count > affordable for count in _monomial_counts(outer, inner, ring)):
        raise Unreadable(place, f"multiplying this out could take over {limit >> 23} MiB")
    return outer.compose(*inner, ctx=ring)
