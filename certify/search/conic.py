"""Semidefinite programs through Clarabel."""

from collections.abc import Sequence

import clarabel
import numpy as np
from scipy.sparse import csc_array, csr_array, vstack

from certify.search.budget import Budget
from certify.search.lp import Columns, Floats

_ACCURACY = 1e-10


def maximise_constant(
    columns: Columns, sizes: Sequence[int], target: Floats, cap: float, budget: Budget
) -> tuple[float, Floats, Floats] | None:
    """The greatest γ <= cap with target - γ·e0 = columns·z; with z, and the dual moments.

    z is non-negative, except that it ends with one positive semidefinite matrix for each size, in
    Clarabel's layout: the lower triangle by rows, with entries off the diagonal times √2.
    """
    height = len(target)
    transposed = csr_array((columns.values, columns.rows, columns.starts), (len(columns), height))
    # Clarabel is given the dual: minimise target·y + cap·(1 - y0), y0 <= 1, columns'·y in the cones.
    matrix = csc_array(vstack([csr_array(np.eye(1, height)), -transposed]))
    matrix.eliminate_zeros()
    linear = 1 + len(columns) - sum(size * (size + 1) // 2 for size in sizes)
    cones = [clarabel.NonnegativeConeT(linear), *map(clarabel.PSDTriangleConeT, sizes)]
    settings = clarabel.DefaultSettings()
    settings.verbose = settings.chordal_decomposition_enable = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = _ACCURACY
    settings.max_iter, settings.max_threads = 60, 1
    costs, sides = target - cap * np.eye(1, height)[0], np.eye(1, 1 + len(columns))[0]
    solver = clarabel.DefaultSolver(
        csc_array((height, height)), costs, matrix, sides, cones, settings
    )
    solver.set_termination_callback(lambda _: not budget.remaining())
    solution = solver.solve()
    budget.check()
    weights, moments = np.array(solution.z), np.array(solution.x)
    # Whatever the status says, the answer is worth what its residual shows.
    residual = np.abs(matrix.T @ weights + costs).sum()
    if not residual < 1e-3 or not np.isfinite(moments).all():
        return None
    return cap - weights[0] - residual, weights[1:], moments
