"""Proves that a claim's denominators are not zero and its even roots are real, or assumes it."""

from collections.abc import Collection
from dataclasses import replace

from certify.kernel.check import obligations
from certify.kernel.claims import Claim, Fact
from certify.kernel.formulas import Reading, read_claim
from certify.kernel.proofs import Proof
from certify.proving.proof.building import text_key
from certify.proving.proof.stating import conditions_of
from certify.proving.search.budget import Budget
from certify.proving.search.inequalities.strategy import attempt_at
from certify.proving.search.squares.race import finished
from certify.proving.search.squares.setting import Setting

_CONDITION_COST = 150.0
"""A condition that costs more milliseconds than this to prove is assumed instead."""


def setting_of(
    claim: Claim, reading: Reading, budget: Budget, names: Collection[int] | None = None
) -> Setting:
    """The claim's hypotheses, with the facts of these defined names or of them all."""
    first, size = len(claim.variables), claim.ring.nvars()
    definitions = dict(enumerate(claim.definitions, first))
    chosen = sorted(definitions if names is None else names)
    facts = list(reading.hypotheses)
    for name in chosen:
        condition, defining = reading.meanings[name - first]
        # That a root's argument is not negative is a hypothesis, or follows from those.
        facts += [condition, *defining] if condition and condition.sign == "!=" else defining
    distinct = {text_key(fact): fact for fact in facts if not _is_trivial(fact)}
    whole = Setting(
        claim.ring, tuple(range(size)), tuple(distinct.values()), budget, definitions, definitions
    )
    return replace(whole, integers=reading.integers).without(definitions.keys() - set(chosen))


def _is_trivial(fact: Fact) -> bool:
    p, sign = fact
    return (
        sign != "!="
        and p.is_constant()
        and (p.leading_coefficient() > 0 if sign == ">" else p.is_zero())
    )


def with_conditions(claim: Claim, budget: Budget) -> tuple[Claim, list[Proof]]:
    """The claim with what must be assumed, and proofs of the obligations before its conclusions."""
    if not claim.definitions:
        return claim, []
    reading, first = read_claim(claim), len(claim.variables)
    whole, settings = setting_of(claim, reading, budget), dict[frozenset[int], Setting]()
    constrained = whole.needed_for(*(polynomial for polynomial, _ in reading.hypotheses))
    proofs: dict[str, Proof] = {}
    assumed = list(claim.assumed)
    for name, statement in enumerate(conditions_of(claim), first):
        if (
            statement is None
            or text_key(goal := statement.fact) in proofs
            or _is_known(goal, reading)
        ):
            continue
        needed = constrained | whole.needed_for(goal.polynomial)
        if (names := frozenset(v for v in needed if first <= v < name)) not in settings:
            settings[names] = setting_of(claim, reading, budget, names)
        attempt = attempt_at(goal, settings[names])
        if (proof := finished(attempt, budget, _CONDITION_COST)) is not None:
            proofs[text_key(goal)] = proof
            continue
        assumed.append(statement)
        reading = reading._replace(hypotheses=(*reading.hypotheses, goal))
        if goal.sign != "!=":
            settings.clear()
    claim = replace(claim, assumed=tuple(assumed))
    listed = list(obligations(claim))[: -len(claim.conclusions)] if proofs else []
    return claim, [proofs[text_key(goal)] for goal, _ in listed]


def _is_known(goal: Fact, reading: Reading) -> bool:
    p, sign = goal
    if p.is_constant():
        return bool(p.leading_coefficient() >= 0)
    forms = [Fact(p, ">"), goal, *([Fact(-p, ">"), Fact(-p, "!=")] if sign == "!=" else [])]
    return any(form in reading.hypotheses for form in forms)
