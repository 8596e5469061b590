"""A tree as sums of products, over a common denominator and with each bracket kept as written.

Brackets that differ only by a number share one `Base`, so its sign is worked out once.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import log2

from flint import fmpq

from certify.kernel.claims import Claim, Formula, Operation, Polynomial, Unreadable
from certify.kernel.formulas import Glossary
from certify.kernel.limits import total
from certify.proving.identities.signs.forms import ONE, ZERO, multiplied, shape_of
from certify.proving.identities.signs.gram import Matrix, QuadraticForm, gram_value
from certify.proving.syntax import limits
from certify.proving.syntax.convert import Converter
from certify.proving.syntax.evaluate import constant_of
from certify.proving.syntax.symmetry import Permuter
from certify.proving.syntax.tree import (
    Call,
    Expression,
    Misread,
    Name,
    Number,
    Power,
    Product,
    Span,
    Sum,
    parts_of,
)

_SMALL_PRODUCT = 12
"""In `Base.cost`, up to which a product is multiplied out without sizing it first."""
_BITS_PER_COST = 256
_FEW_TERMS = 8  # that are added one by one, with no regard to their sizes
_MOST_WRITINGS = 4
_LONGEST_REMEMBERED = 2000
"""Characters in a bracket that is looked up by its text."""


@dataclass(slots=True, eq=False)
class Base:
    """A variable, a name, a bracket or a Gram form. `value` is a scale times each writing."""

    value: Polynomial
    shape: str
    cost: float = 0.0
    writings: list[tuple[fmpq, list["Addend"]]] = field(default_factory=list)
    gram: tuple[Matrix, list[Polynomial]] | None = None
    is_name: bool = False


@dataclass(slots=True)
class Addend(Span):
    """weight · Π base^power. A negative power divides."""

    weight: fmpq
    powers: dict[Base, int]

    def times(self, scale: fmpq, powers: Iterable[tuple[Base, int]] = ()) -> "Addend":
        merged = dict(self.powers)
        for base, power in powers:
            merged[base] = merged.get(base, 0) + power
        return Addend(
            self.start, self.end, self.weight * scale, {b: k for b, k in merged.items() if k}
        )


@dataclass(slots=True)
class ClearedSum(Span):
    """Σ terms / Π below, where the terms have no negative power."""

    terms: list[Addend]
    below: dict[Base, int]


class NeedsName(Exception):
    """The proof has a root, abs, min or max for which the claim has no name."""


def named_parts(sides: Iterable[Expression]) -> Iterator[Formula]:
    """Each root, abs, min and max that is inside no other."""
    converter, pending = Converter(Permuter(())), list[object](sides)
    while pending:
        node = pending.pop()
        if isinstance(node, QuadraticForm):
            pending += node.left + node.right
        elif isinstance(node, Call):
            yield _formula(node, converter)
        elif isinstance(node, Power) and (exponent := _exponent(node, converter)).q > 1:
            yield _root(node, exponent, converter)
        elif isinstance(node, Power | Sum | Product):
            pending += parts_of(node)


def _formula(node: Expression, converter: Converter) -> Formula:
    pending: list[object] = [node]
    while pending:
        if isinstance(part := pending.pop(), QuadraticForm):
            raise Misread(part.start, "z^T Q z can only be a factor or a term of the proof")
        pending += parts_of(part)  # type: ignore[arg-type]
    return converter.formula(node)


def _exponent(node: Power, converter: Converter) -> fmpq:
    if not isinstance(exponent := _formula(node.exponent, converter), fmpq):
        raise Misread(node.exponent.start, "an exponent must be a whole number or a fraction")
    return exponent


def _root(node: Power, exponent: fmpq, converter: Converter) -> Formula:
    index = Number(node.exponent.start, node.exponent.end, fmpq(1, exponent.q))
    return _formula(Power(node.start, node.end, node.base, index), converter)


class Factoring:
    """`text` is what the trees were parsed from, or empty if a place in it may have two values."""

    def __init__(self, claim: Claim, text: str) -> None:
        self.ring, self._text = claim.ring, text
        self._glossary = Glossary(claim.ring, claim.definitions)
        self._converter = Converter(Permuter(()))
        named = zip(claim.ring.names(), claim.ring.gens(), strict=True)
        self._by_shape = {name: Base(x, name, is_name=True) for name, x in named}
        self._variables = {name: self._by_shape[name] for name in claim.variables}
        self._by_text: dict[str, Addend] = {}
        self._one, self.has_grams = claim.ring.constant(1), False
        self._terms_made = self._bits_made = 0

    def quotient(self, node: Expression) -> ClearedSum:
        terms = []
        for sign, term in node.terms if type(node) is Sum else ((1, node),):
            powers: dict[Base, int] = {}
            if weight := self._gather(term, 1, powers):
                if 0 in powers.values():
                    powers = {base: k for base, k in powers.items() if k}
                terms.append(Addend(term.start, term.end, weight if sign > 0 else -weight, powers))
        return over_one_denominator(node, terms)

    def _gather(self, node: Expression, k: int, powers: dict[Base, int]) -> fmpq:
        """Adds node^k to `powers`, and gives the number that is left over."""
        if type(node) is Power and k == 1 and type(raised := node.exponent) is Number:
            node, k = (node.base, raised.digit) if raised.digit else (node, k)
        if type(node) is Name:
            base = self._variables[node.name]
            powers[base] = powers.get(base, 0) + k
            return ONE
        if type(node) is Number:
            return node.value if k == 1 else self._raised(node.value, k, node)
        if type(node) is Product:
            weight = ONE
            for part in node.factors:
                if type(part) is Name:  # as above, but for the cost of a call
                    base = self._variables[part.name]
                    powers[base] = powers.get(base, 0) + k
                elif type(part) is Number and k == 1 and weight is ONE:
                    weight = part.value
                elif (number := self._gather(part, k, powers)) is not ONE:
                    weight = number if weight is ONE else self._bounded(weight * number, node)
            for part in node.divisors:
                if type(part) is Number and k == 1 and part.value:
                    weight = self._bounded(weight / part.value, node)
                elif (number := self._gather(part, -k, powers)) is not ONE:
                    weight = self._bounded(weight * number, node)
            return weight
        if type(node) is Power:
            written = node.exponent
            exponent = (
                written.value if type(written) is Number else _exponent(node, self._converter)
            )
            power = k * int(exponent.p)
            if abs(power) > limits.MAX_DEGREE and type(node.base) is not Number:
                raise Misread(node.start, limits.TOO_HIGH_A_DEGREE)
            if exponent.q == 1:
                return self._gather(node.base, power, powers) if power else ONE
            inner, k = self._named(_root(node, exponent, self._converter), node), power
        elif type(node) is Sum:
            if len(node.terms) == 1:
                [(sign, term)] = node.terms
                weight = self._gather(term, k, powers)
                return -weight if sign < 0 and k % 2 else weight
            is_short = node.end - node.start <= _LONGEST_REMEMBERED
            text = self._text[node.start : node.end] if is_short else ""
            if (inner := self._by_text.get(text)) is None:  # type: ignore[assignment]
                inner = self._bracket(self.quotient(node))
                if text:
                    self._by_text[text] = inner
        elif isinstance(form := node, QuadraticForm):
            inner = self._gram(form)
        else:
            inner = self._named(_formula(node, self._converter), node)
        for base, power in inner.powers.items():
            powers[base] = powers.get(base, 0) + k * power
        return (
            inner.weight if k == 1 or inner.weight is ONE else self._raised(inner.weight, k, node)
        )

    def _raised(self, number: fmpq, k: int, place: Span) -> fmpq:
        if k < 0 and not number:
            raise Misread(place.start, "this divides by zero")
        if abs(k) * (number.height_bits() - 1) > limits.MAX_BITS or abs(k) > limits.MAX_BITS:
            raise Misread(place.start, limits.TOO_MANY_DIGITS)
        return self._bounded(number**k, place)

    def _bounded(self, number: fmpq, place: Span) -> fmpq:
        if (bits := number.height_bits()) > _BITS_PER_COST:
            self._bits_made += bits
            if bits > limits.MAX_BITS:
                raise Misread(place.start, limits.TOO_MANY_DIGITS)
            if self._bits_made > limits.MAX_BITS_IN_ALL:
                raise Misread(place.start, limits.TOO_MANY_DIGITS_IN_ALL)
        return number

    def _named(self, formula: Formula, place: Span) -> Addend:
        if isinstance(formula, Operation) and not self._glossary.meanings:
            raise NeedsName
        try:
            return self.addend(self._glossary.flatten(formula, "proof"), place)
        except Unreadable as fault:
            if fault.place == "definitions":
                raise NeedsName from None
            raise

    def addend(self, value: Polynomial, place: Span) -> Addend:
        """The value as a number times one base."""
        if value.is_constant():
            return Addend(place.start, place.end, constant_of(value), {})
        if value.total_degree() > limits.MAX_DEGREE:
            raise Misread(place.start, limits.TOO_HIGH_A_DEGREE)
        if (base := self._by_shape.get(shape := shape_of(value))) is None:
            bits = max(map(fmpq.height_bits, value.coeffs()))
            base = self._by_shape[shape] = Base(
                value, shape, log2(len(value)) + bits / _BITS_PER_COST
            )
            return Addend(place.start, place.end, ONE, {base: 1})
        scale = value.leading_coefficient() / base.value.leading_coefficient()
        return Addend(place.start, place.end, ONE if scale == 1 else scale, {base: 1})

    def has_names(self, value: Polynomial) -> bool:
        return any(degree > 0 for degree in value.degrees()[len(self._variables) :])

    def is_written(self, value: Polynomial) -> bool:
        return shape_of(value) in self._by_shape

    def _bracket(self, quotient: ClearedSum) -> Addend:
        whole = self.addend(self.sum_of(quotient.terms), quotient)
        for base in whole.powers:
            if len(base.writings) < _MOST_WRITINGS and not base.is_name:
                base.writings.append((1 / whole.weight, quotient.terms))
        if not quotient.below or not whole.weight:
            return whole
        return whole.times(ONE, ((base, -power) for base, power in quotient.below.items()))

    def _gram(self, form: QuadraticForm) -> Addend:
        left, right = ([self.quotient(entry) for entry in side] for side in (form.left, form.right))
        basis = [self.sum_of(entry.terms) for entry in left]
        for entry, other, value in zip(left, right, basis, strict=True):
            if entry.below or other.below:
                raise Misread(entry.start, "the vector of z^T Q z cannot hold a quotient")
            if self.sum_of(other.terms) != value:
                raise Misread(other.start, "the two vectors of z^T Q z must be the same")
        self.has_grams = True
        value = gram_value(form.matrix, basis)
        base = Base(value, shape_of(value) if len(value) else "", _SMALL_PRODUCT)
        base.gram = form.matrix, basis
        return Addend(form.start, form.end, ONE, {base: 1})

    def sum_of(self, terms: Iterable[Addend]) -> Polynomial:
        constant, values = ZERO, []
        for term in terms:
            if not term.powers:
                constant += term.weight
            elif term.weight is ONE:
                values.append(self.product(term.powers, term))
            else:
                values.append(self.product(term.powers, term) * term.weight)
        if len(values) > _FEW_TERMS:
            return total(values, self.ring) + constant
        return sum(values, self.ring.constant(constant))

    def product(self, powers: dict[Base, int], place: Span) -> Polynomial:
        cost = 0.0
        for base, k in powers.items():
            cost += k * base.cost
        if cost <= _SMALL_PRODUCT:
            result = None
            for base, k in powers.items():
                value = base.value if k == 1 else base.value**k
                result = value if result is None else result * value
            return self._one if result is None else result
        try:
            result = multiplied(*((base.value, k) for base, k in powers.items()))
        except Unreadable as fault:
            raise Misread(place.start, fault.cause) from None
        self._terms_made += len(result)
        if self._terms_made > limits.MAX_EXPANDED_TERMS:
            cause = f"this multiplies out to over {limits.MAX_EXPANDED_TERMS:,} terms"
            raise Misread(place.start, cause)
        return result


def over_one_denominator(place: Span, terms: list[Addend]) -> ClearedSum:
    below: dict[Base, int] = {}
    for term in terms:
        degree = 0
        for base, power in term.powers.items():
            if (degree := degree + abs(power)) > limits.MAX_DEGREE:
                raise Misread(term.start, limits.TOO_HIGH_A_DEGREE)
            if power < 0 and -power > below.get(base, 0):
                if base.value.is_zero():
                    raise Misread(term.start, "this divides by zero")
                below[base] = -power
    if sum(below.values()) > limits.MAX_DEGREE:
        raise Misread(place.start, "there are too many denominators: use a common one")
    cleared = [term.times(ONE, below.items()) for term in terms] if below else terms
    return ClearedSum(place.start, place.end, cleared, below)
