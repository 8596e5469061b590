"""Which squares a semidefinite relaxation may use: a basis for each clique, and for each fact."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from itertools import combinations, combinations_with_replacement
from math import comb
from operator import and_

import numpy as np

from certify.proving.proof.building import Product
from certify.proving.search.cell import Cell, Frame
from certify.proving.search.fact_table import FactTable
from certify.proving.search.lifted.products import (
    Multipliers,
    all_products,
    closure,
    maximal,
    side_products,
)
from certify.proving.search.points.equations import pivots_of
from certify.proving.search.points.system import to_float
from certify.proving.search.terms import (
    Monomial,
    degree_of,
    divisors,
    product_of_monomials,
    variables_in,
)

MOST_ENTRIES = 500_000
"""Of a table for which squares are sought."""
_SMALL = 250  # monomials: so few are solved for quickly, whatever their structure
_NEARLY_DENSE = 0.6  # of the monomials: one block then costs less than many that overlap
_MOST_PRODUCTS = 12_000


@dataclass(frozen=True)
class SquareBlock:
    """The product `multiplier`, times any sum of squares of polynomials in these monomials."""

    multiplier: Product
    basis: Sequence[Monomial]


def cliques_of(groups: Iterable[Iterable[int]], size: int) -> list[list[int]]:
    """The maximal cliques of a chordal graph that joins each group, by least-degree elimination."""
    joined = [{axis} for axis in range(size)]
    for group in map(set, groups):
        for axis in group:
            joined[axis] |= group
    counts = np.array(list(map(len, joined)))
    cliques: list[list[int]] = []
    holding = [0] * size  # for each axis, a bit for each clique that holds it
    for _ in range(size):
        clique = joined[axis := int(counts.argmin())].copy()
        if not reduce(and_, map(holding.__getitem__, clique)):
            for member in clique:
                holding[member] |= 1 << len(cliques)
                joined[member] |= clique
            cliques.append(sorted(clique))
        for member in clique:
            joined[member].remove(axis)
            counts[member] = len(joined[member])
        counts[axis] = 2 * size
    return cliques


@lru_cache(maxsize=1)  # each order asks in turn
def _cliques_of_monomials(table: FactTable) -> list[list[int]]:
    return cliques_of([set(m) for m in table.monomials if len(m) > 1], table.size)


def cliques_for(table: FactTable, order: int) -> list[list[int]]:
    """Variables that share a monomial; and those that share a constraint, if that adds little."""
    products = [set(monomial) for monomial in table.monomials if len(monomial) > 1]
    curved = set().union(*products)
    if comb(table.size + 2 * order, table.size) <= _SMALL / 2:
        return [list(range(table.size))]
    pairs = sum([len(m) == 2 and m[0] != m[1] for m in table.monomials])
    is_complete = pairs == comb(len(curved), 2)
    if is_complete or comb(len(curved) + 2 * order, 2 * order) <= _SMALL / 2:
        return [sorted(curved)]
    stated = [curved.intersection(variables_in(terms)) for terms in table.terms[:-1]]
    apart = [c for c in _cliques_of_monomials(table) if c[0] in curved]
    if monomial_count(apart, order) > _NEARLY_DENSE * comb(len(curved) + 2 * order, 2 * order):
        return [sorted(curved)]
    limit = max(_SMALL, 1.5 * monomial_count(apart, order))
    stated = [
        axes for axes in stated if len(axes) > 1 and comb(len(axes) + 2 * order, len(axes)) <= limit
    ]
    joined = (
        [c for c in cliques_of([*products, *stated], table.size) if c[0] in curved]
        if stated
        else apart
    )
    return joined if monomial_count(joined, order) <= limit else apart


def monomial_count(cliques: Sequence[Sequence[int]], order: int) -> int:
    """The cliques come in the order of elimination, so each meets the later ones in one subset."""
    seen, count = set[int](), 1
    for clique in reversed(cliques):
        shared = len(seen.intersection(clique))
        count += comb(len(clique) + 2 * order, 2 * order) - comb(shared + 2 * order, 2 * order)
        seen.update(clique)
    return count


def full_bases(cliques: Sequence[Sequence[int]], order: int) -> list[list[Monomial]]:
    """Lasserre's, on each clique (Waki, Kim, Kojima and Muramatsu, 2006)."""
    return [all_products(sorted(clique), order) for clique in cliques]


def lean_bases(table: FactTable, cliques: Sequence[Sequence[int]]) -> list[list[Monomial]]:
    """Few more monomials than it takes for each of the problem's to be a product of two."""
    chosen = closure([m[::2] for m in table.monomials if len(set(m)) == 1], table.size)
    for monomial in sorted(table.monomials, key=len, reverse=True):
        halves = [(a, b) for a, _, b in divisors(monomial) if len(a) >= len(b)]
        if not any(a in chosen and b in chosen for a, b in halves):
            pair = min(halves, key=lambda ab: (len(ab[0]), sum(m not in chosen for m in ab)))
            chosen.update(part for m in pair for part, _, _ in divisors(m))
    starting = defaultdict(list)
    for monomial in chosen - {()}:
        starting[monomial[0]].append(monomial)
    return [
        sorted([(), *(m for i in axes for m in starting[i] if axes.issuperset(m))], key=graded)
        for axes in map(set, cliques)
    ]


def graded(monomial: Monomial) -> tuple[int, Monomial]:
    return len(monomial), monomial


class Ansatz:
    """objective - γ = Σ multiplier · squares + Σ weight · product + Σ polynomial · equality."""

    is_movable = True
    """Whether it suits any cell, and so the parts of a split."""

    def __init__(self, table: FactTable, bases: Sequence[Sequence[Monomial]]) -> None:
        self.table, self.bases = table, bases
        pairs = (pair for basis in bases for pair in combinations_with_replacement(basis, 2))
        squares = {product_of_monomials(*pair) for pair in pairs}
        self.closed = squares | closure(
            [m for m in table.monomials if m not in squares], table.size
        )
        self.is_quadratic = all(len(basis[-1]) <= 1 for basis in bases)
        self._multipliers = Multipliers(table, self.closed)
        self._homes = defaultdict(list)
        for basis in bases:
            for monomial in basis:
                if len(monomial) == 1:
                    self._homes[monomial[0]].append(basis)

    def frame(self, cell: Cell) -> Frame:
        """Its monomials are in these coordinates, none of which passes 1 in size."""
        return cell.centred

    @cached_property
    def sides(self) -> list[list[Monomial]]:
        """The monomials of each."""
        return [[(), (k // 2,)] for k in range(self.table.first)]

    @cached_property
    def blocks(self) -> list[SquareBlock]:
        table = self.table
        blocks = [SquareBlock((), self._standard(basis)) for basis in self.bases]
        if self.is_quadratic:
            return blocks
        facts = self._box_facts()
        for factor in range(table.first, table.equalities.start):
            facts.append(((factor,), maximal(table.supports[factor - table.first])))
        for multiplier, tops in facts:
            homes = self._homes[tops[0][0]] if tops[0] else []
            bases = [self._within(basis, tops) for basis in homes]
            if len(basis := max(bases, key=len, default=[])) > 1:
                blocks.append(SquareBlock(multiplier, self._standard(basis)))
        return blocks

    def _box_facts(self) -> list[tuple[Product, list[Monomial]]]:
        """Those that multiply squares, each with its leading monomials."""
        return [((2 * i, 2 * i + 1), [(i, i)]) for i in range(self.table.size)]

    def _standard(self, basis: Sequence[Monomial]) -> Sequence[Monomial]:
        """Without the monomials that the equalities express by others, which leave no interior."""
        table, places, rows = self.table, {m: place for place, m in enumerate(basis)}, []
        for terms in table.terms[table.equalities.start - table.first : -1]:
            for m in basis if all(monomial in places for monomial in terms) else ():
                columns = [places.get(product_of_monomials(m, own), -1) for own in terms]
                if -1 not in columns:
                    rows.append(np.zeros(len(basis)))
                    rows[-1][columns] = list(map(to_float, terms.values()))
        if not rows:
            return basis
        preferences = np.array([1e6 ** len(m) * bool(m) for m in basis])
        dropped = {column for _, column in pivots_of(np.array(rows), preferences)} - {0}
        return [m for place, m in enumerate(basis) if place not in dropped]

    def _within(self, basis: Sequence[Monomial], tops: Sequence[Monomial]) -> list[Monomial]:
        kept: list[Monomial] = []
        for m in basis:
            if all(
                tuple(sorted(m + other + top)) in self.closed
                for other in (m, *kept)
                for top in tops
            ):
                kept.append(m)
        return kept

    @cached_property
    def products(self) -> list[Product]:
        table = self.table
        products: list[Product] = [(factor,) for factor in range(table.cutoff)]
        products += [(2 * i, 2 * i + 1) for i in range(table.size) if (i, i) in self.closed]
        if not self.is_quadratic:
            for factor in table.equalities:
                monomials = sorted(self._multipliers.of(factor) - {()})
                products += [(*(2 * axis for axis in m), factor) for m in monomials]
            return products
        tops = [m for m in maximal(self.closed) if len(set(m)) > 1]
        products += [product for m in tops for product in side_products(m)]
        products += self._multipliers.products()
        return products + list(self._pairs_of_cuts())[: max(_MOST_PRODUCTS - len(products), 0)]

    def _pairs_of_cuts(self) -> Iterator[Product]:
        table = self.table
        cuts = [
            (factor, set(variables_in(terms)), {m[0] for m in self._multipliers.of(factor) if m})
            for factor, terms in zip(
                range(table.first, table.equalities.start), table.terms, strict=False
            )
            if degree_of(terms) == 1
        ]
        return ((a, b) for (a, _, reach), (b, axes, _) in combinations(cuts, 2) if axes <= reach)


class OddAnsatz(Ansatz):
    """Of degree 2·order + 1, which each side times squares reaches with far fewer monomials."""

    def __init__(self, table: FactTable, order: int) -> None:
        super().__init__(table, [all_products(range(table.size), order)])
        self.closed.update(all_products(range(table.size), 2 * order + 1))
        self.is_quadratic, self._multipliers = False, Multipliers(table, self.closed)

    def _box_facts(self) -> list[tuple[Product, list[Monomial]]]:
        return [((k,), [(k // 2,)]) for k in range(self.table.first)]
