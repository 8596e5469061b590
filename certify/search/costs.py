"""Nominal seconds for each solver. They are foreseen, not timed, so that runs are repeatable."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

Solver = Literal["simplex", "sparse", "dense"]
LOADING_SECONDS = 0.02
_MAX_DENSE_ROWS = 6000


@dataclass(frozen=True)
class Shape:
    rows: float
    columns: float
    entries: float
    block_sizes: Sequence[int] = ()

    def pivoting(self, pivots: float) -> float:
        each = 8e-6 + 2e-8 * self.rows + 3e-9 * self.entries + 1e-10 * self.rows**2
        return 1e-3 + 3e-7 * self.entries + pivots * each

    @cached_property
    def costs(self) -> dict[Solver, float]:
        sizes = [(float(min(n, 10**6)), k) for n, k in Counter(self.block_sizes).items()]
        rows, filling = (
            self.rows,
            min(self.entries**2 / max(self.columns, 1), self.rows**2 * self.columns / 100),
        )
        costs: dict[Solver, float] = {
            "sparse": 3e-3
            + 3e-6 * self.entries
            + 1e-7 * filling
            + 1e-5 * rows
            + sum(k * (1e-10 * n**6 + 3e-7 * n**4 + 5e-4) for n, k in sizes),
        }
        if rows <= _MAX_DENSE_ROWS:
            costs["dense"] = (
                1e-2
                + 1e-6 * self.entries
                + 8e-8 * filling
                + 3e-7 * rows**2
                + 2e-10 * rows**3
                + sum(
                    k * (8e-3 + (1e-7 * n**2 + 2e-7 * rows) * min(rows, n**2 / 2)) for n, k in sizes
                )
            )
        if not sizes:
            costs["simplex"] = self.pivoting(rows * (2 + rows / 100))
        return costs

    @property
    def cost(self) -> float:
        return min(self.costs.values())

    @property
    def first_cost(self) -> float:
        """With a share of the time that SciPy takes to load, which small problems are spared."""
        return self.cost + (0 if self.solver == "simplex" else LOADING_SECONDS)

    @property
    def solver(self) -> Solver:
        costs = self.costs
        if (
            costs.get("simplex", float("inf")) < 5 * self.cost
        ):  # it restarts warm, and ends at a vertex
            return "simplex"
        return min(costs, key=costs.__getitem__)
