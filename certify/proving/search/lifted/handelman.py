"""The floating-point search for objective - γ = Σ λ·(a product of facts), with γ greatest.

It is Handelman's linear program, whose dual is Sherali and Adams's RLT.
"""

from collections.abc import Sequence
from math import inf, prod

import numpy as np
from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.proving.proof.building import Product
from certify.proving.proof.terms import Term
from certify.proving.search.budget import Budget
from certify.proving.search.cell import Frame
from certify.proving.search.lifted.expansion import Expansion, Keys, keys_of
from certify.proving.search.linear import Linear
from certify.proving.search.rationals import FLOAT_BITS, largest, on_grid
from certify.proving.search.solvers.costs import Shape, Solver
from certify.proving.search.solvers.descent import FloatPolynomial, exponents_of
from certify.proving.search.solvers.lp import PRIMAL_SIMPLEX, Columns, Floats, LinearProgram

_WIDE = 7  # with so many columns to a row, the primal simplex method is two or three times as quick
_ACCURACY = 1e-9  # about the best that interior points reach in double precision
_MAX_ERROR = 1e-2  # absorbing more would give a worse bound than a cheaper method's
_LEAST_WEIGHT = 1e-12  # a product with less is not in a simplex method's basis


class ProductProgram:
    """Products refer to `facts` by position. The floats are in the units of `goal`."""

    bound: float
    work: float
    _weights: Floats
    _moments: Floats  # the dual: what each monomial would be at the relaxed optimum

    def __init__(
        self,
        objective: Polynomial,
        frame: Frame,
        facts: Sequence[Polynomial],
        products: Sequence[Product],
    ) -> None:
        self._facts, self._products = facts, products
        self.goal = FloatPolynomial(frame.local(objective))
        local = [_local_terms(frame, fact) for fact in facts]
        self._units = [largest(numbers) for _, numbers in local]
        expansion = Expansion([keys for keys, _ in local], products, keys_of(self.goal.exponents))
        scaled = zip(local, self._units, strict=True)
        values = [float(c / unit) for (_, numbers), unit in scaled for c in numbers]
        self._expansion, self._columns = expansion, expansion.columns(np.array(values))
        self._target = np.zeros(len(expansion.keys))
        self._target[expansion.rows_of(self.goal.exponents)] = self.goal.coefficients
        self._cap = np.abs(self._target).sum() + 1  # on γ, which an empty domain would not limit
        self.shape = Shape(len(expansion.keys), len(products), expansion.entries)

    def solve(self, budget: Budget) -> bool:
        """Whether it found a bound."""
        if self.shape.suits_simplex:
            found = self.by_simplex(budget)
        else:
            found = self.by_interior_points(self.shape.interior_solver, budget)
        budget.check()
        return found

    def by_simplex(self, budget: Budget) -> bool:
        program = LinearProgram(self._target, self._target)
        program.add_columns(self._columns)
        program.add_columns(Columns.of_dense(np.ones((1, 1))), cost=-1, lower=-inf, upper=self._cap)
        if len(self._columns) > _WIDE * len(self._target):
            program.configure(simplex_strategy=PRIMAL_SIMPLEX)
        found = program.solve_within(budget)
        self.bound, self._weights, self._moments = -found.objective, found.values[:-1], -found.duals
        self.work = self.shape.cost("simplex", program.pivots)
        return found.status == "optimal"

    def by_interior_points(self, solver: Solver, budget: Budget) -> bool:
        from certify.proving.search.solvers.interior import solve_moments
        from certify.proving.search.solvers.moments import MomentProgram

        program = MomentProgram(self._target, self._columns, self._columns.between(0, 0), [])
        found = solve_moments(program, solver, _ACCURACY, self._cap, budget)
        if found is None or not found.error < _MAX_ERROR:
            return False
        self.bound, self._weights = found.bound - found.error, found.weights
        self._moments, self.work = found.moments, found.iterations * self.shape.cost(solver)
        return True

    @property
    def mean(self) -> Floats:
        """The relaxed optimum, in the frame's coordinates."""
        rows = self._expansion.rows_of(np.eye(self.goal.exponents.shape[1], dtype=np.int64))
        return np.asarray(np.clip(self._moments[rows] * (rows >= 0), -1, 1))

    @property
    def support(self) -> list[Product]:
        return [self._products[j] for j in np.flatnonzero(self._weights > _LEAST_WEIGHT).tolist()]

    def rounded_terms(self, bits: int = FLOAT_BITS) -> list[Term]:
        """The solution to `bits` binary places. They leave a little of the objective over."""
        terms: list[Term] = []
        for j in np.flatnonzero(self._weights > 2.0**-bits).tolist():
            unit = self.goal.unit / prod(self._units[index] for index in self._products[j])
            factors = [self._facts[index] for index in self._products[j]]
            terms.append((on_grid(self._weights[j], bits) * unit, factors))
        return terms


def _local_terms(frame: Frame, fact: Polynomial) -> tuple[Keys, list[fmpq]]:
    if fact.total_degree() > 1:
        return keys_of(exponents_of(local := frame.local(fact))), local.coeffs()
    rows = np.array([-1, *(linear := Linear.of(fact)).slopes])
    exponents = np.asarray(rows[:, None] == np.arange(frame.ring.nvars()), np.int64)
    return keys_of(exponents), frame.coefficients(linear)
