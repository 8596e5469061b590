"""On an unbounded domain, branch and bound on made-up boxes proves nothing but finds points."""

from flint import fmpq

from certify.kernel.limits import joint_height
from certify.proving.search.incumbent import POLISH_SECONDS
from certify.proving.search.methods.bernstein import Bernstein
from certify.proving.search.methods.handelman import RLT
from certify.proving.search.methods.method import Method
from certify.proving.search.tree import Tree

_RADIUS_BITS = (2, 10)  # near the known point, and as far off as typed numbers usually reach
_STARTS = 12  # of descents near the known point, for the wells that a few splits miss
_FAR_BITS = 30  # with twice the coefficients' bits: there the highest terms outweigh the others


class Scouting(Method):
    proves = False

    def accepts(self) -> bool:
        return not (self.problem.is_boxed or self.problem.is_for_squares)

    def trees(self) -> list[Tree]:
        far = _FAR_BITS + 2 * joint_height([self.problem.objective, *self.problem.facts])
        trees = []
        for bits in (*_RADIUS_BITS, far):
            boxed = self.problem.boxed(fmpq(2) ** bits)
            methods = (kind(boxed, self.incumbent, self.budget) for kind in (Bernstein, RLT))
            trees.append(min((t for m in methods for t in m.trees()), key=lambda tree: tree.turn))
            trees[-1].handicap = 0  # what the other methods find depends on the point
        return [*trees, Tree(self._scatter, _STARTS * POLISH_SECONDS)]

    def _scatter(self) -> None:
        cell, incumbent = self.problem.cell, self.incumbent
        for start in incumbent.rng.uniform(-1, 1, (_STARTS, len(cell.lows))):
            self.budget.check()
            incumbent.polish(cell, start)
