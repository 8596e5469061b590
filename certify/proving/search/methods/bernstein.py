"""Bernstein: objective - γ = Σ (b[k] - γ)·B[k] + Σ μ·cut, where γ is the least coefficient b[k].

Each B[k] is a product of the box's sides, so no program is solved but a small one for the μ. It
wins with few variables, at any degree and scale; the terms grow as Π (degree + 1).
"""

from functools import lru_cache, reduce
from itertools import pairwise
from math import comb, frexp, inf, prod

import numpy as np
from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.kernel.proofs import Empty, Identity, Proof, term_ring
from certify.proving.proof.terms import identity_from, multiplied_out
from certify.proving.search.bernstein.basis import Move, basis
from certify.proving.search.bernstein.simplices import Simplex, SimplexProduct
from certify.proving.search.bernstein.subdivision import (
    FINISHING_RATE,
    BernsteinCell,
    expansions_of,
)
from certify.proving.search.cell import Cell, Side
from certify.proving.search.incumbent import Incumbent
from certify.proving.search.linear import Linear
from certify.proving.search.methods.corner import absorb
from certify.proving.search.methods.method import Method
from certify.proving.search.rationals import (
    EPSILON,
    ONE,
    decimal_below,
    is_simple,
    on_grid,
    simplest_near,
)
from certify.proving.search.solvers.lp import Columns, Floats, LinearProgram, Solution
from certify.proving.search.tree import SECONDS_PER_TERM, Branches, Node, Tree
from certify.support.exact import to_fmpq

_CELL_SECONDS, _PRICING_SECONDS = 2e-4, 8e-4  # beside a cell's terms; the second is for its LP
_DEAR_DEGREE = (
    60  # at which a term's long numbers make it cost twice the usual, and so on in squares
)
_TRUSTED = 1000  # a gap this many times the floats' error is known well enough
_PRICE_BITS = 30  # as many as the LP gets right
_EMPTY_MARGIN = (
    0.01  # how far over the incumbent μ may lift an empty cell, or it would be unbounded
)
_EDGE_HANDICAP, _EDGE_DEPTH = 0.2, 6
_MOST_IN_DOUBT, _DOUBT_HANDICAP = 1 / 3, 4.0  # of the root's coefficients, below the cutoff
_EDGE_SIZE = 16  # coefficients; at higher degrees a bisection on floats loses too many digits
_EDGE_BITS = 30  # of a minimum's place on an edge
_POINT_ERROR, _SPLIT_ERROR = fmpq(1, 10**8), fmpq(1, 10**5)  # of the width; a split stays short
_LEAST_SPREAD = 0.05  # an axis along which the LP is sure of its point may still need a split


class Bernstein(Method):
    is_paced = True
    finishing_rate = FINISHING_RATE

    def trees(self) -> list[Tree]:
        degrees = [max(int(degree), 1) for degree in self.problem.objective.degrees()]
        terms = min(prod(degree + 1 for degree in degrees), 1 / EPSILON)
        terms *= 1 + sum(degree**2 for degree in degrees) // _DEAR_DEGREE**2
        cost = terms * SECONDS_PER_TERM + _CELL_SECONDS + _PRICING_SECONDS * bool(self.problem.cuts)

        def root() -> Node:
            cell, bases = self.problem.cell, [basis(2, degree) for degree in degrees]
            product = SimplexProduct([interval_of(cell, axis) for axis in range(len(bases))], bases)
            node = _BoxCell(product, expansions_of(self.problem.objective, product))
            node.incumbent, node.work, node.terms = self.incumbent, cost, round(terms)
            node.load()
            return node.bounded(cell)

        return [Tree(root, cost)]


def interval_of(cell: Cell, axis: int) -> Simplex:
    low, high, width = cell.lows[axis], cell.highs[axis], cell.widths[axis]
    vertices, heights = ((low.value,), (high.value,)), (high.slope * width, low.slope * width)
    return Simplex((axis,), vertices, (high.fact, low.fact), heights)


@lru_cache(maxsize=4)
def _nodes(shape: tuple[int, ...]) -> Floats:
    """For each coefficient, the point of [0, 1]^n at which it equals any linear polynomial."""
    return np.asarray(np.indices(shape).reshape(len(shape), -1).T / (np.array(shape) - 1))


def _least_along(heights: list[float]) -> float:
    """Where in [0, 1] a polynomial with these Bernstein coefficients has a local minimum.

    By bisection on its slope, from the least coefficient.
    """
    degree, place = len(heights) - 1, heights.index(min(heights))
    slopes = [(b - a) * comb(degree - 1, k) for k, (a, b) in enumerate(pairwise(heights))]

    def is_rising(t: float) -> bool:
        ratio = t / (1 - t)
        return reduce(lambda total, slope: total * ratio + slope, reversed(slopes)) > 0

    low, high, t = 0.0, 1.0, place / degree
    for _ in range(_EDGE_BITS):
        low, high = (low, t) if is_rising(t) else (t, high)
        t = (low + high) / 2
    return t


class _Outside(Node):
    """A box that lies wholly beyond one cut."""

    def __init__(self, cell: Cell, cut: Linear, ceiling: fmpq) -> None:
        self._cell, self._cut = cell, cut
        self.lower, self.terms = ceiling, len(cut.slopes) + 1

    def proof(self, bound: fmpq) -> Proof:
        gap, terms = absorb(-self._cut.polynomial, self._cell)
        terms.append((ONE, [self._cut.polynomial]))
        return Empty(identity_from((weight / gap, facts) for weight, facts in terms))


class _BoxCell(BernsteinCell):
    incumbent: Incumbent
    _depth = 0
    _multipliers: list[tuple[fmpq, list[Polynomial]]]

    @property
    def split_handicap(self) -> float | None:  # type: ignore[override]
        """A few splits close the gap at an optimum on an edge, and none where much is in doubt."""
        if self._cuts or self._depth >= _EDGE_DEPTH:
            return None
        if self._depth == 1:
            doubtful = self.heights < self.height_of(self.incumbent.cutoff())
            if np.count_nonzero(doubtful) > _MOST_IN_DOUBT * len(doubtful):
                return _DOUBT_HANDICAP
        return None if self._edge is None else _EDGE_HANDICAP

    def bounded(self, cell: Cell) -> Node:
        self._cell, self._cuts, self._depth = cell, [], self._depth + 1
        self._shape = tuple(each.size for each in self.product.bases)
        for cut in cell.cuts:
            least, greatest = cell.range_of(cut)
            if greatest < 0:
                return _Outside(cell, cut, self.incumbent.value)
            self._cuts += [cut] if least < 0 else []
        error = self._estimate()
        if self.lower < self.incumbent.value and not any(0 < t < 1 for t in self._guess):
            self.incumbent.offer(cell.corner([t > 0 for t in self._guess]))
        if abs(self.height_of(self.incumbent.value) - self._lagrangian.min()) < _TRUSTED * error:
            self.load()
            if self._estimate():
                self.lower = min(self.product.coefficients(self._unpaid()))
        inner = [axis for axis, t in enumerate(self._guess) if 0 < t < 1]
        self._edge = inner[0] if len(inner) == 1 and not self._cuts else None
        return self

    def _estimate(self) -> float:
        """Sets `lower`, and returns the error that it allows for."""
        self._lagrangian, self._multipliers = self.heights, []
        if not self._cuts:
            self._least = rest = int(self.heights.argmin())
            self._guess: list[float] = []
            for size in reversed(self._shape):
                rest, place = divmod(rest, size)
                self._guess.insert(0, place / (size - 1))
            return self.error
        error = self.error + self._price_cuts()
        self.lower = self.value_at(self._lagrangian.min() - error)
        return error

    def _price_cuts(self) -> float:
        """Choose μ >= 0 to maximise the least coefficient of objective - Σ μ·cut."""
        nodes, count = _nodes(self._shape), len(self._cuts)
        rows, units = self._cell.from_corner().rows(self._cuts)
        matrix = np.zeros((count + 1, len(nodes) + 1))
        matrix[:-1, :-1], matrix[-1] = rows[:, :1] + rows[:, 1:] @ nodes.T, 1
        costs = self.heights - self.height_of(self.incumbent.value)
        scale = 2.0 ** frexp(np.abs(costs).max())[1]
        program = LinearProgram(np.eye(count + 1)[-1], np.append(np.full(count, inf), 1))
        program.add_columns(Columns.of_dense(matrix), np.append(costs / scale, _EMPTY_MARGIN))
        if (solution := program.solve()).status != "optimal":  # with no prices, the bound holds too
            solution = Solution("stopped", 0, np.ones(len(nodes) + 1), np.zeros(count + 1))
        mass = solution.values[:-1] / max(solution.values[:-1].sum(), EPSILON)
        mean = mass @ nodes
        self._guess, self._spread = mean.tolist(), np.sqrt(np.maximum(mean - mean**2, 0))
        prices = [on_grid(max(y, 0), _PRICE_BITS) * to_fmpq(scale) for y in solution.duals[:-1]]
        self._multipliers = [
            (price * self.unit / unit, [cut.polynomial])
            for cut, price, unit in zip(self._cuts, prices, units, strict=True)
            if price
        ]
        floats = np.array(prices, float)
        self._lagrangian = self.heights - floats @ matrix[:-1, :-1]
        # Each entry is a sum over the cuts, and each cut's value a sum over the axes.
        return float(EPSILON * (2 + floats.sum() * rows.shape[1] * (rows.shape[1] + count + 4)))

    def _unpaid(self) -> Polynomial:
        """objective - Σ μ·cut, in the facts."""
        paid = multiplied_out(self._multipliers, self._cell.ring)
        return self.expansion(self) - self.product.in_facts(self.product.homogeneous(paid))

    def branch(self, cutoff: fmpq) -> Branches | None:
        cell = self._cell
        if self._edge is not None and (at := self._edge_minimum(self._edge)) is not None:
            return self._split_at(self._edge, at)
        if self._edge is None:
            self.incumbent.consider(cell, np.array(self._guess) * 2 - 1)
        if self._cuts:  # the halves get new prices, so trying each split would tell little
            tensor = self._lagrangian.reshape(self._shape)
            bends = [np.ptp(np.diff(tensor, axis=k)) * (n - 1) for k, n in enumerate(self._shape)]
            axis = int(np.argmax(bends * (self._spread + _LEAST_SPREAD)))
        elif chosen := self.best_split(self.heights - self.height_of(cutoff)):
            axis = chosen[0]
        else:
            return None
        return self._split_at(axis, self.incumbent.split_point(cell, axis))

    def _edge_minimum(self, axis: int) -> fmpq | None:
        """On the edge that has the least coefficient. The coefficients there need no descent."""
        cell, size, stride = self._cell, self._shape[axis], prod(self._shape[axis + 1 :])
        if size > _EDGE_SIZE:
            return None
        first = self._least - self._least // stride % size * stride
        share = _least_along(self.heights[first : first + size * stride : stride].tolist())
        if not 1 / 16 < share < 15 / 16:
            return None
        point, width = cell.corner([t > 0 for t in self._guess]), cell.widths[axis]
        exact = cell.lows[axis].value + width * to_fmpq(share)
        simple = simplest_near(exact, width * _POINT_ERROR)
        is_exact = is_simple(simple, width)
        point[axis] = simple if is_exact else decimal_below(exact, width * _POINT_ERROR)
        self.incumbent.offer(point)
        return simple if is_exact else simplest_near(exact, width * _SPLIT_ERROR)

    def _split_at(self, axis: int, at: fmpq | None) -> Branches:
        cell = self._cell
        share = ONE / 2 if at is None else (cell.highs[axis].value - at) / cell.widths[axis]
        join, upper, lower = self.split(axis, Move(1, 0, int(share.p), int(share.q)))
        form = upper.product.simplices[axis].facts[1]
        above, below = (cell.with_side(axis, s, Side.of(Linear.of(form * s))) for s in (1, -1))
        return join, upper.bounded(above), lower.bounded(below)

    def proof(self, bound: fmpq) -> Proof:
        if not self._multipliers:
            return super().proof(bound)
        facts = (*self.product.facts, *(cut for _, [cut] in self._multipliers))
        ring = term_ring(len(facts))
        terms = (self._unpaid() - self.product.one * bound).project_to_context(ring)
        for symbol, (weight, _) in zip(ring.gens()[::-1], self._multipliers[::-1], strict=False):
            terms += symbol * weight
        return Identity(facts, terms)
