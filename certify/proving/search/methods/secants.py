"""Falk and Soland: objective = (its secant) + Σ λ·(x - low)(high - x), and an LP bounds the secant.

It wins on concave quadratics with no cross terms, under a few cuts: the secant is then the best
convex bound on a box, and the minimum is one of the exact vertices that the programs give.
"""

from functools import cached_property

from flint import fmpq

from certify.kernel.proofs import Empty, Lemma, Proof
from certify.proving.proof.building import Product, identity_of, with_lemmas
from certify.proving.search.cell import Cell, Side
from certify.proving.search.incumbent import NO_VALUE
from certify.proving.search.linear import Linear
from certify.proving.search.methods.method import Method
from certify.proving.search.rationals import (
    ZERO,
    over_one_denominator,
    simplest_between,
    simplest_near,
)
from certify.proving.search.solvers.tableau import Tableau, Vertex
from certify.proving.search.terms import Terms, terms_of
from certify.proving.search.tree import SECONDS_PER_TERM, Branches, Node, Tree, splitting

_MOST_ENTRIES = 600  # of the tableau; past that, floats are quicker
_CELL_SECONDS, _SECONDS_PER_ENTRY = 5e-5, 1e-6
_HANDICAP = 0.02  # no other method has a better bound for its cost, so they seldom get a turn
_PLACE_ERROR = fmpq(1, 32)  # of the width: a split need not be placed better, and stays short
_SIDE_ERROR = fmpq(1, 256)  # likewise, of a side that is moved in


class Secants(Method):
    @cached_property
    def terms(self) -> Terms:
        return terms_of(self.problem.objective)

    def accepts(self) -> bool:
        problem = self.problem
        return (
            problem.is_boxed
            and problem.objective.total_degree() == 2
            and 0 < len(problem.cuts) * problem.ring.nvars() <= _MOST_ENTRIES
            and all(len(m) < 2 or (m[0] == m[1] and c < 0) for m, c in self.terms.items())
            and all(problem.cell.widths)
        )

    def trees(self) -> list[Tree]:
        cell = self.problem.cell
        start = Tableau.of([cut for cut, _ in self.whole_cuts], len(cell.lows))
        return [Tree(lambda: _SecantCell(self, cell, start), self.cost, _HANDICAP)]

    @cached_property
    def cost(self) -> float:
        size, cuts = self.problem.ring.nvars(), len(self.problem.cuts)
        return _CELL_SECONDS + size * cuts * _SECONDS_PER_ENTRY + size * SECONDS_PER_TERM

    @cached_property
    def parabolas(self) -> list[tuple[fmpq, fmpq]]:
        """For each axis, the a and b of b·x - a·x²."""
        axes = range(self.problem.ring.nvars())
        return [(-self.terms.get((i, i), ZERO), self.terms.get((i,), ZERO)) for i in axes]

    @cached_property
    def whole_cuts(self) -> list[tuple[Linear, int]]:
        """Each cut times the denominator of its slopes, and that number."""
        cuts = self.problem.cuts
        scales = [over_one_denominator(list(cut.slopes.values()))[1] for cut in cuts]
        return [
            (cut if scale == 1 else Linear.of(cut.polynomial * scale), scale)
            for cut, scale in zip(cuts, scales, strict=True)
        ]

    @cached_property
    def cut_ranges(self) -> tuple[list[fmpq], list[fmpq]]:
        """The ends of their linear parts. No point of the box reaches the high ones."""
        cell, cuts = self.problem.cell, [cut for cut, _ in self.whole_cuts]
        highs = [cell.range_of(cut)[1] * 2 + 1 - cut.constant for cut in cuts]
        return [-cut.constant for cut in cuts], highs


class _SecantCell(Node):
    def __init__(self, method: Secants, cell: Cell, start: Tableau) -> None:
        self._method, self._cell = method, cell
        lows = [side.value for side in cell.lows] + method.cut_ranges[0]
        highs = [side.value for side in cell.highs] + method.cut_ranges[1]
        self._ends, axes = (lows, highs), list(zip(method.parabolas, lows, highs, strict=False))
        slopes = [b - a * (low + high) for (a, b), low, high in axes]
        constant = method.terms.get((), ZERO)
        self._constant = constant = sum([a * low * high for (a, _), low, high in axes], constant)
        costs, enough = slopes + [ZERO] * len(cell.cuts), method.incumbent.value - constant
        self._vertex = vertex = start.minimum(costs, lows, highs, method.budget, enough)
        self.terms, self.work, self._errors = 2 * len(axes), method.cost, [ZERO]
        if vertex.values is None:
            self.lower = NO_VALUE
            return
        self.lower = sum([price * vertex.values[v] for v, price in vertex.prices.items()], constant)
        if self.lower >= method.incumbent.value:
            return
        point = [vertex.values[axis] for axis in range(len(axes))]
        self._errors = [
            a * (x - low) * (high - x) for ((a, _), low, high), x in zip(axes, point, strict=True)
        ]
        if sum(self._errors, self.lower) < method.incumbent.value:
            method.incumbent.offer(point)

    def branch(self, cutoff: fmpq) -> Branches | None:
        if (values := self._vertex.values) is None or not (worst := max(self._errors)):
            return None
        axis, cell = self._errors.index(worst), self._cell
        if cell is self._method.problem.cell and (tightened := self._tightened()):
            return tightened
        if (at := self._method.incumbent.split_point(cell, axis)) is None:
            low, width = cell.lows[axis].value, cell.widths[axis]
            at = simplest_near((2 * values[axis] + low + width / 2) / 3, width * _PLACE_ERROR)
        form, *parts = cell.split(axis, at)
        return splitting(form), *(_SecantCell(self._method, p, self._vertex.tableau) for p in parts)

    def _tightened(self) -> Branches | None:
        """A side that one cut implied may be loose, and a secant's error grows as its square."""
        method, cell, lemmas, tableau = self._method, self._cell, [], self._vertex.tableau
        for k, side in enumerate(self._cell.sides):
            if not (side.is_implied and method.parabolas[axis := k // 2][0]):
                continue
            sign, width, costs = 1 - 2 * (k % 2), cell.widths[axis], [ZERO] * len(self._ends[0])
            costs[axis] = fmpq(sign)
            tableau = (vertex := tableau.minimum(costs, *self._ends, method.budget)).tableau
            least, weights = self._weights(vertex)
            end = simplest_between(least - width * _SIDE_ERROR, least)
            if width / 8 < end - sign * side.value < width:
                fact = cell.ring.gen(axis) * sign - end
                lemmas.append(
                    Lemma(fact, identity_of(self._cell.facts, weights | {(): least - end}))
                )
                cell = cell.with_side(axis, sign, Side(end * sign, fact))
        if not lemmas:
            return None
        node = _SecantCell(method, cell, self._vertex.tableau)
        node.lemma_terms = len(lemmas) * len(cell.lows)
        return lambda _, proofs: with_lemmas(lemmas, proofs[0]), node

    def _weights(self, vertex: Vertex) -> tuple[fmpq, dict[Product, fmpq]]:
        """A bound, and weights on the cell's facts that add up to the vertex's costs·x - bound."""
        cell, size, least = self._cell, len(self._cell.lows), ZERO
        slopes = [vertex.prices.get(axis, ZERO) for axis in range(size)]
        weights: dict[Product, fmpq] = {}
        for k, (cut, scale) in enumerate(self._method.whole_cuts):
            if (price := vertex.prices.get(size + k, ZERO)) > ZERO:
                weights[(2 * size + k,)], least = price * scale, least - price * cut.constant
            elif price:  # at its made-up end, which is no fact. The sides then give a higher bound
                for axis, slope in cut.slopes.items():
                    slopes[axis] += price * slope
        for axis, slope in enumerate(slopes):
            if slope:
                side = cell.sides[index := 2 * axis + (slope < ZERO)]
                weights[(index,)], least = abs(slope) / side.slope, least + slope * side.value
        return least, weights

    def proof(self, bound: fmpq) -> Proof:
        cell, (least, weights) = self._cell, self._weights(self._vertex)
        if self._vertex.values is None:
            return Empty(identity_of(cell.facts, {p: w / least for p, w in weights.items()}))
        for axis, (a, _) in enumerate(self._method.parabolas):
            weights[2 * axis, 2 * axis + 1] = a / (cell.lows[axis].slope * cell.highs[axis].slope)
        return identity_of(cell.facts, weights | {(): self._constant + least - bound})
