"""Nominal seconds for each solver. They are foreseen, not timed, so that runs are repeatable.

A cost is a sum of counts, each times its rate. `python -m benchmarks.costs` refits the rates.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from math import inf
from typing import Any, Literal

Solver = Literal["simplex", "sparse", "dense"]

RATES: Mapping[Solver, Mapping[str, float]] = {
    "simplex": {
        "start": 1e-3,
        "entries": 3e-7,
        "pivots": 8e-6,
        "scans": 2e-8,
        "pricing": 3e-9,
        "factors": 1e-10,
    },
    "sparse": {
        "start": 6e-5,
        "entries": 5e-8,
        "pairs": 2e-9,
        "rows": 1e-7,
        "blocks": 8e-6,
        "scaling": 1e-8,
        "multipliers": 5e-11,
        "factors": 2e-12,
    },
    "dense": {
        "start": 1e-4,
        "pairs": 3e-9,
        "rows": 2e-7,
        "blocks": 3e-6,
        "schur": 6e-9,
        "products": 2e-9,
        "multipliers": 7e-11,
        "factors": 1e-11,
    },
}
"""For a whole run of the simplex method, and for one step of Clarabel's method or of ours."""

_LOADING_SECONDS = 0.02  # a share of what SciPy takes to load, which small problems are spared
_MOST_DENSE = 4000  # monomials: a step then factors a matrix of 128 MB
_MAX_BLOCK = 10**6  # far past any solver, and its powers still fit in a float
_SCATTERING = 100  # multiplications in BLAS, for the time to add one entry in at its place
_LINEAR_STEPS = 25  # of an interior-point method on a linear program
_SIMPLEX_ADVANTAGE = 5  # it ends at a vertex, whose few terms can be solved for exactly


def _tally(items: Sequence[Any]) -> list[tuple[Any, int]]:
    return [(item, len(list(run))) for item, run in groupby(sorted(items))]


@dataclass(frozen=True)
class Shape:
    """A relaxation's size. The `entries` of its products may be left out beside large blocks."""

    monomials: float
    products: float = 0
    entries: float = 0
    block_sizes: Sequence[int] = ()
    multiplied: Sequence[tuple[int, int]] = ()
    """For a block with a multiplier: its distinct entries, and the monomials that they touch."""

    def counts(self, solver: Solver, pivots: float | None = None) -> dict[str, float]:
        size, entries = self.monomials, self.entries
        if solver == "simplex":
            pivots = size * (2 + size / 100) if pivots is None else pivots  # as seen from cold
            each = {"pivots": 1, "scans": size + self.products, "pricing": entries}
            counts = {name: pivots * count for name, count in each.items()}
            return counts | {"start": 1, "entries": entries, "factors": pivots * size**2}
        # Pairs of entries in one product, which each step visits; BLAS is 100 times as quick.
        pairs = min(entries**2 / max(self.products, 1), size**2 * self.products / 100)
        blocks = [(float(min(k, _MAX_BLOCK)), n) for k, n in _tally(self.block_sizes)]
        counts = {"pairs": pairs, "blocks": len(self.block_sizes)}
        counts["multipliers"] = sum(
            n * float(min(a * b * (a + b) + _SCATTERING * b * b, _MAX_BLOCK**3))
            for (a, b), n in _tally(self.multiplied)
        )
        if solver == "sparse":
            return counts | {
                "start": 1,
                "entries": entries,
                "rows": size + self.products,
                "scaling": sum(n * k**4 for k, n in blocks),
                "factors": sum(n * k**6 for k, n in blocks),
            }
        return counts | {
            "start": 1 + len(blocks),
            "rows": self.products,
            "schur": size**2,
            "products": sum(n * k**2 * min(k**2 / 2, size) for k, n in blocks),
            "factors": size**3 if size <= _MOST_DENSE else inf,
        }

    def cost(self, solver: Solver, pivots: float | None = None) -> float:
        return sum(RATES[solver][name] * n for name, n in self.counts(solver, pivots).items())

    @cached_property
    def _quickest(self) -> tuple[float, Solver]:
        sparse, dense = self.cost("sparse"), self.cost("dense")
        return (dense, "dense") if dense < sparse else (sparse, "sparse")

    @property
    def interior_solver(self) -> Solver:
        return self._quickest[1]

    @property
    def step_cost(self) -> float:
        return self._quickest[0]

    @property
    def suits_simplex(self) -> bool:
        return self.cost("simplex") < _SIMPLEX_ADVANTAGE * self._interior_cost

    @property
    def _interior_cost(self) -> float:
        return _LINEAR_STEPS * self.step_cost

    @property
    def linear_cost(self) -> float:
        """Of solving it as a linear program."""
        if self.suits_simplex:
            return min(self.cost("simplex"), self._interior_cost)
        return self._interior_cost + _LOADING_SECONDS
