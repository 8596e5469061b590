"""Handelman's bound: objective - γ = Σ λ·(a product of facts), by one linear program.

`RLT` chooses its products, with those of the cuts among them, and makes a tight bound exact. So it
wins on small polytopes whose optimum is a vertex. `handelman_leaf` takes every product up to a
degree; that never wins, and is run only when asked for.
"""

from contextlib import suppress
from functools import partial
from math import comb

from flint import fmpq

from certify.errors import InputError
from certify.kernel.proofs import Proof
from certify.proving.search.budget import Budget, OutOfTime
from certify.proving.search.cell import Frame
from certify.proving.search.incumbent import POLISH_SECONDS
from certify.proving.search.lifted.handelman import ProductProgram
from certify.proving.search.lifted.products import Products, all_products, closure, maximal
from certify.proving.search.lifted.weighing import solve_exactly
from certify.proving.search.linear import variables_of
from certify.proving.search.methods.corner import absorbed
from certify.proving.search.methods.method import Method
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import FLOAT_BITS, ONE, magnitude
from certify.proving.search.tree import SECONDS_PER_TERM, Leaf, Node, Tree
from certify.support.exact import to_fmpq

MAX_ENTRIES = 30_000_000  # of the matrix, which then takes about 2 GB
_MAX_ALL_EXACT = 30_000  # entries, up to which the search for the shortest proof takes under 1 s
_QUICK_SUPPORT, _MAX_SUPPORT = 200, 600  # an exact basis is factored in a blink, and in seconds
_MAX_PIVOTS = 40  # where floats were further off than this, rounding is much quicker
_PRODUCT_ENTRIES = (60_000, 1_500_000)  # a lean program solved in a blink, a rich one in seconds
_MAX_DIVISORS = 100_000  # of all the monomials: with more, even the lean program takes minutes
_DEAR, _DEAR_HANDICAP = 0.01, 4  # seconds: past that, programs that add rows lazily do better
_NOISE = 1e-8  # ten times the solvers' tolerance
_SPARE_BITS = 6  # so that rounding takes a few hundredths of the slack


_HANDICAP = 2.5  # it never splits, and a semidefinite root closes the gap more often


class RLT(Method):
    is_paced = True
    delay = 4 * POLISH_SECONDS

    def accepts(self) -> bool:
        problem = self.problem
        return (
            problem.is_boxed and problem.ring.nvars() > 1 and problem.table.entries <= _MAX_DIVISORS
        )

    def trees(self) -> list[Tree]:
        size, cuts = self.problem.ring.nvars(), [len(cut.slopes) for cut in self.problem.cuts]
        tops, trees = maximal(closure(self.problem.table.terms[-1], size)), []
        lean, rich = (Products(tops, size, cuts, entries) for entries in _PRODUCT_ENTRIES)
        for rank, products in enumerate([lean] if rich.shape == lean.shape else [lean, rich], 1):
            cost = products.shape.linear_cost
            handicap = rank * (_DEAR_HANDICAP if cost > _DEAR else _HANDICAP)
            trees.append(Tree(partial(self._root, products), POLISH_SECONDS + cost, handicap))
        return trees

    def _root(self, products: Products) -> Node | None:
        cell, incumbent = self.problem.cell, self.incumbent
        program = ProductProgram(incumbent.objective, cell.centred, cell.facts, products.listed())
        if not program.solve(self.budget):
            return None
        if program.bound < program.goal.scaled(incumbent.value) - _NOISE:
            incumbent.polish(cell, program.mean, program.goal)
        return _Estimate(self.problem, program, incumbent.value)


class _Estimate(Node):
    """A float's bound, which is taken to be the attained `value` if it comes that near."""

    def __init__(self, problem: Minimization, program: ProductProgram, value: fmpq) -> None:
        self._problem, self._program, goal = problem, program, program.goal
        self._leaf: Leaf | None = None
        self._is_tight = abs(program.bound - goal.scaled(value)) < _NOISE
        self.lower = value if self._is_tight else goal.constant + goal.unit * to_fmpq(program.bound)
        # Rounding costs several passes over each monomial.
        self.terms = (1 + int(problem.objective.total_degree())) * int(program.shape.monomials)
        self.work = program.work + self.terms * SECONDS_PER_TERM / 2

    def settle(self, cutoff: fmpq) -> None:
        objective, cell, program = self._problem.objective, self._problem.cell, self._program
        if not self._leaf and self._is_tight and len(program.support) <= _QUICK_SUPPORT:
            self._leaf = solve_exactly(
                objective, cell.centred, cell.facts, program.support, Budget()
            )
        if not self._leaf:
            slack = abs(self.lower - cutoff) / program.goal.unit
            growth = 2 * int(objective.total_degree()) + int(program.shape.monomials).bit_length()
            bits = max(-magnitude(slack), 0) + growth + _SPARE_BITS if slack else FLOAT_BITS
            self._leaf = absorbed(objective, program.rounded_terms(min(bits, FLOAT_BITS)), cell)
        self.lower, self.terms = self._leaf.lower, self._leaf.terms

    def proof(self, bound: fmpq) -> Proof:
        assert self._leaf is not None
        return self._leaf.proof(bound)


def handelman_leaf(problem: Minimization, degree: int, budget: Budget) -> Leaf | None:
    objective, facts, size = problem.objective, problem.facts, problem.ring.nvars()
    if objective.total_degree() > degree:
        raise InputError(f"degree: the polynomial needs at least {objective.total_degree()}")
    longest = 1 + max((len(variables_of(fact)) for fact in facts), default=0)
    entries = comb(len(facts) + degree, degree) * min(comb(size + degree, degree), longest**degree)
    if entries > MAX_ENTRIES:
        raise InputError(f"degree: {degree} makes too large an LP; lower it, or leave it out")
    products = all_products(range(len(facts)), degree)[1:]
    if not all(problem.width(axis) for p in (objective, *facts) for axis in variables_of(p)):
        frame = Frame(problem.ring, problem.inside, [ONE] * size)  # no box can absorb a rounding
        return solve_exactly(objective, frame, facts, products, budget, shorten=True)
    frame, patient = problem.cell.centred, budget.with_pivots(_MAX_PIVOTS)
    if entries <= _MAX_ALL_EXACT:
        with suppress(OutOfTime):
            return solve_exactly(objective, frame, facts, products, patient, shorten=True)
    program = ProductProgram(objective, frame, facts, products)
    if not program.solve(budget):  # too badly scaled for floats
        return solve_exactly(objective, frame, facts, products, budget, shorten=True)
    with suppress(OutOfTime):
        if len(program.support) <= _MAX_SUPPORT and (
            exact := solve_exactly(objective, frame, facts, program.support, patient)
        ):
            return exact
    return absorbed(objective, program.rounded_terms(), problem.cell)
