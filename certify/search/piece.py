"""The search on one part of a problem, where several methods take turns."""

from contextlib import suppress

from flint import fmpq

from certify.search.budget import Budget, OutOfTime
from certify.search.incumbent import Incumbent
from certify.search.linear import TooLarge
from certify.search.parts import Part
from certify.search.portfolio import portfolio_for
from certify.search.rationals import ONE, is_simple, magnitude
from certify.search.tree import Tree

MAX_TERMS = 2_500_000
_MAX_STEP_SECONDS = 30
_MAX_UNBOXED_SECONDS = 1
_SHORT = 5
_MAX_LAG = 6.0
_SCOUTING_STEPS = 30
_EXACTNESS_SECONDS = 0.25


class Piece:
    def __init__(self, part: Part, budget: Budget) -> None:
        self.part = part
        self.incumbent = Incumbent(part.objective, part.facts, part.inside)
        self.best: Tree | None = None
        self.gap: fmpq | None = None
        self.is_exhausted = False
        self._budget = budget
        self._methods = portfolio_for(part, self.incumbent, budget)
        self._widest_gap = fmpq(0)
        self._roots: list[tuple[fmpq, float]] = []

    @property
    def lower(self) -> fmpq | None:
        return None if self.best is None else self.best.lower

    @property
    def finishing_seconds(self) -> float:
        return self.best.finishing_seconds if self.best else 0.0

    def step(self, cutoff: fmpq, seconds: float) -> None:
        """One step of the method whose turn it is, among those that would finish in time."""
        trees = self._methods.provers
        if (self.incumbent.value - cutoff) * 10**9 <= self._widest_gap:
            trees = trees + self._methods.closers
        limit = min(seconds, self._longest_step())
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
        with suppress(OutOfTime, TooLarge):
            tree.step(cutoff)
        if tree.steps == 1 and tree.lower is not None and tree.spent:
            self._note_root(tree, tree.lower)
        self._choose()

    def _note_root(self, tree: Tree, lower: fmpq) -> None:
        """A dearer method that starts no higher than a cheaper one is unlikely to overtake it."""
        margin = (self.incumbent.value - lower) / 20
        if any(other >= lower - margin and work < tree.spent for other, work in self._roots):
            tree.handicap *= 4
        self._roots.append((lower, tree.spent))

    def _longest_step(self) -> float:
        if self._methods.fallback:
            return _MAX_STEP_SECONDS
        moves = zip(self.incumbent.point, self.part.inside, strict=True)
        has_run_off = any(abs(x) > 2**28 * max(abs(start), ONE) for x, start in moves)
        return 0.01 if has_run_off else _MAX_UNBOXED_SECONDS

    def _lag(self, tree: Tree, cutoff: fmpq) -> float:
        """How many times its present work a tree seems to need, judged by digits gained."""
        value, lower = self.incumbent.value, tree.lower
        first = min(self._roots)[0] if self._roots else None
        if lower is None or first is None or value <= max(lower, first):
            return 1.0
        start = magnitude(value - first)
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
                with suppress(OutOfTime, TooLarge):
                    tree.step(cutoff)
            if tree.lower is not None and tree.lower >= cutoff:
                tree.settle(cutoff)
                if tree.lower >= cutoff and rank(tree) > rank(kept):
                    kept = tree
        assert kept.lower is not None
        self.best, self.gap = kept, self.incumbent.value - kept.lower


def _can_step(tree: Tree, seconds: float) -> bool:
    is_small = tree.terms + tree.next_cost * 1e5 < MAX_TERMS
    return not tree.is_exhausted and is_small and tree.next_cost + tree.finishing_seconds < seconds
