"""Many variables that lack a side and are joined by the objective, as in an unconstrained chain.

To prove their ranges takes quadratic time, so sums of squares come first, with no box.
"""

from collections import Counter, defaultdict
from dataclasses import replace

from certify.kernel.claims import Point, Polynomial
from certify.kernel.proofs import Lemma
from certify.proving.proof.terms import identity_from, square_term
from certify.proving.search.lifted.unbounded import bases_for
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import ONE, ZERO
from certify.proving.search.reductions.reduction import Reduction
from certify.proving.search.terms import (
    Terms,
    connected,
    polynomial_of,
    product_of_monomials,
    variables_in,
)

_FEW = 12  # with no more, ranges and branching do as well


class GoWithoutBox(Reduction):
    def accepts(self) -> bool:
        problem = self.problem
        if problem.is_for_squares or problem.ring.nvars() <= _FEW or not problem.loose_axes:
            return False
        group_of = connected(list(problem.table.terms[-1]))
        counts = Counter(group_of[axis][0] for axis in problem.loose_axes & group_of.keys())
        return max(counts.values(), default=0) > _FEW and bool(bases_for(problem))

    def apply(self) -> Minimization:
        return replace(self.problem, is_for_squares=True)


class RemoveFreeSquare(Reduction):
    """In c·(y - p)² + rest, a free y takes the square along.

    This is done where the square cancels a monomial: there the objective grows too slowly along
    y = p to leave a margin for rounding, as at the end of Rosenbrock's chain.
    """

    def accepts(self) -> bool:
        problem = self.problem
        if not problem.is_for_squares:
            return False
        *constraints, negated = problem.table.terms
        held = problem.integers.union(problem.lows, problem.highs, *map(variables_in, constraints))
        cofactors: dict[int, Terms] = defaultdict(dict)
        for monomial, c in negated.items():
            for axis in set(monomial) - held:
                place = monomial.index(axis)
                cofactors[axis][monomial[:place] + monomial[place + 1 :]] = -c
        for axis, own in cofactors.items():
            if (weight := own.pop((axis,), ZERO)) > 0 and axis not in variables_in(own):
                squares = ((product_of_monomials(m, m), c * c) for m, c in own.items() if m)
                if any(negated.get(m) == -c / (4 * weight) for m, c in squares):
                    self._axis, self._weight = axis, weight
                    offset = polynomial_of(own, problem.ring) / (2 * weight)
                    self._base = problem.ring.gen(axis) + offset
                    return True
        return False

    def apply(self) -> Minimization:
        return replace(self.problem, objective=self.reduce(self.problem.objective))

    def reduce(self, polynomial: Polynomial) -> Polynomial:
        return polynomial if polynomial.is_constant() else polynomial - self._base**2 * self._weight

    def invert_point(self, point: Point) -> Point:
        moved = list(point)
        moved[self._axis] -= self._base(*point)
        return tuple(moved)

    def invert(self, goal: Polynomial, steps: list[Lemma]) -> list[Lemma]:
        if goal.is_constant():
            return steps
        terms = [(ONE, [steps[-1].nonnegative]), square_term(self._weight, self._base)]
        return [*steps, Lemma(goal, identity_from(terms))]
