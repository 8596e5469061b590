"""The same claim and proof on other constraints, which may bring new variables and names."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

from flint import fmpq

from certify.kernel.claims import Claim, Fact, Point, Polynomial, Statement, text_of
from certify.kernel.formulas import Glossary
from certify.kernel.proofs import Identity, Permutation, Proof, Square
from certify.proving.proof.stating import Comparison, claim_of, formulas_of


class Embedding:
    """`claim` has the old conclusions and the new constraints. It assumes nothing yet."""

    def __init__(
        self,
        old: Claim,
        proof: Proof,
        variables: Sequence[str],
        constraints: Sequence[Comparison | Statement],
        integers: Collection[str],
    ) -> None:
        formulas = formulas_of(old)
        used = set(range(len(old.variables)))

        def note(p: Polynomial) -> Polynomial:
            used.update(i for i, degree in enumerate(p.degrees()) if degree > 0)
            return p

        if old.definitions:
            _mapped([proof, *(s.slack for s in old.conclusions)], _on_polynomials(note))
        conclusions = [
            Comparison(s.written[0], s.relation, s.written[1]) if s.written else s
            for s in old.conclusions
        ]
        needed = [formulas[i] for i in sorted(used)]
        self.claim = claim_of(variables, constraints, conclusions, integers, needed)
        ring = self.claim.ring
        flatten = Glossary(ring, self.claim.definitions).flatten
        self._is_same = ring is old.ring and self.claim.definitions == old.definitions
        self._images = [
            flatten(formula, "proof") if i in used else ring.constant(0)
            for i, formula in enumerate(formulas)
        ]
        positions = {name: position for position, name in enumerate(ring.names())}
        self._places = {
            i: positions[n] for i in used if (n := text_of(self._images[i])) in positions
        }

    def fact(self, fact: Fact) -> Fact:
        return Fact(self._polynomial(fact.polynomial), fact.sign)

    def proof(self, proof: Proof) -> Proof:
        if self._is_same:
            return proof

        def change(part: Any, key: str) -> Any:
            if key in ("over", "permutations"):
                return tuple(map(self._permutation, part))
            return self.point(part) if key == "point" else on_polynomials(part, key)

        on_polynomials = _on_polynomials(self._polynomial)
        moved: Proof = _mapped(proof, change)
        return moved

    def point(self, point: Point) -> Point:
        values = {place: point[old] for old, place in self._places.items()}
        return tuple(values.get(place, fmpq(0)) for place in range(self.claim.ring.nvars()))

    def _polynomial(self, p: Polynomial) -> Polynomial:
        return p if self._is_same else p.compose(*self._images, ctx=self.claim.ring)

    def _permutation(self, order: Permutation) -> Permutation:
        moved = {place: self._places.get(order[old], place) for old, place in self._places.items()}
        return tuple(moved.get(place, place) for place in range(self.claim.ring.nvars()))


_Change = Callable[[Any, str], Any]
"""From a part of a proof and its field's name to its replacement, or to None to look inside it."""


def _mapped(part: Any, change: _Change, key: str = "") -> Any:
    if (changed := change(part, key)) is not None:
        return changed
    if isinstance(part, Fact):
        return Fact(_mapped(part.polynomial, change), part.sign)
    if isinstance(part, Square):
        return Square(_mapped(part.base, change))
    if isinstance(part, tuple | list):
        return tuple(_mapped(item, change) for item in part)
    if is_dataclass(part) and not isinstance(part, type):
        names = [field.name for field in fields(part)]
        return replace(part, **{key: _mapped(getattr(part, key), change, key) for key in names})
    return part


def _on_polynomials(change: Callable[[Polynomial], Polynomial]) -> _Change:
    """An identity's terms are in its factors, and not in the claim's ring."""
    return lambda p, key: p if key == "terms" else change(p) if isinstance(p, Polynomial) else None


def with_identities(proof: Proof, change: Callable[[Identity], Identity]) -> Proof:
    changed: Proof = _mapped(proof, lambda p, _: change(p) if isinstance(p, Identity) else None)
    return changed
