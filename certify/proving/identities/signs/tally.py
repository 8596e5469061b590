"""Reads each term's sign from the way it is written. It matches factors, and never searches."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from math import inf

from flint import fmpq

from certify.kernel.claims import Polynomial
from certify.kernel.proofs import Multiple, Square
from certify.proving.identities.signs.forms import (
    ONE,
    Form,
    exact_quotient,
    product_form,
    shape_of,
    times,
)
from certify.proving.identities.signs.gram import (
    Indefinite,
    Matrix,
    squares_form,
    symmetric_part,
)
from certify.proving.identities.signs.knowledge import Knowledge, Signed
from certify.proving.identities.signs.products import Addend, Base, Factoring
from certify.proving.proof.building import Factor
from certify.proving.proof.terms import WeightedRow
from certify.proving.syntax.evaluate import constant_of
from certify.proving.syntax.tree import Span

Factoriser = Callable[[Matrix], list[WeightedRow] | Indefinite]

_MOST_LOOSE_TERMS = 300
_MOST_SUMS_OPENED = 6
"""In one product. With more, each sum becomes a lemma and is cited whole."""
_MOST_EXPLAINED = 50
"""Bad terms in one sum. Past this the proof is plainly wrong, and slow steps are left out."""


@dataclass(frozen=True)
class Fault:
    """A term that holds a factor of unknown sign or an indefinite matrix, or else is negative."""

    term: Span
    factor: Polynomial | None = None
    indefinite: Indefinite | None = None


@dataclass
class Tally:
    """The terms that are non-negative as written, and the rest."""

    form: Form = field(default_factory=Form)
    faults: list[Fault] = field(default_factory=list)


class Signs:
    def __init__(self, factoring: Factoring, knowledge: Knowledge, factorise: Factoriser) -> None:
        self._factoring, self._known, self._factorise = factoring, knowledge, factorise
        self._signed: dict[Base, Signed | None] = {}
        self._indefinite: dict[Base, Indefinite] = {}
        self._single: dict[tuple[Base, int], tuple[fmpq, list[Factor]] | None] = {}

    def tally(self, terms: list[Addend], scale: fmpq = ONE) -> Tally:
        good, slow = Form(), []
        for term in terms:
            weight = term.weight if scale is ONE else term.weight * scale
            factors: list[Factor] = []
            for power in term.powers.items():
                if (single := self._single.get(power) or self._as_single(*power)) is None:
                    break
                weight = weight if single[0] is ONE else weight * single[0]
                factors += single[1]
            else:
                if weight > 0:
                    good.terms.append((weight, factors))
                    continue
            slow.append(term)
        tally = self._with_slow_terms(good, slow, scale)
        if not tally.faults or len(tally.faults) > _MOST_EXPLAINED:
            return tally
        return self._with_loose_terms(terms, tally, scale)

    def _with_slow_terms(self, good: Form, slow: list[Addend], scale: fmpq) -> Tally:
        tally = Tally(good)
        for term in slow:
            found = self._term(term, term.weight * scale, len(tally.faults) <= _MOST_EXPLAINED)
            tally.form.add(found.form)
            tally.faults += found.faults
        return tally

    def _with_loose_terms(self, terms: list[Addend], tally: Tally, scale: fmpq) -> Tally:
        """Adds up terms that differ only in their monomials, where one of them is bad.

        That finds a constraint written term by term, as in `x*y + 1 - x`, and terms that cancel.
        """
        like: dict[frozenset[tuple[Base, int]], list[Addend]] = {}
        for term in terms:
            brackets = frozenset(power for power in term.powers.items() if not power[0].is_name)
            like.setdefault(brackets, []).append(term)
        bad = {(fault.term.start, fault.term.end) for fault in tally.faults}
        left, gathered = list[Addend](), Form()
        for brackets, group in like.items():
            could_help = 1 < len(group) <= _MOST_LOOSE_TERMS
            could_help = could_help and any((term.start, term.end) in bad for term in group)
            if could_help and (form := self._as_one_term(group, dict(brackets), scale)):
                gathered.add(form)
            else:
                left += group
        if len(left) == len(terms):
            return tally
        rest = self.tally(left, scale)
        return Tally(rest.form + gathered, rest.faults)

    def _as_one_term(
        self, group: list[Addend], brackets: dict[Base, int], scale: fmpq
    ) -> Form | None:
        inverse = [(base, -power) for base, power in brackets.items()]
        value = self._factoring.sum_of(term.times(scale, inverse) for term in group)
        if value.is_zero():
            return Form()
        form = self._known.as_sum(value)
        if form is None or self._splits_a_number(form):
            return None
        whole = Base(value, shape_of(value), cost=inf)
        self._signed[whole] = 1, form
        found = self._product(brackets | {whole: 1}, ONE, group[0])
        return found if isinstance(found, Form) else None

    def _splits_a_number(self, form: Form) -> bool:
        """In `2 - x` on x <= 1, the term -x is negative as written, and 1 - x is not there."""
        facts = [f for _, factors in form.terms for f in factors if not isinstance(f, Square)]
        constant = (0,) * self._known.ring.nvars()
        is_stated = (fact[constant] and not self._factoring.has_names(fact) for fact in facts)
        return any(not factors for _, factors in form.terms) and any(is_stated)

    def _as_single(self, base: Base, power: int) -> tuple[fmpq, list[Factor]] | None:
        """base^power as a number times one product, which most are."""
        known = None if base.gram else self._known.known(base.value, base.shape)
        if known is None and power % 2 == 0:
            single: tuple[fmpq, list[Factor]] = ONE, [Square(base.value)] * (power // 2)
        elif (
            (found := known or self.signed(base))
            and len(found[1].terms) == 1
            and not found[1].multiples
        ):
            [(weight, factors)] = found[1].terms
            weight = (weight * found[0]) ** power
            single = ONE if weight == 1 else weight, list(factors) * power
        else:
            return None
        self._single[base, power] = single
        return single

    def _term(self, term: Addend, weight: fmpq, is_thorough: bool) -> Tally:
        found = self._product(dict(term.powers), weight, term)
        if isinstance(found, Form):
            return Tally(found)
        if is_thorough and self._known.equalities:
            value = self._factoring.product(term.powers, term) * weight
            if multiple := self._known.as_multiple(value):
                return Tally(multiple)
        if found is None:
            return Tally(faults=[Fault(term)])
        if found in self._indefinite:
            return Tally(faults=[Fault(term, indefinite=self._indefinite[found])])
        if term.powers == {found: 1} and found.writings and found.value.total_degree() > 1:
            scale, terms = found.writings[0]  # a bracket that only a number multiplies is opened
            return self.tally(terms, weight * scale)
        return Tally(faults=[Fault(term, found.value)])

    def _product(self, powers: dict[Base, int], weight: fmpq, place: Span) -> Form | Base | None:
        """The form; or a factor whose sign is not shown; or None if the term is negative."""
        for base, power in powers.items():
            found = self.signed(base) if power % 2 else self._known.known(base.value, base.shape)
            if found and not found[1].terms:
                rest = (
                    self._factoring.product(powers | {base: power - 1}, place) * weight * found[0]
                )
                multiples = found[1].multiples
                return Form([], [Multiple(m.equality, times(m.times, rest)) for m in multiples])
        form = product_form()
        for base in powers:
            if powers[base] % 2 and not self.signed(base):
                if not (taken := self._take_constraint(powers, base)):
                    return base
                weight, form = weight * taken[0], form.times([taken[1]])
        odd = [
            (base, found) for base, k in powers.items() if k % 2 and (found := self.signed(base))
        ]
        if len(odd) < sum(power % 2 for power in powers.values()):
            return next(
                base for base, power in powers.items() if power % 2 and not self.signed(base)
            )
        has_many_sums = sum(len(own.terms) > 1 for _, (_, own) in odd) > _MOST_SUMS_OPENED
        for base, (sign, own) in odd:
            if has_many_sums and len(own.terms) > 1:
                own = self._known.as_fact(base.value * sign, own)
                self._signed[base] = sign, own
            is_whole = len(odd) == 1 and form.terms == product_form().terms
            form = own if is_whole else self._known.product(form, own, base.value * sign)
            weight *= sign
        squares = [square for b, k in powers.items() for square in [Square(b.value)] * (k // 2)]
        return form.times(squares).scaled(weight) if weight > 0 else None

    def signed(self, base: Base) -> Signed | None:
        if base not in self._signed:
            self._signed[base] = None  # a bracket may hold a multiple of itself
            self._signed[base] = self._sign_of(base)
        return self._signed[base]

    def _sign_of(self, base: Base) -> Signed | None:
        if base.gram:
            matrix, basis = symmetric_part(base.gram[0]), base.gram[1]
            if not isinstance(rows := self._factorise(matrix), Indefinite):
                return 1, squares_form(rows, basis)
            self._indefinite[base] = rows
            opposite = self._factorise([[-entry for entry in row] for row in matrix])
            return None if isinstance(opposite, Indefinite) else (-1, squares_form(opposite, basis))
        if found := self._known.known(base.value, base.shape):
            return found
        for scale, terms in base.writings:
            for sign in (1, -1) if terms[0].weight * scale > 0 else (-1, 1):
                if not (tally := self.tally(terms, scale * sign)).faults:
                    return sign, tally.form
        return self._known.signed(base.value) if len(base.value) <= _MOST_LOOSE_TERMS else None

    def _take_constraint(
        self, powers: dict[Base, int], unshown: Base
    ) -> tuple[fmpq, Polynomial] | None:
        """Takes out of `powers` a constraint that is a product of the unshown base and others."""
        for fact in self._known.inequalities:
            found = _powers_making(fact, powers.items())
            if found and found[1][unshown] % 2:
                for base, taken in found[1].items():
                    powers[base] -= taken
                return 1 / found[0], fact
        return None


def _powers_making(
    target: Polynomial, available: Iterable[tuple[Base, int]]
) -> tuple[fmpq, dict[Base, int]] | None:
    """c and k with target = c · Π base^k, where no k exceeds the power that is available."""
    taken = {}
    for base, power in available:
        taken[base] = 0
        while taken[base] < power and not base.value.is_constant():
            if (quotient := exact_quotient(target, base.value)) is None:
                break
            target, taken[base] = quotient, taken[base] + 1
    return (constant_of(target), taken) if target.is_constant() else None
