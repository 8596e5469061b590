"""Sparse sums of squares on a domain with no box, around the best point.

It wins on long chains, where the ranges that a sublevel set gives are dear to prove, and too wide.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import inf
from typing import TYPE_CHECKING

import numpy as np
from flint import fmpq

from certify.kernel.proofs import Proof
from certify.proving.search.cell import Frame
from certify.proving.search.lifted.exact import Draft
from certify.proving.search.lifted.unbounded import Bases, UnboundedAnsatz, bases_for
from certify.proving.search.methods.semidefinite import NO_TRIANGLES, SumsOfSquares, root_cost
from certify.proving.search.rationals import ONE, magnitude
from certify.proving.search.tree import SECONDS_PER_TERM, Branches, Node, Tree, unchanged
from certify.support.exact import to_fmpq

if TYPE_CHECKING:  # they need SciPy, which small problems are spared
    from certify.proving.search.lifted.putinar import CellRelaxation
    from certify.proving.search.solvers.moments import MomentSolution

_ACCURACY = 1e-10
_LEAST_MARGIN, _WIDE_MARGIN = 1e-12, 1e-5
_ERRORS_PER_SQUARE = 10  # about how many monomials' errors one margin pays for
_GRID = 32  # parts of a step, to which the origin is rounded


class UnboundedSquares(SumsOfSquares):
    delay = 0.1
    may_shorten = False
    longest_unboxed_step = inf

    def accepts(self) -> bool:
        return not self.problem.is_boxed

    def trees(self) -> list[Tree]:
        sizes = [(bases, list(map(len, bases))) for bases in bases_for(self.problem)]
        return [Tree(partial(self._root, b), 2 * root_cost(2 * sum(k), k)) for b, k in sizes]

    def _root(self, bases: Bases) -> Node | None:
        from certify.proving.search.lifted.putinar import CellRelaxation, MomentRelaxation

        problem, incumbent = self.problem, self.incumbent
        if not incumbent.is_tried:
            origin, steps = self._frame().floats
            incumbent.descend_from(origin + steps * incumbent.rng.normal(size=len(steps)))
        frame, value = self._frame(), incumbent.value
        cell = replace(problem, inside=tuple(frame.origin)).boxed(ONE).cell
        if not problem.fits(cell):
            return None
        ansatz = UnboundedAnsatz(problem, bases, frame)
        relaxation = CellRelaxation(MomentRelaxation(ansatz), cell)
        best, work = relaxation.solve(NO_TRIANGLES, _ACCURACY, inf, self.budget)
        if best is None or not best.error < 1:
            return None
        self.seek_points(relaxation, best, to_fmpq(best.bound * relaxation.unit), is_root=True)
        draft = self._with_margins(relaxation, ansatz, best)
        if not draft or (lower := ansatz.completed(draft)) is None:
            return None
        again = partial(self._root, bases) if incumbent.value < value else lambda: None
        return _Root(lower, draft, 2 * work, again)

    def _with_margins(
        self, relaxation: "CellRelaxation", ansatz: UnboundedAnsatz, best: "MomentSolution"
    ) -> Draft | None:
        """It mixes in a little of a solution with wide margins.

        To ask for narrow ones outright would be ill-conditioned wherever two minima are equal.
        """
        from certify.proving.search.solvers.projection import mixed, residual

        error = np.abs(residual(relaxation.program(NO_TRIANGLES), best)[1:]).max()
        margin = min(max(_ERRORS_PER_SQUARE * error, _LEAST_MARGIN), _WIDE_MARGIN)
        relaxation.goal[relaxation.shared.lifting.columns_of(list(ansatz.roots))] -= _WIDE_MARGIN
        wide, _ = relaxation.solve(NO_TRIANGLES, _WIDE_MARGIN / 100, inf, self.budget)
        if wide is None or not wide.error < 1:
            return None
        return relaxation.draft(mixed(best, wide, margin / _WIDE_MARGIN), NO_TRIANGLES, margin)

    def _frame(self) -> Frame:
        """With short numbers, near the best point and within the sides that there are."""
        problem, origin, steps = self.problem, [], []
        for axis, x in enumerate(self.incumbent.point):
            size = max(abs(x), ONE)
            steps.append(step := fmpq(2) ** magnitude(min(size, problem.width(axis) or size)))
            near = (x / step * _GRID + ONE / 2).floor() * step / _GRID
            low, high = problem.lows.get(axis), problem.highs.get(axis)
            near = max(near, low.value) if low else near
            origin.append(min(near, high.value) if high else near)
        return Frame(problem.ring, origin, steps)


class _Root(Node):
    """It is never split, but `again` solves its program around a better point."""

    next_parts = 1

    def __init__(
        self, lower: fmpq, draft: Draft, work: float, again: Callable[[], Node | None]
    ) -> None:
        self.lower, self._draft, self._again = lower, draft, again
        self.terms = draft.terms
        self.work = work + self.terms * SECONDS_PER_TERM

    def proof(self, bound: fmpq) -> Proof:
        return self._draft.proof(self.lower - bound)

    def branch(self, cutoff: fmpq) -> Branches | None:
        further = self._again()
        return (unchanged, further) if further and further.lower > self.lower else None
