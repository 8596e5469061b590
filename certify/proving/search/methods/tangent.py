"""In one variable: objective = (its tangent at the optimum a) + (x - a)²·q, where q >= 0.

Squares and products of the sides show q >= 0, with no split. So it wins at low degrees,
and on convex polynomials such as x^1000 - x, where a Bernstein cell takes seconds to check.
"""

from certify.kernel.proofs import Square
from certify.proving.proof.terms import Term
from certify.proving.search.incumbent import POLISH_SECONDS
from certify.proving.search.methods.corner import absorb, absorbed
from certify.proving.search.methods.method import Method
from certify.proving.search.rationals import FLOAT_BITS, readable_below
from certify.proving.search.terms import terms_of
from certify.proving.search.tree import Leaf, Tree
from certify.proving.search.univariate import Separable, has_quick_roots

_HIGH_DEGREE = 32  # from here a descent is quicker than finding all the roots
_SECONDS_PER_FACTOR = 1e-6  # a term has up to `degree` of them


class Tangent(Method):
    def accepts(self) -> bool:
        problem = self.problem
        if not problem.is_boxed or problem.ring.nvars() > 1:
            return False
        objective = problem.objective
        return objective.total_degree() >= _HIGH_DEGREE or has_quick_roots(objective, problem.cell)

    def trees(self) -> list[Tree]:
        degree = int(self.problem.objective.total_degree())
        if degree < _HIGH_DEGREE:
            return [Tree(self._at_the_best_root, 0)]
        return [Tree(self._after_a_descent, POLISH_SECONDS + degree**2 * _SECONDS_PER_FACTOR)]

    def _at_the_best_root(self) -> Leaf:
        cell = self.problem.cell
        found = Separable(terms_of(self.problem.objective), cell)
        for point in (found.point, [cell.lows[0].value], [cell.highs[0].value]):
            self.incumbent.offer(point)
        return Leaf(found.lower, found.identity)

    def _after_a_descent(self) -> Leaf | None:
        objective, cell = self.problem.objective, self.problem.cell
        self.incumbent.polish(cell, self.incumbent.start_in(cell))
        base, is_high = cell.ring.gen(0) - self.incumbent.point[0], [cell.centred.origin[0] < 0]
        least, products = absorb(objective // base**2, cell, is_high)
        if least < 0:
            return None
        # Exact weights would have `degree` times the digits of a.
        square = Square(base)
        terms: list[Term] = [
            (readable_below(weight, weight / 2**FLOAT_BITS), [*facts, square])
            for weight, facts in [(least, []), *products]
        ]
        return absorbed(objective, terms, cell, is_high)
