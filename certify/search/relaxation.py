"""The floating-point search for goal - γ = Σ λ·product + Σ multiplier·squares, with γ greatest."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, sqrt
from typing import Any

import numpy as np

from certify.building import Product
from certify.search.budget import Budget
from certify.search.descent import FloatPolynomial
from certify.search.families import Block
from certify.search.lp import Columns, Floats, Integers, LinearProgram
from certify.search.products import Expansion, keys_of


@dataclass(frozen=True)
class Relaxed:
    bound: float
    weights: Floats
    grams: list[Floats]
    moments: Floats  # the dual: what each row's monomial would be at the relaxed optimum
    work: float
    basis: Any = None  # HiGHS's, to start a neighbouring cell from


def linear_cost(rows: float, entries: float) -> float:
    """Nominal seconds, as the simplex method takes a few pivots for each row."""
    return 1e-3 + 3e-7 * entries + 3 * rows * _pivot_cost(rows, entries)


def _pivot_cost(rows: float, entries: float) -> float:
    return 5e-6 + 2e-8 * rows + 1.5e-9 * entries


def conic_cost(rows: float, entries: float, sizes: Sequence[int]) -> float:
    """Nominal seconds: Clarabel factors one dense matrix for the entries of each block."""
    triangles = [min(size, 10**6) ** 2 / 2 for size in sizes]
    factoring = sum(2e-9 * t**3 + 2e-6 * t**2 + 3e-4 for t in triangles)
    return 4e-3 + 5e-6 * entries + 2e-5 * rows + factoring


class Relaxation:
    """`supports` gives the axes that each fact involves; `needed` are monomials of the goal."""

    def __init__(
        self,
        supports: Sequence[Sequence[int]],
        products: Sequence[Product],
        blocks: Sequence[Block],
        needed: Integers,
    ) -> None:
        self.products, self.blocks = products, blocks
        size = needed.shape[1]
        units = keys_of(np.eye(size + 1, size, -1, dtype=np.int64))
        self._entries = np.zeros((len(supports), size + 1), bool)
        for row, support in zip(self._entries, supports, strict=True):
            row[[0, *(axis + 1 for axis in support)]] = True
        forms = [units[row] for row in self._entries]
        columns, scales = list(products), [1.0] * len(products)
        for block in blocks:
            first = len(forms)
            forms += list(keys_of(block.basis)[:, None])
            for i, j in zip(*np.tril_indices(len(block.basis)), strict=True):
                columns.append((*block.multiplier, first + i, first + j))
                scales.append(1.0 if i == j else sqrt(2))
        self._monomial_count = len(forms) - len(supports)
        self._scales = np.array(scales)
        self.expansion = Expansion(forms, columns, keys_of(needed))

    def solve(
        self, facts: Floats, goal: FloatPolynomial, cap: float, budget: Budget, basis: Any = None
    ) -> Relaxed | None:
        """γ is in the goal's scaled units. It stops at `cap`, or an empty cell would have no end."""
        columns = self.expansion.columns(
            np.append(facts[self._entries], np.ones(self._monomial_count))
        )
        target = np.zeros(len(self.expansion.keys))
        target[self.expansion.rows_of(goal.exponents)] = goal.coefficients
        if self.blocks:
            return self._solve_conic(columns, target, cap, budget)
        return self._solve_linear(columns, target, cap, budget, basis)

    def _solve_linear(
        self, columns: Columns, target: Floats, cap: float, budget: Budget, basis: Any
    ) -> Relaxed | None:
        program = LinearProgram(target, target)
        program.add_columns(columns)
        program.add_columns(Columns.of_dense(np.ones((1, 1))), cost=-1, lower=-inf, upper=cap)
        if basis is not None:
            program.highs.setBasis(basis)
        solution = program.solve_within(budget)
        budget.check()
        if solution.status != "optimal":
            return None
        pivots = program.highs.getInfo().simplex_iteration_count
        entries = len(columns.values)
        work = linear_cost(0, entries) + pivots * _pivot_cost(len(target), entries)
        weights = solution.values
        return Relaxed(
            weights[-1], weights[:-1], [], -solution.duals, work, program.highs.getBasis()
        )

    def _solve_conic(
        self, columns: Columns, target: Floats, cap: float, budget: Budget
    ) -> Relaxed | None:
        from certify.search.conic import maximise_constant

        sizes = [len(block.basis) for block in self.blocks]
        scaled = columns.values * np.repeat(self._scales, np.diff(columns.starts))
        found = maximise_constant(
            Columns(columns.starts, columns.rows, scaled), sizes, target, cap, budget
        )
        if found is None:
            return None
        bound, weights, moments = found
        start, grams = len(self.products), []
        for size in sizes:
            gram, lower = np.zeros((size, size)), np.tril_indices(size)
            span = slice(start, start + len(lower[0]))
            gram[lower] = gram[lower[::-1]] = weights[span] / self._scales[span]
            grams.append(gram)
            start = span.stop
        work = conic_cost(len(target), len(scaled), sizes)
        return Relaxed(bound, weights[: len(self.products)], grams, moments, work)
