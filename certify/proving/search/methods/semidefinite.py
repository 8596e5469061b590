"""Sums of squares with the facts as multipliers (Putinar; Lasserre), and branching where they fail.

At the first order the products of linear facts and the triangle inequalities join in. It wins on
dense quadratics and cubics, on high powers in few variables and on long chains, mostly at the root.
"""

from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from math import comb
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpq

from certify.kernel.proofs import Proof
from certify.proving.search.cell import Cell
from certify.proving.search.incumbent import NO_VALUE
from certify.proving.search.lifted.bases import (
    MOST_ENTRIES,
    Ansatz,
    OddAnsatz,
    cliques_for,
    full_bases,
    lean_bases,
    monomial_count,
)
from certify.proving.search.lifted.branching import Crossed, split_at
from certify.proving.search.lifted.exact import Draft
from certify.proving.search.lifted.term_sparsity import TermSparseAnsatz
from certify.proving.search.methods.method import Method
from certify.proving.search.points.system import to_float
from certify.proving.search.problem import Minimization
from certify.proving.search.solvers.costs import Shape
from certify.proving.search.solvers.lp import Floats, Integers
from certify.proving.search.terms import divisor_count
from certify.proving.search.tree import SECONDS_PER_TERM, Branches, Node, Tree, unchanged
from certify.support.exact import to_fmpq

if TYPE_CHECKING:  # they need SciPy, which small problems are spared
    from certify.proving.search.lifted.putinar import CellRelaxation, MomentRelaxation
    from certify.proving.search.solvers.moments import MomentSolution

NO_TRIANGLES = np.zeros(0, np.int64)
_ORDERS = 3  # from the least that the degree allows
_USUAL_STEPS = 11
_NO_INTERIOR_RATE = 3  # binaries times cuts leave none, which takes so many times the steps
_RISE, _RISE_WITH_INTEGERS = 2, 10  # of the handicap, for each order
_WORTH_A_LEAN_TRY = 300  # monomials; with fewer, the full bases are as quick and much stronger
_ACCURACIES = 1e-11, 1e-9, 1e-3  # the best that floats reach, the usual, and the worst of any use
_FEW_MONOMIALS = 100  # up to here, the last digits cost less than setting the program up again
_GAP_SHARE = 0.1  # of the allowed gap, that the solver may leave open
_POLYTOPE_HANDICAP = 0.7  # there its root closes the gap more often than not
_SAMPLES = 3
_MOST_DIVISORS = 4000  # of all monomials: with more, term sparsity leaves too large a program
_DEPTHS = 3
_SPARSE_SHARE = 0.6  # of the monomials: with more, the full bases are as quick and stronger
_SPARSE_HANDICAP = 0.5
_OUTDONE_HANDICAP = 6  # of a program that another is expected to beat
_MOST_SPARSE_VARIABLES = 40
_ROUNDINGS = (1 / 4, 1e-3)  # shares of the slack: the second is for when the first loses the bound
_SPLIT_HANDICAP = 2.0  # the next order often finishes sooner than splits do
_STALLED = 0.25  # a round of triangles that closes less of the gap is the last


def _has_few_terms(problem: Minimization) -> bool:
    """Whether it suits term sparsity."""
    table, sides = problem.table, zip(problem.cell.lows, problem.cell.highs, strict=True)
    return (
        table.degree >= 4
        and not (table.equalities or problem.integers)
        and all(low.value <= 0 < high.value for low, high in sides)
        and table.size <= _MOST_SPARSE_VARIABLES
        and sum(map(divisor_count, table.monomials)) <= _MOST_DIVISORS
    )


def root_cost(count: float, sizes: list[int], multiplied: Sequence[tuple[int, int]] = ()) -> float:
    """For so many monomials, and blocks of these sizes."""
    count = min(count, 10**9)
    step = Shape(count, block_sizes=sizes, multiplied=multiplied).step_cost
    return 1e-3 + _USUAL_STEPS * step + 3e-5 * count


class SumsOfSquares(Method):
    delay = 3e-3
    needs_polyhedron = False

    def accepts(self) -> bool:
        problem = self.problem
        return (
            problem.fits_floats
            and problem.table.entries <= MOST_ENTRIES
            and problem.table.degree > 1
        )

    def trees(self) -> list[Tree]:
        table, trees = self.problem.table, list[Tree]()
        least = (table.degree + 1) // 2
        handicap = _POLYTOPE_HANDICAP if self.problem.is_polyhedral else 1
        if table.degree % 2:
            trees.append(self._odd_tree(least - 1, handicap))
        rise = _RISE_WITH_INTEGERS if self.problem.discrete else _RISE
        for order in range(least, least + _ORDERS):
            cliques = cliques_for(table, order)
            if order == least and table.degree > 3:
                trees += self._lean_trees(cliques, order, handicap)
            trees.append(self.full_tree(cliques, order, (1 + rise * (order - least)) * handicap))
        return trees

    def _lean_trees(self, cliques: list[list[int]], order: int, handicap: float) -> list[Tree]:
        table = self.problem.table
        if (count := monomial_count(cliques, order)) <= _WORTH_A_LEAN_TRY:
            return []
        sizes = list(map(len, lean := lean_bases(table, cliques)))
        share = sum(k * k for k in sizes) / sum(comb(len(c) + order, order) ** 2 for c in cliques)
        if share >= 0.8:
            return []
        fewer = min(max(count * share**0.7, max(sizes) ** 2 / 3), count)
        handicap *= _OUTDONE_HANDICAP if order > 2 and _has_few_terms(self.problem) else 1
        return [self._tree(partial(Ansatz, table, lean), fewer, sizes, handicap)]

    def full_tree(self, cliques: list[list[int]], order: int, handicap: float = 1) -> Tree:
        table = self.problem.table
        sizes = [comb(len(clique) + order, order) for clique in cliques]
        if order > 1:
            widest = max(map(len, cliques))
            sizes += [comb(widest + order - 1, widest)] * (table.cutoff - table.size)
        count = monomial_count(cliques, order)
        return self._tree(partial(self._full, cliques, order), count, sizes, handicap)

    def _odd_tree(self, order: int, handicap: float) -> Tree:
        table = self.problem.table
        size, labels, count = (comb(table.size + k, k) for k in (order, 2 * order, 2 * order + 1))
        lengths = [2] * table.first + [len(terms) for terms in table.terms[:-1]]
        multiplied = [(labels, min(labels * length, count)) for length in lengths]
        sizes = [size] * (1 + len(lengths))
        return self._tree(partial(OddAnsatz, table, order), count, sizes, handicap, multiplied)

    def _full(self, cliques: Sequence[Sequence[int]], order: int) -> Ansatz:
        return Ansatz(self.problem.table, full_bases(cliques, order))

    def _tree(
        self,
        ansatz: Callable[[], Ansatz],
        count: float,
        sizes: list[int],
        handicap: float,
        multiplied: Sequence[tuple[int, int]] = (),
    ) -> Tree:
        def root() -> Node | None:
            from certify.proving.search.lifted.putinar import MomentRelaxation

            shared = MomentRelaxation(ansatz())
            return self.node(shared, self.problem.cell, NO_TRIANGLES)

        rate = _NO_INTERIOR_RATE if self.problem.discrete and self.problem.cuts else 1
        return Tree(root, root_cost(count, sizes, multiplied) * rate, handicap)

    def node(self, shared: "MomentRelaxation", cell: Cell, triangles: Integers) -> Node | None:
        from certify.proving.search.lifted.putinar import CellRelaxation

        if crossed := Crossed.of(cell):
            return crossed
        relaxation = CellRelaxation(shared, cell)
        accuracy, enough = self.aims(relaxation)
        found, work = relaxation.solve(triangles, accuracy, enough, self.budget)
        if found is None:
            return None
        node = _SemidefiniteCell(self, relaxation, found, triangles, accuracy)
        node.work = work + node.terms * SECONDS_PER_TERM / 2
        self.seek_points(relaxation, found, node.lower, is_root=cell is self.problem.cell)
        node.look_ahead()
        return node

    def sample_count(self, monomials: int) -> int:
        return _SAMPLES

    def seek_points(
        self, relaxation: "CellRelaxation", found: "MomentSolution", lower: fmpq, is_root: bool
    ) -> None:
        incumbent, samples = self.incumbent, None
        for _ in range(1 + self.sample_count(len(found.moments)) * is_root):
            if lower >= incumbent.cutoff() or not self.budget.remaining():
                break
            samples = samples or relaxation.samples(found.moments, incumbent.rng)
            incumbent.suggest(next(samples), insists=True)

    def aims(self, relaxation: "CellRelaxation") -> tuple[float, float]:
        """The accuracy that is needed, and the bound that would do, in the relaxation's unit."""
        incumbent, (finest, accuracy, coarsest) = self.incumbent, _ACCURACIES
        if (cutoff := incumbent.cutoff()) > NO_VALUE / 4:
            return accuracy, float(np.abs(relaxation.goal).sum())
        spare = to_float(min(incumbent.value - cutoff, abs(cutoff) + 1)) / relaxation.unit
        if incumbent.is_feasible:
            # A better point may yet call for more digits.
            coarsest = accuracy if len(relaxation.goal) <= _FEW_MONOMIALS else coarsest
            accuracy = min(max(spare * _GAP_SHARE, finest), coarsest)
        return accuracy, to_float(cutoff) / relaxation.unit + min(spare / 2, 100 * accuracy)


class TermSparseSquares(SumsOfSquares):
    """It wins on few terms of high degree in many variables, if the optimum is inside the box."""

    delay = 0.1
    may_shorten = False

    def accepts(self) -> bool:
        return super().accepts() and _has_few_terms(self.problem)

    def trees(self) -> list[Tree]:
        table, trees = self.problem.table, []
        order = (table.degree + 1) // 2
        full = monomial_count(cliques_for(table, order), order)
        handicap = _OUTDONE_HANDICAP if self.incumbent.is_near_corner else _SPARSE_HANDICAP
        for depth in range(_DEPTHS if full > _WORTH_A_LEAN_TRY else 0):
            ansatz = TermSparseAnsatz(table, self.problem.cell, depth)
            if len(ansatz.closed) < full * _SPARSE_SHARE:
                sizes = list(map(len, ansatz.bases))
                trees.append(
                    self._tree(
                        partial(copy, ansatz),
                        len(ansatz.closed),
                        sizes,
                        handicap * 2**depth,
                    )
                )
        return trees


class _SemidefiniteCell(Node):
    def __init__(
        self,
        method: SumsOfSquares,
        relaxation: "CellRelaxation",
        found: "MomentSolution",
        triangles: Integers,
        accuracy: float,
    ) -> None:
        self._method, self._relaxation, self._found = method, relaxation, found
        self._triangles, self._accuracy = triangles, accuracy
        self._draft: Draft | None = None
        self.may_add_triangles = True
        # Blocks this small hold nothing that a linear program's tangents lack.
        self._handicap = _SPLIT_HANDICAP * (4 if max(relaxation.shared.sizes) <= 3 else 1)
        self.lower = to_fmpq(relaxation.unit * (found.bound - found.error))
        squares = sum(k**3 // 30 + k * k for k in relaxation.shared.sizes)
        self.terms = 2 * len(found.moments) + len(triangles) + squares

    def look_ahead(self) -> None:
        """A better point may have made the solver's accuracy the main cause of the gap."""
        relaxation = self._relaxation
        gap = to_float(self._method.incumbent.value - self.lower) / relaxation.unit
        was_coarse = self._accuracy > max(2 * self._method.aims(relaxation)[0], gap / 10)
        self._next = relaxation.shared.triangles.following(self._triangles, self._found.moments)
        self.is_unfinished = was_coarse
        goes_on = was_coarse or self._next is not None
        self.split_handicap, self.next_parts = (
            (0.2 if was_coarse else 0.5, 1) if goes_on else (self._handicap, 2)
        )

    def settle(self, cutoff: fmpq) -> None:
        if self._draft is None:
            relaxation, table = self._relaxation, self._method.problem.table
            slack = min(to_float(abs(self.lower - cutoff)), abs(to_float(self.lower)) / 1e3 + 1e-3)
            # Seen from a corner, where it is paid for, an error doubles with each degree.
            slack /= relaxation.unit * 2 ** (len(relaxation.shared.lifting.factors) + 1)
            was_enough = self.lower >= cutoff
            for share in _ROUNDINGS:
                self._draft = relaxation.draft(self._found, self._triangles, slack * share)
                self.lower = self._draft.completed(table.objective)
                if self.lower >= cutoff or not was_enough:
                    break
            assert self._draft is not None
            self.terms = self._draft.terms

    def proof(self, bound: fmpq) -> Proof:
        assert self._draft is not None
        return self._draft.proof(self.lower - bound)

    def branch(self, cutoff: fmpq) -> Branches | None:
        method, relaxation, moments = self._method, self._relaxation, self._found.moments
        shared, lifting, cell = relaxation.shared, relaxation.shared.lifting, relaxation.cell
        kept = self._triangles if self._next is None else self._next
        if self.is_unfinished or (self._next is not None and self.may_add_triangles):
            further = method.node(shared, cell, kept)
            if isinstance(further, _SemidefiniteCell) and further.lower > self.lower:
                gap = min(method.incumbent.cutoff(), NO_VALUE) - self.lower
                further.may_add_triangles = further.lower - self.lower > to_fmpq(_STALLED) * gap
                if not further.may_add_triangles:
                    further.split_handicap = self._handicap
                return unchanged, further
        if not shared.ansatz.is_movable:
            return None
        blame = lifting.by_axis(
            (lifting.errors(moments) + 1e-9) * relaxation.pressures(self._found)
        )
        blame += self._fractions(moments)
        if not (blame := blame * (relaxation.steps > 0))[axis := int(blame.argmax())] > 0:
            return None
        mean = float(np.clip(moments[lifting.axes[axis]], -1, 1))
        value = relaxation.origin[axis] + relaxation.steps[axis] * mean
        join, *parts = split_at(method.incumbent, cell, axis, 0.5 + mean / 4, value)
        first, second = (method.node(shared, part, kept) for part in parts)
        if not (first and second):
            return None
        if min(first.lower, second.lower) < self.lower:
            method.budget.check()  # a program that was cut short would lose the bound
        return join, first, second

    def _fractions(self, moments: Floats) -> Floats:
        """For each integer variable, how far its mean is from whole, as a share of its range."""
        relaxation, integers = self._relaxation, sorted(self._method.problem.integers)
        point = relaxation.origin + relaxation.steps * moments[relaxation.shared.lifting.axes]
        fractions = np.zeros(len(point))
        fractions[integers] = (np.abs(point - point.round()) / (relaxation.steps + 1))[integers]
        return fractions
