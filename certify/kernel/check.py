"""The checker. `check` returns only if the proof establishes the claim."""

from typing import NamedTuple

from flint import fmpq, fmpz

from certify.kernel import limits
from certify.kernel.claims import Claim, Point, Polynomial, Rejected, Ring, Statement, Unreadable
from certify.kernel.limits import Budget, expand, height, joint_height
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


class _Scope(NamedTuple):
    """What is known at one place in a proof. It is immutable, so no branch leaks into another."""

    domain: tuple[Statement, ...]  # the constraints, and the cases assumed on the way here
    nonnegative: tuple[Polynomial, ...]
    zero: tuple[Polynomial, ...]

    def knowing(self, fact: Polynomial) -> "_Scope":
        return _Scope(self.domain, (fact, *self.nonnegative), self.zero)

    def assuming(self, form: Polynomial) -> "_Scope":
        case = Statement(form, ">=", form.context().constant(0))
        return _Scope((*self.domain, case), (form, *self.nonnegative), self.zero)


def check(claim: Claim, proof: Proof, witness: Point | None = None) -> None:
    """Raise `Rejected` unless `proof` establishes `claim` and `witness`, if given, is feasible."""
    if claim.conclusion.relation not in ("<=", ">="):
        raise Unreadable("claim", "the conclusion must be an inequality")
    if not isinstance(claim.constraints, tuple | list):  # an iterator would be used up
        raise Unreadable("constraints", "expected a tuple")
    domain = tuple(claim.constraints)
    facts = tuple(_slack(constraint, claim.ring, "constraints") for constraint in domain)
    zero = tuple(fact for fact, c in zip(facts, domain, strict=True) if c.relation == "=")
    goal = _slack(claim.conclusion, claim.ring, "claim")
    if witness is not None:
        value_at(claim.ring.constant(0), witness, "witness")  # it is a point, constraints or not
        check_feasible(domain, witness, "witness")
    _check_step(proof, goal, _Scope(domain, facts, zero), "proof", 1)


def _within(ring: Ring, place: str, *polynomials: Polynomial) -> None:
    for polynomial in polynomials:
        if type(polynomial) is not Polynomial or polynomial.context() is not ring:
            raise Unreadable(place, f"expected a polynomial in {ring.names()!s:.200}")


def _slack(statement: Statement, ring: Ring, place: str) -> Polynomial:
    if statement.relation not in ("<=", ">=", "="):
        raise Unreadable(place, f"{statement.relation!r:.60} is not a relation")
    sides = statement.left, statement.right
    _within(ring, place, *sides)
    Budget(ring, joint_height(sides), place).allow(sum(map(len, sides)))
    return statement.slack


def value_at(polynomial: Polynomial, point: Point, place: str = "point") -> fmpq:
    ring = polynomial.context()
    if len(point) != ring.nvars() or not set(map(type, point)) <= {fmpq, fmpz, int}:
        raise Unreadable(place, "expected one exact number for each variable")
    powers = zip(polynomial.degrees(), point, strict=True)
    bits = sum([2 * int(k) * fmpq(x).height_bits() for k, x in powers if k > 0])
    Budget(ring, height(polynomial.coeffs()) + bits, place).allow(len(polynomial))
    return polynomial(*point)


def check_feasible(constraints: tuple[Statement, ...], point: Point, place: str) -> None:
    for constraint in constraints:
        slack = value_at(constraint.slack, point, place)
        if slack < 0 or (constraint.relation == "=" and slack != 0):
            broken = f"{constraint.left!s:.500} {constraint.relation} {constraint.right!s:.500}"
            raise Rejected(place, f"the point breaks {broken}")


def _check_step(proof: Proof, goal: Polynomial, scope: _Scope, place: str, depth: int) -> None:
    if depth > limits.MAX_DEPTH:
        raise Unreadable("proof", f"steps are nested more than {limits.MAX_DEPTH} deep")
    if len(scope.nonnegative) > limits.MAX_FACTS:
        raise Unreadable(place, f"more than {limits.MAX_FACTS} facts are in scope")

    def check_part(part: Proof, part_goal: Polynomial, part_scope: _Scope, name: str) -> None:
        _check_step(part, part_goal, part_scope, f"{place}.{name}", depth + 1)

    ring = goal.context()
    match proof:
        case Identity():
            _check_identity(proof, goal, scope, place)
        case Split(form, nonnegative, nonpositive):
            _within(ring, f"{place}.form", form)
            check_part(nonnegative, goal, scope.assuming(form), "nonnegative")
            check_part(nonpositive, goal, scope.assuming(-form), "nonpositive")
        case Lemmas(lemmas, then):
            for index, lemma in enumerate(lemmas):
                _within(ring, f"{place}.lemmas[{index}]", lemma.nonnegative)
                check_part(lemma.proof, lemma.nonnegative, scope, f"lemmas[{index}].proof")
                scope = scope.knowing(lemma.nonnegative)
            check_part(then, goal, scope, "then")
        case Empty(contradiction):
            check_part(contradiction, ring.constant(-1), scope, "proof")
        case Multiplier(multiplier, point, nonnegative, product):
            _within(ring, f"{place}.multiplier", multiplier)
            if any(statement.slack.total_degree() > 1 for statement in scope.domain):
                raise Rejected(place, "a multiplier needs every constraint and case to be linear")
            check_feasible(scope.domain, point, f"{place}.point")
            if value_at(multiplier, point, f"{place}.point") <= 0:
                raise Rejected(f"{place}.point", "the multiplier is not positive at the point")
            check_part(nonnegative, multiplier, scope, "nonnegative")
            bits = height(multiplier.coeffs()) + height(goal.coeffs())
            budget = Budget(ring, bits, place, limits.MAX_BITS // depth)  # outer goals stay alive
            check_part(product, budget.product([(multiplier, 1), (goal, 1)]), scope, "product")
        case _:
            raise Unreadable(place, "this is no rule")


def _check_identity(identity: Identity, goal: Polynomial, scope: _Scope, place: str) -> None:
    ring, terms, multiples = goal.context(), identity.terms, tuple(identity.multiples)
    factors = _factors(identity, ring, scope, f"{place}.factors")
    _within(term_ring(len(factors)), f"{place}.terms", terms)
    if len(terms) and min(map(fmpq.numer, terms.coeffs())) < 0:
        cause = f"the coefficient {min(terms.coeffs())!s:.500} is negative"
        raise Rejected(f"{place}.terms", cause)
    for multiple in multiples:
        _within(ring, f"{place}.multiples", multiple.equality, multiple.times)
        if multiple.equality not in scope.zero:
            cause = f"{multiple.equality!s:.500} = 0 is not a constraint"
            raise Rejected(f"{place}.multiples", cause)
    expanded = expand(terms, factors, ring, place)
    if not multiples and expanded == goal:
        return
    bits = joint_height([goal, expanded, *(m.times for m in multiples)])
    budget = Budget(ring, bits + joint_height(m.equality for m in multiples), place)
    budget.allow(len(goal) + len(expanded))
    products = (budget.product([(m.times, 1), (m.equality, 1)]) for m in multiples)
    difference = goal - expanded - budget.sum(products)
    if not difference.is_zero():
        raise Rejected(place, "the two sides of the identity differ", difference)


def _factors(identity: Identity, ring: Ring, scope: _Scope, place: str) -> list[Polynomial]:
    """What the factors stand for. Each is non-negative wherever the facts in scope are."""
    factors, room = [], limits.MAX_BITS
    for factor in identity.factors:
        if isinstance(factor, Square):
            _within(ring, place, factor.base)
            budget = Budget(ring, 2 * height(factor.base.coeffs()), place, room)
            factors.append(budget.product([(factor.base, 2)]))
            room -= len(factors[-1]) * limits.bits_per_term(budget.bits, ring.nvars())
        elif type(factor) is Polynomial and factor in scope.nonnegative:
            factors.append(factor)
        else:
            raise Rejected(place, f"{factor!s:.500} >= 0 is not a fact here")
    return factors
