"""The engine: a proved lower bound for a polynomial under constraints, and a point."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import comb, inf

from flint import fmpq

from certify.kernel.claims import Fact, Point, Polynomial, Statement
from certify.kernel.points import Enclosure, Witness, range_over
from certify.kernel.proofs import Empty, Lemma, Proof
from certify.proving.search.budget import GRACE_SECONDS, Budget, OutOfTime
from certify.proving.search.incumbent import NO_VALUE
from certify.proving.search.lifted.exact import RoundingFailed
from certify.proving.search.methods.handelman import handelman_leaf
from certify.proving.search.points.witness import nearest_witness
from certify.proving.search.presolve import presolved
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import ONE, ZERO, decimal_below, readable_below
from certify.proving.search.reductions.chain import REDUCTIONS, Chain
from certify.proving.search.reductions.components import Components
from certify.proving.search.reductions.equalities import EliminateEqualities
from certify.proving.search.reductions.free import GoWithoutBox
from certify.proving.search.reductions.ranges import FindRanges
from certify.proving.search.reductions.reduction import EmptyDomain, Reduction
from certify.proving.search.schedule import Schedule
from certify.support.defaults import BOUND_TOLERANCE, TIME_LIMIT

_TOLERANCE = fmpq(1, round(1 / BOUND_TOLERANCE))
_SHORTENING_SECONDS = 0.01  # too little to notice, and enough for one small exact LP
_FEW_PARTS = 20  # more of them share the time that so many get
_SHORTENING_SHARE = 0.3  # of the time that the proof in hand would take to write and check
_POINT_ROUNDS = 60  # beside a bound of fixed degree: a good point comes early, and needs no proof
_MOST_RANGES = 300  # that a sublevel set gives in well under a minute
_SECOND_SHARE = 0.9  # of the time; the rest is for checking the first search's proof
_SHOWN_PRECISION = fmpq(1, 10**14)  # of an irrational value
_MISSED_SHARE = fmpq(1, 1000)  # of a gap that stayed open, which may go to shorten the numbers


@dataclass(frozen=True)
class Outcome:
    """`proof` shows objective - lower >= 0, once the kernel accepts it; `value` is met at `point`.

    On an empty domain `proof` shows any goal, and the rest is None. On an unbounded one there may
    be no bound, and `free` then names a side that is missing. Out of time, all may be None.
    """

    lower: fmpq | None = None
    proof: Proof | None = None
    point: Point | None = None
    value: fmpq | None = None
    empty: bool = False
    free: str | None = None
    converged: bool = False
    enclosure: Enclosure | None = None
    """In place of `point` where no rational one was found. `value` is then reached or passed."""

    @property
    def witness(self) -> Witness | None:
        return self.enclosure or self.point


@dataclass(frozen=True)
class Aim:
    """To come within `tolerance` of the minimum; or, given a `target`, to pass it or show not."""

    tolerance: fmpq = _TOLERANCE
    target: fmpq | None = None
    strict: bool = False

    def allowed_gap(self, value: fmpq, spread: fmpq) -> fmpq | None:
        """None once a point with this value has refuted the target.

        Near zero the tolerance is absolute, but no more than a share of the objective's `spread`.
        """
        if self.target is None:
            return self.tolerance * max(abs(value), min(spread, ONE))
        if value < self.target or (self.strict and value == self.target):
            return None
        return (value - self.target) / (2 if self.strict else 1)


def minimize(
    objective: Polynomial,
    constraints: Sequence[Fact | Statement],
    *,
    tolerance: fmpq = _TOLERANCE,
    target: fmpq | None = None,
    strict: bool = False,
    time_limit: float | Budget = TIME_LIMIT,
    hints: Sequence[Polynomial] = (),
    integers: Collection[int] = (),
) -> Outcome:
    """`hints` are polynomials whose squares may be of use, such as those that the user wrote."""
    budget = time_limit if isinstance(time_limit, Budget) else Budget(time_limit)
    problem = Minimization.of(objective, constraints, hints, integers)
    return solve(problem, Aim(tolerance, target, strict), budget)


def solve(
    problem: Minimization,
    aim: Aim,
    budget: Budget,
    degree: int | None = None,
    watch: "Watch | None" = None,
) -> Outcome:
    """With `degree`, the bound is Handelman's of that degree, in one identity."""
    try:
        search = Search(problem, aim, budget)
        if degree is None and (found := search.presolved()):
            return found
        if degree is None:
            search.run(watch=watch)
            found = search.outcome()
            return _with_ranges(found, problem, aim, budget) if search.may_need_ranges else found
        # Merging two facts into an equality would bring squares into the identity.
        chain = Chain(problem, budget, [EliminateEqualities, FindRanges])
        leaf = handelman_leaf(chain.problem, degree, budget)
    except EmptyDomain as empty:
        return Outcome(proof=Empty(empty.proof), empty=True)
    except OutOfTime:
        return Outcome()
    if leaf is None:
        return Outcome(free=chain.problem.unbounded_end(chain.problem.inside))
    steps = [Lemma(chain.problem.objective - leaf.lower, leaf.identity)]
    proof = chain.invert(problem.objective - leaf.lower, steps, single=True)
    search.run(_POINT_ROUNDS)
    return search.with_bound(leaf.lower, proof)


def _with_ranges(found: Outcome, problem: Minimization, aim: Aim, budget: Budget) -> Outcome:
    """A second search, where sums of squares with no box have fallen short."""
    kinds = [kind for kind in REDUCTIONS if kind is not GoWithoutBox]
    try:
        search = Search(problem, aim, budget.portion(_SECOND_SHARE), kinds)
    except OutOfTime:
        return found
    search.run()
    second = search.outcome()
    if found.lower is None or found.proof is None or second.empty:
        return second
    if second.lower is not None and second.lower > found.lower:
        return second
    has_better_point = found.value is None or search.value < found.value
    return search.with_bound(found.lower, found.proof) if has_better_point else found


def within_rounds(rounds: int, problem: Minimization, aim: Aim, budget: Budget) -> Outcome:
    """A proof of the target, if the presolve or so many rounds find one, and otherwise nothing."""
    with suppress(EmptyDomain, OutOfTime):
        search = Search(problem, aim, budget)
        if found := search.presolved():
            return found
        if rounds:
            search.run(rounds)
            if search.is_met:
                search.run()
                return search.outcome()
    return Outcome()


def best_point(problem: Minimization, budget: Budget) -> Outcome:
    """What a short search finds, with no bound."""
    try:
        search = Search(problem, Aim(), budget)
    except (EmptyDomain, OutOfTime):
        return Outcome()
    search.run(_POINT_ROUNDS)
    return search.found


def lp_variables(constraints: Sequence[Statement], degree: int) -> int:
    """One for each product of at most `degree` inequalities, and one for the bound."""
    return comb(sum(c.relation != "=" for c in constraints) + degree, degree) + 1


class Search:
    """Reduces a problem, and shares the allowed gap among its components."""

    def __init__(
        self,
        problem: Minimization,
        aim: Aim,
        budget: Budget,
        reductions: Sequence[type[Reduction]] = REDUCTIONS,
    ) -> None:
        self._objective, self._aim, self._budget = problem.objective, aim, budget
        self._problem = problem
        self._chain = Chain(problem, budget.portion(at_least=GRACE_SECONDS), reductions)
        self._is_open = any(sign in (">", "!=") for _, sign in problem.stated)

    def presolved(self) -> Outcome | None:
        reduced, target = self._chain.problem, self._aim.target
        if target is None or self._is_open or not reduced.is_polyhedral:
            return None
        if (leaf := presolved(reduced, target, self._budget)) is None:
            return None
        lower = leaf.lower if self._aim.strict else target
        if lower is None or (self._aim.strict and lower == target):
            return None
        steps = [Lemma(reduced.objective - lower, leaf.proof(lower))]
        point = self._chain.invert_point(reduced.inside)
        proof = self._chain.invert(self._objective - lower, steps)
        return Outcome(lower, proof, point, self._objective(*point), converged=True)

    @cached_property
    def _components(self) -> Components:
        return Components(self._chain.problem)

    @cached_property
    def _parts(self) -> list[Schedule]:
        width = self._problem.ring.nvars()
        parts = [Schedule(each, self._budget, width) for each in self._components.problems]
        for part in parts:
            part.incumbent.cutoff = partial(self._latest_cutoff, part)
        return parts

    def rushed(self) -> Outcome:
        """What there would be with no time at all. This search is left as it was."""
        other = copy(self)
        other._budget = Budget(0)
        del other._parts
        other.run()
        return other.outcome()

    @property
    def has_bound(self) -> bool:
        return self._total_gap() is not None

    @property
    def is_met(self) -> bool:
        allowed, gap = self._allowed_gap(), self._total_gap()
        return allowed is not None and gap is not None and gap <= allowed

    @property
    def may_need_ranges(self) -> bool:
        reduced = self._chain.problem
        if not reduced.is_for_squares or len(reduced.loose_axes) > _MOST_RANGES:
            return False
        return self._allowed_gap() is not None and not self.is_met and self._budget.remaining() > 0

    @property
    def value(self) -> fmpq:
        return sum((part.incumbent.value for part in self._parts), self._components.constant)

    @property
    def _has_point(self) -> bool:
        return all(part.incumbent.is_feasible for part in self._parts)

    @property
    def point(self) -> Point | None:
        if not self._has_point:
            return None
        points = (part.incumbent.point for part in self._parts)
        return self._chain.invert_point(self._components.invert_point(points))

    @property
    def _spread(self) -> fmpq:
        return sum((part.incumbent.spread for part in self._parts), ZERO)

    def _allowed_gap(self) -> fmpq | None:
        return self._aim.allowed_gap(self.value, self._spread)

    def with_bound(self, lower: fmpq, proof: Proof) -> Outcome:
        found = self.found
        allowed = None if found.value is None else self._aim.allowed_gap(found.value, self._spread)
        is_met = allowed is not None and found.value is not None and found.value - lower <= allowed
        return replace(found, lower=lower, proof=proof, converged=is_met)

    @cached_property
    def found(self) -> Outcome:
        """The final point. The parts' points may be approximate, and know nothing of strictness."""
        problem, point = self._problem, self.point
        if point is None:
            return Outcome()
        if not self._is_open and all(part.incumbent.is_exact for part in self._parts):
            return Outcome(point=point, value=self.value)
        witness = nearest_witness(problem.stated or problem.region.facts, point, problem.integers)
        value = None if witness is None else range_over(problem.objective, witness)[1]
        if isinstance(witness, Enclosure):
            assert value is not None
            reached = -decimal_below(-value, (abs(value) or ONE) * _SHOWN_PRECISION)
            return Outcome(enclosure=witness, value=reached)
        return Outcome(point=witness, value=value)

    def _latest_cutoff(self, part: Schedule) -> fmpq:
        if (allowed := self._allowed_gap()) is None:
            return -NO_VALUE
        return self._cutoff(allowed, self._total_gap(), self._has_point, part)

    def _total_gap(self) -> fmpq | None:
        gaps = [gap for part in self._parts if (gap := part.gap) is not None]
        return sum(gaps, ZERO) if len(gaps) == len(self._parts) else None

    def run(self, max_rounds: float = inf, watch: "Watch | None" = None) -> None:
        """Step the components with the widest gaps until the aim is met or missed, exactly."""
        while (allowed := self._allowed_gap()) is not None and max_rounds > 0:
            if watch:
                watch(self)
            gap, max_rounds = self._total_gap(), max_rounds - 1
            neediest = [] if gap is not None and gap <= allowed else self._neediest(allowed)
            cutoff = partial(self._cutoff, allowed, gap, self._has_point)
            self._budget.hold(sum(part.reserve for part in self._parts))
            for part in neediest:
                part.step(cutoff(part))
            if (latest := self._total_gap()) is not None:
                if latest and self._aim.target is None and max(abs(self.value), self._spread) < 1:
                    for part in self._parts:
                        part.incumbent.sample()
                self._budget.report(self.value - latest, self.value)
            if not neediest and all([part.settle(cutoff(part)) for part in self._parts]):  # noqa: C419
                return

    def _cutoff(self, allowed: fmpq, total: fmpq | None, has_point: bool, part: Schedule) -> fmpq:
        """The bound that this part should reach: its share of the gap, or what the rest leave."""
        if part.incumbent.is_feasible and not has_point:  # the gap allowed means nothing yet
            return part.spacing.enough_for(part.incumbent.value)
        left = ZERO if total is None or part.gap is None else allowed - (total - part.gap)
        return part.spacing.enough_for(part.incumbent.value - max(left, allowed / len(self._parts)))

    def _neediest(self, allowed: fmpq) -> list[Schedule]:
        parts = [part for part in self._parts if not part.is_exhausted]
        if unbounded := [part for part in parts if part.gap is None]:
            return unbounded
        stuck = [part.gap for part in self._parts if part.is_exhausted]
        is_hopeless = None in stuck or sum(filter(None, stuck), ZERO) > allowed
        widest = max((part.gap or ZERO for part in parts), default=ZERO)
        enough = max(widest / 2, allowed / len(self._parts) if is_hopeless else ZERO)
        return [part for part in parts if (part.gap or ZERO) > enough]

    def outcome(self) -> Outcome:
        try:
            return self._outcome()
        except RoundingFailed:
            for part in self._parts:
                part.discard_estimates()
            self.run()
            return self._outcome()

    def _outcome(self) -> Outcome:
        allowed, gap = self._allowed_gap(), self._total_gap()
        for index, part in enumerate(self._parts):
            if part.best and part.best.lower == NO_VALUE:
                absurd = self._components.lifted(index, part.best.proof(NO_VALUE))
                steps = [Lemma(self._objective.context().constant(-1), absurd)]
                return Outcome(
                    proof=Empty(self._chain.invert(steps[0].nonnegative, steps)), empty=True
                )
        if allowed is not None and gap is not None:
            if gap <= allowed and self.point is not None:
                self._improve(allowed - gap)
            return self.with_bound(*self._proof(gap <= allowed))
        stuck = (part for part in self._parts if part.gap is None and allowed is not None)
        free = next((part.problem.unbounded_end(part.incumbent.point) for part in stuck), None)
        return replace(self.found, free=free)

    def _improve(self, spare: fmpq) -> None:
        is_bound = self._aim.target is None
        wants_exact = is_bound and all(part.looks_rational for part in self._parts)
        least = _SHORTENING_SECONDS * min(_FEW_PARTS / max(len(self._parts), 1), 1)
        for part in self._parts:
            may_be_exact = is_bound and part.problem.is_polyhedral
            # The more its method was favoured, the less likely another is to do better.
            share = _SHORTENING_SHARE * min(part.best.handicap if part.best else 1, 1)
            seconds = max(part.finishing_seconds * share, least * may_be_exact)
            part.improve(part.lower - spare / len(self._parts), seconds, wants_exact)
            wants_exact &= part.lower == part.incumbent.value

    def _proof(self, is_met: bool) -> tuple[fmpq, Proof]:
        constant, bounds = self._components.constant, [part.lower for part in self._parts]
        gap = self.value - sum(bounds, constant)
        spare = (self._allowed_gap() or ZERO) - gap if is_met else gap * _MISSED_SHARE
        if self.point is None and not is_met:
            spare = max(abs(self.value - gap), ONE) * _MISSED_SHARE**2
        share = min(spare / 2, gap) / (len(bounds) + 1)
        for index, part in enumerate(self._parts):
            if bounds[index] != part.incumbent.value:
                bounds[index] = readable_below(bounds[index], share)
        lower = readable_below(sum(bounds, constant), share)
        if is_met and self._aim.target is not None and not self._aim.strict:
            lower = self._aim.target
        bounds = [lower - constant] if len(bounds) == 1 else bounds
        proofs = [part.proof(bound) for part, bound in zip(self._parts, bounds, strict=True)]
        steps = self._components.invert(lower, bounds, proofs)
        return lower, self._chain.invert(self._objective - lower, steps)


Watch = Callable[[Search], None]
"""Called before each round. It may raise `OutOfTime`."""
