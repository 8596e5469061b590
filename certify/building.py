"""Untrusted help with putting proofs together and looking through them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.kernel.proofs import (
    Empty,
    Identity,
    Lemma,
    Lemmas,
    Multiple,
    Multiplier,
    Proof,
    Split,
    Square,
    term_ring,
)

Factor = Polynomial | Square
Product = tuple[int, ...]
"""Positions in a list of factors, in rising order and repeated for powers."""


def identity_of(
    factors: Sequence[Factor], weights: Mapping[Product, fmpq], multiples: Iterable[Multiple] = ()
) -> Identity:
    """Σ weight · Π factors, naming only the factors that it uses."""
    used = sorted({index for product, weight in weights.items() if weight for index in product})
    positions = {index: position for position, index in enumerate(used)}
    terms = {}
    for product, weight in weights.items():
        if weight:
            exponents = [0] * len(used)
            for index in product:
                exponents[positions[index]] += 1
            terms[tuple(exponents)] = weight
    return Identity(
        tuple(factors[index] for index in used),
        term_ring(len(used)).from_dict(terms),
        tuple(multiple for multiple in multiples if not multiple.times.is_zero()),
    )


def with_lemmas(lemmas: Iterable[Lemma], then: Proof) -> Proof:
    listed = tuple(lemmas)
    return Lemmas(listed, then) if listed else then


def parts_of(proof: Proof) -> tuple[Proof, ...]:
    match proof:
        case Identity():
            return ()
        case Split(_, first, second) | Multiplier(_, _, first, second):
            return first, second
        case Lemmas(lemmas, then):
            return *(lemma.proof for lemma in lemmas), then
        case Empty(contradiction):
            return (contradiction,)


def steps_of(proof: Proof) -> Iterator[Proof]:
    """Every step, each before its parts."""
    pending = [proof]
    while pending:
        step = pending.pop()
        yield step
        pending.extend(reversed(parts_of(step)))


def identities_of(proof: Proof) -> Iterator[Identity]:
    return (step for step in steps_of(proof) if isinstance(step, Identity))
