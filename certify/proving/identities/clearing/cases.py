"""Where a proof's divisor is zero, the identity says nothing, so those points are taken apart.

The divisor is a sum of non-negative products. Either some product has no zero factor, and the
divisor is positive; or each has one, and those equalities contradict the facts or settle the goal.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from certify.kernel.claims import Fact, Polynomial
from certify.kernel.proofs import Divide, Empty, Multiple, Proof, Split, Square
from certify.proving.identities.clearing.relations import Ideal, Relations
from certify.proving.identities.signs.forms import (
    ONE,
    Form,
    multiplied,
    product_form,
    times,
    value_of_product,
)
from certify.proving.identities.signs.knowledge import Knowledge, factors_of
from certify.proving.proof.building import Factor
from certify.proving.syntax.evaluate import constant_of

_MOST_CASES = 400
_MOST_NONZERO = 12
"""Facts that are multiplied together to see whether their product is forced to be zero."""


class Unsettled(Exception):
    """Nothing was shown at the points where these polynomials are zero."""

    def __init__(self, zeros: Sequence[Polynomial]) -> None:
        super().__init__()
        self.zeros = zeros


class Cleared(NamedTuple):
    """Π factors · p = value + multiples, where each factor is positive."""

    factors: list[Factor]
    value: Polynomial
    multiples: Form


def cleared(p: Polynomial, relations: Relations, nonnegative: Sequence[Polynomial]) -> Cleared:
    """A denominator that is not among the `nonnegative` facts is taken to an even power."""
    value, multiples, denominators = relations.reduced(p)
    factors: list[Factor] = []
    for q, power in denominators:
        if q in nonnegative:
            factors += [q] * power
            continue
        factors += [Square(q)] * ((power + 1) // 2)
        if power % 2:
            value = times(value, q)
            multiples = [Multiple(m.equality, times(m.times, q)) for m in multiples]
    return Cleared(factors, value, Form([], multiples))


def divided(factors: Sequence[Factor], product: Proof) -> Proof:
    """The goal, from a proof of it times these positive factors."""
    if not factors:
        return product
    return Divide(value_of_product(factors), product_form(factors).identity(), product)


def ideal_in(known: Knowledge, relations: Relations) -> Ideal:
    return Ideal(known.ring, relations.ordered, known.equalities)


class ZeroCases:
    def __init__(self, goal: Fact, relations: Relations, knowledge: Knowledge) -> None:
        self._goal, self._relations, self._cases = goal, relations, 0
        self._given = knowledge.equalities

    def unless_zero(
        self, forms: Sequence[Form], then: Callable[[Knowledge], Proof], known: Knowledge
    ) -> Proof:
        """`then` proves the goal where every form is positive. This raises `Unsettled`."""
        form = next((form for form in forms if not known.is_positive(form)), None)
        if form is None:
            return then(known)
        ideal = ideal_in(known, self._relations)
        if proof := self._contradiction(ideal, known):
            return proof
        factor = self._undecided(form, ideal, known)
        if factor is None and (proof := self._goal_modulo(ideal, known) or _squeezed(ideal, known)):
            return proof
        zeros = [h for h in known.equalities if h not in self._given]
        self._cases += 1
        if self._cases > _MOST_CASES:
            raise Unsettled(zeros)
        if factor is not None:
            return self._split(factor, forms, then, known)
        if (factor := next(self._hidden_zeros(ideal, known), None)) is not None:
            with suppress(Unsettled):
                return self._split(factor, forms, then, known)
        raise Unsettled(zeros)

    def _split(
        self,
        factor: Polynomial,
        forms: Sequence[Form],
        then: Callable[[Knowledge], Proof],
        known: Knowledge,
    ) -> Proof:
        def case(*facts: Fact) -> Proof:
            inner = known.assuming(*facts)
            return inner.after_lemmas(self.unless_zero(forms, then, inner))

        if not known.scope.knows(Fact(factor)) and known.scope.knows(Fact(-factor)):
            factor = -factor
        zero, positive = case(Fact(factor), Fact(-factor)), case(Fact(factor, ">"))
        proof = Split(-factor, zero, positive, "strict")
        if known.scope.knows(Fact(factor)):
            return proof
        return Split(factor, proof, case(Fact(-factor, ">")), "strict")

    def shown_positive(self, value: Polynomial, known: Knowledge) -> bool:
        """Learns that a non-negative fact is positive, if calling it zero is plainly absurd."""
        inner = known.assuming(Fact(-value))
        if absurd := self._contradiction(ideal_in(inner, self._relations), inner):
            otherwise = product_form([value]).identity()
            known.learn(Fact(value, ">"), Split(-value, absurd, otherwise, "strict"))
        return absurd is not None

    def _undecided(self, form: Form, ideal: Ideal, known: Knowledge) -> Polynomial | None:
        """A factor of the product that is nearest to being known positive."""
        is_zero: dict[int, bool] = {}
        open_products = []
        for _, factors in form.terms:
            bases = [f.base if isinstance(f, Square) else f for f in factors]
            for base in bases:
                if id(base) not in is_zero:
                    is_zero[id(base)] = ideal.reduced(base).value.is_zero()
            if not any(is_zero[id(base)] for base in bases):
                open_products.append([base for base in bases if not known.is_nonzero(base)])
        if not open_products:
            return None
        nearest = min(open_products, key=lambda bases: (max(map(_size, bases)), len(bases)))
        return min(nearest, key=_size)

    def _hidden_zeros(self, ideal: Ideal, known: Knowledge) -> Iterator[Polynomial]:
        """Factors of what is zero, as t is of t^2; then the variables that the goal has left."""
        factors = (base for member in ideal.members for base, _ in factors_of(member)[1])
        degrees = ideal.reduced(self._goal.polynomial).value.degrees()
        left = [x for x, degree in zip(known.ring.gens(), degrees, strict=True) if degree > 0]
        for base in [*sorted(factors, key=_size), *left]:
            if not known.is_nonzero(base) and len(ideal.reduced(base).value):
                yield base

    def _goal_modulo(self, ideal: Ideal, known: Knowledge) -> Proof | None:
        goal = cleared(self._goal.polynomial, self._relations, known.scope.nonnegative)
        rest, multiples, _ = ideal.reduced(goal.value)
        form = known.nonnegative(rest)
        if form is None or (self._goal.sign == ">" and not known.is_positive(form)):
            return None
        return divided(goal.factors, known.identity(form + goal.multiples + Form([], multiples)))

    def _contradiction(self, ideal: Ideal, known: Knowledge) -> Proof | None:
        for fact in [known.ring.constant(-1), *known.inequalities]:
            rest, multiples, _ = ideal.reduced(fact)
            if fact.is_constant() and rest.is_zero():
                return Empty(known.identity(Form([], multiples)))
            if not fact.is_constant() and rest.is_constant() and constant_of(rest) < 0:
                form = product_form([fact]) + Form([], multiples).scaled(-ONE)
                return Empty(known.identity(form.scaled(-1 / constant_of(rest))))
        for bases in self._nonzero_products(ideal, known):
            product = multiplied(*((base, 1) for base in bases))
            rest, multiples, _ = ideal.reduced(product)
            if rest.is_zero():
                negated = [Multiple(m.equality, times(m.times, -product)) for m in multiples]
                return Empty(divided([*map(Square, bases)], known.identity(Form([], negated))))
        return None

    def _nonzero_products(self, ideal: Ideal, known: Knowledge) -> Iterator[list[Polynomial]]:
        """Products of non-zero facts that the equalities might make zero."""
        nonzero = [q for q in known.scope.nonzero if not q.is_constant()]
        yield from ([q] for q in nonzero)
        for member in ideal.members:
            factors = factors_of(member)[1]
            if factors and all(known.is_nonzero(base) for base, _ in factors):
                yield [base for base, power in factors for _ in range(power)]
        if 1 < len(nonzero) <= _MOST_NONZERO:
            yield nonzero


def _squeezed(ideal: Ideal, known: Knowledge) -> Proof | None:
    """A positive fact is at most 0 by the others, as c is where c <= b and b = 0."""
    for member in ideal.members:
        if member.total_degree() == 1 and not known.known(member):
            for side in (member, -member):
                known.as_fact(side, Form([], ideal.reduced(side).multiples))
    for fact in known.inequalities:
        if (
            known.is_nonzero(fact)
            and fact.total_degree() == 1
            and (form := known.combination(-fact))
        ):
            return Empty(divided([fact], known.identity(form)))
    return None


def _size(polynomial: Polynomial) -> tuple[int, int]:
    return int(polynomial.total_degree()), len(polynomial)
