"""Sums of squares that show that no feasible point is below a level: level - objective is a fact.

It wins on the levels of Lyapunov functions. There the plain relaxation meets a constraint on
average, by a little mass far away, and the level leaves that mass nowhere to go.
"""

from copy import copy
from dataclasses import replace

from flint import fmpq

from certify.kernel.proofs import Proof, Split
from certify.proving.proof.terms import identity_from
from certify.proving.search.incumbent import NO_VALUE
from certify.proving.search.lifted.bases import cliques_for
from certify.proving.search.methods.method import Method
from certify.proving.search.methods.semidefinite import SumsOfSquares
from certify.proving.search.rationals import ONE, decimal_below
from certify.proving.search.tree import Branches, Node, Tree, unchanged

_HANDICAP, _RETRY_HANDICAP, _BISECTION_HANDICAP = 2, 0.5, 2
_RAISED_HANDICAP = 10  # at an order that the constraints do not need: it seldom needs a level
_MONOMIALS_PER_SAMPLE, _MOST_SAMPLES = 15, 60  # a descent costs about what so many do
_MOST_SAMPLED = 30  # variables
_BISECTIONS = 4  # of the level, for a good bound where the aim is out of reach


class SublevelSquares(Method):
    delay = 0.05
    needs_polyhedron = may_shorten = False

    def accepts(self) -> bool:
        problem = self.problem
        return (
            not (problem.is_polyhedral or problem.discrete)
            and problem.objective.total_degree() > 1
            and SumsOfSquares(problem, self.incumbent, self.budget).accepts()
        )

    def trees(self) -> list[Tree]:
        is_raised = 2 * self._order > self.problem.table.degree + 1
        handicap = _RAISED_HANDICAP if is_raised else _HANDICAP
        return [Tree(self._root, self._squares(self.incumbent.value).next_cost, handicap)]

    @property
    def _order(self) -> int:
        """The least at which the level has squares for its multiplier."""
        problem = self.problem
        return (max(problem.table.degree, int(problem.objective.total_degree()) + 2) + 1) // 2

    def _squares(self, level: fmpq) -> Tree:
        within = replace(self.problem, facts=[*self.problem.facts, level - self.problem.objective])
        cliques = cliques_for(within.table, self._order)
        return _Probing(within, self.incumbent, self.budget).full_tree(cliques, self._order)

    def level(self) -> fmpq:
        """A short number just above the cutoff."""
        cutoff = self.incumbent.cutoff()
        spare = min(self.incumbent.value - cutoff, (abs(cutoff) + 1) / 10**4) / 16
        return decimal_below(cutoff + 2 * spare, spare) if spare > 0 else cutoff

    def _root(self) -> Node | None:
        return self.node(level) if abs(level := self.level()) < NO_VALUE / 4 else None

    def node(self, level: fmpq) -> "_BelowLevel | None":
        (tree := self._squares(level)).step(level)
        return _BelowLevel(self, level, tree.leaves[0]) if tree.leaves else None


class _Probing(SumsOfSquares):
    """If its program has a solution, there is most likely a better point, and that is near it."""

    def sample_count(self, monomials: int) -> int:
        is_small = self.problem.table.size <= _MOST_SAMPLED
        return min(monomials // _MONOMIALS_PER_SAMPLE, _MOST_SAMPLES) * is_small


class _BelowLevel(Node):
    """`failed` is the least level that was tried in vain."""

    next_parts = 1

    def __init__(self, method: SublevelSquares, level: fmpq, inner: Node) -> None:
        self._method, self._level, self._inner = method, level, inner
        self.lower, self.terms, self.work = min(inner.lower, level), inner.terms, inner.work
        self._failed, self._bisections = (level if self.lower < level else NO_VALUE), 0

    @property
    def is_unfinished(self) -> bool:  # type: ignore[override]
        return self._method.level() < self._failed

    @property
    def split_handicap(self) -> float:  # type: ignore[override]
        return _RETRY_HANDICAP if self.is_unfinished else _BISECTION_HANDICAP

    def settle(self, cutoff: fmpq) -> None:
        self._inner.settle(min(cutoff, self._level))
        self.lower, self.terms = min(self._inner.lower, self._level), self._inner.terms

    def proof(self, bound: fmpq) -> Proof:
        above = self._method.problem.objective - self._level
        plain = identity_from([(ONE, [above]), (self._level - bound, [])])
        return Split(above, plain, self._inner.proof(bound))

    def branch(self, cutoff: fmpq) -> Branches | None:
        """Itself at another level: the cutoff, if a better point has lowered that."""
        level, span, count = self._method.level(), self._failed - self.lower, self._bisections
        if level >= self._failed:
            level, count = decimal_below(self.lower + span * 3 / 4, span / 16), count + 1
        if count > _BISECTIONS or level <= self.lower or not (found := self._method.node(level)):
            return None
        node = copy(found if found.lower > self.lower else self)
        node._failed, node._bisections = min(found._failed, self._failed), count
        node.work = found.work
        return unchanged, node
