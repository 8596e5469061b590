"""From float weights to an exact identity. What rounding leaves over is paid for by the sides."""

from collections import defaultdict
from functools import lru_cache
from math import prod

import numpy as np
from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.kernel.limits import MAX_NAMES, total
from certify.kernel.proofs import Lemma, Multiple, Proof, Square
from certify.proving.proof.building import Factor, Product, identity_of, sum_of, with_lemmas
from certify.proving.search.absorption import absorb
from certify.proving.search.cell import Cell
from certify.proving.search.fact_table import FactTable
from certify.proving.search.rationals import ONE, ZERO
from certify.proving.search.solvers.lp import Floats
from certify.proving.search.terms import Terms, terms_of

_TERMS_PER_LEMMA = 250
"""An identity with more factors than a file may name goes in pieces."""
_MOST_SQUARES = 2000
"""So does one with more squares than this, since the kernel holds them all at once."""


@lru_cache(maxsize=1024)
def _power_of_ten(exponent: int) -> fmpq:
    return fmpq(10) ** exponent


def decimals(numbers: Floats, errors: Floats | float) -> list[fmpq]:
    """Short decimals, each within its error of its number."""
    finest = np.maximum(errors, np.abs(numbers) * 1e-17 + 1e-290)
    exponents = np.floor(np.log10(2 * finest))
    digits = np.rint(numbers / 10.0**exponents).astype(np.int64).tolist()
    units = map(_power_of_ten, exponents.astype(np.int64).tolist())
    return [unit * k for unit, k in zip(units, digits, strict=True)]


class RoundingFailed(Exception):
    """The margin for the errors of floats was too small, so a bound cannot be proved after all."""


class Draft:
    """An identity on a cell, gathered term by term. Factors are numbered as in the table."""

    def __init__(self, table: FactTable, cell: Cell, cutoff_fact: Polynomial | None = None) -> None:
        self._table, self._cell = table, cell
        last = cell.ring.constant(0) if cutoff_fact is None else cutoff_fact
        self.factors: list[Factor] = [*(side.fact for side in cell.sides), *table.polynomials, last]
        self.weights: dict[Product, fmpq] = {}
        self._times: dict[int, list[Polynomial]] = defaultdict(list)
        self._lemmas: list[Lemma] = []
        self._in_lemmas: list[Product] = []

    def numbered(self, factor: Factor) -> int:
        self.factors.append(factor)
        return len(self.factors) - 1

    def add(self, weight: fmpq, product: Product) -> None:
        """An equality must be the last factor, after sides only, and may have any weight."""
        if product and product[-1] in self._table.equalities:
            facts = (self._cell.sides[index].fact for index in product[:-1])
            self.add_multiple(product[-1], prod(facts, start=self._cell.ring.constant(weight)))
        elif weight:
            known = self.weights.get(product)
            self.weights[product] = weight if known is None else known + weight

    def add_multiple(self, equality: int, times: Polynomial) -> None:
        self._times[equality].append(times)

    def completed(self, goal: Polynomial) -> fmpq:
        """Adds products of sides until the sum is goal - γ, and returns γ."""
        absorbed = absorb(self.remainder(goal), dict(enumerate(self._cell.sides)))
        assert absorbed is not None
        lower, mending = absorbed
        for product, weight in mending.items():
            self.add(weight, product)
        return lower

    @property
    def used(self) -> set[int]:
        return {index for product in (*self._in_lemmas, *self.weights) for index in product}

    @property
    def terms(self) -> int:
        return len(self._in_lemmas) + len(self.weights)

    def remainder(self, goal: Polynomial) -> Terms:
        """What the terms so far leave of the goal. No multiple may be added after this."""
        ring, first = self._cell.ring, self._table.first
        self._multiples = []
        for index, parts in self._times.items():
            times, place = total(parts, ring), index - self._table.equalities.start
            if place >= len(self._table.opposites):
                self._multiples.append(Multiple(self._table.polynomials[index - first], times))
            elif times:  # 4q = (q + 1)² - (q - 1)²
                for fact, shift in zip(self._table.opposites[place], (1, -1), strict=True):
                    self.weights[self.numbered(fact), self.numbered(Square(times + shift))] = (
                        ONE / 4
                    )
        if len(self.factors) > self._table.cutoff + _MOST_SQUARES:
            self._move_to_lemmas()
        parts = [m.equality * m.times for m in self._multiples]
        return terms_of(goal - total([*parts, sum_of(self.factors, self.weights, ring)], ring))

    def proof(self, spare: fmpq) -> Proof:
        """Of goal - γ + spare, once it is completed."""
        if len(set[int]().union(*self.weights)) > MAX_NAMES:
            self._move_to_lemmas()
        weights = self.weights | {(): self.weights.get((), ZERO) + spare}
        return with_lemmas(self._lemmas, identity_of(self.factors, weights, self._multiples))

    def _move_to_lemmas(self) -> None:
        """The terms so far, in pieces. Each piece's sum is then one factor."""
        weights, products, self.weights = self.weights, sorted(self.weights), {}
        self._in_lemmas += products
        for start in range(0, len(products), _TERMS_PER_LEMMA):
            piece = {p: weights[p] for p in products[start : start + _TERMS_PER_LEMMA]}
            value = sum_of(self.factors, piece, self._cell.ring)
            self._lemmas.append(Lemma(value, identity_of(self.factors, piece)))
            self.add(ONE, (self.numbered(value),))
