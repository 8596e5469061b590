"""Chooses between the interior-point methods."""

from threadpoolctl import ThreadpoolController

from certify.proving.search.budget import Budget
from certify.proving.search.solvers.costs import Solver
from certify.proving.search.solvers.moments import InteriorPoint, MomentProgram, MomentSolution
from certify.proving.search.solvers.sparse_moments import by_clarabel

# NumPy and SciPy each bring a pool of threads, which fight; one thread is also repeatable.
_BLAS = ThreadpoolController()


def solve_moments(
    program: MomentProgram, solver: Solver, accuracy: float, enough: float, budget: Budget
) -> MomentSolution | None:
    if solver == "sparse":
        return by_clarabel(program, accuracy, budget)
    with _BLAS.limit(limits=1):
        return InteriorPoint(program).solve(accuracy, enough, budget)
