"""The best exact bound that a non-negative combination of given polynomials proves."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.proving.search.budget import Budget, OutOfTime
from certify.proving.search.rationals import ONE, ZERO, largest
from certify.proving.search.solvers.simplex import ExactProgram, ExactSolution, Vector
from certify.proving.search.terms import terms_of

_REWEIGHTINGS = 3  # after these the support seldom changes
_MAX_PIVOTS = 3  # a shorter proof is not worth more exact work
_SMOOTHING = 16  # a weight this many times under the largest is priced as if it were zero


def split_constant(polynomial: Polynomial) -> tuple[fmpq, dict[Hashable, fmpq]]:
    """The constant term, and the other terms by their monomials."""
    terms: dict[Hashable, fmpq] = dict(terms_of(polynomial).items())
    return terms.pop((), ZERO), terms


@dataclass(frozen=True)
class Combination:
    """goal - bound = Σ weights[j]·polynomials[j]; or, with no bound, -1 is that sum."""

    bound: fmpq | None
    weights: Vector
    solution: ExactSolution


class Combinations:
    def __init__(self, polynomials: Sequence[Polynomial], budget: Budget) -> None:
        parts = list(map(split_constant, budget.paced(polynomials)))
        self._constants = [constant for constant, _ in parts]
        self._columns = [column for _, column in parts]
        self._budget = budget
        self._program = ExactProgram(self._columns, budget)

    def best(self, goal: Polynomial) -> Combination | None:
        constant, target = split_constant(goal)
        solution = self._program.solve(target, self._constants)
        if solution.status == "infeasible":
            return None
        spent = sum((x * self._constants[j] for j, x in solution.values.items()), ZERO)
        if solution.status == "unbounded":
            return Combination(None, {j: x / -spent for j, x in solution.values.items()}, solution)
        return Combination(constant - spent, solution.values, solution)

    def shortest(self, goal: Polynomial, best: Combination) -> Vector:
        """Weights for the same bound with few terms, by reweighted L1 over the optimal face."""
        ties, target = best.solution.ties, split_constant(goal)[1]
        sizes = [largest(self._columns[j].values()) for j in ties]
        program = ExactProgram(
            [self._columns[j] for j in ties], self._budget.with_pivots(_MAX_PIVOTS)
        )
        found, costs = [best.weights], sizes
        for _ in range(_REWEIGHTINGS):
            try:
                values = program.solve(target, costs).values
            except OutOfTime:
                break
            found.append({ties[position]: x for position, x in values.items()})
            floor = largest(x * sizes[position] for position, x in values.items()) / _SMOOTHING
            costs = [ONE / (values.get(k, ZERO) + floor / size) for k, size in enumerate(sizes)]
        return min(found, key=lambda w: (len(w), sum(x.height_bits() for x in w.values())))
