"""Linear facts, linear substitutions and linear systems, all exact."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress, count
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from certify.errors import InputError
from certify.kernel.claims import Polynomial, Unreadable
from certify.kernel.limits import expand
from certify.proving.search.rationals import ZERO

_MAX_SUBSTITUTED_BITS = 2**28  # a longer result would give a proof too slow to check
_SMALL_DEGREE, _SMALL_RING = 4, 30  # at most 46,376 terms come out, so no estimate is needed
_WORTH_BISECTING = 300  # variables: with fewer, it is quicker to list the degree of each


class SubstitutionTooLarge(InputError):
    """One method cannot write the polynomial in the coordinates that it needs."""


def substitute(polynomial: Polynomial, images: Sequence[Polynomial]) -> Polynomial:
    ring = polynomial.context()
    if polynomial.total_degree() <= _SMALL_DEGREE and ring.nvars() <= _SMALL_RING:
        return polynomial.compose(*images, ctx=ring)
    try:
        return expand(polynomial, images, ring, "", _MAX_SUBSTITUTED_BITS)
    except Unreadable as error:
        raise SubstitutionTooLarge(
            f"the polynomial is too large for this domain: {error.cause}"
        ) from None


class Linear(NamedTuple):
    """A polynomial of degree at most 1, taken apart."""

    polynomial: Polynomial
    constant: fmpq
    slopes: dict[int, fmpq]

    @classmethod
    def of(cls, polynomial: Polynomial) -> "Linear":
        if polynomial.total_degree() > 1:
            raise ValueError(f"{polynomial!s:.100} is not linear")
        # In deglex order the variables come as they are numbered, and the constant last.
        coefficients = polynomial.coeffs()
        slopes = dict(zip(_axes_of(polynomial), coefficients, strict=False))
        return cls(
            polynomial, coefficients[-1] if len(coefficients) > len(slopes) else ZERO, slopes
        )

    def at(self, point: Sequence[fmpq] | Mapping[int, fmpq]) -> fmpq:
        return sum([slope * point[i] for i, slope in self.slopes.items()], self.constant)


def _axes_of(linear: Polynomial) -> Iterable[int]:
    """In rising order."""
    ring = linear.context()
    if len(linear) > 2 or ring.nvars() < _WORTH_BISECTING or linear.is_constant():
        return compress(count(), linear.degrees())
    # Another variable leads the sum with this only if it comes earlier.
    scaled = linear * (2 / linear.leading_coefficient())
    first = bisect_left(
        range(ring.nvars()), True, key=lambda i: (scaled + ring.gen(i)).leading_coefficient() > 1
    )
    rest = scaled - 2 * ring.gen(first)
    return [first] if rest.is_constant() else [first, *_axes_of(rest)]


def derivative(polynomial: Polynomial, variable: int) -> Polynomial:
    """A copy of FLINT's, which keeps as much memory as the polynomial however short it is."""
    return polynomial.derivative(variable) + 0


def variables_of(polynomial: Polynomial) -> set[int]:
    return {index for index, degree in enumerate(polynomial.degrees()) if degree > 0}


def solve_as_far_as_possible(rows: list[list[fmpq]], sides: list[fmpq]) -> dict[int, fmpq]:
    """The non-zero unknowns of one solution to the rows that do not depend on earlier ones."""
    independent = pivots_of(fmpq_mat(rows).transpose().rref()[0]) if rows and rows[0] else []
    if not independent:
        return {}
    reduced = fmpq_mat([[*rows[index], sides[index]] for index in independent]).rref()[0]
    return {column: reduced[row, len(rows[0])] for row, column in enumerate(pivots_of(reduced))}


def pivots_of(echelon: fmpq_mat) -> list[int]:
    firsts = (next((j for j, x in enumerate(row) if x), None) for row in echelon.tolist())
    return [j for j in firsts if j is not None]
