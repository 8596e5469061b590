"""The reductions, applied in turn until none accepts, and then inverted in the opposite order."""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate

from certify.kernel.claims import Point, Polynomial
from certify.kernel.proofs import Lemma, Proof
from certify.proving.search.budget import Budget
from certify.proving.search.problem import Minimization
from certify.proving.search.reductions.assembly import assemble
from certify.proving.search.reductions.choices import BoundChoices
from certify.proving.search.reductions.epigraph import SubstituteObjective
from certify.proving.search.reductions.equalities import (
    EliminateEqualities,
    EliminateForRanges,
    EliminateOpposites,
)
from certify.proving.search.reductions.free import GoWithoutBox, RemoveFreeSquare
from certify.proving.search.reductions.propagation import (
    PropagateRanges,
    RestrictToSublevelSet,
    RoundIntegerRanges,
    TightenImpliedRanges,
)
from certify.proving.search.reductions.ranges import FindRanges
from certify.proving.search.reductions.reduction import EmptyDomain, Reduction
from certify.proving.search.reductions.slack import DropSlackVariables
from certify.proving.search.reductions.wide import SplitWideEqualities

REDUCTIONS: list[type[Reduction]] = [
    SplitWideEqualities,
    EliminateEqualities,
    SubstituteObjective,
    BoundChoices,
    FindRanges,
    RoundIntegerRanges,
    EliminateOpposites,
    PropagateRanges,
    TightenImpliedRanges,
    EliminateForRanges,
    DropSlackVariables,
    GoWithoutBox,
    RemoveFreeSquare,
    RestrictToSublevelSet,
]
"""Each time, the first that accepts is applied."""


class Chain:
    """`problem` is the simplest form. Raises `EmptyDomain`, with a whole proof, or `OutOfTime`."""

    def __init__(
        self, problem: Minimization, budget: Budget, kinds: Sequence[type[Reduction]] = REDUCTIONS
    ) -> None:
        self.problem = problem
        self._applied: list[Reduction] = []
        try:
            while step := next(filter(_accepts, (k(self.problem, budget) for k in kinds)), None):
                self._applied.append(step)
                self.problem = step.apply()
                if _is_a_box(self.problem):
                    break
        except EmptyDomain as empty:
            lemmas = [lemma for step in self._applied for lemma in step.lemmas]
            absurd = Lemma(problem.ring.constant(-1), empty.proof)
            raise EmptyDomain(assemble([*lemmas, absurd])) from None

    def reduce(self, polynomial: Polynomial) -> Polynomial:
        return reduce(_reduced, self._applied, polynomial)

    def invert_point(self, point: Point) -> Point:
        return reduce(lambda x, step: step.invert_point(x), reversed(self._applied), point)

    def invert(self, goal: Polynomial, steps: list[Lemma], single: bool = False) -> Proof:
        """A proof of `goal`, from steps that end in `reduce(goal)`; if `single`, one identity."""
        goals = accumulate(self._applied, _reduced, initial=goal)
        for step, own in reversed(list(zip(self._applied, goals, strict=False))):
            steps = step.invert(own, steps)
        return assemble(steps, single)


def _is_a_box(problem: Minimization) -> bool:
    """With width on every axis, and no other constraint: nothing is simpler."""
    is_plain = problem.is_boxed and problem.is_polyhedral and not problem.cuts
    return is_plain and all(map(problem.width, problem.lows))


def _accepts(step: Reduction) -> bool:
    return step.accepts()


def _reduced(polynomial: Polynomial, step: Reduction) -> Polynomial:
    return step.reduce(polynomial)
