"""From a tree to the kernel's `Formula`, as it was typed, with rational constants worked out."""

from typing import cast

from flint import fmpq

from certify.kernel.claims import Formula, Operation
from certify.proving.syntax import limits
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


class Converter:
    """One of these serves a whole problem, since its limits are on all the formulas together."""

    def __init__(self, permuter: Permuter) -> None:
        self.permuter = permuter
        self.defined = 0  # at most this many names will join the variables
        self._bits = 0

    def formula(self, node: Expression) -> Formula:
        if type(node) is Name:
            return node.name
        if type(node) is Number:
            return node.value
        if type(node) is Product:
            return self._product(node)
        if type(node) is Power:
            return self._power(node)
        if type(node) is Sum:
            return self._sum(node)
        if type(node) is Orbit:
            return self.formula(self.permuter.unrolled(node))
        assert type(node) is Call
        arguments = list(map(self.formula, node.arguments))
        if numbers := _numbers(arguments):
            pick = max if node.function == "max" else min
            return abs(numbers[0]) if node.function == "abs" else pick(numbers)
        self._count_defined(len(arguments), node.start)
        return Operation(node.function, tuple(arguments))

    def _sum(self, node: Sum) -> Formula:
        terms: list[Formula] = []
        for sign, term in paced(node.terms):
            formula = self.formula(term)
            if sign < 0:
                terms.append(-formula if isinstance(formula, fmpq) else Operation("-", (formula,)))
            elif isinstance(term, Orbit) and isinstance(formula, Operation) and not term.is_product:
                terms += formula.operands
            else:
                terms.append(formula)
        if numbers := _numbers(terms):
            value = fmpq(0)
            for number in numbers:
                value = self._checked(value + number, node.start)
            return value
        return terms[0] if len(terms) == 1 else Operation("+", tuple(terms))

    def _product(self, node: Product) -> Formula:
        """From left to right: a*b/c*d is ((a*b)/c)*d."""
        if len(node.factors) + len(node.divisors) > limits.MAX_FACTORS:
            raise Misread(node.start, f"a product may have at most {limits.MAX_FACTORS:,} factors")
        if not node.divisors:
            return self._times(list(map(self.formula, node.factors)), node.start)
        parts = [(part, False) for part in node.factors] + [(part, True) for part in node.divisors]
        factors: list[Formula] = []
        for part, divides in sorted(parts, key=lambda pair: pair[0].start):
            formula = self.formula(part)
            if divides:
                factors = [self._quotient(self._times(factors, node.start), formula, part.start)]
            else:
                factors.append(formula)
        return self._times(factors, node.start)

    def _times(self, factors: list[Formula], position: int) -> Formula:
        if len(factors) == 1:
            return factors[0]
        if numbers := _numbers(factors):
            value = fmpq(1)
            for number in numbers:
                value = self._checked(value * number, position)
            return value
        return Operation("*", tuple(factors))

    def _quotient(self, above: Formula, below: Formula, position: int) -> Formula:
        if not isinstance(below, fmpq):
            self._count_defined(1, position)
        elif not below:
            raise Misread(position, "this divides by zero")
        elif isinstance(above, fmpq):
            return self._checked(above / below, position)
        return Operation("/", (above, below))

    def _power(self, node: Power) -> Formula:
        base, exponent = self.formula(node.base), self.formula(node.exponent)
        if not isinstance(exponent, fmpq):
            raise Misread(node.exponent.start, "an exponent must be a whole number or a fraction")
        above, below = int(exponent.p), int(exponent.q)
        if below > limits.MAX_DEGREE:
            cause = f"an exponent's denominator may be at most {limits.MAX_DEGREE:,}"
            raise Misread(node.exponent.start, cause)
        if isinstance(base, fmpq) and (root := _root(base, below, node.start)) is not None:
            if abs(above) * root.height_bits() > limits.MAX_BITS:
                raise Misread(node.start, limits.TOO_MANY_DIGITS)
            if not root and above < 0:
                raise Misread(node.start, "this divides by zero")
            return self._checked(root**above, node.start)
        if abs(above) > limits.MAX_DEGREE:
            raise Misread(node.start, limits.TOO_HIGH_A_DEGREE)
        self._count_defined((above < 0) + (below > 1), node.start)
        return Operation("^", (base, exponent))

    def _checked(self, number: fmpq, position: int) -> fmpq:
        self._bits += (bits := number.height_bits())
        if bits > limits.MAX_BITS:
            raise Misread(position, limits.TOO_MANY_DIGITS)
        if self._bits > limits.MAX_BITS_IN_ALL:
            raise Misread(position, limits.TOO_MANY_DIGITS_IN_ALL)
        return number

    def _count_defined(self, count: int, position: int) -> None:
        self.defined += count
        if self.defined > limits.MAX_DEFINED:
            kinds = "quotients, roots, absolute values and arguments of min and max"
            raise Misread(position, f"a problem may have at most {limits.MAX_DEFINED:,} {kinds}")


def _numbers(formulas: list[Formula]) -> list[fmpq]:
    """The formulas if all are numbers, and otherwise none."""
    for formula in formulas:
        if type(formula) is not fmpq:
            return []
    return cast("list[fmpq]", formulas)


def _root(number: fmpq, index: int, position: int) -> fmpq | None:
    """The real root, if it is rational."""
    if index == 1:
        return number
    if number < 0 and index % 2 == 0:
        raise Misread(position, "this is an even root of a negative number, so it is not real")
    root = fmpq(abs(number.p).root(index), number.q.root(index)) * (-1 if number < 0 else 1)
    return root if root**index == number else None


def is_expanded(node: Expression) -> bool:
    """Whether it is a sum of monomials, so that its polynomial says all that it does."""
    if type(node) is Name or type(node) is Number:
        return True
    return _are_monomials([term for _, term in node.terms] if type(node) is Sum else [node])


def _are_monomials(pending: list[Expression]) -> bool:
    for node in pending:
        if type(node) is Name or type(node) is Number:
            continue
        if type(node) is Power:
            if type(node.base) not in (Name, Number) or natural_in(node.exponent) < 0:
                return False
        elif type(node) is Product and _divides_by_numbers(node):
            pending += node.factors
        elif type(node) is Sum and len(node.terms) == 1:
            pending.append(node.terms[0][1])
        else:
            return False
    return True


def _divides_by_numbers(node: Product) -> bool:
    return not node.divisors or all(type(divisor) is Number for divisor in node.divisors)


def is_polynomial(node: Expression) -> bool:
    """Whether it plainly has no root, no call, and no division but by a number."""
    pending = [node]
    for part in pending:
        if type(part) is Sum:
            pending += [term for _, term in part.terms]
        elif type(part) is Product and _divides_by_numbers(part):
            pending += part.factors
        elif type(part) is Power and natural_in(part.exponent) >= 0:
            pending.append(part.base)
        elif type(part) is Orbit:
            pending.append(part.body)
        elif type(part) is not Name and type(part) is not Number:
            return False
    return True
