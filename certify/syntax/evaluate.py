"""From a tree to a polynomial, refusing beforehand what would be too large to multiply out."""

from collections.abc import Sequence
from math import prod

from flint import fmpq

from certify.kernel.claims import Polynomial, Ring, Unreadable
from certify.kernel.limits import expand, height
from certify.kernel.proofs import term_ring
from certify.syntax import limits
from certify.syntax.tree import Expression, Misread, Name, Number, Power, Product, Sum

_MAX_BITS = limits.MAX_DIGITS * 10 // 3 + 64
_MAX_TREE_DEPTH = 3 * limits.MAX_NESTING + 10


def total(polynomials: Sequence[Polynomial], ring: Ring) -> Polynomial:
    """Adds by halves: one at a time, a long sum would take quadratic time."""
    if len(polynomials) <= 16:
        return sum(polynomials, ring.constant(0))
    middle = len(polynomials) // 2
    return total(polynomials[:middle], ring) + total(polynomials[middle:], ring)


class Evaluator:
    def __init__(self, ring: Ring) -> None:
        self._ring = ring
        self._variables = dict(zip(ring.names(), ring.gens(), strict=True))
        self._expanded_terms = 0

    def polynomial(self, node: Expression, depth: int = 0) -> Polynomial:
        if depth > _MAX_TREE_DEPTH:
            raise Misread(node.start, f"this is nested over {limits.MAX_NESTING} deep")
        match node:
            case Name():
                return self._variables[node.name]
            case Number():
                return self._ring.constant(node.value)
            case Sum():
                terms = [self.polynomial(term, depth + 1) * sign for sign, term in node.terms]
                return self._add(terms, node.start)
            case Product():
                factors = [self.polynomial(factor, depth + 1) for factor in node.factors]
                factors += [self._reciprocal(divisor, depth + 1) for divisor in node.divisors]
                return self.multiply(factors, [1] * len(factors), node.start)
            case Power():
                exponent = self.exponent(node.exponent, depth + 1)
                if exponent < 0:
                    base = self._reciprocal(node.base, depth + 1)
                else:
                    base = self.polynomial(node.base, depth + 1)
                return self.multiply([base], [abs(exponent)], node.start)

    def exponent(self, node: Expression, depth: int = 0) -> int:
        value = self.polynomial(node, depth)
        if not value.is_constant() or _constant(value).q != 1:
            raise Misread(node.start, "an exponent must be a whole number")
        return int(_constant(value).p)

    def _reciprocal(self, node: Expression, depth: int) -> Polynomial:
        value = self.polynomial(node, depth)
        if value.is_zero():
            raise Misread(node.start, "this divides by zero")
        if not value.is_constant():
            raise Misread(node.start, "this divides by a variable, so it is no polynomial")
        return self._ring.constant(1 / _constant(value))

    def _add(self, terms: list[Polynomial], position: int) -> Polynomial:
        leading = [term.leading_coefficient() for term in terms if not term.is_zero()]
        if len(terms) > 2 and height(leading) > 3 * _MAX_BITS:
            raise Misread(position, f"this makes numbers of over {limits.MAX_DIGITS:,} digits")
        return total(terms, self._ring)

    def multiply(self, bases: list[Polynomial], powers: list[int], position: int) -> Polynomial:
        pairs = list(zip(bases, powers, strict=True))
        if sum(k * base.total_degree() for base, k in pairs) > limits.MAX_DEGREE:
            raise Misread(position, f"the degree may be at most {limits.MAX_DEGREE:,}")
        bits = sum(k * max(map(fmpq.height_bits, base.coeffs()), default=1) for base, k in pairs)
        if bits > _MAX_BITS:
            raise Misread(position, f"this makes numbers of over {limits.MAX_DIGITS:,} digits")
        if prod(min(len(base) ** min(k, 7), 65) for base, k in pairs[:99]) <= 64 > len(pairs):
            return prod((base**k for base, k in pairs), start=self._ring.constant(1))
        try:
            monomial = term_ring(len(bases)).term(1, powers)
            product = expand(monomial, bases, self._ring, "", limits.MAX_EXPANSION_BITS)
        except Unreadable as error:
            raise Misread(position, error.cause) from None
        self._expanded_terms += len(product)
        if self._expanded_terms > limits.MAX_EXPANDED_TERMS:
            raise Misread(
                position, f"this multiplies out to over {limits.MAX_EXPANDED_TERMS:,} terms"
            )
        return product


def _constant(polynomial: Polynomial) -> fmpq:
    return sum(polynomial.coeffs(), fmpq(0))
