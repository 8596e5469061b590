"""The right side of an identity, with every coefficient written out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, reduce

from flint import fmpq, fmpz

from certify.kernel.claims import Polynomial, sparse_terms, text_of
from certify.kernel.proofs import Identity, Multiple, Square
from certify.proving.export.latex import formulas
from certify.proving.export.latex.definitions import Definitions
from certify.proving.export.latex.formulas import Signed
from certify.proving.export.latex.layout import Chunk, Math, prefixed
from certify.proving.export.latex.notation import Notation
from certify.proving.export.latex.places import Labels
from certify.proving.proof.building import Factor

_MOST_PER_SUM_SIGN = 2  # terms that get a sign each; more share one, with brackets

_Powers = tuple[fmpq, list[tuple[Polynomial, int]]]


class TermWriter:
    """`is_lone` keeps facts multiplied out, so that `certify verify` finds them in the text."""

    def __init__(
        self, notation: Notation, definitions: Definitions, labels: Labels, is_lone: bool
    ) -> None:
        self._notation, self._definitions, self._labels = notation, definitions, labels
        self._is_lone = is_lone

    def kept(self, identity: Identity) -> list[Multiple]:
        """The multiples that are shown. The others clear denominators and square roots."""
        return [m for m in identity.multiples if not self._definitions.is_implied(m.equality)]

    def fact(self, p: Polynomial, identity: Identity, power: int = 1) -> Math:
        """It keeps its brackets when it is factored, since its factors may have any sign.

        Under a sum over permutations it has no name, since a name shows no variables.
        """
        if not identity.over and (name := self._labels.name_of(p)):
            return formulas.raised(name, power)
        if self._is_lone or _is_variable(p):
            return self._notation.power(p, power)
        return formulas.raised(formulas.bracketed(self._definitions.argument(p)), power)

    def summed(self, identity: Identity, sign: Chunk) -> Iterator[Signed]:
        terms = list(self.terms(identity))
        if len(terms) > _MOST_PER_SUM_SIGN:
            inner = list(formulas.total(terms))
            terms = [(False, formulas.bracketed(inner, "[", "]", is_tall=True))]
        for is_negative, shown in terms:
            yield is_negative, prefixed(sign.tex, sign.width, shown)

    def terms(self, identity: Identity) -> Iterator[Signed]:
        factors = list(map(self._factored, identity.factors))
        facts = {text_of(f) for f in identity.factors if not isinstance(f, Square)}
        bases = {text_of(p): p for _, parts in factors for p, _ in parts}
        keyed = [(size, [(text_of(p), k) for p, k in parts]) for size, parts in factors]
        order = {key: _reading_order(p) for key, p in bases.items()}

        @cache
        def shown(key: str, power: int) -> Math:
            if key in facts:
                return self.fact(bases[key], identity, power)
            return self._notation.power(bases[key], power)

        for powers, weight in sparse_terms(identity.terms):
            gathered: Counter[str] = Counter()
            for index, power in powers:
                size, parts = keyed[index]
                gathered.update({key: k * power for key, k in parts})
                weight *= size**power
            listed = sorted(gathered, key=order.__getitem__)
            yield formulas.term(weight, [shown(key, gathered[key]) for key in listed])
        for multiple in self.kept(identity):
            weight, times = _without_denominators(self._notation.factored(multiple.times))
            cofactors = [self._notation.power(p, k) for p, k in times]
            yield formulas.term(weight, [*cofactors, self.fact(multiple.equality, identity)])

    def _factored(self, factor: Factor) -> _Powers:
        if not isinstance(factor, Square):
            return fmpq(1), [] if factor.is_one() else [(factor, 1)]
        size, parts = self._notation.factored(factor.base)
        return size**2, [(p, 2 * k) for p, k in parts]


def _is_variable(p: Polynomial) -> bool:
    return p.total_degree() == 1 and p.coeffs() == [1]


def _reading_order(p: Polynomial) -> int:
    """Variables come first, in their order. Other factors keep theirs."""
    return p.degrees().index(1) if _is_variable(p) else p.context().nvars()


def _without_denominators(powers: _Powers) -> _Powers:
    """A denominator that the coefficients share is written once, if that is shorter."""
    weight, parts = powers
    if len(parts) != 1 or parts[0][1] != 1:
        return powers
    p = parts[0][0]
    common = reduce(fmpz.lcm, (c.q for c in p.coeffs()), fmpz(1))
    is_shorter = _length([*(p * common).coeffs(), weight / common]) < _length(p.coeffs())
    return (weight / common, [(p * common, 1)]) if is_shorter else powers


def _length(numbers: Sequence[fmpq]) -> int:
    return sum(len(str(number)) for number in numbers)
