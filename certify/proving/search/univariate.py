"""A polynomial on an interval, as its minimum plus products of sides and squares (Markov, Lukács).

If p is least at an end l, then p = p(l) + (x - l)·q, and if at a point a inside, p(a) + (x - a)²·q.
Either way q >= 0, which is shown likewise. On [0, 2], x³ - 3x = -2 + (x - 1)²·(2 + x).
"""

from itertools import pairwise
from math import inf

from flint import fmpq, fmpq_poly

from certify.kernel.claims import Polynomial
from certify.kernel.limits import height
from certify.kernel.proofs import Identity, Square
from certify.proving.proof.building import Factor, Product, identity_of
from certify.proving.search.cell import Cell
from certify.proving.search.points.system import to_float
from certify.proving.search.rationals import EPSILON, ZERO, decimal_below, simplest_near
from certify.proving.search.terms import Terms
from certify.support.exact import to_fmpq

_HIGHEST_DEGREE = 10  # each division lengthens the numbers
_MOST_BITS = 200  # of the coefficients, so that the roots fit in floats
ERRORS = fmpq(1, 10**7), fmpq(1, 10**12)
"""Of a minimum's place, as shares of the width. The bound is out by about as much of the range."""
_MOST_END_BITS = 1000  # nothing here looks at the clock
_COARSE = fmpq(1, 30)  # for a quotient, which seldom comes near 0
_MOST_STEPS = 200

_Sum = list[tuple[fmpq, Product]]


def has_quick_roots(objective: Polynomial, cell: Cell) -> bool:
    return (
        2 < objective.total_degree() <= _HIGHEST_DEGREE
        and height(objective.coeffs()) <= _MOST_BITS
        and all(cell.widths)
        and max([side.value.height_bits() for side in cell.sides]) <= _MOST_END_BITS
    )


class Separable:
    """Bounds a sum of polynomials in one variable each. `point` is at or very near its minimum."""

    def __init__(self, terms: Terms, cell: Cell, error: fmpq = ERRORS[0]) -> None:
        self._cell, self._factors, self._fine = cell, list[Factor](cell.facts), error
        self._weights: dict[Product, fmpq] = {}
        self.lower, self.point = terms.get((), ZERO), list[fmpq]()
        parts = [fmpq_poly() for _ in cell.lows]
        for monomial, coefficient in terms.items():
            if monomial:
                parts[monomial[0]][len(monomial)] = coefficient
        for axis, part in enumerate(parts):
            self.point.append(best := self._minimiser(part, axis, self._fine))
            lower, products = self._split(part, axis, best)
            self.lower += lower
            for weight, product in products:
                key = tuple(sorted(product))
                self._weights[key] = self._weights.get(key, ZERO) + weight

    @property
    def identity(self) -> Identity:
        """For the sum less `lower`."""
        return identity_of(self._factors, self._weights)

    def _minimiser(self, p: fmpq_poly, axis: int, share: fmpq) -> fmpq:
        low, high = self._cell.lows[axis].value, self._cell.highs[axis].value
        if p.degree() <= 2:
            roots = [-p[1] / (2 * p[2])] if p[2] else []
        else:
            simple = (slope := p.derivative()) // slope.gcd(slope.derivative())
            found = _roots(list(map(to_float, simple.coeffs())), to_float(low), to_float(high))
            roots = list(map(to_fmpq, found))
        best = min([low, high, *[root for root in roots if low < root < high]], key=p)
        if p.degree() <= 2 or best is low or best is high:
            return best
        near = simplest_near(best, error := (high - low) * share)
        is_rounded = share is not _COARSE and slope(near)
        return min(max(decimal_below(best, error) if is_rounded else near, low), high)

    def _split(self, p: fmpq_poly, axis: int, at: fmpq) -> tuple[fmpq, _Sum]:
        """A bound, and products that add up to p less it. It is the minimum if that is `at`."""
        if p.degree() < 1:
            return p[0], []
        low, high = self._cell.lows[axis], self._cell.highs[axis]
        factor = fmpq_poly([-at, 1])
        if at == low.value:
            index, factor = 2 * axis, factor * low.slope
        elif at == high.value:
            index, factor = 2 * axis + 1, factor * -high.slope
        else:
            index, factor = len(self._factors), factor * factor
            self._factors.append(Square(self._cell.ring.gen(axis) - at))
        quotient, rest = divmod(p, factor)
        for share in (_COARSE, self._fine):
            least, inner = self._bounded(quotient, axis, share)
            if least >= ZERO:
                inner.append((least, ()))
                break
        else:  # as where two minima are almost level
            rest += factor * least
        lower, outer = self._bounded(rest, axis, self._fine)
        return lower, outer + [(weight, (*product, index)) for weight, product in inner]

    def _bounded(self, p: fmpq_poly, axis: int, share: fmpq) -> tuple[fmpq, _Sum]:
        return self._split(p, axis, self._minimiser(p, axis, share))


def _roots(coefficients: list[float], low: float, high: float) -> list[float]:
    """The simple roots in a range. The derivative's roots lie between them (Rolle)."""
    if len(coefficients) < 2:
        return []
    turns = _roots([k * c for k, c in enumerate(coefficients)][1:], low, high)
    ends = [(x, _value_and_slope(coefficients, x)[0] > 0) for x in (low, *turns, high)]
    return [
        _root_between(coefficients, *((b, a) if is_above else (a, b)))
        for (a, is_above), (b, stays_above) in pairwise(ends)
        if is_above != stays_above
    ]


def _root_between(coefficients: list[float], negative: float, positive: float) -> float:
    """By Newton's method, with a bisection wherever it would leave the bracket."""
    x = (negative + positive) / 2
    for _ in range(_MOST_STEPS):
        value, slope = _value_and_slope(coefficients, x)
        negative, positive = (negative, x) if value > 0 else (x, positive)
        if slope and abs(value) <= abs(slope * x) * 1000 * EPSILON:
            break
        x -= value / slope if slope else inf
        if not (negative < x < positive or positive < x < negative):
            x = (negative + positive) / 2
    return x


def _value_and_slope(coefficients: list[float], x: float) -> tuple[float, float]:
    value = slope = 0.0
    for coefficient in reversed(coefficients):
        value, slope = value * x + coefficient, slope * x + value
    return value, slope
