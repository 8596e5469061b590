"""Term sparsity (Wang, Magron and Lasserre, 2021): many small Gram matrices in place of one.

Two monomials share a block only if their product is in the problem, or is a square, or if that
makes the graph chordal. The problem is sparse only as seen from the origin, so no cell is split.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations_with_replacement

from certify.proving.proof.building import Product
from certify.proving.search.cell import Cell, Frame
from certify.proving.search.fact_table import FactTable
from certify.proving.search.lifted.bases import Ansatz, SquareBlock, cliques_of, graded
from certify.proving.search.rationals import ZERO
from certify.proving.search.terms import Monomial, divisors, product_of_monomials


class TermSparseAnsatz(Ansatz):
    """With `depth`, the problem's monomials count with up to so many variables left out."""

    is_movable = is_quadratic = False

    def __init__(self, table: FactTable, cell: Cell, depth: int) -> None:
        self._from_zero = {axis for axis, side in enumerate(cell.lows) if not side.value}
        order, axes = (table.degree + 1) // 2, range(table.size)
        basis = _halves_and_means(table.monomials, table.size, order)
        wanted = {a for m in table.monomials for a, _, rest in divisors(m) if len(rest) <= depth}
        wanted |= {product_of_monomials(m, m) for m in basis}
        wanted |= {(axis,) * k for axis in axes for k in range(2 * order)}
        wanted |= set(combinations_with_replacement(axes, 2))
        places = {monomial: place for place, monomial in enumerate(basis[1:])}
        halves = ((a, b) for m in wanted for a, _, b in divisors(m) if a < b)
        edges = [(places[a], places[b]) for a, b in halves if a in places and b in places]
        cliques = cliques_of(edges, len(places))
        self.table = FactTable(table.objective, table.polynomials, [], keeps_origin=True)
        self.bases = [[(), *(basis[1 + place] for place in clique)] for clique in cliques]
        pairs = (pair for own in self.bases for pair in combinations_with_replacement(own, 2))
        self.closed = {product_of_monomials(*pair) for pair in pairs}
        self._basis, self._depth = basis, depth

    def frame(self, cell: Cell) -> Frame:
        reaches = [max(-a.value, b.value) for a, b in zip(cell.lows, cell.highs, strict=True)]
        return Frame(cell.ring, [ZERO] * len(reaches), reaches)

    @cached_property
    def sides(self) -> list[list[Monomial]]:
        """A side at zero has no constant, so that its products stay among the monomials."""
        return [
            [(k // 2,)] if k % 2 == 0 and k // 2 in self._from_zero else [(), (k // 2,)]
            for k in range(self.table.first)
        ]

    @cached_property
    def blocks(self) -> list[SquareBlock]:
        table, blocks = self.table, [SquareBlock((), basis) for basis in self.bases]
        for axis in range(table.size):
            low, high = self.sides[2 * axis : 2 * axis + 2]
            facts: dict[Product, list[Monomial]] = {}
            facts |= {(2 * axis, 2 * axis + 1): [a + b for a in low for b in high]}
            if self._depth or axis in self._from_zero:  # at other times these gain little
                facts |= {(2 * axis,): low, (2 * axis + 1,): high}
            for multiplier, support in facts.items():
                blocks += [SquareBlock(multiplier, own) for own in self._covering(support)]
        for factor, support in zip(range(table.first, table.cutoff), table.supports, strict=False):
            blocks += [SquareBlock((factor,), own) for own in self._covering(support)]
        return blocks

    def _covering(self, support: Sequence[Monomial]) -> Iterator[list[Monomial]]:
        """Greedy cliques that hold each monomial whose square a fact with these terms can take."""

        def fits(a: Monomial, b: Monomial) -> bool:
            return all(tuple(sorted(a + b + term)) in self.closed for term in support)

        usable, covered = [m for m in self._basis if fits(m, m)], set[Monomial]()
        for first in usable:
            if first not in covered:
                clique = [first]
                for m in sorted(usable, key=covered.__contains__):
                    if m != first and all(fits(m, other) for other in clique):
                        clique.append(m)
                covered.update(clique)
                yield sorted(clique, key=graded)

    @cached_property
    def products(self) -> list[Product]:
        positive = (m for m in sorted(self.closed) if m and self._from_zero.issuperset(m))
        stated = [(factor,) for factor in range(self.table.cutoff)]
        return stated + [tuple([2 * axis for axis in m]) for m in positive if len(m) > 1]


def _halves_and_means(monomials: Sequence[Monomial], size: int, order: int) -> list[Monomial]:
    """The halves of each monomial; then for each m, a pair in fewer variables whose mean it is.

    So the inequality of the means leads from any monomial to the powers of single variables.
    """
    basis = {(), *((axis,) * k for axis in range(size) for k in range(1, order + 1))}
    basis |= {a for m in monomials for a, _, b in divisors(m) if abs(len(a) - len(b)) <= 1}
    pending = sorted(basis)
    while pending:
        if len(set(monomial := pending.pop())) > 1:
            square = product_of_monomials(monomial, monomial)
            halves = [(a, b) for a, _, b in divisors(square) if len(a) == len(b) and a < b]
            pair = min(halves, key=lambda ab: (sum(len(set(m)) for m in ab), len(set(ab) - basis)))
            pending += sorted(set(pair) - basis)
            basis.update(pair)
    return sorted(basis, key=graded)
