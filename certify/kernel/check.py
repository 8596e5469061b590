"""The checker. `check` returns only if the proof establishes the claim."""

from dataclasses import dataclass, replace

from flint import fmpq

from certify.kernel.claims import Claim, Point, Polynomial, Rejected, Statement, Unreadable
from certify.kernel.limits import MAX_DEPTH, MAX_FACTS, expand
from certify.kernel.proofs import (
    Empty,
    Identity,
    Lemmas,
    Multiplier,
    Proof,
    Split,
    Square,
    term_ring,
)


@dataclass(frozen=True)
class _Scope:
    """What is known at one place in a proof. It is immutable, so no branch leaks into another."""

    domain: tuple[Statement, ...]  # the constraints, and the cases assumed on the way here
    nonnegative: tuple[Polynomial, ...]
    zero: tuple[Polynomial, ...]

    def knowing(self, fact: Polynomial) -> "_Scope":
        return _Scope(self.domain, (fact, *self.nonnegative), self.zero)

    def assuming(self, form: Polynomial) -> "_Scope":
        case = Statement(form, ">=", form.context().constant(0))
        return replace(self.knowing(form), domain=(*self.domain, case))


def check(claim: Claim, proof: Proof, witness: Point | None = None) -> None:
    """Raise `Rejected` unless `proof` establishes `claim` and `witness`, if given, is feasible."""
    if claim.conclusion.relation not in ("<=", ">="):
        raise Unreadable("claim", "the conclusion must be an inequality")
    if witness is not None:
        check_feasible(claim.constraints, witness, "witness")
    scope = _Scope(
        domain=claim.constraints,
        nonnegative=tuple(constraint.slack for constraint in claim.constraints),
        zero=tuple(c.slack for c in claim.constraints if c.relation == "="),
    )
    _check_step(proof, claim.conclusion.slack, scope, "proof", 1)


def value_at(polynomial: Polynomial, point: Point, place: str = "point") -> fmpq:
    constants = term_ring(0)
    value = expand(polynomial, [constants.constant(x) for x in point], constants, place)
    return sum(value.coeffs(), fmpq(0))


def check_feasible(constraints: tuple[Statement, ...], point: Point, place: str) -> None:
    for constraint in constraints:
        slack = value_at(constraint.slack, point, place)
        if slack < 0 or (constraint.relation == "=" and slack != 0):
            broken = f"{constraint.left} {constraint.relation} {constraint.right}"
            raise Rejected(place, f"the point breaks {broken}")


def _check_step(proof: Proof, goal: Polynomial, scope: _Scope, place: str, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise Unreadable("proof", f"steps are nested more than {MAX_DEPTH} deep")
    if len(scope.nonnegative) > MAX_FACTS:
        raise Unreadable(place, f"more than {MAX_FACTS} facts are in scope")

    def check_part(part: Proof, part_goal: Polynomial, part_scope: _Scope, name: str) -> None:
        _check_step(part, part_goal, part_scope, f"{place}.{name}", depth + 1)

    match proof:
        case Identity():
            _check_identity(proof, goal, scope, place)
        case Split(form, nonnegative, nonpositive):
            check_part(nonnegative, goal, scope.assuming(form), "nonnegative")
            check_part(nonpositive, goal, scope.assuming(-form), "nonpositive")
        case Lemmas(lemmas, then):
            for index, lemma in enumerate(lemmas):
                check_part(lemma.proof, lemma.nonnegative, scope, f"lemmas[{index}].proof")
                scope = scope.knowing(lemma.nonnegative)
            check_part(then, goal, scope, "then")
        case Empty(contradiction):
            check_part(contradiction, goal.context().constant(-1), scope, "proof")
        case Multiplier(multiplier, point, nonnegative, product):
            if any(statement.slack.total_degree() > 1 for statement in scope.domain):
                raise Rejected(place, "a multiplier needs every constraint and case to be linear")
            check_feasible(scope.domain, point, f"{place}.point")
            if value_at(multiplier, point, place) <= 0:
                raise Rejected(f"{place}.point", "the multiplier is not positive at the point")
            check_part(nonnegative, multiplier, scope, "nonnegative")
            check_part(product, _product(multiplier, goal, place), scope, "product")
        case _:
            raise Unreadable(place, "this is no rule")


def _check_identity(identity: Identity, goal: Polynomial, scope: _Scope, place: str) -> None:
    factors = []
    for factor in identity.factors:
        if isinstance(factor, Square):
            factors.append(_product(factor.base, factor.base, place))
        elif factor in scope.nonnegative:
            factors.append(factor)
        else:
            raise Rejected(f"{place}.factors", f"{factor} >= 0 is not a fact here")
    smallest = min(identity.terms.coeffs(), default=fmpq(0))
    if smallest < 0:
        raise Rejected(f"{place}.terms", f"the coefficient {smallest} is negative")
    difference = goal - expand(identity.terms, factors, goal.context(), place)
    for multiple in identity.multiples:
        if multiple.equality not in scope.zero:
            raise Rejected(f"{place}.multiples", f"{multiple.equality} = 0 is not a constraint")
        difference = difference - _product(multiple.times, multiple.equality, place)
    if not difference.is_zero():
        raise Rejected(place, "the two sides of the identity differ", difference)


def _product(first: Polynomial, second: Polynomial, place: str) -> Polynomial:
    return expand(term_ring(2).term(1, (1, 1)), (first, second), first.context(), place)
