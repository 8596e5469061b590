"""Exact linear optimisation over linear facts, with its Farkas proof."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.proving.proof.building import Product
from certify.proving.proof.terms import Term
from certify.proving.search.budget import Budget
from certify.proving.search.rationals import ZERO
from certify.proving.search.solvers.combination import Combinations


@dataclass(frozen=True)
class Minimum:
    """goal - bound = Σ weight·fact, with equality at `point`."""

    bound: fmpq
    weights: dict[Product, fmpq]
    point: list[fmpq]


class NoPoint(Exception):
    """-1 = Σ weight·fact."""

    def __init__(self, weights: dict[Product, fmpq]) -> None:
        self.weights = weights


@dataclass(frozen=True)
class Polyhedron:
    facts: Sequence[Polynomial]
    budget: Budget = field(default_factory=Budget)

    @cached_property
    def _combinations(self) -> Combinations:
        return Combinations(self.facts, self.budget)

    def terms(self, weights: dict[Product, fmpq]) -> list[Term]:
        return [(weight, [self.facts[j]]) for (j,), weight in sorted(weights.items())]

    def minimum(self, goal: Polynomial) -> Minimum | None:
        """None if the linear goal is unbounded below."""
        found = self._combinations.best(goal)
        if found is None:
            return None
        weights: dict[Product, fmpq] = {(j,): weight for j, weight in found.weights.items()}
        if found.bound is None:
            raise NoPoint(weights)
        units = ((axis,) for axis in range(goal.context().nvars()))
        return Minimum(found.bound, weights, [-found.solution.duals.get(u, ZERO) for u in units])
