"""Cells whose bound is their least Bernstein coefficient, split by de Casteljau's rule.

Floats choose the splits, and carry a bound on their own error. Only a cell that is asked for its
proof, or for more digits, gets exact coefficients, which come down from its ancestors.
"""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from math import prod
from typing import Self

import numpy as np
from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.kernel.proofs import Identity, Proof
from certify.proving.search.bernstein.basis import Move
from certify.proving.search.bernstein.simplices import SimplexProduct
from certify.proving.search.rationals import EPSILON, ONE, ZERO, magnitude, over_one_denominator
from certify.proving.search.solvers.descent import clipped
from certify.proving.search.solvers.lp import Floats
from certify.proving.search.tree import Branches, Join, Node, splitting
from certify.support.exact import to_fmpq

FINISHING_RATE = 0.5
"""Of `SECONDS_PER_TERM`: FLINT expands and checks a cell's terms all together."""

_KEPT_EXPANSIONS = 64  # the path from the root to a leaf, which is seldom longer
_LONG_BITS = 10_000  # dividing by a longer number takes a slow gcd, unless it is a power of two

Expansions = Callable[["BernsteinCell"], Polynomial]


def expansions_of(objective: Polynomial, product: SimplexProduct) -> Expansions:
    """A function that writes the objective in a cell's facts."""
    homogeneous = cache(partial(product.homogeneous, objective))

    @lru_cache(_KEPT_EXPANSIONS)
    def expansion(cell: BernsteinCell) -> Polynomial:
        if cell.origin is None:
            return cell.product.in_facts(homogeneous())
        parent, axis, move = cell.origin
        return parent.product.in_part(expansion(parent), axis, move)

    return expansion


class BernsteinCell(Node):
    """The coefficients are offset + unit·heights, with each height off by at most `error`."""

    heights: Floats
    offset, unit, error = ZERO, ONE, 0.0
    origin: tuple["BernsteinCell", int, Move] | None = None

    def __init__(self, product: SimplexProduct, expansion: Expansions) -> None:
        self.product, self.expansion = product, expansion
        self.terms = prod(basis.size for basis in product.bases)

    def load(self) -> None:
        """Takes the heights afresh from the exact coefficients, scaled to [0, 1]."""
        exact = self.product.coefficients(self.expansion(self))
        whole, denominator = over_one_denominator(exact)
        self.lower = self.offset = fmpq(least := min(whole), denominator)
        if (unit := fmpq(max(whole) - least, denominator) or ONE).height_bits() > _LONG_BITS:
            unit = fmpq(2) ** (magnitude(unit) + 1)
        above, below = int(unit.q), int(unit.p) * denominator
        self.heights = np.array([(k - least) * above / below for k in whole])
        self.unit, self.error = unit, 0.0

    def value_at(self, height: float) -> fmpq:
        return self.offset + self.unit * to_fmpq(height)

    def height_of(self, value: fmpq) -> float:
        return clipped((value - self.offset) / self.unit)

    def branch(self, cutoff: fmpq) -> Branches | None:
        chosen = self.best_split(self.heights - self.height_of(cutoff))
        return None if chosen is None else self.split(*chosen)

    def best_split(self, margins: Floats) -> tuple[int, Move] | None:
        """Tries every edge, and picks the one whose halves fall least short, in squares."""
        best, least = None, np.inf
        margins = margins / max(-margins.min(), EPSILON**8)  # or the squares could underflow
        for axis, basis in enumerate(self.product.bases):
            lines = margins.reshape(basis.size, -1)
            margins = lines.T
            if basis.degree > 1:
                shortfalls = np.minimum(basis.halves @ lines, 0).reshape(len(basis.edges), -1)
                if (cost := min(costs := np.vecdot(shortfalls, shortfalls).tolist())) < least:
                    best, least = (axis, basis.edges[costs.index(cost)]), cost
        return best

    def split(self, axis: int, move: Move) -> tuple[Join, Self, Self]:
        first, second = self._part(axis, move), self._part(axis, move.complement)
        return splitting(first.product.simplices[axis].facts[move.kept]), first, second

    def _part(self, axis: int, move: Move) -> Self:
        bases, part = self.product.bases, object.__new__(type(self))
        vars(part).update(vars(self))  # several times as quick as `copy`
        part.product, part.origin = self.product.part(axis, move), (self, axis, move)
        lines = self.heights.reshape(prod([b.size for b in bases[:axis]]), bases[axis].size, -1)
        part.heights = (bases[axis].de_casteljau(move) @ lines).ravel()
        # Each new height is a mean of degree + 1 old ones, by weights that took as many steps.
        part.error = self.error + 4 * (bases[axis].degree + 1) * EPSILON
        part.lower = part.value_at(part.heights.min() - part.error)
        return part

    def proof(self, bound: fmpq) -> Proof:
        terms = self.expansion(self)
        return Identity(self.product.facts, terms - self.product.one * bound if bound else terms)
