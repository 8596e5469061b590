"""Untrusted help with putting proofs together and looking through them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import chain, compress
from math import inf
from operator import mul

from flint import fmpq

from certify.kernel.claims import Fact, Polynomial, Powers, Ring, SparseTerms, sparse_terms, text_of
from certify.kernel.limits import is_sparse, total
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
    permuted,
    term_ring,
)

Factor = Polynomial | Square
Product = tuple[int, ...]
"""Positions in a list of factors, in rising order and repeated for powers."""


def identity_of(
    factors: Sequence[Factor], weights: Mapping[Product, fmpq], multiples: Iterable[Multiple] = ()
) -> Identity:
    """Σ weight · Π factors, naming only the factors that it uses."""
    products = list(compress(weights, weights.values()))
    used = sorted(set(chain.from_iterable(products)))
    if is_sparse(len(used), len(products)):
        firsts = {index: (place, 1) for place, index in enumerate(used)}

        def powers(product: Product) -> Powers:
            if len(distinct := sorted(set(product))) == len(product):
                return tuple(map(firsts.__getitem__, distinct))
            return tuple([(firsts[i][0], product.count(i)) for i in distinct])

        products.sort(key=lambda product: (*product, inf))
        terms: Polynomial | SparseTerms = tuple([(powers(p), fmpq(weights[p])) for p in products])
    else:
        ring = term_ring(len(used))
        terms = ring.from_dict({tuple(map(p.count, used)): weights[p] for p in products})
    kept = tuple([multiple for multiple in multiples if multiple.times])
    return Identity(tuple(map(factors.__getitem__, used)), terms, kept)


def weights_of(identity: Identity) -> dict[Product, fmpq]:
    terms = sparse_terms(identity.terms)
    return {tuple([i for i, k in powers for _ in range(k)]): weight for powers, weight in terms}


def plus(identity: Identity, constant: fmpq) -> Identity:
    if isinstance(terms := identity.terms, tuple):
        weights = dict(terms)
        if constant := constant + weights.pop((), 0):
            weights[()] = constant
        terms = tuple(weights.items())
    else:
        terms = terms + constant
    return Identity(identity.factors, terms, identity.multiples, identity.over)


def value_of(factor: Factor) -> Polynomial:
    return factor.base**2 if isinstance(factor, Square) else factor


def text_key(item: Factor | Fact) -> str:
    """For a dictionary or a set. Polynomials cannot be hashed, and their `str` leaks memory."""
    if isinstance(item, Fact):
        return f"{text_of(item.polynomial)} {item.sign} 0"
    return f"square {text_of(item.base)}" if isinstance(item, Square) else text_of(item)


def sum_of(factors: Sequence[Factor], weights: Mapping[Product, fmpq], ring: Ring) -> Polynomial:
    """Σ weight · Π factors, multiplied out."""
    terms = (
        reduce(mul, [value_of(factors[index]) for index in product]) * weight
        if product
        else ring.constant(weight)
        for product, weight in weights.items()
        if weight
    )
    return total(terms, ring)


def with_lemmas(lemmas: Iterable[Lemma], then: Proof) -> Proof:
    listed = tuple(lemmas)
    return Lemmas(listed, then) if listed else then


def each(proofs: Sequence[Proof]) -> Proof:
    """The root of a certificate with these proofs of its obligations."""
    return proofs[0] if len(proofs) == 1 else Each(tuple(proofs))


def unfolded(identity: Identity) -> Identity:
    """The same identity with its sum over permutations written out."""
    if not identity.over:
        return identity
    factors: list[Factor] = []

    def position(factor: Factor) -> int:
        if factor not in factors:
            factors.append(factor)
        return factors.index(factor)

    weights: dict[Product, fmpq] = {}
    multiples: list[Multiple] = []
    for permutation in identity.over:
        image = _mapped(identity, partial(permuted, permutation=permutation))
        places = list(map(position, image.factors))
        for own, weight in weights_of(identity).items():
            product = tuple(sorted(map(places.__getitem__, own)))
            weights[product] = weights.get(product, 0) + weight
        multiples += image.multiples
    return identity_of(factors, weights, multiples)


def _mapped(identity: Identity, moved: Callable[[Polynomial], Polynomial]) -> Identity:
    return Identity(
        tuple(
            Square(moved(f.base)) if isinstance(f, Square) else moved(f) for f in identity.factors
        ),
        identity.terms,
        tuple(Multiple(moved(m.equality), moved(m.times)) for m in identity.multiples),
    )


def substituted(
    proof: Proof,
    images: Sequence[Polynomial],
    ring: Ring,
    quickly: Callable[[Polynomial], Polynomial] | None = None,
) -> Proof:
    """The same proof with each variable replaced by its image, as `quickly` may do to a polynomial.

    This raises `ValueError` for a multiplier or a symmetry that the images do not preserve.
    """

    def commutes(permutations: Sequence[Permutation]) -> bool:
        return all(
            len(g) == ring.nvars() and permuted(image, g) == images[position]
            for g in permutations
            for image, position in zip(images, g, strict=True)
        )

    def lemma(old: Lemma) -> Lemma:
        given = None if old.given is None else tuple(Fact(moved(p), sign) for p, sign in old.given)
        new = replace(old, nonnegative=moved(old.nonnegative), given=given)
        return old if given is not None and new == old else replace(new, proof=inner(old.proof))

    def moved(polynomial: Polynomial) -> Polynomial:
        return quickly(polynomial) if quickly else polynomial.compose(*images, ctx=ring)

    def inner(part: Proof) -> Proof:
        return substituted(part, images, ring, quickly)

    match proof:
        case Identity(over=over) if commutes(over):
            return replace(_mapped(proof, moved), over=over)
        case Identity():
            return _mapped(unfolded(proof), moved)
        case Split(form, nonnegative, nonpositive, kind):
            return Split(moved(form), inner(nonnegative), inner(nonpositive), kind)
        case Cases(factors, parts):
            return Cases(tuple(map(moved, factors)), tuple(map(inner, parts)))
        case Lemmas(lemmas, then) if all(commutes(listed.over) for listed in lemmas):
            return Lemmas(tuple(map(lemma, lemmas)), inner(then))
        case Symmetry(permutations, form, then) if commutes(permutations):
            return Symmetry(permutations, moved(form), inner(then))
        case Empty(contradiction):
            return Empty(inner(contradiction))
        case Divide(divisor, positive, product):
            return Divide(moved(divisor), inner(positive), inner(product))
    raise ValueError("this step depends on the variables themselves, so it has no image")


def parts_of(proof: Proof) -> tuple[Proof, ...]:
    match proof:
        case Identity():
            return ()
        case Split(_, first, second) | Multiplier(_, _, first, second) | Divide(_, first, second):
            return first, second
        case Lemmas(lemmas, then):
            return *(lemma.proof for lemma in lemmas), then
        case Empty(only) | Symmetry(_, _, only):
            return (only,)
        case Cases(_, parts) | Each(parts):
            return parts


def steps_of(proof: Proof) -> Iterator[Proof]:
    """Every step, each before its parts."""
    pending = [proof]
    while pending:
        step = pending.pop()
        yield step
        pending.extend(reversed(parts_of(step)))


def identities_of(proof: Proof) -> Iterator[Identity]:
    return (step for step in steps_of(proof) if isinstance(step, Identity))
