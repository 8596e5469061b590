"""The least value of a claim's formula: `minimize`, with what quotients and infinity need."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np
from flint import fmpq

from certify.kernel.claims import Claim, Fact, Polynomial, Rejected
from certify.kernel.formulas import read_claim
from certify.kernel.points import check_witness, domain_of
from certify.kernel.proofs import Lemma, Proof
from certify.proving.search.budget import GRACE_SECONDS, Budget, OutOfTime
from certify.proving.search.linear import variables_of
from certify.proving.search.minimize import Aim, Outcome, Search, Watch, best_point, solve
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import ONE, ZERO, simplest_between
from certify.proving.search.reductions.assembly import assemble
from certify.support.defaults import BOUND_TOLERANCE

_FEW_VARIABLES = 6  # with more, an exact sum of squares is seldom found in a moment
_MOST_VARIABLES = 40
_MOMENT, _EFFORT = 60.0, 1500.0  # the prover's milliseconds: for exactness, and for any bound
_SHORT_DENOMINATOR = 1000
_FLOAT_ERROR = fmpq(1, 10**8)
_DENOMINATOR_SHARE = 0.1  # of the time
_POINT_SHARE = 0.2
_MARGINS = (fmpq(1, 100), fmpq(1, 10**7))  # inside strict inequalities
_SECONDS_PER_EXPONENT = 1e-7  # each term has one for every variable; no bound costs less than this
_MOST_OVERRUN = 1.0  # seconds
_FAR = 10**7
_LOOSER = (fmpq(1, 1000), fmpq(1, 10), fmpq(10))  # shares of the value, if a close bound fails


@dataclass(frozen=True)
class Optimum:
    """`claim` has what had to be assumed, and `conditions` prove its other definitions sound."""

    claim: Claim
    conditions: Sequence[Proof]
    outcome: Outcome
    is_unbounded: bool = False


Insurer = Callable[[Callable[[], Optimum], Search], None]
"""Before each round it gets a way to a quick bound, and the search as it stands."""


def load_solvers(claim: Claim) -> None:
    """Imports what is sure to be needed, so that a short time limit is not spent on that."""
    if (
        claim.integers
        or claim.definitions
        or any(c.slack.total_degree() > 1 for c in claim.constraints)
    ):
        for name in ("points.local", "lifted.putinar"):
            import_module(f"{__package__}.{name}")
    if claim.definitions:
        import_module(f"{__package__}.inequalities.conditions")


def least_value(
    claim: Claim,
    objective: Polynomial,
    aim: Aim,
    budget: Budget,
    hints: Sequence[Polynomial] = (),
    insurer: Insurer = lambda *_: None,
) -> Optimum:
    terms = len(objective) + sum(len(c.left) + len(c.right) for c in claim.constraints)
    if terms * claim.ring.nvars() * _SECONDS_PER_EXPONENT > budget.remaining() + _MOST_OVERRUN:
        return Optimum(claim, [], Outcome())
    conditions: list[Proof] = []

    def watch(running: Search) -> None:
        def rushed() -> Optimum:
            return Optimum(claim, conditions, search.lifted(running.rushed()))

        insurer(rushed, running)

    with np.errstate(all="ignore"):
        if claim.definitions:
            from certify.proving.search.inequalities.conditions import with_conditions

            claim, conditions = with_conditions(claim, budget.portion(0.3))
        search = _ClaimSearch(claim, objective, aim, budget)
        found = search.bracket(hints, watch)
        if found.free and search.is_unbounded(found):
            return Optimum(claim, conditions, found, is_unbounded=True)
        return Optimum(claim, conditions, search.sharpened(found))


class _ClaimSearch:
    def __init__(self, claim: Claim, objective: Polynomial, aim: Aim, budget: Budget) -> None:
        self._claim, self._objective, self._aim, self._budget = claim, objective, aim, budget
        self._reading = read_claim(claim)
        self._domain = domain_of(self._reading)
        self._lemmas = list(self._about_quotients())

    def bracket(self, hints: Sequence[Polynomial], watch: Watch) -> Outcome:
        problem = Minimization.of(self._objective, self._domain, hints, self._reading.integers)
        problem = replace(problem, facts=[*problem.facts, *(m.nonnegative for m in self._lemmas)])
        found = solve(problem, self._aim, self._budget, watch=watch)
        if not (found.converged or found.empty) and any(s in (">", "!=") for _, s in self._domain):
            found = self._with_inner_point(problem, found)
        return self.lifted(found)

    def lifted(self, found: Outcome) -> Outcome:
        """From the polynomial problem to the claim."""
        if found.proof is not None and self._lemmas:
            goal = self._objective - (found.lower or ZERO)
            found = replace(found, proof=assemble([*self._lemmas, Lemma(goal, found.proof)]))
        if found.enclosure and self._claim.definitions:
            try:  # the kernel has its own way with abs, min and max
                check_witness(self._claim, found.enclosure)
            except Rejected:
                return replace(found, enclosure=None, value=None, converged=False)
        return found

    def _with_inner_point(self, problem: Minimization, found: Outcome) -> Outcome:
        """The closure of the domain may have better points, such as 0/0, that none of it nears."""
        for margin in _MARGINS:
            strict = [p - margin for p, sign in self._domain if sign == ">"]
            squares = [p * p - margin**2 for p, sign in self._domain if sign == "!="]
            inner = replace(problem, facts=[*problem.facts, *strict, *squares])
            if margin == _MARGINS[0]:  # a local search may otherwise run off too far to be rounded
                inner = inner.with_facts([_FAR + s * x for x in inner.ring.gens() for s in (1, -1)])
            point = best_point(inner, self._budget.portion(_POINT_SHARE))
            if point.value is not None and (found.value is None or point.value < found.value):
                is_met = found.lower is not None and point.value - found.lower <= self._allowed(
                    point.value
                )
                found = replace(
                    point, lower=found.lower, proof=found.proof, free=found.free, converged=is_met
                )
        return found

    def _allowed(self, value: fmpq) -> fmpq:
        return self._aim.tolerance * max(abs(value), ONE)

    def _about_quotients(self) -> Iterator[Lemma]:
        """A quotient has a range once its denominator is kept away from 0; or at least a sign."""
        known: list[Fact] = []
        for name, definition in enumerate(self._claim.definitions, len(self._claim.variables)):
            if definition.operator != "/":
                continue
            earlier = [f for f in self._domain if max(variables_of(f.polynomial), default=0) < name]
            lemma = self._away_from_zero(definition.arguments[1], [*earlier, *known])
            t = self._claim.ring.gen(name)
            if lemma := lemma or self._proved(t, _MOMENT) or self._proved(-t, _MOMENT):
                known.append(Fact(lemma.nonnegative))
                yield lemma

    def _away_from_zero(self, denominator: Polynomial, facts: list[Fact]) -> Lemma | None:
        for size in (denominator, -denominator):
            problem = Minimization.of(size, facts, integers=self._reading.integers)
            budget = self._budget.portion(_DENOMINATOR_SHARE / len(self._claim.definitions))
            found = solve(problem, Aim(target=ZERO, strict=True), budget)
            if found.proof is not None and found.lower is not None and found.lower > 0:
                return Lemma(size - found.lower, found.proof)
        return None

    def _proved(self, goal: Polynomial, milliseconds: float) -> Lemma | None:
        if len(self._claim.variables) > _MOST_VARIABLES or not self._budget.remaining():
            return None
        from certify.proving.search.inequalities.conditions import setting_of
        from certify.proving.search.inequalities.strategy import attempt_at
        from certify.proving.search.squares.race import finished

        attempt = attempt_at(Fact(goal), setting_of(self._claim, self._reading, self._budget))
        proof = finished(attempt, self._budget, milliseconds)
        return None if proof is None else Lemma(goal, proof)

    def is_unbounded(self, found: Outcome) -> bool:
        from certify.proving.search.curves import is_unbounded

        near = found.enclosure.centre if found.enclosure else found.point
        budget = self._budget.portion(0.5, at_least=GRACE_SECONDS)
        try:
            return is_unbounded(
                self._claim, self._objective, near or (ONE,) * len(self._claim.variables), budget
            )
        except OutOfTime:
            return False

    def sharpened(self, found: Outcome) -> Outcome:
        """By the prover of tight inequalities: for an exact bound, or where there is no box."""
        if found.value is None or found.lower == found.value:
            return found
        value, scale = found.value, max(abs(found.value), ONE)
        allowed, tries = self._allowed(value), list[tuple[fmpq, float]]()
        simple = simplest_between(value - scale * _FLOAT_ERROR, value)
        is_exact_wanted = float(self._aim.tolerance) <= BOUND_TOLERANCE
        is_cheap = is_exact_wanted and len(self._claim.variables) <= _FEW_VARIABLES
        # The error of a large value holds some short fraction by chance.
        is_short = simple.q**2 * (ONE if simple == value else scale) <= _SHORT_DENOMINATOR**2
        if is_short and (is_cheap or not found.converged):
            tries.append((simple, _MOMENT if found.converged else _EFFORT))
        if not found.converged:
            gaps = [allowed, *(scale * share for share in _LOOSER)]
            tries += [(simplest_between(value - gap, value - gap / 2), _EFFORT) for gap in gaps]
            # An infimum that no point attains is most often a simple number just below.
            tries += [(simplest_between(value - gap, value), _EFFORT) for gap in gaps[:2]]
        for bound, milliseconds in sorted(dict(tries[::-1]).items(), reverse=True):
            is_better = found.lower is None or bound > found.lower
            if is_better and (lemma := self._proved(self._objective - bound, milliseconds)):
                is_met = found.converged or value - bound <= allowed
                return replace(found, lower=bound, proof=lemma.proof, converged=is_met, free=None)
        return found
