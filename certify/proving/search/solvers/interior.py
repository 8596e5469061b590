"""Interior points: Clarabel's sparse factors where blocks are many and small, ours otherwise."""

from functools import cache
from itertools import accumulate
from math import sqrt
from typing import Any

import clarabel
import numpy as np
from scipy.sparse import csc_array
from threadpoolctl import ThreadpoolController

from certify.proving.search.budget import Budget
from certify.proving.search.solvers.costs import Solver
from certify.proving.search.solvers.lp import Columns, Floats, Integers
from certify.proving.search.solvers.moments import InteriorPoint, MomentProgram, MomentSolution

_MAX_ITERATIONS = 60
_UNREFINED = 1e-9  # this accuracy needs no iterative refinement, which takes a quarter of the time
_RESIDUAL_RATE = 100  # what each monomial's error may cost the bound, over Clarabel's relative one
# NumPy and SciPy each bring a pool of threads, which fight; one thread is also repeatable.
_BLAS = ThreadpoolController()


def solve_moments(
    program: MomentProgram, solver: Solver, accuracy: float, enough: float, budget: Budget
) -> MomentSolution | None:
    if solver == "sparse":
        return _by_clarabel(program, accuracy, enough, budget)
    with _BLAS.limit(limits=1):
        return InteriorPoint(program).solve(accuracy, enough, budget)


@cache
def _triangle(size: int) -> tuple[tuple[Integers, Integers], Floats]:
    """Clarabel takes a lower triangle by rows, with the entries off the diagonal times √2."""
    rows, columns = np.tril_indices(size)
    return (rows, columns), np.where(rows == columns, 1, sqrt(2))


def _by_clarabel(
    program: MomentProgram, accuracy: float, enough: float, budget: Budget
) -> MomentSolution | None:
    size, counts = len(program.cost), [len(program.equalities), len(program.rows)]
    triangles = [_triangle(len(labels)) for _, labels in program.blocks]
    starts = accumulate([len(forms) for forms, _ in program.blocks], initial=sum(counts))
    picks = [
        start + labels[places]
        for start, (_, labels), (places, _) in zip(starts, program.blocks, triangles, strict=False)
    ]
    stacked = Columns.joined([program.equalities, program.rows, *(b[0] for b in program.blocks)])
    stacked = stacked.picked(np.concatenate([np.arange(sum(counts)), *picks]))
    scales = np.concatenate([np.ones(sum(counts)), *(scale for _, scale in triangles)])
    values = stacked.values * scales[stacked.owners]
    order = stacked.rows.argsort(kind="stable")
    order = order[values[order] != 0]
    ends = np.bincount(stacked.rows[order], minlength=size).cumsum()
    first, others, sides = order[: ends[0]], order[ends[0] :], np.zeros(len(stacked))
    sides[stacked.owners[first]] = values[first]
    parts: Any = -values[others], stacked.owners[others], ends - ends[0]
    matrix = csc_array(parts, (len(stacked), size - 1))
    cones = [clarabel.ZeroConeT(counts[0]), clarabel.NonnegativeConeT(counts[1])]
    cones += [clarabel.PSDTriangleConeT(len(labels)) for _, labels in program.blocks]
    settings = clarabel.DefaultSettings()
    settings.verbose = settings.chordal_decomposition_enable = False
    settings.tol_gap_abs, settings.tol_feas = accuracy, max(accuracy / len(program.cost), 1e-13)
    settings.tol_gap_rel, settings.max_iter, settings.max_threads = 1e-15, _MAX_ITERATIONS, 1
    settings.iterative_refinement_enable = accuracy < _UNREFINED
    parts = values[:0], order[:0], ends * 0
    no_quadratic = csc_array(parts, (size - 1, size - 1))
    solver = clarabel.DefaultSolver(no_quadratic, program.cost[1:], matrix, sides, cones, settings)
    is_late, wanted = budget.stopper(), enough - program.cost[0]
    solver.set_termination_callback(
        lambda info: is_late() or info.cost_dual - info.res_dual * size * _RESIDUAL_RATE > wanted
    )
    solution = solver.solve()
    dual, moments = np.array(solution.z), np.array([1.0, *solution.x])
    rest = program.cost - stacked.combined(dual * scales, size)
    error = float(np.abs(rest[1:]).sum())
    if (
        rest[0] > 0 and error > 1e-2 and "Infeasible" in str(solution.status)
    ):  # a ray: any multiple will do
        dual *= 2 * np.abs(program.cost).sum() / (rest[0] - program.cost[0] + 1e-300)
        rest = program.cost - stacked.combined(dual * scales, size)
        error, moments = float(np.abs(rest[1:]).sum()), np.eye(1, len(moments))[0]
    if not np.isfinite(error + moments.sum()):
        return None
    multipliers, weights, *packed = np.split(
        dual / scales, np.cumsum([*counts, *map(len, picks)])[:-1]
    )
    grams = [np.zeros(labels.shape) for _, labels in program.blocks]
    for gram, (places, _), values in zip(grams, triangles, packed, strict=True):
        gram[places] = gram[places[::-1]] = values
    return MomentSolution(rest[0], error, weights, multipliers, grams, moments, solution.iterations)
