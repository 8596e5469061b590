"""Schmüdgen's form, exactly: objective - γ = Σ λ·(a product of facts)·(a square, or 1).

It wins where the bound is attained and where there is no box, since rounding cannot be absorbed
there. An exact linear program weighs the plainest squares; failing that, γ is read off the best
point, and the prover of inequalities seeks the squares.
"""

from functools import partial
from itertools import combinations
from math import comb, inf

from flint import fmpq, fmpq_mat

from certify.proving.search.budget import OutOfTime
from certify.proving.search.cell import Frame
from certify.proving.search.incumbent import POLISH_SECONDS
from certify.proving.search.lifted.products import all_products
from certify.proving.search.lifted.weighing import solve_exactly
from certify.proving.search.methods.method import Method
from certify.proving.search.rationals import (
    ONE,
    is_simple,
    magnitude,
    simplest_between,
    simplest_near,
)
from certify.proving.search.tree import SECONDS_PER_TERM, Leaf, Tree

_DEGREES = 5  # how many are tried, from the objective's own
_MAX_PRODUCTS, _MAX_ROWS = 6000, 1000  # a larger program takes minutes
_MAX_GUESSES = 1000  # terms: with more, a floating-point search is quicker than guessing
_MAX_PIVOTS = 25  # where floats were further off than this, the forms are wrong
_HUMAN_SIZES = range(-2, 6)  # log2 of the widths left unscaled, so that forms stay as typed
_PATIENCE = 4  # the prover gives up once it has spent this many times the foreseen cost
_SETUP_SECONDS, _SECONDS_PER_ENTRY, _SECONDS_PER_FLOP = 0.03, 3e-6, 1e-8  # the prover's, as timed
_SECONDS_PER_EXACT_FLOP = 5e-8  # in factoring the guess's basis


class ExactSquares(Method):
    is_exact_only = True

    def accepts(self) -> bool:
        return True

    def trees(self) -> list[Tree]:
        least = max(int(self.problem.objective.total_degree()), 2)
        searches = [
            Tree(partial(self._search, k), self._cost(k)) for k in range(least, least + _DEGREES)
        ]
        return [Tree(partial(self._guess, least), self._guessing_cost(least)), *searches]

    def _cost(self, degree: int) -> float:
        size, count = self.problem.ring.nvars(), len(self.problem.facts)
        rows, products = comb(size + degree, degree), comb(count + degree, degree)
        if rows > _MAX_ROWS or products > _MAX_PRODUCTS:
            return inf
        return _SETUP_SECONDS + rows * products * _SECONDS_PER_ENTRY + rows**3 * _SECONDS_PER_FLOP

    def _guessing_cost(self, degree: int) -> float:
        size, count = self.problem.ring.nvars(), len(self.problem.facts)
        terms = comb(count + degree, degree) + comb(count + degree - 2, count) * size**2
        entries = terms * min(comb(size + degree, degree), 2**degree)
        exact = comb(size + degree, degree) ** 3 * _SECONDS_PER_EXACT_FLOP
        return POLISH_SECONDS + entries * SECONDS_PER_TERM + exact if terms <= _MAX_GUESSES else inf

    def _guess(self, degree: int) -> Leaf | None:
        """With no floating-point search: squares of u and of u ± v, centred on the optimum."""
        problem, axes = self.problem, self.problem.ring.gens()
        forms = [*axes, *(u + sign * v for u, v in combinations(axes, 2) for sign in (1, -1))]
        products = all_products(range(len(problem.facts)), degree)
        squares = [(p, form) for p in products if len(p) + 2 <= degree for form in forms]
        frame, budget = self._frame(), self.budget.with_pivots(_MAX_PIVOTS)
        try:
            return solve_exactly(
                problem.objective, frame, problem.facts, products[1:], budget, squares, shorten=True
            )
        except OutOfTime:
            return None

    def _search(self, degree: int) -> Leaf | None:
        from certify.proving.search.squares.method import plain_squares  # it loads SciPy

        problem, value, cutoff = self.problem, self.incumbent.value, self.incumbent.cutoff()
        may_be_least = problem.is_boxed or self.incumbent.looks_rational
        bounds = [value] * (may_be_least and self._is_stationary())
        if not problem.is_boxed and cutoff < value:  # an irrational optimum can only be approached
            bounds.append(simplest_between(cutoff, (cutoff + value) / 2))
        most = 1000 * _PATIENCE * self._cost(degree)
        for bound in bounds:
            goal = problem.objective - bound
            if found := plain_squares(goal, problem.facts, degree, self.budget, most):
                return Leaf(bound, found)
        return None

    def _is_stationary(self) -> bool:
        """Lagrange's condition at the best point. If it fails, a point nearby is better still."""
        problem, point = self.problem, self.incumbent.point
        active = [fact for fact in problem.facts if not fact(*point)]
        *normals, gradient = (
            [p.derivative(axis)(*point) for axis in range(len(point))]
            for p in (*active, problem.objective)
        )
        return fmpq_mat([*normals, gradient]).rank() == fmpq_mat(normals).rank()

    def _frame(self) -> Frame:
        """Centred on the optimum and scaled by round numbers, so that simple forms stay simple."""
        origin, steps = [], []
        for axis, x in enumerate(self.incumbent.point):
            size = self.problem.width(axis) or max(abs(x), ONE)
            step = ONE if magnitude(size) in _HUMAN_SIZES else fmpq(2) ** magnitude(size)
            origin.append(x if is_simple(x, step) else simplest_near(x, step / 2))
            steps.append(step)
        return Frame(self.problem.ring, origin, steps)
