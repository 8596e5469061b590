"""Many short squares at once: Σ wₖ (aₖᵀz)² = zᵀGz, for the Gram matrix G = Σ wₖ aₖ aₖᵀ.

Here z lists monomials, and aₖ the coefficients of a base. A call to FLINT costs more than squaring
a short base does, and this way no base is made a polynomial.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from flint import fmpq, fmpq_mat

from certify.kernel import limits
from certify.kernel.claims import Polynomial, Powers, Ring, SparseTerms, Unreadable
from certify.kernel.limits import SHORT, Room, combination, height, total
from certify.kernel.proofs import Square
from certify.kernel.values import FEW_DIGITS, monomials_in, over_one_denominator

_Written = dict[str, str]  # a polynomial's JSON form
# Past these, squaring each base as a polynomial is the quicker way.
_MOST_USES = 2  # of a square, on average
_LEAST_SHARING = 3  # bases to a monomial, on average


class SquareTable:
    """Short bases as they are written, with each monomial and each number read once for them all.

    It is refused unless they are well formed, have short numbers, share their monomials with one
    spelling for each, and would take at most `limit` bits as polynomials.
    """

    def __init__(self, bases: Iterable[dict[str, Any]], ring: Ring, place: str, limit: int) -> None:
        self.ring = ring
        self.bases: tuple[_Written, ...] = tuple(map(dict.copy, bases))
        texts = list(chain.from_iterable(map(dict.values, self.bases)))
        written = set(chain.from_iterable(self.bases))
        if len(texts) < _LEAST_SHARING * len(written):
            raise Unreadable(place, "expected bases that share their monomials")
        if set(map(type, texts)) != {str} or max(map(len, numbers := set(texts))) > FEW_DIGITS:
            raise Unreadable(place, "expected short numbers")
        numerators, self.denominator = over_one_denominator(numbers, place)
        if self.denominator > 10**FEW_DIGITS:
            raise Unreadable(place, "expected a short common denominator")
        self.numerators = dict(zip(numbers, map(int, numerators), strict=True))
        self.bits = max(map(int.bit_length, [int(self.denominator), *self.numerators.values()]))
        monomials, self.degree = monomials_in(written, ring, place)
        self.size = len(texts) * limits.bits_per_term(self.bits, ring.nvars(), self.degree)
        limits.spend(limit, self.size, place)
        self.monomials = dict(zip(written, monomials, strict=True))


class TabledSquare(Square):
    """The square of one of a table's bases, which is made a polynomial only if it is asked for.

    From then on that polynomial is its base, and the table is not read for it again.
    """

    table: SquareTable
    index: int

    def __init__(self, table: SquareTable, index: int) -> None:
        vars(self).update(table=table, index=index)

    @cached_property
    def base(self) -> Polynomial:
        table, written = self.table, self.table.bases[self.index]
        monomials = map(table.monomials.__getitem__, written)
        numerators = map(table.numerators.__getitem__, written.values())
        return combination(monomials, numerators, table.ring) / table.denominator

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Square) and self.base == other.base

    def __reduce__(self) -> tuple[Any, ...]:
        return Square, (self.base,)


def gathered(
    factors: Sequence[Polynomial | Square], terms: SparseTerms, place: str
) -> tuple[list[Polynomial | Square], SparseTerms, int]:
    """The same sum, in which the first table's squares that have the same cofactor are added up.

    Each such sum of squares is a new factor. A factor that is no longer used is replaced by zero.
    Last come the bits that are left for the other squares.
    """
    table = next(factor.table for factor in factors if type(factor) is TabledSquare)
    bases = {
        position: table.bases[factor.index]
        for position, factor in enumerate(factors)
        if type(factor) is TabledSquare and factor.table is table and "base" not in vars(factor)
    }
    rest: list[tuple[Powers, fmpq]] = []
    groups: dict[Powers, list[tuple[_Written, fmpq, Powers]]] = defaultdict(list)
    for count, (monomial, weight) in enumerate(terms):
        if count - len(rest) > _MOST_USES * len(bases):
            groups, rest = {}, list(terms)
            break
        for at, (position, k) in enumerate(monomial):
            if k == 1 and position in bases:
                cofactor = monomial[:at] + monomial[at + 1 :]
                groups[cofactor].append((bases[position], weight, monomial))
                break
        else:
            rest.append((monomial, weight))
    every, left = list(factors), limits.MAX_BITS
    for cofactor, group in groups.items():
        rows, weights, monomials = zip(*group, strict=True)
        entries = sum(map(len, rows))
        if entries <= SHORT or entries < _LEAST_SHARING * len(set(chain.from_iterable(rows))):
            rest += zip(monomials, weights, strict=True)
            continue
        room = Room(table.ring, height(weights) + 2 * table.bits, 2 * table.degree, place, left)
        room.allow(entries * max(map(len, rows)))
        whole, denominator = fmpq_mat(1, len(weights), weights).numer_denom()
        rest.append(((*cofactor, (len(every), 1)), fmpq(1, denominator * table.denominator**2)))
        every.append(added := _sum_of_squares(rows, map(int, whole.entries()), table))
        left -= len(added) * room.term_bits
    used = {position for monomial, _ in rest for position, _ in monomial}
    zero = table.ring.constant(0)
    return [factor if i in used else zero for i, factor in enumerate(every)], tuple(rest), left


def _sum_of_squares(
    rows: Iterable[_Written], weights: Iterable[int], table: SquareTable
) -> Polynomial:
    """Of the bases' numerators."""
    numerators, z, ring = table.numerators, table.monomials, table.ring
    lines: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))  # Σ lines[m][n]·m·n
    for row, weight in zip(rows, weights, strict=True):
        earlier: list[tuple[str, int]] = []
        for m, text in row.items():
            line, a = lines[m], numerators[text]
            line[m] += weight * a * a
            twice = 2 * weight * a
            for n, b in earlier:
                line[n] += twice * b
            earlier.append((m, a))
    parts = (
        z[m] * combination(map(z.__getitem__, line), line.values(), ring)
        for m, line in lines.items()
    )
    return total(parts, ring)
