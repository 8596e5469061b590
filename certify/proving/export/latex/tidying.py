"""Rewrites steps as a reader would want them. What they show, and why, stays the same."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import prod

from flint import fmpq

from certify.kernel.claims import Fact, Polynomial, Sign
from certify.kernel.limits import total
from certify.kernel.proofs import (
    Cases,
    Divide,
    Identity,
    Lemma,
    Lemmas,
    Multiple,
    Multiplier,
    Permutation,
    Proof,
    Square,
    Symmetry,
    permuted,
)
from certify.proving.export.latex.definitions import Definitions
from certify.proving.proof.building import Factor, steps_of, unfolded, with_lemmas
from certify.proving.proof.terms import terms_in

_MOST_UNFOLDED = 4  # terms, that are quicker to read than a sum sign


def base_of(factor: Factor) -> Polynomial:
    return factor.base if isinstance(factor, Square) else factor


def is_manifest(identity: Identity) -> bool:
    """Whether it only says that each monomial of the goal is non-negative."""
    return not identity.multiples and all(len(base_of(f)) == 1 for f in identity.factors)


def shortened(identity: Identity) -> Identity:
    """A short sum over permutations is written out, and a long one sheds repeated cofactors."""
    if not identity.over:
        return identity
    plain = unfolded(identity)
    if is_manifest(identity) or len(plain.terms) + len(plain.multiples) <= _MOST_UNFOLDED:
        return plain
    return replace(
        identity, multiples=tuple(_gathered(m, identity.over) for m in identity.multiples)
    )


def _gathered(multiple: Multiple, over: Sequence[Permutation]) -> Multiple:
    """With one monomial for each orbit, if the sum over the permutations is then the same."""
    ring, weights = multiple.times.context(), defaultdict[tuple[int, ...], fmpq](fmpq)
    for powers, weight in multiple.times.terms():
        weights[max(tuple(powers[i] for i in order) for order in over)] += weight
    times = ring.from_dict(dict(weights))
    gap = (times - multiple.times) * multiple.equality
    is_same = total([permuted(gap, order) for order in over], ring).is_zero()
    return Multiple(multiple.equality, times) if is_same else multiple


def sole_fact(proof: Proof) -> tuple[Polynomial, fmpq] | None:
    """The fact and the weight, if the proof is an identity whose only term is their product."""
    if not isinstance(proof, Identity) or proof.over or len(proof.terms) != 1:
        return None
    [(weight, used)] = terms_in(proof)
    return (used[0], weight) if len(used) == 1 and not isinstance(used[0], Square) else None


def is_restatement(proof: Proof, fact: Fact, sign: Sign, definitions: Definitions) -> bool:
    """Whether the goal, which has this sign, is just a positive multiple of the fact."""
    if (fact.sign, sign) not in ((">=", ">="), (">", ">="), (">", ">")):
        return False
    sole = sole_fact(proof)
    if not isinstance(proof, Identity) or not sole or sole[0] != fact.polynomial:
        return False
    return all(definitions.is_implied(m.equality) for m in proof.multiples)


def as_lemmas(condition: Fact, proof: Proof) -> tuple[Lemma, ...]:
    """Lemmas that give a condition for being defined. That of a sign serves for `!=`."""
    p, sign = condition
    if sign == "!=" and isinstance(proof, Lemmas) and proof.lemmas:
        last = proof.lemmas[-1]
        if last.sign == ">" and last.nonnegative in (p, -p):
            return proof.lemmas
    return (Lemma(p, proof, sign),)  # type: ignore[arg-type]  # this one is only printed


def postponed(step: Lemmas) -> tuple[Proof, Lemmas] | None:
    """The same proof with the last lemma moved past a division, and the step that then has it."""
    *earlier, last = step.lemmas
    if not isinstance(then := step.then, Divide) or last.over:
        return None
    if last.nonnegative in _cited(then.positive) or _looks_at_scope(then.positive):
        return None
    moved = Lemmas((last,), then.product)
    return with_lemmas(earlier, replace(then, product=moved)), moved


def is_general(lemma: Lemma) -> bool:
    """Whether its proof needs the reader to forget all but what it is given."""
    return lemma.given is not None and _looks_at_scope(lemma.proof)


def _looks_at_scope(proof: Proof) -> bool:
    return any(isinstance(step, Symmetry | Multiplier) for step in steps_of(proof))


def _cited(proof: Proof) -> Iterator[Polynomial]:
    """Every polynomial whose sign the proof may rely on, and its negative."""
    for step in steps_of(proof):
        if isinstance(step, Identity):
            listed = [(base_of(f), step.over) for f in step.factors]
            listed += [(multiple.equality, step.over) for multiple in step.multiples]
        elif isinstance(step, Cases):
            listed = [(prod(step.factors[1:], start=p), ()) for p in step.factors[:1]]
        elif isinstance(step, Lemmas):
            listed = [(p, lemma.over) for lemma in step.lemmas for p, _ in lemma.given or ()]
        else:
            continue
        for p, over in listed:
            for image in (permuted(p, permutation) for permutation in over or [()]):
                yield from (image, -image)
