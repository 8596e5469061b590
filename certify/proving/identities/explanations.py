"""Why a written identity fails, with its lines quoted and its roots written out."""

from collections.abc import Sequence

from certify.kernel.claims import Claim, Fact, Polynomial, Rejected
from certify.proving.identities.reasons import (
    MOST_LISTED,
    difference_text,
    indefinite_text,
    shortened,
)
from certify.proving.identities.signs.products import ClearedSum
from certify.proving.identities.signs.tally import Fault
from certify.proving.proof.stating import formula_of, formulas_of
from certify.proving.syntax.evaluate import constant_of
from certify.proving.syntax.parser import Source
from certify.proving.syntax.text import formula_text, polynomial_text
from certify.proving.syntax.tree import Span


class Explainer:
    def __init__(self, shown: Source, claim: Claim) -> None:
        self._shown, self._claim = shown, claim

    def at(self, span: Span, cause: str) -> Rejected:
        return Rejected(f"line {self._shown.line_of(span.start)}", cause)

    def text(self, value: Polynomial) -> str:
        if all(degree <= 0 for degree in value.degrees()[len(self._claim.variables) :]):
            return shortened(polynomial_text(value))
        return shortened(formula_text(formula_of(value, formulas_of(self._claim))))

    def difference(self, value: Polynomial) -> str:
        return difference_text(value, self.text)

    def differing(self, side: ClearedSum, difference: Polynomial) -> Rejected:
        is_cleared = side.below or any(d.operator == "/" for d in self._claim.definitions)
        cause = "the two sides differ" + " once denominators are cleared" * bool(is_cleared)
        return self.at(side, f"{cause}: {self.difference(difference)}")

    def faulty(self, faults: list[Fault], difference: Polynomial | None) -> Rejected:
        """The copies of a term under a sum sign mostly fail alike, and are listed once."""
        first, *rest = {str(r): r for r in map(self._of_term, faults[: 10 * MOST_LISTED])}.values()
        reasons = [first.cause, *map(str, rest[: MOST_LISTED - 1])]
        if len(reasons) == MOST_LISTED < len(faults):
            reasons.append(f"and so on: {len(faults):,} terms in all")
        if difference is not None:
            reasons.append(f"also, the two sides differ: {self.difference(difference)}")
        return Rejected(first.place, "\n".join(reasons))

    def _of_term(self, fault: Fault) -> Rejected:
        term = f"the term '{shortened(self._shown.text[fault.term.start : fault.term.end])}'"
        if fault.indefinite:
            return self.at(fault.term, indefinite_text(fault.indefinite))
        if fault.factor is None:
            return self.at(
                fault.term, f"{term} comes with the wrong sign: it makes the sum smaller"
            )
        why = f"{self.text(fault.factor)} is no constraint, even power or sum of those"
        return self.at(fault.term, f"{term} has no sign shown: {why}")

    def unsettled(
        self, goal: Fact, side: Span, below: Polynomial, zeros: Sequence[Polynomial]
    ) -> Rejected:
        where = " and ".join(f"{self.text(h / constant_of(h))} = 0" for h in zeros[:MOST_LISTED])
        where = f"where {where}" if where else "wherever the constraints hold"
        if goal.sign == ">":
            return self.at(
                side, f"the claim is strict, and no term is shown to be positive {where}"
            )
        cause = f"the denominator {self.text(below)} is zero {where}"
        return self.at(side, f"{cause}, and the claim is not shown there")
