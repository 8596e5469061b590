"""The points that satisfy some facts, as floats see them."""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import compress

import numpy as np
from flint import fmpq

from certify.kernel.claims import Fact, Polynomial
from certify.proving.search.points.system import FloatSystem, to_float
from certify.proving.search.rationals import ZERO
from certify.proving.search.solvers.lp import Floats
from certify.proving.search.terms import Terms, degree_of, terms_of, variables_in

FRACTIONAL = 1e-6
"""A float nearer than this to a whole number is taken to be one."""


class FeasibleSet:
    """Closed bounds on single variables are kept apart. The other facts are the `rows`."""

    def __init__(self, facts: Sequence[Fact], size: int, integers: Collection[int] = ()) -> None:
        self.facts, self.size, self.integers = facts, size, sorted(integers)
        self.lows: dict[int, fmpq] = {}
        self.highs: dict[int, fmpq] = {}
        self.rows: list[Fact] = []
        self.terms: list[Terms] = []
        for fact in facts:
            terms = terms_of(fact.polynomial)
            if not self._is_bound(terms, fact):
                self.rows.append(fact)
                self.terms.append(terms)
        self.low, self.high = np.full(size, -np.inf), np.full(size, np.inf)
        for ends, floats in ((self.lows, self.low), (self.highs, self.high)):
            floats[list(ends)] = list(map(to_float, ends.values()))
        self.is_equality = np.array([fact.sign == "=" for fact in self.rows], bool)
        self.is_unequal = np.array([fact.sign == "!=" for fact in self.rows], bool)

    def _is_bound(self, terms: Terms, fact: Fact) -> bool:
        varying = [monomial for monomial in terms if monomial]
        if fact.sign in (">", "!=") or len(varying) != 1 or len(varying[0]) != 1:
            return False
        (axis,), slope = varying[0], terms[varying[0]]
        end = -terms.get((), ZERO) / slope
        if slope > 0 or fact.sign == "=":
            self.lows[axis] = max(self.lows.get(axis, end), end)
        if slope < 0 or fact.sign == "=":
            self.highs[axis] = min(self.highs.get(axis, end), end)
        return True

    @cached_property
    def system(self) -> FloatSystem:
        return FloatSystem(self.terms, self.size)

    def scales(self, point: Floats) -> Floats:
        """For each variable, the size of a step that matters."""
        return np.asarray(np.minimum(np.maximum(np.abs(point), 1), self.high - self.low))

    @cached_property
    def two_valued(self) -> dict[int, Polynomial]:
        """The variables that an equality holds at one bound or the other, as s² = 1 does."""
        found = {}
        for fact, terms in compress(zip(self.rows, self.terms, strict=True), self.is_equality):
            if len(terms) <= 3 and degree_of(terms) == 2 and len(axes := variables_in(terms)) == 1:
                low, high = ends = self.lows.get(axes[0]), self.highs.get(axes[0])
                values = (x is None or sum(c * x ** len(m) for m, c in terms.items()) for x in ends)
                if low != high and not any(values):
                    found[axes[0]] = fact.polynomial
        return found

    @cached_property
    def _grid(self) -> tuple[Floats, Floats]:
        """Each discrete variable is its origin plus a whole number of its steps."""
        origins, steps = np.zeros(self.size), np.ones(self.size)
        axes = sorted(self.two_valued.keys() - self.integers)
        origins[axes], steps[axes] = self.low[axes], (self.high - self.low)[axes]
        return origins, steps

    @cached_property
    def discrete(self) -> list[int]:
        return sorted({*self.integers, *self.two_valued})

    def on_grid(self, point: Floats) -> Floats:
        """In coordinates in which the discrete variables take whole values."""
        return (point - self._grid[0]) / self._grid[1]

    def around(self, point: Floats, axis: int) -> tuple[float, float]:
        """The values next below and above that a discrete variable can take."""
        origin, step = (part[axis] for part in self._grid)
        below = origin + step * np.floor((point[axis] - origin) / step)
        return below, below + step

    def is_rounded(self, point: Floats) -> bool:
        return bool(np.abs(point - self.rounded(point)).max(initial=0) < FRACTIONAL)

    def rounded(self, point: Floats) -> Floats:
        """With each discrete variable at the nearest value that it can take."""
        point, low, high = point.copy(), self.low, self.high
        if axes := list(self.two_valued):
            is_low = 2 * point[axes] < low[axes] + high[axes]
            point[axes] = np.where(is_low, low[axes], high[axes])
        if axes := self.integers:
            point[axes] = np.clip(point[axes].round(), np.ceil(low[axes]), np.floor(high[axes]))
        return point

    def violation(self, point: Floats) -> float:
        return float(self.violations(point).max(initial=0))

    def violations(self, point: Floats) -> Floats:
        """By how much each row is broken, as a share of its terms' size."""
        values = self.system.values(point)
        broken = np.where(self.is_equality, np.abs(values), -values) * ~self.is_unequal
        sizes = self.system.magnitudes(np.maximum(np.abs(point), self.scales(point) / 100))
        return np.asarray(broken / (sizes + np.finfo(float).tiny))
