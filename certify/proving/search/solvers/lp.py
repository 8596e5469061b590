"""Linear programs through HiGHS, kept alive between solves for warm starts.

HiGHS drops entries under 1e-9 and works to about 1e-9, so scale the data first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from math import inf
from typing import Literal

import highspy
import numpy as np
from numpy.typing import ArrayLike, NDArray

from certify.proving.search.budget import Budget

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Status = Literal["optimal", "infeasible", "unbounded", "stopped"]

PRIMAL_SIMPLEX = 4
_TOLERANCE = 1e-9  # HiGHS's own 1e-7 is too near the default gap of 1e-6
_SLICE_SECONDS = 0.25  # Ctrl-C waits at most this long, and resuming costs one factorisation
_STATUSES: dict[highspy.HighsModelStatus, Status] = {
    highspy.HighsModelStatus.kOptimal: "optimal",
    highspy.HighsModelStatus.kInfeasible: "infeasible",
    highspy.HighsModelStatus.kUnbounded: "unbounded",
}


@dataclass(frozen=True)
class Columns:
    """A sparse matrix: column j has `values` in `rows` from `starts[j]` to `starts[j + 1]`."""

    starts: Integers
    rows: Integers
    values: Floats

    @classmethod
    def of_dense(cls, matrix: Floats) -> "Columns":
        columns, rows = np.nonzero(matrix.T)
        starts = np.searchsorted(columns, np.arange(matrix.shape[1] + 1))
        return cls(starts, rows, matrix[rows, columns])

    @classmethod
    def joined(cls, parts: Sequence["Columns"]) -> "Columns":
        offsets = accumulate([len(part.rows) for part in parts], initial=0)
        ends = [part.starts[1:] + offset for part, offset in zip(parts, offsets, strict=False)]
        rows, values = zip(*[(part.rows, part.values) for part in parts], strict=True)
        return cls(np.concatenate([[0], *ends]), np.concatenate(rows), np.concatenate(values))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def lengths(self) -> Integers:
        return self.starts[1:] - self.starts[:-1]

    @cached_property
    def owners(self) -> Integers:
        """Each entry's column."""
        return np.arange(len(self)).repeat(self.lengths)

    def between(self, start: int, stop: int) -> "Columns":
        starts = self.starts[start : stop + 1]
        span = slice(starts[0], starts[-1])
        return Columns(starts - starts[0], self.rows[span], self.values[span])

    def picked(self, chosen: Integers | Mask) -> "Columns":
        lengths = self.lengths[chosen]
        starts = np.concatenate([[0], lengths.cumsum()])
        places = np.arange(starts[-1]) + (self.starts[:-1][chosen] - starts[:-1]).repeat(lengths)
        return Columns(starts, self.rows[places], self.values[places])

    def combined(self, weights: Floats, height: int) -> Floats:
        """The sum of the columns, each times its weight."""
        return np.asarray(np.bincount(self.rows, self.values * weights[self.owners], height), float)

    def transposed(self, height: int) -> Floats:
        """As a dense matrix."""
        dense = np.zeros((len(self), height))
        dense[self.owners, self.rows] = self.values
        return dense


@dataclass(frozen=True)
class Solution:
    status: Status
    objective: float
    values: Floats
    duals: Floats  # the objective's rate of change with each row's bound


class LinearProgram:
    """Minimise cost·x, with row_lower <= Ax <= row_upper and x between its own bounds."""

    def __init__(self, row_lower: Floats, row_upper: Floats, **options: float | str) -> None:
        self.highs = highspy.Highs()
        self.pivots = 0
        defaults: dict[str, float | str] = {
            "output_flag": False,
            "threads": 1,
            "presolve": "off",
            "primal_feasibility_tolerance": _TOLERANCE,
            "dual_feasibility_tolerance": _TOLERANCE,
        }
        self.configure(**(defaults | options))
        count = len(row_lower)
        starts, nothing = np.zeros(count, np.int32), np.zeros(0)
        self.highs.addRows(count, row_lower, row_upper, 0, starts, starts[:0], nothing)

    def configure(self, **options: float | str) -> None:
        for name, value in options.items():
            if self.highs.setOptionValue(name, value) == highspy.HighsStatus.kError:
                raise ValueError(f"HiGHS refuses the option {name} = {value!r}")

    def add_columns(
        self,
        columns: Columns,
        cost: ArrayLike = 0.0,
        lower: ArrayLike = 0.0,
        upper: ArrayLike = inf,
    ) -> None:
        count = len(columns)
        costs, lowers, uppers = (np.full(count, each, float) for each in (cost, lower, upper))
        starts, rows = columns.starts[:-1].astype(np.int32), columns.rows.astype(np.int32)
        self.highs.addCols(count, costs, lowers, uppers, len(rows), starts, rows, columns.values)

    def set_costs(self, costs: Floats) -> None:
        self.highs.changeColsCost(len(costs), np.arange(len(costs), dtype=np.int32), costs)

    def set_rows(self, lower: Floats, upper: Floats) -> None:
        rows = np.arange(len(lower), dtype=np.int32)
        self.highs.changeRowsBounds(len(rows), rows, lower, upper)  # type: ignore[attr-defined]

    def solve(self, seconds: float = inf) -> Solution:
        # HiGHS counts its limit from the first solve.
        self.configure(time_limit=self.highs.getRunTime() + max(seconds, 1e-3))
        # HiGHS keeps one pool of workers for each calling thread, and refuses to run with another
        # size. So we neither use the caller's pool nor leave ours; theirs restarts when needed.
        highspy.Highs.resetGlobalScheduler(True)
        try:
            has_failed = self.highs.run() == highspy.HighsStatus.kError
        finally:
            highspy.Highs.resetGlobalScheduler(True)
        self.pivots += self.highs.getInfo().simplex_iteration_count
        found = self.highs.getSolution()
        return Solution(
            "stopped" if has_failed else _STATUSES.get(self.highs.getModelStatus(), "stopped"),
            self.highs.getObjectiveValue(),
            np.array(found.col_value),
            np.array(found.row_dual),
        )

    def solve_in_integers(self, columns: Sequence[int], budget: Budget) -> Solution:
        """Its objective is infinite if there is no solution yet."""
        kinds = np.full(len(columns), int(highspy.HighsVarType.kInteger), np.uint8)
        self.highs.changeColsIntegrality(len(columns), np.array(columns, np.int32), kinds)
        self.highs.cbMipInterrupt.subscribe(lambda event: event.interrupt(not budget.remaining()))
        return self.solve(budget.remaining())

    def solve_within(self, budget: Budget) -> Solution:
        """As `solve`, in slices of time so that Ctrl-C is noticed; each resumes the last."""
        if self.highs.getOptionValue("solver")[1] == "ipm":  # it cannot resume, but it calls back
            self.highs.cbIpmInterrupt.subscribe(
                lambda event: event.interrupt(not budget.remaining())
            )
            return self.solve(budget.remaining())
        while True:
            solution = self.solve(min(budget.remaining(), _SLICE_SECONDS))
            is_cut_short = self.highs.getModelStatus() == highspy.HighsModelStatus.kTimeLimit
            if not is_cut_short or not budget.remaining():
                return solution
