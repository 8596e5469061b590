"""Finds a first point only: HiGHS's own branch and cut, on the linear constraints and a tangent.

It wins where rounding breaks the constraints, and the relaxation is too large to dive in.
"""

from math import inf

import numpy as np

from certify.proving.search.methods.method import Method
from certify.proving.search.points.system import FloatSystem, to_float
from certify.proving.search.solvers.lp import Columns, LinearProgram
from certify.proving.search.terms import degree_of
from certify.proving.search.tree import Tree

_SETUP_SECONDS, _SECONDS_PER_ENTRY = 0.02, 2e-5
_MOST_NODES = 500
_MOST_SECONDS = 2.0  # it cannot resume, so Ctrl-C waits this long
_GAP = 0.05  # the tangent is no better a guide


class IntegerFeasibility(Method):
    delay = 0.05
    proves = needs_polyhedron = False

    def accepts(self) -> bool:
        problem = self.problem
        return bool(problem.integers) and problem.fits_floats and not self.incumbent.is_feasible

    def trees(self) -> list[Tree]:
        entries = sum(map(len, self.problem.region.terms))
        return [Tree(self._search, _SETUP_SECONDS + entries * _SECONDS_PER_ENTRY)]

    def _search(self) -> None:
        region, incumbent = self.problem.region, self.incumbent
        if incumbent.is_feasible:
            return
        is_linear = np.array([degree_of(terms) <= 1 for terms in region.terms], bool)
        origin = np.zeros(region.size)
        lower = -region.system.values(origin)[is_linear]
        upper = np.where(region.is_equality[is_linear], lower, inf)
        start = np.array(list(map(to_float, incumbent.point)))
        slopes = FloatSystem([incumbent.terms], region.size).jacobian(start)[0]
        program = LinearProgram(
            lower, upper, presolve="on", mip_max_nodes=_MOST_NODES, mip_rel_gap=_GAP
        )
        matrix = Columns.of_dense(region.system.jacobian(origin)[is_linear])
        program.add_columns(matrix, slopes, region.low, region.high)
        program.make_integer(region.integers)
        found = program.solve(min(self.budget.remaining() / 2, _MOST_SECONDS))
        if found.objective < inf and len(found.values) == region.size:
            incumbent.descend_from(found.values)
