"""Whole numbers that meet the linear constraints, by HiGHS's own branch and cut."""

from math import inf

import numpy as np

from certify.proving.search.budget import Budget
from certify.proving.search.points.region import FeasibleSet
from certify.proving.search.solvers.lp import Columns, Floats, LinearProgram
from certify.proving.search.terms import degree_of

_OPTIONS: dict[str, float | str] = {
    "presolve": "on",
    "mip_max_nodes": 500,
    "mip_max_improving_sols": 3,
    "mip_rel_gap": 0.05,  # a tangent is no better a guide
}


def first_choice(region: FeasibleSet, slopes: Floats, budget: Budget) -> Floats | None:
    """It is low along these slopes, where a bound stops it."""
    is_linear = np.array([degree_of(terms) <= 1 for terms in region.terms], bool)
    origin = np.zeros(region.size)
    lower = -region.system.values(origin)[is_linear]
    program = LinearProgram(lower, np.where(region.is_equality[is_linear], lower, inf), **_OPTIONS)
    matrix = Columns.of_dense(region.system.jacobian(origin)[is_linear])
    is_stopped = np.isfinite(np.where(slopes > 0, region.low, region.high))
    program.add_columns(matrix, slopes * is_stopped, region.low, region.high)
    found = program.solve_in_integers(region.integers, budget)
    return found.values if found.objective < inf and len(found.values) == region.size else None
