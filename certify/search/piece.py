"""One independent piece of a problem, on which several methods take turns."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.kernel.proofs import Proof
from certify.search.budget import Budget, OutOfTime
from certify.search.domain import Domain
from certify.search.families import connected_groups
from certify.search.incumbent import Incumbent, is_simple
from certify.search.linear import Linear
from certify.search.portfolio import portfolio_for
from certify.search.rationals import ONE, magnitude
from certify.search.tree import Tree

MAX_TERMS = 2_500_000
_MAX_STEP_SECONDS = 30
_MAX_UNBOXED_SECONDS = 5
_SHORT = 5
_MAX_LAG = 6.0
_SCOUTING_STEPS = 30
_EXACTNESS_SECONDS = 0.25


def pieces_of(objective: Polynomial, domain: Domain, budget: Budget) -> Iterator["Piece"]:
    """The objective, less its constant, as parts that share no variable and no constraint."""
    terms = [([i for i, k in enumerate(powers) if k], powers, c) for powers, c in objective.terms()]
    links = [variables for variables, _, _ in terms] + [list(cut.slopes) for cut in domain.cuts]
    group_of = connected_groups(links)
    parts: dict[tuple[int, ...], dict[tuple[int, ...], fmpq]] = {}
    for variables, powers, coefficient in terms:
        if variables:
            parts.setdefault(group_of[variables[0]], {})[powers] = coefficient
    facts: dict[tuple[int, ...], list[Linear]] = {group: [] for group in parts}
    for fact in domain.irredundant_facts():
        facts.get(group_of.get(next(iter(fact.slopes)), ()), []).append(fact)
    for group in sorted(parts):
        start = [domain.inside[variable] for variable in group]
        yield Piece(
            Incumbent(domain.ring.from_dict(parts[group]), group, facts[group], start),
            domain,
            budget,
        )


class Piece:
    def __init__(self, incumbent: Incumbent, domain: Domain, budget: Budget) -> None:
        self.incumbent = incumbent
        self.best: Tree | None = None
        self.gap: fmpq | None = None
        self.is_exhausted = False
        self._budget = budget
        self._methods = portfolio_for(incumbent, domain, budget)
        self._widest_gap = fmpq(0)
        self._first_lower: fmpq | None = None

    @property
    def lower(self) -> fmpq | None:
        return None if self.best is None else self.best.lower

    def step(self, cutoff: fmpq, seconds: float) -> None:
        """One step of the method whose turn it is, among those that would finish in time."""
        trees = self._methods.provers
        if (self.incumbent.value - cutoff) * 10**9 <= self._widest_gap:
            trees = trees + self._methods.closers
        limit = min(seconds, _MAX_STEP_SECONDS if self._methods.fallback else _MAX_UNBOXED_SECONDS)
        ready = [tree for tree in trees if _can_step(tree, limit)]
        scouts = [
            tree
            for tree in self._methods.scouts
            if _can_step(tree, limit) and self._may_scout(tree)
        ]
        if not ready and not scouts:
            self.is_exhausted = True
            return
        tree = min(scouts or ready, key=lambda tree: tree.turn * self._lag(tree, cutoff))
        with suppress(OutOfTime):
            tree.step(cutoff)
        if tree.steps == 1 and tree.lower is not None and tree is not self._methods.fallback:
            self._first_lower = min(tree.lower, self._first_lower or tree.lower)
        self._choose()

    def _lag(self, tree: Tree, cutoff: fmpq) -> float:
        """How many times its present work a tree seems to need, judged by digits gained."""
        value, lower = self.incumbent.value, tree.lower
        if lower is None or self._first_lower is None or value <= max(lower, self._first_lower):
            return 1.0
        start = magnitude(value - self._first_lower)
        needed = min(start - magnitude(value - cutoff), 30) if value > cutoff else 30
        return min(max(needed / max(start - magnitude(value - lower), 0.5), 1.0), _MAX_LAG)

    def _may_scout(self, tree: Tree) -> bool:
        lower = tree.lower
        return tree.steps < _SCOUTING_STEPS and (lower is None or lower < self.incumbent.value)

    def _choose(self) -> None:
        """Keep the tree with the best bound; among equals, the shortest."""
        trees = self._methods.provers + self._methods.closers
        bounds = [(lower, tree) for tree in trees if (lower := tree.lower) is not None]
        if bounds:
            value = self.incumbent.value
            lower, self.best = max(bounds, key=lambda pair: (min(pair[0], value), -pair[1].terms))
            self.gap = value - lower
            self._widest_gap = max(self._widest_gap, self.gap)

    def settle(self, cutoff: fmpq) -> bool:
        """Make the best bound exact, and say whether it was so already."""
        if self.best is None and self._methods.fallback:
            self._methods.fallback.step(cutoff)
            self._choose()
        if self.best is None or self.best.is_settled:
            return True
        self.best.settle(cutoff)
        self._choose()
        return False

    @property
    def looks_rational(self) -> bool:
        return self.gap == 0 or all(is_simple(x, ONE) for x in self.incumbent.point)

    def improve(self, cutoff: fmpq, seconds: float, wants_exact: bool) -> None:
        """With a good bound in hand, try what is cheap and might give a shorter or exact proof."""
        kept, closers = self.best, self._methods.closers
        assert kept is not None

        def rank(tree: Tree) -> tuple[bool, int]:
            is_exact = tree.lower is not None and tree.lower >= self.incumbent.value
            return wants_exact and is_exact, -tree.terms

        for tree in sorted(
            self._methods.provers + closers * wants_exact, key=lambda tree: tree.next_cost
        ):
            is_loose = wants_exact and not rank(kept)[0]
            limit = _EXACTNESS_SECONDS if is_loose and tree in closers else seconds
            if tree.steps or tree.next_cost > min(limit, self._budget.remaining()):
                continue
            if is_loose or kept.terms > _SHORT:
                with suppress(OutOfTime):
                    tree.step(cutoff)
            if tree.lower is not None and tree.lower >= cutoff:
                tree.settle(cutoff)
                if tree.lower >= cutoff and rank(tree) > rank(kept):
                    kept = tree
        assert kept.lower is not None
        self.best, self.gap = kept, self.incumbent.value - kept.lower

    def proof(self, bound: fmpq) -> Proof:
        assert self.best is not None
        return self.best.proof(bound)


def _can_step(tree: Tree, seconds: float) -> bool:
    is_small = tree.terms + tree.next_cost * 1e5 < MAX_TERMS
    return not tree.is_exhausted and is_small and tree.next_cost + tree.finishing_seconds < seconds
