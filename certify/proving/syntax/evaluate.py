"""From a tree to a polynomial, refusing beforehand what would be too large to multiply out."""

from collections.abc import Sequence
from math import prod

from flint import fmpq

from certify.kernel.claims import Polynomial, Ring, Unreadable
from certify.kernel.limits import bits_per_term, expand, height, total
from certify.kernel.proofs import term_ring
from certify.proving.syntax import limits
from certify.proving.syntax.convert import Converter
from certify.proving.syntax.symmetry import Permuter
from certify.proving.syntax.tree import (
    Call,
    Expression,
    Misread,
    Name,
    Number,
    Orbit,
    Power,
    Product,
    Sum,
    natural_in,
)
from certify.support.clock import paced

_FEW_TERMS = 64
_SMALL_BITS = 1024
_FEW_FACTORS = 25
_LOW_POWER = limits.MAX_DEGREE // _FEW_FACTORS


def constant_of(polynomial: Polynomial) -> fmpq:
    """The value of a constant; of any other polynomial, its leading coefficient."""
    return fmpq(0) if polynomial.is_zero() else polynomial.leading_coefficient()


class Evaluator:
    def __init__(self, ring: Ring, permuter: Permuter | None = None) -> None:
        self.ring = ring
        self.permuter = permuter or Permuter(ring.names())
        self._variables = dict(zip(ring.names(), ring.gens(), strict=True))
        self._expanded_terms = 0
        self._expanded_bits = 0
        self._room = limits.MAX_BITS_OF_TERMS // bits_per_term(0, ring.nvars())  # in terms

    def polynomial(self, node: Expression) -> Polynomial:
        if type(node) is Name:
            return self._variables[node.name]
        if type(node) is Number:
            return self.ring.constant(node.value)
        if type(node) is Product:
            if (monomial := self._monomial(node.factors, node.divisors)) is not None:
                return monomial
            factors = [*map(self.polynomial, node.factors), *map(self._reciprocal, node.divisors)]
            return self._multiply(factors, [1] * len(factors), node.start)
        if type(node) is Sum:
            self._allow(len(node.terms), node.start)
            value_of = self.polynomial
            terms = [
                value_of(term) if sign > 0 else -value_of(term) for sign, term in paced(node.terms)
            ]
            return terms[0] if len(terms) == 1 else self._add(terms, node.start)
        if type(node) is Power:
            if (monomial := self._monomial((node,), ())) is not None:
                return monomial
            if isinstance(node.exponent, Number) and node.exponent.value.q > 1:
                return self._folded(node, "a root")
            exponent = self.exponent(node.exponent)
            base = self._reciprocal(node.base) if exponent < 0 else self.polynomial(node.base)
            return self._multiply([base], [abs(exponent)], node.start)
        if type(node) is Orbit:
            return self.polynomial(self.permuter.unrolled(node))
        assert type(node) is Call
        return self._folded(node, f"the function {node.function}")

    def _folded(self, node: Expression, kind: str) -> Polynomial:
        if isinstance(value := Converter(self.permuter).formula(node), fmpq):
            return self.ring.constant(value)
        raise Misread(node.start, f"this is {kind}, which no polynomial has")

    def _monomial(
        self, factors: Sequence[Expression], divisors: Sequence[Expression]
    ) -> Polynomial | None:
        """A short product of numbers and low powers of variables, which can pass no limit."""
        if len(factors) + len(divisors) > _FEW_FACTORS:
            return None
        product: Polynomial | None = None
        for factor in factors:
            value: Polynomial | fmpq
            if type(factor) is Name:
                value = self._variables[factor.name]
            elif type(factor) is Number and factor.value.height_bits() < _SMALL_BITS:
                value = factor.value
            elif type(factor) is Power and type(factor.base) is Name:
                if not 0 <= (k := natural_in(factor.exponent)) <= _LOW_POWER:
                    return None
                value = self._variables[factor.base.name] ** k
            else:
                return None
            product = value if product is None else product * value  # type: ignore[assignment]
        for divisor in divisors:
            if type(divisor) is not Number or not 0 < divisor.value.height_bits() < _SMALL_BITS:
                return None
            if product is None or not divisor.value:
                return None
            product /= divisor.value
        return self.ring.constant(product) if isinstance(product, fmpq) else product

    def exponent(self, node: Expression) -> int:
        if isinstance(node, Number) and node.value.q == 1:
            return int(node.value.p)
        value = self.polynomial(node)
        if not value.is_constant() or constant_of(value).q != 1:
            raise Misread(
                node.start, "a polynomial has no root: an exponent must be a whole number"
            )
        return int(constant_of(value).p)

    def _reciprocal(self, node: Expression) -> Polynomial:
        value = self.polynomial(node)
        if value.is_zero():
            raise Misread(node.start, "this divides by zero")
        if not value.is_constant():
            raise Misread(node.start, "this divides by a variable, so it is no polynomial")
        return self.ring.constant(1 / constant_of(value))

    def _add(self, terms: list[Polynomial], position: int) -> Polynomial:
        if len(terms) > 2:
            leading = list(map(Polynomial.leading_coefficient, filter(len, terms)))
            if height(leading) > 3 * limits.MAX_BITS:
                raise Misread(position, limits.TOO_MANY_DIGITS)
        return total(paced(terms), self.ring)

    def _multiply(self, bases: list[Polynomial], powers: list[int], position: int) -> Polynomial:
        degree, bits, size = 0, 0, 1
        for base, k in zip(bases, powers, strict=True):
            degree += k * max(int(base.total_degree()), 0)
            bits += k * max(map(fmpq.height_bits, base.coeffs()), default=1)
            size = min(size * max(len(base), 1) ** min(k, 7), _FEW_TERMS + 1)
        if degree > limits.MAX_DEGREE:
            raise Misread(position, limits.TOO_HIGH_A_DEGREE)
        if bits > limits.MAX_BITS:
            raise Misread(position, limits.TOO_MANY_DIGITS)
        if size <= _FEW_TERMS > len(bases):
            raised = (base if k == 1 else base**k for base, k in zip(bases, powers, strict=True))
            product = prod(raised, start=self.ring.constant(1))
        else:
            product = self._expanded(bases, powers, position)
        self._allow(len(product), position)
        if bits > _SMALL_BITS:
            self._expanded_bits += len(product) * bits
            if self._expanded_bits > limits.MAX_BITS_IN_ALL:
                raise Misread(position, limits.TOO_MANY_DIGITS_IN_ALL)
        return product

    def _allow(self, terms: int, position: int) -> None:
        self._room -= terms
        if self._room < 0:
            raise Misread(position, limits.TOO_LARGE_IN_ALL)

    def _expanded(self, bases: list[Polynomial], powers: list[int], position: int) -> Polynomial:
        if len(bases) > limits.MAX_FACTORS:
            raise Misread(position, f"a product may have at most {limits.MAX_FACTORS:,} factors")
        try:
            monomial = term_ring(len(bases)).term(1, powers)
            product = expand(monomial, bases, self.ring, "", limits.MAX_EXPANSION_BITS)
        except Unreadable as error:
            raise Misread(position, error.cause) from None
        self._expanded_terms += len(product)
        if self._expanded_terms > limits.MAX_EXPANDED_TERMS:
            raise Misread(position, limits.TOO_MANY_TERMS)
        return product
