"""Turns steps, each a lemma for the later ones, into as brief a proof of the last as it can."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from certify.kernel.claims import Polynomial
from certify.kernel.limits import expand
from certify.kernel.proofs import Identity, Lemma, Proof, Square, term_ring
from certify.proving.proof.building import identities_of, text_key, value_of, with_lemmas
from certify.proving.search.reductions.equalities import Elimination

_MAX_INLINED_TERMS = 60  # a longer proof is easier to read with its lemmas
_SHORT_TERMS = 30  # the text of so many takes as long as one term's exponents


class _Long:
    """A polynomial as a key. In a wide ring, its text would take far longer to make."""

    def __init__(self, polynomial: Polynomial) -> None:
        self.polynomial = polynomial

    def __hash__(self) -> int:
        return hash((len(self.polynomial), self.polynomial.monomial(0)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Long) and self.polynomial == other.polynomial


def _key(polynomial: Polynomial) -> Hashable:
    return _Long(polynomial) if len(polynomial) > _SHORT_TERMS else text_key(polynomial)


def assemble(steps: Sequence[Lemma], single: bool = False) -> Proof:
    """Drops unused steps. The rest are substituted in if that is no longer, or if `single`."""
    needed = _needed(steps)
    identities = [step.proof for step in needed if isinstance(step.proof, Identity)]
    size = sum(len(step.terms) + len(step.multiples) for step in identities)
    is_linear = all(m.equality.total_degree() <= 1 for i in identities for m in i.multiples)
    is_linear &= all(step.sign == ">=" for step in needed)
    if 1 < len(needed) == len(identities) and is_linear and (single or size <= _MAX_INLINED_TERMS):
        inlined = _inlined([step.nonnegative for step in needed], identities)
        if single or len(inlined.terms) + len(inlined.multiples) <= size:
            return inlined
    return with_lemmas(needed[:-1], needed[-1].proof)


def _facts_in(proof: Proof) -> Iterator[Polynomial]:
    for step in identities_of(proof):
        yield from (factor for factor in step.factors if not isinstance(factor, Square))
        yield from (multiple.equality for multiple in step.multiples)


def cites(proof: Proof, fact: Polynomial) -> bool:
    return fact in _facts_in(proof)


def _needed(steps: Sequence[Lemma]) -> list[Lemma]:
    *earlier, last = steps
    keys = {id(step.nonnegative): _key(step.nonnegative) for step in earlier}
    lengths = {len(step.nonnegative) for step in earlier}
    # A later p >= 0 must not stand in for an earlier p = 0 or p > 0.
    stronger = {keys[id(step.nonnegative)] for step in earlier if step.sign != ">="}

    def cited_by(step: Lemma) -> set[Hashable]:
        facts = {id(f): f for f in _facts_in(step.proof) if len(f) in lengths}
        keys.update({place: _key(fact) for place, fact in facts.items() if place not in keys})
        return set(map(keys.__getitem__, facts))

    needed, used = [last], cited_by(last) if earlier else set()
    for step in reversed(earlier):
        if (key := keys[id(step.nonnegative)]) in used:
            used -= {key} - stronger
            used |= cited_by(step) if step is not steps[0] else set()
            needed.append(step)
    return needed[::-1]


def _inlined(goals: list[Polynomial], steps: list[Identity]) -> Identity:
    """One identity for the last goal, from an identity for each."""
    texts = list(map(text_key, goals))
    cited = [list(map(text_key, step.factors)) for step in steps]
    factors = {
        key: factor
        for k, step in enumerate(steps)
        for key, factor in zip(cited[k], step.factors, strict=True)
        if key not in texts[:k]
    }
    ring, elimination = term_ring(len(factors)), Elimination(goals[-1])
    meanings = dict(zip(factors, ring.gens(), strict=True))
    for text, step, keys in zip(texts, steps, cited, strict=True):
        meanings[text] = terms = expand(step.terms, [meanings[k] for k in keys], ring, "proof")
        for multiple in step.multiples:
            elimination.add(multiple.equality)
    value = terms.compose(*map(value_of, factors.values()), ctx=goals[-1].context())
    rest = elimination.identity([], goals[-1] - value)
    return replace(rest, factors=tuple(factors.values()), terms=terms)
