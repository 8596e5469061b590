"""Many sparse polynomials at once in floats, with their Jacobian."""

from collections.abc import Sequence
from functools import cached_property
from math import copysign, inf

import numpy as np
from flint import fmpq

from certify.proving.search.rationals import largest
from certify.proving.search.solvers.lp import Floats, Integers, Mask
from certify.proving.search.terms import Monomial, Terms

_HUGE = 1e150


def to_float(number: fmpq) -> float:
    """The nearest float, but never one whose square overflows."""
    try:
        value = float(number)
    except OverflowError:
        value = inf if number > 0 else -inf
    return value if -_HUGE < value < _HUGE else copysign(_HUGE, value)


def padded(monomials: Sequence[Monomial], filler: int) -> Integers:
    """One column for each monomial, filled up to the highest degree."""
    width = max(max(map(len, monomials), default=0), 1)
    fill = (filler,) * width
    rows = [(monomial + fill)[:width] for monomial in monomials]
    return np.array(rows, np.int64).reshape(len(rows), width).T.copy()


class FloatSystem:
    """Each polynomial is divided by its `unit`, the size of its largest coefficient."""

    def __init__(self, polynomials: Sequence[Terms], size: int) -> None:
        self.size, self.count = size, len(polynomials)
        self.units = [largest(terms.values()) for terms in polynomials]
        scaled = zip(polynomials, self.units, strict=True)
        self._weights = np.array([float(c / unit) for p, unit in scaled for c in p.values()])
        self._rows = np.repeat(np.arange(self.count), [len(terms) for terms in polynomials])
        self._factors = padded([monomial for terms in polynomials for monomial in terms], size)
        # The product rule: each factor of each term in turn is replaced by 1.
        self._places, terms = np.nonzero(self._factors < size)
        self._axes, self._slope_rows = self._factors[self._places, terms], self._rows[terms]
        self._cofactors = self._factors.take(terms, axis=1)  # indexing would give slow strides
        self._cofactors[self._places, np.arange(len(terms))] = size
        self._slope_weights = self._weights[terms]
        self._entries = self._slope_rows * size + self._axes
        self._point = np.ones(size + 1)

    def _products(self, point: Floats, factors: Integers) -> Floats:
        self._point[:-1] = point
        return np.asarray(np.multiply.reduce(self._point[factors]))

    def values(self, point: Floats) -> Floats:
        terms = self._weights * self._products(point, self._factors)
        return np.bincount(self._rows, terms, self.count).astype(float, copy=False)

    def magnitudes(self, point: Floats) -> Floats:
        """The sum of the sizes of each polynomial's terms, to which its error is proportional."""
        terms = np.abs(self._weights * self._products(point, self._factors))
        return np.bincount(self._rows, terms, self.count).astype(float, copy=False)

    def jacobian(self, point: Floats) -> Floats:
        slopes = self._slope_weights * self._products(point, self._cofactors)
        return self._by_row_and_axis(slopes)

    def _by_row_and_axis(self, slopes: Floats) -> Floats:
        flat = np.bincount(self._entries, slopes, self.count * self.size)
        return flat.astype(float, copy=False).reshape(self.count, self.size)

    @cached_property
    def _telescoped(self) -> Integers:
        """The cofactors, where a variable's earlier places in a power are taken to have moved."""
        is_earlier = np.arange(len(self._factors))[:, None] < self._places
        has_moved = is_earlier & (self._cofactors == self._axes)
        return np.asarray(self._cofactors + has_moved * (self.size + 1))

    def changes(self, point: Floats, moves: Floats) -> Floats:
        """By how much each polynomial changes if one variable alone makes its move."""
        products = np.multiply.reduce(np.concatenate([point, [1], point + moves])[self._telescoped])
        return self._by_row_and_axis(self._slope_weights * products) * moves

    def dependence(self, is_free: Mask) -> tuple[Integers, Integers]:
        """Each one's degree in the free variables; and the only one that it has, or else -1."""
        degrees, first, last = (np.full(self.count, k) for k in (0, self.size, -1))
        np.maximum.at(degrees, self._rows, np.append(is_free, False)[self._factors].sum(axis=0))
        rows, axes = (part[is_free[self._axes]] for part in (self._slope_rows, self._axes))
        np.minimum.at(first, rows, axes)
        np.maximum.at(last, rows, axes)
        return degrees, np.where(first == last, last, -1)

    def gradient(self, point: Floats, weights: Floats) -> Floats:
        """Of the sum of the polynomials with these weights."""
        slopes = self._slope_weights * self._products(point, self._cofactors)
        summed = np.bincount(self._axes, slopes * weights[self._slope_rows], self.size)
        return summed.astype(float, copy=False)
