"""Finds a first point only, by an integer program on the linear constraints.

It wins where rounding breaks the constraints, and the relaxation is too large to dive in.
"""

from certify.proving.search.methods.method import Method
from certify.proving.search.tree import Tree

_SETUP_SECONDS, _SECONDS_PER_ENTRY = 0.02, 2e-5


class IntegerFeasibility(Method):
    delay = 0.05
    proves = needs_polyhedron = False

    def accepts(self) -> bool:
        problem = self.problem
        return bool(problem.integers) and problem.fits_floats and not self.incumbent.is_feasible

    def trees(self) -> list[Tree]:
        entries = sum(map(len, self.problem.region.terms))
        return [Tree(self.incumbent.choose_integers, _SETUP_SECONDS + entries * _SECONDS_PER_ENTRY)]
