"""Puts small proofs together, with no more steps than a reader needs."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import prod

from flint import fmpq

from certify.kernel.claims import Fact, Polynomial
from certify.kernel.proofs import (
    Cases,
    Divide,
    Identity,
    Lemma,
    Lemmas,
    Multiple,
    Permutation,
    Proof,
    Square,
    permuted,
)
from certify.proving.proof.building import Factor, steps_of, value_of
from certify.proving.proof.terms import Term, identity_from, terms_in
from certify.proving.search.rationals import ONE
from certify.proving.search.squares.symmetry import rotations

_READABLE_TERMS = 30
"""A longer sum is not worth restating over a smaller group."""


def summed(
    terms: Iterable[Term], multiples: Iterable[Multiple] = (), over: Sequence[Permutation] = ()
) -> Identity:
    """Σ weight · Π factors + multiples, under each permutation."""
    identity = identity_from(terms, multiples)
    return replace(identity, over=tuple(over)) if len(over) > 1 else identity


def product_of(*factors: Factor, weight: fmpq = ONE) -> Identity:
    return summed([(weight, factors)])


def symmetric_sum(
    terms: Sequence[Term], multiples: Sequence[Multiple], group: Sequence[Permutation]
) -> Identity:
    """The sum over a group; as a cyclic or a plain sum instead, if that comes to the same."""
    if len(group) == 1 or not 0 < len(terms) <= _READABLE_TERMS:
        return summed(terms, multiples, group)
    ring = next((value_of(f).context() for _, factors in terms for f in factors), None)
    if ring is None:
        return summed(terms, multiples, group)
    values = [prod(map(value_of, factors), start=ring.constant(1)) for _, factors in terms]
    values += [m.equality * m.times for m in multiples]
    for subgroup in (group[:1], rotations(group) if len(group) <= 24 else group):
        if len(subgroup) == len(group):
            break
        index = len(group) // len(subgroup)
        if all(_same_orbit(value, subgroup, group) for value in values):
            scaled = [Multiple(m.equality, index * m.times) for m in multiples]
            return summed([(index * w, factors) for w, factors in terms], scaled, subgroup)
    return summed(terms, multiples, group)


def _same_orbit(
    value: Polynomial, subgroup: Sequence[Permutation], group: Sequence[Permutation]
) -> bool:
    orbit = [permuted(value, g) for g in subgroup]
    return all(permuted(value, g) in orbit for g in group)


def spread(multiples: Iterable[Multiple], group: Sequence[Permutation]) -> list[Multiple]:
    """One multiple to an orbit, whose sum over the group is that of these, if it is symmetric."""
    shares: list[Multiple] = []
    for multiple in multiples:
        moves = ((g, permuted(multiple.equality, g)) for g in group)
        known = [share.equality for share in shares]
        g, equality = next((move for move in moves if move[1] in known), ((), multiple.equality))
        times = permuted(multiple.times, g) / len(group)
        if equality in known:
            times += shares.pop(known.index(equality)).times
        shares.append(Multiple(equality, times))
    return shares


def lifted(
    proof: Proof,
    inner: Fact,
    equalities: Sequence[Polynomial] = (),
    multiples: Sequence[Multiple] = (),
    term: Term = (ONE, ()),
    known: Sequence[Polynomial] = (),
) -> Proof:
    """From a proof of `inner`, one of term · inner + multiples.

    `equalities` and `known` are what the kernel knows, so that a sum over permutations can take
    the multiples and the term's facts in.
    """
    weight, factors = term
    if not multiples and not factors and weight == 1:
        return proof
    match proof:
        case Lemmas(lemmas, then):
            return Lemmas(lemmas, lifted(then, inner, equalities, multiples, term, known))
        case Divide(divisor, positive, product):
            more = [Multiple(m.equality, m.times * divisor) for m in multiples]
            target = Fact(inner.polynomial * divisor, inner.sign)
            return Divide(divisor, positive, lifted(product, target, equalities, more, term, known))
        case Identity(over=over):
            scale = prod(map(value_of, factors), start=inner.polynomial**0 * weight)
            added = sum((m.times * m.equality for m in multiples), 0 * scale)
            if all(
                permuted(scale, g) == scale
                and permuted(added, g) == added
                and all(permuted(m.equality, g) in equalities for m in multiples)
                and all(isinstance(f, Square) or permuted(f, g) in known for f in factors)
                for g in over[1:]
            ):
                own = [Multiple(m.equality, m.times * scale) for m in proof.multiples]
                terms = [(w * weight, [*factors, *listed]) for w, listed in terms_in(proof)]
                return summed(terms, [*own, *spread(multiples, over or [()])], over)
    final = summed([(weight, [*factors, inner.polynomial])], multiples)
    return Lemmas((lemma_of(inner, proof),), final)


def lemma_of(fact: Fact, proof: Proof) -> Lemma:
    assert fact.sign != "!="
    return Lemma(fact.polynomial, proof, fact.sign)


def from_only(facts: Iterable[Fact], goal: Fact, proof: Proof) -> Proof:
    """The proof in a scope of just these facts, as `Multiplier` and `Symmetry` need."""
    lemma = replace(lemma_of(goal, proof), given=tuple(facts))
    return Lemmas((lemma,), product_of(goal.polynomial))


def cited_among(proof: Proof, candidates: Sequence[Polynomial]) -> list[Polynomial]:
    """Those on whose sign, or on whose negative's, the proof may rest."""
    sizes, cited = set(map(len, candidates)), list[Polynomial]()
    for step in steps_of(proof):
        named: list[tuple[Iterable[Polynomial], Sequence[Permutation]]] = []
        if isinstance(step, Identity):
            bases = [f.base if isinstance(f, Square) else f for f in step.factors]
            named.append(([*bases, *(m.equality for m in step.multiples)], step.over))
        elif isinstance(step, Lemmas):
            named += [((p for p, _ in lemma.given or ()), lemma.over) for lemma in step.lemmas]
        elif isinstance(step, Cases):
            named.append(([prod(step.factors[1:], start=step.factors[0])], ()))
        for polynomials, over in named:
            cited += [permuted(p, g) for p in polynomials if len(p) in sizes for g in over or [()]]
    return [p for p in candidates if p in cited or -p in cited]


def using(lemmas: Sequence[Lemma], proof: Proof) -> Proof:
    """The proof after those of the lemmas that it needs."""
    images = [[permuted(lemma.nonnegative, g) for g in lemma.over or [()]] for lemma in lemmas]
    candidates = [image for listed in images for image in listed]
    cited = cited_among(proof, candidates) if lemmas else []
    kept, then = (list(proof.lemmas), proof.then) if isinstance(proof, Lemmas) else ([], proof)
    for lemma, listed in zip(lemmas[::-1], images[::-1], strict=True):
        if any(image in cited for image in listed):
            kept.insert(0, lemma)
            cited += cited_among(Lemmas((lemma,), summed([])), candidates)
    return Lemmas(tuple(kept), then) if kept else then
