"""The methods take turns on one component, the one that has cost least going next."""

from contextlib import suppress
from math import inf
from operator import attrgetter
from time import monotonic

from flint import fmpq

from certify.kernel.proofs import Proof
from certify.proving.search.budget import WRAP_UP_SECONDS, Budget, OutOfTime
from certify.proving.search.incumbent import Incumbent
from certify.proving.search.linear import SubstitutionTooLarge
from certify.proving.search.methods.bernstein import Bernstein
from certify.proving.search.methods.convex import Convex
from certify.proving.search.methods.corner import Corner
from certify.proving.search.methods.dynamic import DynamicProgramming
from certify.proving.search.methods.exact_squares import ExactSquares
from certify.proving.search.methods.feasibility import IntegerFeasibility
from certify.proving.search.methods.handelman import RLT
from certify.proving.search.methods.method import Method
from certify.proving.search.methods.multistart import Multistart
from certify.proving.search.methods.scouting import Scouting
from certify.proving.search.methods.secants import Secants
from certify.proving.search.methods.semidefinite import SumsOfSquares, TermSparseSquares
from certify.proving.search.methods.spatial import SpatialBranching
from certify.proving.search.methods.sublevel import SublevelSquares
from certify.proving.search.methods.tabu import TabuSearch
from certify.proving.search.methods.tangent import Tangent
from certify.proving.search.methods.unbounded_squares import UnboundedSquares
from certify.proving.search.methods.written_squares import WrittenSquares
from certify.proving.search.points.system import to_float
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import ONE, ZERO, longest_bits, magnitude
from certify.proving.search.spacing import Spacing
from certify.proving.search.tree import SECONDS_PER_TERM, Tree

METHODS: list[type[Method]] = [
    Convex,
    Secants,
    WrittenSquares,
    Scouting,
    Tangent,
    Bernstein,
    Corner,
    SpatialBranching,
    DynamicProgramming,
    SumsOfSquares,
    RLT,
    Multistart,
    TabuSearch,
    IntegerFeasibility,
    SublevelSquares,
    TermSparseSquares,
    UnboundedSquares,
    ExactSquares,
]

_WIDTH_PER_TERM = 300  # a term stores every exponent, and this many cost as much as all the rest
_BITS_PER_TERM = 1000  # and so do this many of its coefficient
MAX_TERMS = 2_500_000  # a longer proof takes over 2 GB to write and check
_MAX_STEP_SECONDS = 30  # so does a dearer program, to solve
_RUN_OFF, _RUN_OFF_SECONDS = 2**28, 0.01  # a point that went this far out hints that there is none
_SCOUTING_STEPS = 30  # enough to cut the widest made-up box down to the size of a good point
_TIGHT = 10**9  # a slack this many times under the first gap is lost in the solvers' tolerance
_MOST_LAG = 6.0  # so that a slow starter still gets a seventh of the time
_SHORT = 5  # terms: such a proof is not worth shortening
_EXACTNESS_SECONDS = 0.25  # what a user would wait for 1/27 in place of 0.0370371
_MAX_LAG = 6.0  # the first few splits gain less than the later ones
_MAX_BITS = 30  # of the gap: an aim that leaves less is met exactly or not at all


class Schedule:
    """`best` is the tree with the highest bound, `lower`, which is `gap` below the incumbent.

    `width` is the number of variables of the whole problem, in which the proof will be checked.
    """

    def __init__(self, problem: Minimization, budget: Budget, width: int) -> None:
        self.problem, self._budget, self._width = problem, budget, width
        self.incumbent = Incumbent(problem, budget)
        self.spacing = Spacing(problem)
        self.best: Tree | None = None
        self.gap: fmpq | None = None
        self.is_exhausted = self._is_cut_back = False
        kinds = sorted(METHODS, key=attrgetter("delay"))
        self._methods = [kind(problem, self.incumbent, budget) for kind in kinds]
        self._waiting = [
            m for m in self._methods if problem.is_polyhedral or not m.needs_polyhedron
        ]
        self._trees: dict[Tree, Method] = {}
        self._took: dict[Tree, float] = {}  # its last step, which matters only near the deadline
        self._number_rate = 1 + longest_bits(problem.objective.coeffs()) // _BITS_PER_TERM
        self._widest_gap = ZERO
        self._worst_root: fmpq | None = None

    @property
    def lower(self) -> fmpq:
        assert self.best is not None
        assert self.best.lower is not None
        return min(self.spacing.rounded(self.best.lower), self.incumbent.value)

    def proof(self, bound: fmpq) -> Proof:
        """Of any bound up to `lower`."""
        assert self.best is not None
        assert self.best.lower is not None
        return self.spacing.proof(bound, self.best.lower, self.best.proof)

    @property
    def finishing_seconds(self) -> float:
        return self._finishing(self.best) if self.best else 0.0

    @property
    def reserve(self) -> float:
        return self._reserve(self.best) if self.best else 0.0

    def _reserve(self, tree: Tree) -> float:
        return self._finishing(tree) * self._trees[tree].finishing_rate * self._number_rate

    def _finishing(self, tree: Tree) -> float:
        return tree.finishing_seconds * (1 + self._width // _WIDTH_PER_TERM)

    def step(self, cutoff: fmpq) -> None:
        """One step of the method whose turn it is, among those that would finish in time."""
        longest, slack = self._longest_step(), self.incumbent.value - cutoff
        is_tight = self.best is not None and slack * _TIGHT <= self._widest_gap
        while True:
            seconds = self._budget.remaining()  # costing a method takes time too
            ready = (tree for tree in self._trees if self._can_step(tree, longest, seconds))
            turns = {tree: self._turn(tree, cutoff) for tree in ready}
            tree = min(turns, key=turns.__getitem__, default=None)
            if not seconds or not self._admit(turns[tree] if tree else inf, is_tight):
                break
        self.is_exhausted = tree is None
        if not (self._trees or self.incumbent.is_tried or self.problem.is_polyhedral):
            self.incumbent.explore()
        if tree:
            self._step(tree, cutoff)
            self._choose()
            self._pace(cutoff)

    def _pace(self, cutoff: fmpq) -> None:
        """Sets how many times its present work each tree seems to need, by the bits it gained."""
        value = self.incumbent.value
        for tree, method in self._trees.items():
            if method.is_paced and tree.lower is not None and tree.lower < value:
                if self._worst_root is None or tree.lower < self._worst_root:
                    self._worst_root = tree.lower
                start = magnitude(value - self._worst_root)
                needed = start - magnitude(value - cutoff) if cutoff < value else _MAX_BITS
                gained = max(start - magnitude(value - tree.lower), 1 / 2)
                tree.lag = min(max(min(needed, _MAX_BITS) / gained, 1), _MAX_LAG)

    def _turn(self, tree: Tree, cutoff: fmpq) -> float:
        """A tree, or a method, whose gap is many times the best one's waits longer."""
        method = self._trees[tree]
        if self.best is None or self.best.lower is None or not self.best.spent or method.is_paced:
            return tree.turn
        own = [tree] if tree.steps else [t for t, m in self._trees.items() if m is method]
        lower = max([t.lower for t in own if t.lower is not None], default=None)
        if lower is None or self.best.lower >= cutoff or not method.proves or tree.is_unfinished:
            return tree.turn
        lag = to_float((cutoff - lower) / (cutoff - self.best.lower))
        return tree.turn * min(max(lag, 1), _MOST_LAG if tree.steps else _MOST_LAG / 2)

    def _step(self, tree: Tree, cutoff: fmpq) -> None:
        start = monotonic()
        with suppress(OutOfTime, SubstitutionTooLarge):
            tree.step(cutoff)
        self._took[tree] = monotonic() - start

    def _admit(self, seconds: float, is_tight: bool) -> bool:
        """Costs the next method whose delay is under this, if there is one."""
        for index, method in enumerate(self._waiting):
            if method.delay < seconds and (is_tight or not self._is_for_tight_aims(method)):
                del self._waiting[index]
                self._trees |= dict.fromkeys(method.trees() if method.accepts() else (), method)
                return True
        return False

    def _is_for_tight_aims(self, method: Method) -> bool:
        return method.is_exact_only and self.problem.is_boxed

    def _can_step(self, tree: Tree, longest: float, seconds: float) -> bool:
        if tree.is_exhausted or tree.terms + tree.next_cost / SECONDS_PER_TERM > MAX_TERMS:
            return False
        has_scouted = tree.steps >= _SCOUTING_STEPS or self._reaches(tree, self.incumbent.value)
        method = self._trees[tree]
        is_wanted = method.proves or not has_scouted
        longest = longest if self.problem.is_boxed else min(longest, method.longest_unboxed_step)
        if not is_wanted or tree.next_cost + self._finishing(tree) >= longest:
            return False
        more = self._budget.to_finish(max(self._reserve(tree) - self.reserve, 0))
        return max(tree.next_cost, self._took.get(tree, 0)) + more < seconds

    def _reaches(self, tree: Tree, level: fmpq) -> bool:
        return tree.lower is not None and self.spacing.rounded(tree.lower) >= level

    def _longest_step(self) -> float:
        if self.problem.is_boxed:
            return _MAX_STEP_SECONDS
        moves = zip(self.incumbent.point, self.problem.inside, strict=True)
        has_run_off = any(abs(x) > _RUN_OFF * max(abs(start), ONE) for x, start in moves)
        return _RUN_OFF_SECONDS if has_run_off else _MAX_STEP_SECONDS

    def _choose(self) -> None:
        """Keep the tree with the best bound; among equals, the shortest."""
        value = self.incumbent.value
        bounds = [
            (self.spacing.rounded(tree.lower), tree)
            for tree, method in self._trees.items()
            if method.proves and tree.lower is not None
        ]
        if bounds:
            lower, self.best = max(bounds, key=lambda pair: (min(pair[0], value), -pair[1].terms))
            self.gap = value - lower
            self._widest_gap = max(self._widest_gap, self.gap)

    def discard_estimates(self) -> None:
        """Go on without the one method whose bounds are not yet exact when they are settled."""
        self._trees = {t: m for t, m in self._trees.items() if not isinstance(m, SpatialBranching)}
        self._waiting = [m for m in self._waiting if not isinstance(m, SpatialBranching)]
        self.best, self.gap, self.is_exhausted = None, None, False
        self._choose()

    def settle(self, cutoff: fmpq) -> bool:
        """Make the best bound exact, and say whether it was so already."""
        if self._budget.is_interrupted and not self._is_cut_back:
            self._cut_back()
        for method in self._methods:
            if self.best is None and method.is_fallback and method.accepts():
                self._trees[tree := method.trees()[0]] = method
                with suppress(OutOfTime):  # a polynomial too large even for this is bad input
                    tree.step(cutoff)
                self._choose()
        if self.best is None or self.best.is_settled:
            return True
        self.best.settle(cutoff)
        self._choose()
        return False

    def _cut_back(self) -> None:
        for tree in list(self._trees):
            tree.cut_back()
            if tree.finishing_seconds > 2 * WRAP_UP_SECONDS:  # its root alone is too long
                del self._trees[tree]
        self.best, self.gap, self._is_cut_back = None, None, True
        self._choose()

    @property
    def looks_rational(self) -> bool:
        return self.gap == 0 or self.incumbent.looks_rational

    def improve(self, cutoff: fmpq, seconds: float, wants_exact: bool) -> None:
        """With a good bound in hand, try what is cheap and might give a shorter or exact proof."""
        kept, cutoff = self.best, self.spacing.enough_for(cutoff)
        assert kept is not None

        def rank(tree: Tree) -> tuple[bool, int]:
            return not wants_exact or self._reaches(tree, self.incumbent.value), -tree.terms

        self._waiting = [m for m in self._waiting if m.proves and m.may_shorten]
        while rank(kept) < (True, -_SHORT) and self._admit(seconds, wants_exact):
            pass
        for tree, method in sorted(self._trees.items(), key=lambda pair: pair[0].next_cost):
            limit = _EXACTNESS_SECONDS if method.is_exact_only and not rank(kept)[0] else seconds
            is_affordable = tree.next_cost < min(limit, self._budget.remaining())
            if (
                method.proves
                and method.may_shorten
                and not tree.steps
                and is_affordable
                and rank(kept) < (True, -_SHORT)
            ):
                self._step(tree, cutoff)
                if self._reaches(tree, cutoff):
                    tree.settle(cutoff)
                if self._reaches(tree, cutoff) and rank(tree) > rank(kept):
                    kept = tree
        assert kept.lower is not None
        self.best, self.gap = kept, self.incumbent.value - self.spacing.rounded(kept.lower)
