"""The checker. `check` returns only if the proof establishes the claim."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, get_args

from flint import fmpq

from certify.kernel import limits
from certify.kernel.claims import (
    Claim,
    Fact,
    Polynomial,
    Rejected,
    Ring,
    Sign,
    SparseTerms,
    Unreadable,
    check_choice,
    check_lists,
    check_ring,
    shown,
    sparse_terms,
)
from certify.kernel.formulas import Reading, read_claim
from certify.kernel.gram import SquareTable, TabledSquare, gathered
from certify.kernel.limits import (
    Room,
    degree_of,
    expand,
    height,
    joint_height,
    product_of,
    size_of,
    spend,
)
from certify.kernel.points import Witness, check_feasible, check_in_domain, has_sign, value_at
from certify.kernel.proofs import (
    Cases,
    Divide,
    Each,
    Empty,
    Identity,
    Lemma,
    Lemmas,
    Multiple,
    Multiplier,
    Permutation,
    Proof,
    Split,
    Square,
    Symmetry,
    check_permutations,
    permuted,
    term_ring,
)
from certify.kernel.scope import Scope

_RULES = frozenset(get_args(Proof))  # a subclass could answer for itself what a rule assumes
_SQUARES = frozenset([Square, TabledSquare])
_LOW_HEIGHT = 160  # bits: up to here, a rough estimate of a size is as good as a close one


def check(claim: Claim, proof: Proof, witness: Witness | None = None) -> None:
    """Raise `Rejected` unless `proof` establishes `claim` and `witness`, if given, is feasible."""
    reading = read_claim(claim)
    if witness is not None:
        check_in_domain(reading, witness)
    proofs, count = proof.proofs if isinstance(proof, Each) else (proof,), 0
    check_lists("proof", proofs)
    for count, (goal, scope) in enumerate(_obligations(reading), 1):
        if count <= len(proofs):
            place = f"proof[{count - 1}]" if isinstance(proof, Each) else "proof"
            _check_step(proofs[count - 1], goal, scope, place, 1, limits.MAX_KEPT_BITS)
    if count != len(proofs):
        raise Rejected("proof", f"there are {len(proofs)} proofs for {count} goals")


def obligations(claim: Claim) -> Iterator[tuple[Fact, Scope]]:
    """What is to be shown: each definition's condition, unless it is evident; then each conclusion.

    A name has no facts until its condition is shown, so that nothing follows from 1/0.
    """
    return _obligations(read_claim(claim))


def _obligations(reading: Reading) -> Iterator[tuple[Fact, Scope]]:
    scope = Scope(reading.integers).assuming(reading.hypotheses)
    for condition, facts in reading.meanings:
        if condition and not scope.knows(condition):
            p, sign = condition
            if not (p.is_constant() and has_sign(p.leading_coefficient(), sign)):
                yield condition, scope
            scope = scope.assuming([condition])
        scope = scope.assuming(facts)
    for goal in reading.goals:
        yield goal, scope


def _check_step(proof: Proof, goal: Fact, scope: Scope, place: str, depth: int, left: int) -> None:
    """`left` is the memory that the steps around this one have not taken."""
    if depth > limits.MAX_DEPTH:
        raise Unreadable("proof", f"steps are nested more than {limits.MAX_DEPTH} deep")
    if max(len(scope.nonnegative), len(scope.nonzero)) > limits.MAX_FACTS:
        raise Unreadable(place, f"more than {limits.MAX_FACTS} facts are in scope")

    def check_part(part: Proof, part_goal: Fact, part_scope: Scope, name: str) -> None:
        _check_step(part, part_goal, part_scope, f"{place}.{name}", depth + 1, left)

    def keep(p: Polynomial, copies: int = 1) -> None:
        nonlocal left
        left = spend(left, copies * size_of(p), place)

    def check_product(part: Proof, factor: Polynomial) -> None:
        keep(product := product_of([(factor, 1), (goal.polynomial, 1)], ring, place))
        check_part(part, Fact(product, goal.sign), scope, "product")

    ring = goal.polynomial.context()
    match proof if type(proof) in _RULES else None:
        case Identity() as identity:
            _check_identity(identity, goal, scope, place)
        case Split(form, nonnegative, nonpositive, kind) as split:
            check_choice(kind, "closed strict integer", f"{place}.kind")
            check_ring(ring, f"{place}.form", form)
            keep(form)
            if kind == "integer" and not _is_whole(form, scope):
                raise Rejected(f"{place}.form", "it needs whole coefficients and integer variables")
            check_part(nonnegative, goal, scope.assuming([Fact(form)]), "nonnegative")
            check_part(nonpositive, goal, scope.assuming([split.other_case]), "nonpositive")
        case Cases(tuple(factors), tuple(proofs)) if len(factors) == len(proofs):
            check_lists(place, factors, proofs)
            check_ring(ring, f"{place}.cases", *factors)
            _require(scope, Fact(product_of([(p, 1) for p in factors], ring, place), "="), place)
            for index, (factor, part) in enumerate(zip(factors, proofs, strict=True)):
                check_part(part, goal, scope.assuming([Fact(factor, "=")]), f"cases[{index}].proof")
        case Lemmas(lemmas, then):
            check_lists(place, lemmas)
            for index, lemma in enumerate(lemmas):
                own, gained = lemma_scopes(lemma, ring, scope, f"{place}.lemmas[{index}]")
                if lemma.over:
                    keep(lemma.nonnegative, len(lemma.over))
                check_part(lemma.proof, lemma.fact, own, f"lemmas[{index}].proof")
                scope = gained
            check_part(then, goal, scope, "then")
        case Empty(contradiction):
            check_part(contradiction, Fact(ring.constant(-1)), scope, "proof")
        case Divide(divisor, positive, product_proof):
            check_ring(ring, f"{place}.divisor", divisor)
            sign: Sign = ">=" if goal.sign in (">", "!=") else ">"
            check_part(positive, Fact(divisor, sign), scope, "positive")
            check_product(product_proof, divisor)
        case Multiplier(multiplier, point, nonnegative, product_proof):
            check_ring(ring, f"{place}.multiplier", multiplier)
            if any(p.total_degree() > 1 for p, _ in scope.domain):
                raise Rejected(place, "a multiplier needs every constraint and case to be linear")
            if goal.sign != ">=" or scope.integers or any(s == "!=" for _, s in scope.domain):
                raise Rejected(place, "a multiplier allows no strict goal, no integers and no !=")
            check_feasible(scope.domain, point, f"{place}.point")
            if value_at(multiplier, point, f"{place}.point") <= 0:
                raise Rejected(f"{place}.point", "the multiplier is not positive at the point")
            check_part(nonnegative, Fact(multiplier), scope, "nonnegative")
            check_product(product_proof, multiplier)
        case Symmetry(_, _, then) as step:
            ordered = scope.assuming(orderings(step, goal, scope, place))
            keep(step.form, 2 * len(step.permutations))
            check_part(then, goal, ordered, "then")
        case _:
            raise Unreadable(place, "this is no rule")


def _require(scope: Scope, fact: Fact, place: str) -> None:
    if not scope.knows(fact):
        raise _no_fact(fact, place)


def _no_fact(fact: Fact, place: str) -> Rejected:
    return Rejected(place, f"{shown(fact.polynomial)} {fact.sign} 0 is not a fact here")


def _is_whole(form: Polynomial, scope: Scope) -> bool:
    used = {position for position, degree in enumerate(form.degrees()) if degree > 0}
    return used <= scope.integers and all(c.q == 1 for c in form.coeffs())


def lemma_scopes(lemma: Lemma, ring: Ring, scope: Scope, place: str) -> tuple[Scope, Scope]:
    """The scope of the lemma's own proof, and the scope once it is proved."""
    if type(lemma) is not Lemma:
        raise Unreadable(place, "expected a lemma")
    check_ring(ring, place, lemma.nonnegative)
    check_choice(lemma.sign, ">= > =", place)
    if lemma.given is None:
        if lemma.over:
            raise Unreadable(place, "only a lemma that lists what it is given can be permuted")
        return scope, scope.knowing([lemma.fact])
    check_lists(place, lemma.given)
    check_permutations(lemma.over, ring, f"{place}.over")
    given, gained = [Fact(p, check_choice(s, ">= > = !=", place)) for p, s in lemma.given], []
    check_ring(ring, f"{place}.given", *(p for p, _ in given))
    spend(limits.MAX_BITS, len(lemma.over) * size_of(lemma.nonnegative), place)
    for permutation in lemma.over or [()]:
        for p, sign in given:
            _require(scope, Fact(permuted(p, permutation), sign), f"{place}.given")
        gained.append(Fact(permuted(lemma.nonnegative, permutation), lemma.sign))
    return Scope().assuming(given), scope.knowing(gained)


def orderings(symmetry: Symmetry, goal: Fact, scope: Scope, place: str) -> list[Fact]:
    """What may be assumed without loss of generality."""
    ring, form, permutations = goal.polynomial.context(), symmetry.form, symmetry.permutations
    check_ring(ring, f"{place}.form", form)
    check_permutations(permutations, ring, f"{place}.permutations")
    spend(limits.MAX_BITS, 2 * len(permutations) * size_of(form), place)
    for permutation in permutations:
        if permuted(goal.polynomial, permutation) != goal.polynomial:
            raise Rejected(f"{place}.permutations", "the goal lacks this symmetry")
        if {permutation[position] for position in scope.integers} != scope.integers:
            raise Rejected(f"{place}.permutations", "an integer is exchanged with a real variable")
        for p, sign in scope.facts():
            _require(scope, Fact(permuted(p, permutation), sign), f"{place}.permutations")
    return [Fact(form - permuted(form, permutation)) for permutation in permutations]


def _check_identity(identity: Identity, goal: Fact, scope: Scope, place: str) -> None:
    factors, terms, multiples = identity.factors, identity.terms, identity.multiples
    target, ring, over = goal.polynomial, goal.polynomial.context(), identity.over
    check_lists(place, factors, multiples)
    check_permutations(over, ring, f"{place}.over")
    _check_factors(factors, ring, scope, over or [()], f"{place}.factors")
    weights = _weights(terms, len(factors), f"{place}.terms")
    if weights and min(map(fmpq.numer, weights)) < 0:
        raise Rejected(f"{place}.terms", f"the coefficient {min(weights)!s:.500} is negative")
    if goal.sign == "=" and len(terms):
        raise Rejected(f"{place}.terms", "an equality must follow from multiples alone")
    if goal.sign in (">", "!="):
        is_nonzero = cache(lambda i: _is_nonzero(factors[i], scope, over or [()]))
        monomials = sorted((monomial for monomial, _ in sparse_terms(terms)), key=len)
        if not any(all(is_nonzero(i) for i, _ in monomial) for monomial in monomials):
            raise Rejected(f"{place}.terms", "no term is known to be strictly positive")
    for multiple in multiples:
        if type(multiple) is not Multiple:
            raise Unreadable(f"{place}.multiples", "expected a multiple")
        check_ring(ring, f"{place}.multiples", multiple.equality, multiple.times)
        for equality in (permuted(multiple.equality, permutation) for permutation in over or [()]):
            if not scope.knows(Fact(equality, "=")):
                raise Rejected(f"{place}.multiples", f"{shown(equality)} = 0 is not a constraint")
    total = _multiplied_out(factors, terms, ring, place)
    if not multiples and not over and total == target:
        return
    summands, equalities = (
        [target, total, *(m.times for m in multiples)],
        [m.equality for m in multiples],
    )
    room_bits = joint_height(summands) + joint_height(equalities)
    room = Room(ring, room_bits, degree_of(summands) + degree_of(equalities), place)
    room.allow(len(target) + len(total))
    total += room.sum(room.product([(m.times, 1), (m.equality, 1)]) for m in multiples)
    if over:
        total = room.sum(permuted(total, permutation) for permutation in over)
    if total != target and not (goal.sign == "!=" and total == -target):
        raise Rejected(place, "the two sides of the identity differ", target - total)


def _weights(terms: Polynomial | SparseTerms, count: int, place: str) -> list[fmpq]:
    """Sparse terms must be what a polynomial's are: distinct monomials, with no weight zero."""
    if type(terms) is not tuple:
        check_ring(term_ring(count), place, terms)  # type: ignore[arg-type]
        return terms.coeffs()  # type: ignore[union-attr]
    malformed = Unreadable(place, "expected distinct monomials in the factors, with their weights")
    for term in terms:
        if type(term) is not tuple or len(term) != 2:
            raise malformed
        monomial, weight = term
        if type(monomial) is not tuple or type(weight) is not fmpq or not weight:
            raise malformed
        last = -1
        for power in monomial:
            if type(power) is not tuple or len(power) != 2:
                raise malformed
            index, k = power
            if type(index) is not int or type(k) is not int or not last < index < count or k < 1:
                raise malformed
            last = index
    if len(weights := dict(terms)) < len(terms):
        raise malformed
    return list(weights.values())


def _check_factors(
    factors: Sequence[Polynomial | Square],
    ring: Ring,
    scope: Scope,
    over: Sequence[Permutation],
    place: str,
) -> None:
    """Each is non-negative, however permuted, where the facts hold."""
    facts: list[Any] = [factor for factor in factors if type(factor) not in _SQUARES]
    check_ring(ring, place, *facts)
    if len(facts) < len(factors):
        check_ring(ring, place, *[factor.base for factor in factors if type(factor) is Square])
        for table in {factor.table for factor in factors if type(factor) is TabledSquare}:
            if type(table) is not SquareTable or table.ring is not ring:
                raise Unreadable(place, f"expected squares in {ring.names()!s:.200}")
    for permutation in over:
        images = (permuted(p, permutation) for p in facts) if permutation else facts
        for p in scope.unsigned(images):
            raise _no_fact(Fact(p), place)


def _multiplied_out(
    factors: Sequence[Polynomial | Square], terms: Polynomial | SparseTerms, ring: Ring, place: str
) -> Polynomial:
    if type(terms) is tuple and TabledSquare in map(type, factors):
        with suppress(Unreadable):  # the squares may have room one by one, though not together
            summed, rest, left = gathered(factors, terms, place)
            return _expanded(summed, rest, ring, place, left, is_rough=True)
    return _expanded(factors, terms, ring, place)


def _expanded(
    factors: Sequence[Polynomial | Square],
    terms: Polynomial | SparseTerms,
    ring: Ring,
    place: str,
    square_bits: int = limits.MAX_BITS,
    is_rough: bool = False,
) -> Polynomial:
    """A rough estimate of its size is quicker, and may refuse what a close one allows."""
    values: list[Any] = list(factors)
    squared = {i: factor.base for i, factor in enumerate(values) if type(factor) in _SQUARES}
    known = None  # a bound on the values' joint height, if a small one is had on the way
    if squared:
        bits = joint_height([squared.get(i, factor) for i, factor in enumerate(values)])
        if is_rough or bits <= _LOW_HEIGHT:
            known = 2 * bits
        else:
            bits = max([height(base.coeffs()) for base in squared.values()])
        room = Room(
            ring, 2 * bits, 2 * degree_of(squared.values()), f"{place}.factors", square_bits
        )
        for index, base in squared.items():
            values[index] = room.product([(base, 2)])
            room.terms -= len(values[index])
    return expand(terms, values, ring, place, inner_height=known if type(terms) is tuple else None)


def _is_nonzero(factor: Polynomial | Square, scope: Scope, over: Sequence[Permutation]) -> bool:
    base = factor.base if isinstance(factor, Square) else factor
    return all(scope.knows(Fact(permuted(base, permutation), "!=")) for permutation in over)
