"""Sums of squares with no box, where no side can pay for what rounding leaves over.

So the program holds back a margin on the square of each monomial of its bases, and that pays:
r·a·b + |r|/2·(a² + b²) = |r|/2·(a ± b)².
"""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import combinations
from math import comb, prod

from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.kernel.proofs import Square
from certify.proving.proof.building import Product
from certify.proving.search.cell import Cell, Frame
from certify.proving.search.fact_table import FactTable
from certify.proving.search.lifted.bases import (
    MOST_ENTRIES,
    Ansatz,
    cliques_for,
    full_bases,
    lean_bases,
)
from certify.proving.search.lifted.exact import Draft
from certify.proving.search.lifted.products import closure
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import ZERO
from certify.proving.search.terms import Monomial, product_of_monomials, shifted

Bases = Sequence[Sequence[Monomial]]

_MOST_PAIRS = 500_000  # of monomials that share a block


def bases_for(problem: Minimization) -> list[Bases]:
    """Those that could give a bound, the smaller first."""
    table, order = problem.table, problem.table.degree // 2
    if table.degree % 2 or order < 1 + problem.is_polyhedral or table.entries > MOST_ENTRIES:
        return []
    cliques = cliques_for(table, order)
    if not cliques or sum(comb(len(c) + order, order) ** 2 for c in cliques) > _MOST_PAIRS:
        return []
    lean = _pruned(lean_bases(table, cliques), table)
    full = _pruned(full_bases(cliques, order), table)
    return [bases for bases in ([full] if lean == full else [lean, full]) if bases]


def _pruned(bases: Bases, table: FactTable) -> Bases | None:
    """Without the monomials whose squares nothing could match, which leave no room for a margin.

    None if some monomial of the problem is then no product of two.
    """
    support = closure(table.monomials, 0)
    while True:
        mixed = _pairs_by_product(bases).keys()
        useless = {
            m
            for m in set[Monomial]().union(*bases)
            if (square := product_of_monomials(m, m)) not in support and square not in mixed
        }
        if not useless:
            squares = {product_of_monomials(m, m) for basis in bases for m in basis}
            return bases if support <= squares.union(mixed) else None
        bases = [[m for m in basis if m not in useless] for basis in bases]


def _pairs_by_product(bases: Bases) -> dict[Monomial, tuple[Monomial, Monomial]]:
    pairs = (pair for basis in bases for pair in combinations(basis, 2))
    return {product_of_monomials(*pair): pair for pair in pairs}


class UnboundedAnsatz(Ansatz):
    """Of a cell's sides it takes as facts only the problem's own."""

    is_movable = False

    def __init__(self, problem: Minimization, bases: Bases, frame: Frame) -> None:
        super().__init__(problem.table, bases)
        self.is_quadratic, self._frame = False, frame
        self._stated = {2 * i for i in problem.lows} | {2 * i + 1 for i in problem.highs}
        monomials = sorted(set[Monomial]().union(*bases) - {()})
        self.roots = {product_of_monomials(m, m): m for m in monomials}

    def frame(self, cell: Cell) -> Frame:
        return self._frame

    def _box_facts(self) -> list[tuple[Product, list[Monomial]]]:
        ends = [sorted(self._stated & {2 * i, 2 * i + 1}) for i in range(self.table.size)]
        return [(tuple(own), [(axis,) * len(own)]) for axis, own in enumerate(ends) if own]

    @cached_property
    def products(self) -> list[Product]:
        first, equalities = self.table.first, self.table.equalities
        return [
            product
            for product in super().products
            if product[-1] in equalities or all(k >= first or k in self._stated for k in product)
        ]

    def completed(self, draft: Draft) -> fmpq | None:
        """Adds squares until the sum is objective - γ, and returns γ; if the margins suffice."""
        ring, origin, steps = self._frame.ring, self._frame.origin, self._frame.steps

        @cache
        def value_of(m: Monomial) -> Polynomial:
            return prod([self._frame.coordinates[i] for i in m], start=ring.constant(1))

        pairs, margins = _pairs_by_product(self.bases), dict[Monomial, fmpq]()
        rest, squares = draft.remainder(self.table.objective), []
        for monomial, c in shifted(rest, dict(enumerate(origin))).items():
            weight = prod([steps[i] for i in monomial], start=c)
            if not monomial or monomial in self.roots:
                root = self.roots.get(monomial, ())
                margins[root] = margins.get(root, ZERO) + weight
            elif weight:
                a, b = pairs[monomial]
                base = value_of(a) + value_of(b) if weight > 0 else value_of(a) - value_of(b)
                squares.append((half := abs(weight) / 2, Square(base)))
                margins[a], margins[b] = margins.get(a, ZERO) - half, margins.get(b, ZERO) - half
        constant = margins.pop((), ZERO)
        if min(margins.values(), default=ZERO) < 0:
            return None
        for weight, square in [*squares, *((w, Square(value_of(m))) for m, w in margins.items())]:
            draft.add(weight, (draft.numbered(square),))
        return constant
