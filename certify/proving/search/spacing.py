"""An objective in integer variables alone takes values a step apart, so its bounds round up."""

from collections.abc import Callable

from flint import fmpq

from certify.kernel.proofs import Empty, Lemma, Proof, Split
from certify.proving.proof.building import with_lemmas
from certify.proving.proof.terms import content, identity_from
from certify.proving.search.incumbent import NO_VALUE
from certify.proving.search.linear import variables_of
from certify.proving.search.problem import Minimization
from certify.proving.search.rationals import ONE, ZERO

# Shares of a step by which a value is passed. They differ to leave room for rounding weights.
_AIMED, _COUNTED, _PROVED = fmpq(1, 20), fmpq(1, 50), fmpq(1, 100)


class Spacing:
    """`step` is 0 unless each value of the objective is a whole multiple of it."""

    def __init__(self, problem: Minimization) -> None:
        self._objective, self.step = problem.objective, ZERO
        is_whole = problem.integers and problem.integers >= variables_of(problem.objective)
        if is_whole and problem.objective:
            self.step = content(problem.objective.coeffs())

    def _applies_to(self, bound: fmpq) -> bool:
        return bool(self.step) and abs(bound) < NO_VALUE / 4

    def rounded(self, lower: fmpq) -> fmpq:
        """The bound that follows from this one."""
        if not self._applies_to(lower):
            return lower
        return max(lower, ((lower / self.step - _COUNTED).floor() + 1) * self.step)

    def enough_for(self, bound: fmpq) -> fmpq:
        """A bound from which this one follows."""
        if not self._applies_to(bound):
            return bound
        return min(bound, ((bound / self.step).ceil() - 1 + _AIMED) * self.step)

    def proof(self, bound: fmpq, lower: fmpq, prove: Callable[[fmpq], Proof]) -> Proof:
        """Of a bound up to `rounded(lower)`, where `prove` shows any bound up to `lower`."""
        if bound <= lower:
            return prove(bound)
        count = (bound / self.step).ceil()
        passed, form = (count - 1 + _PROVED) * self.step, self._objective / self.step - count
        above = identity_from([(self.step, [form]), (count * self.step - bound, [])])
        lemma = Lemma(self._objective - passed, prove(passed))
        clash = [(ONE / _PROVED, [-form - 1]), (ONE / _PROVED / self.step, [lemma.nonnegative])]
        below = with_lemmas([lemma], Empty(identity_from(clash)))
        return Split(form, above, below, "integer")
