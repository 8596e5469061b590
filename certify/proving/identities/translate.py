"""From a written identity to a claim and a proof of it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from flint import fmpq

from certify.kernel.check import obligations
from certify.kernel.claims import Claim, Fact, Formula, Polynomial, Rejected, Statement, Unreadable
from certify.kernel.formulas import Glossary, key_of
from certify.kernel.proofs import Empty, Proof, Square
from certify.proving.certificate import Certificate
from certify.proving.identities.clearing.cases import Unsettled
from certify.proving.identities.clearing.equality import Divisor, Ratio, Sides
from certify.proving.identities.clearing.quotients import Division
from certify.proving.identities.clearing.radicals import Linked, linked, prove_links
from certify.proving.identities.conditions import (
    all_shown,
    evident,
    knowledge_in,
    with_evident_conditions,
)
from certify.proving.identities.explanations import Explainer
from certify.proving.identities.signs.forms import ONE, Form, product_form, shape_of
from certify.proving.identities.signs.gram import factorised
from certify.proving.identities.signs.knowledge import factors_of
from certify.proving.identities.signs.products import (
    Addend,
    ClearedSum,
    Factoring,
    NeedsName,
    named_parts,
    over_one_denominator,
)
from certify.proving.identities.signs.tally import Factoriser, Fault, Signs
from certify.proving.proof.building import each
from certify.proving.proof.stating import Comparison, claim_of
from certify.proving.syntax.evaluate import constant_of
from certify.proving.syntax.parser import Source
from certify.proving.syntax.tree import Expression, Misread, Span, Sum


@dataclass(frozen=True)
class ParsedIdentity:
    """Equal sides, of which the last should be plainly non-negative, and what they are to prove."""

    shown: Source
    text: str  # as `Factoring` takes it
    sides: Sequence[Expression]
    variables: Sequence[str]
    conclusion: Comparison | Statement
    hypotheses: Sequence[Comparison | Statement]
    integers: frozenset[str]
    stated: tuple[Expression, Expression] | None = None  # the larger and smaller side of a claim
    restated: Sequence[tuple[Span, Comparison]] = ()
    # The constraints and whole numbers of the claim, where those are not all the hypotheses.
    final: tuple[Sequence[Comparison | Statement], frozenset[str]] | None = None


def difference_of(larger: Expression, smaller: Expression, place: Span) -> Sum:
    """With the terms of both side by side, so that like ones can cancel."""
    first, second = (s.terms if isinstance(s, Sum) else ((1, s),) for s in (larger, smaller))
    return Sum(place.start, place.end, (*first, *((-sign, term) for sign, term in second)))


class Translation:
    """`notes` grows with what was found out on the way to a proof."""

    def __init__(self, parsed: ParsedIdentity) -> None:
        self.parsed, self.notes = parsed, list[str]()
        restated = [side for _, c in parsed.restated for side in (c.left, c.right)]
        try:
            self._prepare(Linked(self._claim_with(restated), {}))
        except NeedsName:
            self._prepare(Linked(self._claim_with([*restated, *named_parts(parsed.sides)]), {}))
        has_roots = any(definition.operator == "root" for definition in self.claim.definitions)
        if has_roots and not self.is_exact and (links := linked(self.claim, self._known)).products:
            self._prepare(links)

    def _claim_with(self, auxiliary: list[Formula]) -> Claim:
        p = self.parsed
        return claim_of(p.variables, p.hypotheses, [p.conclusion], p.integers, auxiliary)

    def _prepare(self, links: Linked) -> None:
        self._factoring = factoring = Factoring(links.claim, self.parsed.text)
        self._last = factoring.quotient(self.parsed.sides[-1])
        first = 0 if self.parsed.stated else 1  # or else the first side is the claim's own
        self._others = list(map(factoring.quotient, self.parsed.sides[first:-1]))
        self.claim, self._conditions = with_evident_conditions(links.claim)
        *_, (self._goal, scope) = obligations(self.claim)
        self._why = Explainer(self.parsed.shown, self.claim)
        self._known = knowledge_in(self.claim, scope)
        self._relations = prove_links(Linked(self.claim, links.products), self._known)
        self._sides = Sides(self._relations, self._known)
        self._sides.learn_cleared_constraints([c.fact for c in self.claim.constraints])
        self.__dict__.pop("differences", None)

    def _ratio(self, quotient: ClearedSum) -> Ratio:
        factoring = self._factoring
        return factoring.sum_of(quotient.terms), factoring.product(quotient.below, quotient)

    @cached_property
    def differences(self) -> list[tuple[ClearedSum, Polynomial]]:
        """Each side that differs from the first, and by what once denominators are cleared."""
        later = [*self._others, self._last]
        goal = self._goal.polynomial
        first = self._ratio(later.pop(0)) if self.parsed.stated else (goal, goal**0)
        found = ((side, self._sides.difference(first, self._ratio(side))) for side in later)
        return [(side, difference) for side, difference in found if len(difference)]

    @property
    def is_exact(self) -> bool:
        return not self.differences

    @property
    def difference_text(self) -> str:
        return self._why.difference(self.differences[0][1])

    def has_the_claim_of(self, other: "Translation") -> bool:
        """But for a positive factor."""
        ours, theirs = self.claim, other.claim
        keys = [{*map(key_of, claim.definitions)} for claim in (ours, theirs)]
        if (
            ours.ring is not theirs.ring
            or keys[0] != keys[1]
            or ours.constraints != theirs.constraints
        ):
            return False
        goal, others = ours.conclusion.slack, theirs.conclusion.slack
        return (
            constant_of(goal) * constant_of(others) > 0 and shape_of(goal) == shape_of(others)
        ) or goal == others

    def certificate(self) -> Certificate:
        """Raises `Rejected` with all that a reader would want to know."""
        self._check_restated()
        has_middle = len(self.parsed.sides) > 2
        if has_middle and self.differences and self.differences[0][0] is not self._last:
            raise self._differing()
        conditions = all_shown(self._conditions)
        proof, faults = self._proof(factorised)
        if faults:
            raise self._faulty(faults)
        try:
            return Certificate(self.claim, each([*conditions, proof]))
        except Unreadable:
            raise
        except Rejected:
            if self.differences:
                raise self._differing() from None
            raise

    def draft(self, factorise: Factoriser) -> Proof:
        """A proof made of the good terms, which may not add up."""
        conditions = [Form().identity() if isinstance(c, Rejected) else c for c in self._conditions]
        try:
            proof, _ = self._proof(factorise, is_draft=True)
        except Unreadable:
            raise
        except Rejected:
            proof = Form().identity()
        return each([*conditions, proof])

    def _proof(self, factorise: Factoriser, is_draft: bool = False) -> tuple[Proof, list[Fault]]:
        goal, right = self._goal_and_right_side()
        signs = Signs(self._factoring, self._known, factorise)
        divisors, sign = [], ONE
        for base, power in right.below.items():
            if found := signs.signed(base):
                divisors.append(Divisor(base.value * found[0], found[1], power))
                sign = -sign if found[0] < 0 and power % 2 else sign
            elif power % 2 == 0:
                divisors.append(
                    Divisor(base.value**2, product_form([Square(base.value)]), power // 2)
                )
            elif not (whole := self._as_one_divisor(right, signs)):
                cause = "may change sign: it is no product or sum of constraints and even powers"
                raise self._why.at(right, f"the denominator {self._why.text(base.value)} {cause}")
            else:
                sign, divisors = whole
                break
        tally = signs.tally(right.terms, sign)
        if tally.faults and not is_draft:
            return Form().identity(), tally.faults
        if self._factoring.has_grams and not is_draft and self.differences:
            raise self._differing()  # without multiplying out the squares, which is far slower
        form = tally.form if is_draft else self._known.in_parts(tally.form)
        balance = self._sides.balance(goal.polynomial, form, divisors)
        if balance.equalities and not len(balance.difference):
            listed = " and ".join(f"{self._why.text(h)} = 0" for h in balance.equalities[:3])
            self.notes.append(f"The two sides are equal only because {listed}.")
        if len(balance.difference) and not is_draft:
            raise self._differing(balance.difference)
        try:
            proof = Division(goal, balance, self._relations, self._known).proof()
        except Unsettled as unsettled:
            if self.differences:
                raise self._differing() from None
            below = self._factoring.product(right.below, right)
            raise self._why.unsettled(goal, right, below, unsettled.zeros) from None
        return (proof if goal == self._goal else Empty(proof)), tally.faults

    def _as_one_divisor(self, right: ClearedSum, signs: Signs) -> tuple[fmpq, list[Divisor]] | None:
        """The denominator's factors may have a sign only together, as x and y do if xy >= 0."""
        whole = Addend(right.start, right.end, ONE, right.below)
        value = self._factoring.product(right.below, right)
        tallies = ((sign, signs.tally([whole], sign)) for sign in (ONE, -ONE))
        return next(
            ((s, [Divisor(value * s, t.form, 1)]) for s, t in tallies if not t.faults), None
        )

    def _goal_and_right_side(self) -> tuple[Fact, ClearedSum]:
        """The left side may be a stated claim times something, which then divides the right."""
        parsed, goal, right = self.parsed, self._goal, self._last
        if goal.sign not in (">=", ">"):
            raise Misread(right.start, "an identity proves <=, >=, < or >, and not this claim")
        if parsed.stated is None:
            return goal, right
        left, one = self._ratio(self._others[0]), goal.polynomial**0
        if (difference := self._sides.difference(left, (goal.polynomial, one))).is_zero():
            return goal, right
        larger, smaller = parsed.stated
        for own, pair in (
            (larger, (parsed.sides[-1], smaller)),
            (smaller, (larger, parsed.sides[-1])),
        ):
            ratio = self._ratio(self._factoring.quotient(own))
            if not ratio[0].is_constant() and self._sides.difference(left, ratio).is_zero():
                return goal, self._factoring.quotient(difference_of(*pair, right))
        if left[0].is_constant() and left[1].is_one() and constant_of(left[0]) < 0:
            return Fact(-one), self._times(right, (one, -left[0]))
        if (multiplier := self._sides.multiplier(left, goal.polynomial)) is None:
            cause = "the identity's left side is not the claim's larger side minus its smaller"
            raise self._why.at(self._others[0], f"{cause}: {self._why.difference(difference)}")
        return goal, self._times(right, multiplier[::-1])

    def _times(self, quotient: ClearedSum, ratio: Ratio) -> ClearedSum:
        scale, powers = ONE, [(base, -power) for base, power in quotient.below.items()]
        for value, sign in zip(ratio, (1, -1), strict=True):
            is_whole = value.is_constant() or self._factoring.is_written(value)
            constant, factors = (ONE, [(value, 1)]) if is_whole else factors_of(value)
            scale *= constant**sign
            for factor, power in factors:
                addend = self._factoring.addend(factor, quotient)
                scale *= addend.weight ** (sign * power)
                powers += [(base, sign * power) for base in addend.powers]
        return over_one_denominator(quotient, [t.times(scale, powers) for t in quotient.terms])

    def _check_restated(self) -> None:
        """Any other inequality of the file must be the claim again, or be evident."""
        flatten = Glossary(self.claim.ring, self.claim.definitions).flatten
        for place, (left, relation, right) in self.parsed.restated:
            fact = Statement(flatten(left, "claim"), relation, flatten(right, "claim")).fact
            one = fact.polynomial**0
            ratio = self._sides.multiplier((fact.polynomial, one), self._goal.polynomial)
            scale = ratio[0] * ratio[1] if ratio else -one
            is_same = scale.is_constant() and constant_of(scale) > 0
            is_implied = is_same and fact.sign in (">=", self._goal.sign)
            if not is_implied and (fact.sign == "=" or not evident(fact, self._known)):
                cause = "this inequality is not the claim, and the identity does not show it"
                raise Misread(place.start, f"{cause}: remove it, or give --line to leave it unread")

    def _differing(self, fallback: Polynomial | None = None) -> Rejected:
        side, difference = self.differences[0] if self.differences else (self._last, fallback)
        assert difference is not None
        return self._why.differing(side, difference)

    def _faulty(self, faults: list[Fault]) -> Rejected:
        difference = None
        with suppress(Misread, Unreadable):  # too large to multiply out; the verdict needs no more
            difference = self.differences[0][1] if self.differences else None
        return self._why.faulty(faults, difference)
