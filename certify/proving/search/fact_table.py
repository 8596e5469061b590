"""A problem's polynomials, and their float coefficients in any cell's coordinates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from certify.kernel.claims import Polynomial, text_of
from certify.proving.search.points.system import padded, to_float
from certify.proving.search.solvers.lp import Floats
from certify.proving.search.terms import Monomial, divisor_count, divisors, terms_of

ROUNDING_ERROR = 2e-15
"""Of a coefficient, as a share of the sizes of the terms that add up to it: ten roundings."""


@dataclass(frozen=True)
class LocalCoefficients:
    """Each polynomial is `units` times its `values`, which lie end to end, give or take `noise`."""

    values: Floats
    units: Floats
    noise: Floats


def _paired(facts: Sequence[Polynomial]) -> tuple[list[Polynomial], list[tuple[Polynomial, ...]]]:
    """The facts whose opposite is none, and the pairs that amount to an equality."""
    single: dict[str, Polynomial] = {}
    pairs: list[tuple[Polynomial, ...]] = []
    for fact in facts:
        if (opposite := single.pop(text_of(-fact), None)) is None:
            single[text_of(fact)] = fact
        else:
            pairs.append((opposite, fact))
    return list(single.values()), pairs


class FactTable:
    """The factors of a product are numbered: each axis's two sides, the facts, the equalities.

    The last number, `cutoff`, is for level - objective, a fact wherever the bound is in doubt.
    """

    def __init__(
        self,
        objective: Polynomial,
        facts: Sequence[Polynomial],
        equalities: Sequence[Polynomial],
        keeps_origin: bool = False,
        extras: Sequence[Monomial] = (),
    ) -> None:
        self._keeps_origin = keeps_origin
        self.objective, self.size = objective, objective.context().nvars()
        facts, self.opposites = _paired(facts)
        pinned = [fact for fact, _ in self.opposites]
        self.polynomials: Sequence[Polynomial] = [*facts, *pinned, *equalities]
        self.terms = [*map(terms_of, self.polynomials), terms_of(-objective)]
        self.first = 2 * self.size
        self.equalities = range(self.first + len(facts), self.first + len(self.polynomials))
        self.cutoff = self.equalities.stop
        self.monomials = list({m: None for terms in (*self.terms, extras) for m in terms})
        self.degree = max(map(len, self.monomials), default=0)
        self.entries = sum(divisor_count(m) for terms in self.terms for m in terms)

    def _divisors(self, monomial: Monomial) -> Sequence[tuple[Monomial, int, Monomial]]:
        """In frames that keep the origin, a monomial brings no others."""
        return [(monomial, 1, ())] if self._keeps_origin else divisors(monomial)

    @cached_property
    def supports(self) -> list[list[Monomial]]:
        """The monomials that each polynomial may have in any cell, the constant first."""
        return [
            list(
                {(): None}
                | {part[0]: None for monomial in terms for part in self._divisors(monomial)}
            )
            for terms in self.terms
        ]

    @cached_property
    def _plan(self) -> tuple[np.ndarray, ...]:
        slots, weights, rests, starts = [], [], [], [0]
        for terms, support in zip(self.terms, self.supports, strict=True):
            places = {monomial: place for place, monomial in enumerate(support, starts[-1])}
            starts.append(starts[-1] + len(support))
            for monomial, coefficient in terms.items():
                value = to_float(coefficient)
                for divisor, count, rest in self._divisors(monomial):
                    slots.append(places[divisor])
                    weights.append(value * count)
                    rests.append(rest)
        monomials = padded([m for support in self.supports for m in support], self.size)
        owners = np.repeat(np.arange(len(self.terms)), np.diff(starts))
        arrays = np.array(slots, np.int64), np.array(weights), padded(rests, self.size)
        return *arrays, monomials, np.array(starts[:-1]), owners

    def local(self, origin: Floats, steps: Floats, level: float | None) -> LocalCoefficients:
        """For x = origin + steps·u. With no `level`, the last polynomial is minus the objective."""
        slots, weights, rests, monomials, starts, owners = self._plan
        terms = weights * np.multiply.reduce(np.append(origin, 1.0)[rests])
        scales = np.multiply.reduce(np.append(steps, 1.0)[monomials])
        values = np.bincount(slots, terms, len(scales)) * scales
        sizes = np.add.reduceat(np.bincount(slots, np.abs(terms), len(scales)) * scales, starts)
        if level is not None:
            values[starts[-1]] += level
        varying = np.abs(values)
        varying[starts] = 0
        slopes = np.maximum.reduceat(varying, starts)
        # A constant has no slopes to be scaled by, and must not be scaled by its rounding error.
        units = np.maximum(np.where(slopes, slopes, np.abs(values[starts])), sizes * 1e-9 + 1e-200)
        return LocalCoefficients(values / units[owners], units, sizes * ROUNDING_ERROR / units)
