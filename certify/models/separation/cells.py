"""The Bernstein cells of a model's blocks, in one tree, under an observable that may change."""

from functools import cache

import numpy as np
from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.kernel.proofs import Proof
from certify.models.separation.layout import ModelBlock, Sites
from certify.proving.search.bernstein.basis import Basis, basis, outer, transform
from certify.proving.search.bernstein.simplices import Simplex, SimplexProduct
from certify.proving.search.bernstein.subdivision import (
    FINISHING_RATE,
    BernsteinCell,
    Expansions,
    expansions_of,
)
from certify.proving.search.budget import Budget
from certify.proving.search.solvers.lp import Floats, Integers
from certify.proving.search.tree import SECONDS_PER_TERM, Branches, Tree
from certify.support.exact import to_fmpq


def affordable_terms(budget: Budget) -> float:
    return min(
        budget.terms, budget.remaining() / budget.to_finish(SECONDS_PER_TERM * FINISHING_RATE)
    )


class _MeanCell(BernsteinCell):
    """The tree minimises, so its heights are those of minus the mean."""

    def __init__(self, cells: "BlockCells", piece: int, product: SimplexProduct) -> None:
        super().__init__(product, lambda cell: cells.expansion(cell))
        self.cells, self.piece, self.lower = cells, piece, self.offset

    def branch(self, cutoff: fmpq) -> Branches | None:
        self.cells.attained = max(self.cells.attained, -self.heights[self.cells.at_corner].min())
        return super().branch(cutoff)


class BlockCells:
    """One block's leaves, stacked so that a new observable costs one product of arrays."""

    expansion: Expansions
    """Only the final proof has an exact goal."""

    def __init__(self, block: ModelBlock) -> None:
        self.block, self.attained = block, -np.inf
        self.at_corner = outer([b.at_corner[None].astype(float) for b in block.bases], 1)[0] > 0
        self._from_root = cache(self._from_root_afresh)
        self.stack([_MeanCell(self, *pair) for pair in enumerate(block.pieces)])

    def _from_root_afresh(self, simplex: Simplex, each: Basis) -> Floats:
        """The matrix from a piece's coefficients to those on this part of it."""
        if simplex.origin is None:
            return np.eye(each.size)
        whole, move = simplex.origin
        return each.de_casteljau(move) @ self._from_root(whole, each)

    def stack(self, leaves: list[_MeanCell]) -> None:
        self.leaves, self._pieces = leaves, np.array([leaf.piece for leaf in leaves])
        self._maps = [
            np.array([self._from_root(leaf.product.simplices[axis], each) for leaf in leaves])
            for axis, each in enumerate(self.block.bases)
        ]

    def observe(self, totals: Floats) -> None:
        whole = self.block.tensors(totals)
        self.largest_coefficient = float(np.abs(whole).max())
        self.tensors = transform(whole[self._pieces], self._maps)
        self.tops = self.tensors.max(axis=1)

    def highest_corners(self, count: int) -> Sites:
        """The best corner in each of the best leaves."""
        values = self.tensors[:, self.at_corner]
        leaves = np.argsort(-values.max(axis=1))[:count]
        entries = self._entries(np.flatnonzero(self.at_corner)[values[leaves].argmax(axis=1)])
        shares = []
        for axis, (each, entry) in enumerate(zip(self.block.bases, entries, strict=True)):
            simplices = (self.leaves[leaf].product.simplices[axis] for leaf in leaves)
            corners = np.array([self._from_root(s, basis(each.corners, 1)) for s in simplices])
            shares.append(corners[np.arange(len(leaves)), each.powers[entry].argmax(axis=1)])
        return Sites(self._pieces[leaves], shares)

    def highest_coefficients(self, count: int, above: float) -> Floats:
        """Each class's coefficient, where the mean's is highest in each of the highest leaves."""
        leaves = np.argsort(-self.tops)[:count]
        leaves = leaves[self.tops[leaves] > above]
        if not len(leaves):
            return np.zeros((0, len(self.block.classes)))
        entries = self._entries(self.tensors[leaves].argmax(axis=1))
        rows = [maps[leaves, entry] for maps, entry in zip(self._maps, entries, strict=True)]
        return self.block.combine(self._pieces[leaves], rows)

    def _entries(self, flat: Integers) -> tuple[Integers, ...]:
        return np.unravel_index(flat, [each.size for each in self.block.bases])


class Forest:
    """`tree` has a root for each piece of each block, in that order."""

    def __init__(self, blocks: list[ModelBlock], totals: Floats) -> None:
        self.blocks, self.tree = list(map(BlockCells, blocks)), Tree(lambda: None, 0)
        for cells in self.blocks:
            for root in cells.leaves:
                self.tree.plant(root)
        self.observe(totals)

    @property
    def bound(self) -> float:
        return float(max(cells.tops.max() for cells in self.blocks))

    def observe(self, totals: Floats) -> None:
        """Changes the observable, and keeps the cells."""
        self._totals = totals
        for cells in self.blocks:
            cells.observe(totals)

    def refine(self, attained: float, gap: float, max_terms: float, budget: Budget) -> None:
        """Splits until the bound is within `gap` of a value attained, or a budget runs out."""
        tree, largest = self.tree, max(cells.block.size for cells in self.blocks)
        for cells in self.blocks:
            cells.attained = attained
            for leaf, tensor, top in zip(cells.leaves, -cells.tensors, cells.tops, strict=True):
                leaf.heights, leaf.lower = tensor, to_fmpq(-top)
        tree.settle(to_fmpq(-attained - gap))
        tree.is_exhausted, before = False, tree.terms
        while not tree.is_exhausted and tree.terms + largest <= min(
            max_terms, affordable_terms(budget)
        ):
            cutoff = to_fmpq(-max(cells.attained for cells in self.blocks) - gap)
            if tree.lower is None or tree.lower >= cutoff:
                break
            tree.step(cutoff)
        if budget.is_interrupted:
            self.cut_back()
        elif tree.terms != before:
            self._stack()

    def cut_back(self) -> None:
        self.tree.cut_back()
        self._stack()

    def _stack(self) -> None:
        leaves = [leaf for leaf in self.tree.leaves if isinstance(leaf, _MeanCell)]
        for cells in self.blocks:
            cells.stack([leaf for leaf in leaves if leaf.cells is cells])
        self.observe(self._totals)

    def proofs(self, goals: list[Polynomial]) -> list[Proof]:
        """For each root, a proof that its block's goal is non-negative there."""
        for cells, goal in zip(self.blocks, goals, strict=True):
            cells.expansion = expansions_of(goal, cells.block.pieces[0])
        roots = sum(len(cells.block.pieces) for cells in self.blocks)
        return [self.tree.proof(fmpq(0), root) for root in range(roots)]
