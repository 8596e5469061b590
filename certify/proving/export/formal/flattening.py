"""The claim as it was typed, with a name in place of each operation that leaves the polynomials."""

from collections.abc import Sequence
from functools import reduce
from typing import Literal, NamedTuple

from flint import fmpq

from certify.kernel.claims import (
    Claim,
    Definition,
    Formula,
    Operation,
    Polynomial,
    Statement,
    text_of,
)
from certify.kernel.formulas import Glossary
from certify.proving.proof.stating import Comparison, operations_in
from certify.proving.syntax.text import ordered_terms, short_factors

_Operand = tuple[Formula, Polynomial]
_Kind = Literal["/", "root", "abs", "min", "max"]


class Named(NamedTuple):
    """The variable at `position` is this operation. Its operands hold earlier variables only."""

    position: int
    definition: Definition
    operands: tuple[Formula, ...]
    is_stated: bool  # whether the claim uses it, and not only the proof


class FlatClaim:
    """Its formulas have only sums, products, whole powers and division by whole numbers.

    Where one quotient or root was typed in two ways, the first stands for both.
    """

    def __init__(self, claim: Claim) -> None:
        self.names = claim.ring.names()
        self._positions = {name: position for position, name in enumerate(self.names)}
        self._flatten = Glossary(claim.ring, claim.definitions).flatten
        self._operands: dict[str, tuple[Formula, ...]] = {}
        self.conclusions = list(map(self._comparison, claim.conclusions))
        self.hypotheses = list(map(self._comparison, (*claim.constraints, *claim.assumed)))
        self.named = [
            self._named(position, definition)
            for position, definition in enumerate(claim.definitions, len(claim.variables))
        ]

    def _comparison(self, statement: Statement) -> Comparison:
        if statement.written:
            left, right = map(self._flat, statement.written)
        else:
            left, right = self._shortest(statement.left), self._shortest(statement.right)
        return Comparison(left, statement.relation, right)

    def _named(self, position: int, definition: Definition) -> Named:
        typed = self._operands.get(self.names[position])
        if typed and all(self._positions[name] < position for name in _names_in(typed)):
            return Named(position, definition, typed, True)
        operands = tuple(map(self._shortest, definition.arguments))
        return Named(position, definition, operands, typed is not None)

    def _flat(self, formula: Formula) -> Formula:
        match formula:
            case fmpq():
                return _term(formula, [])
            case Operation("/", (above, below)):
                return self._quotient(self._typed(above), self._typed(below))
            case Operation("^", (base, fmpq() as exponent)):
                return self._power(self._typed(base), exponent)
            case Operation("abs", (operand,)):
                return self._name("abs", [self._typed(operand)])[0]
            case Operation("min" | "max" as which, operands):
                typed = map(self._typed, operands)
                return reduce(lambda first, second: self._name(which, [first, second]), typed)[0]
            case Operation(operator, operands):
                return Operation(operator, tuple(map(self._flat, operands)))
        return formula

    def _typed(self, formula: Formula) -> _Operand:
        return self._flat(formula), self._flatten(formula, "claim")

    def _name(self, operator: _Kind, operands: Sequence[_Operand], index: int = 0) -> _Operand:
        variable = self._flatten.name_of(Definition(operator, tuple(p for _, p in operands), index))
        self._operands.setdefault(text_of(variable), tuple(formula for formula, _ in operands))
        return text_of(variable), variable

    def _quotient(self, above: _Operand, below: _Operand) -> Formula:
        if not below[1].is_constant():
            return self._name("/", [above, below])[0]
        divisor = below[1].leading_coefficient()
        if divisor > 0 and divisor.q == 1:
            return Operation("/", (above[0], divisor))
        return Operation("*", (above[0], _term(1 / divisor, [])))

    def _power(self, base: _Operand, exponent: fmpq) -> Formula:
        if exponent.q > 1:
            base = self._name("root", [base], int(exponent.q))
        formula = base[0]
        if exponent < 0:
            formula = self._quotient((fmpq(1), base[1].context().constant(1)), base)
        return _raised(formula, abs(int(exponent.p)))

    def _shortest(self, polynomial: Polynomial) -> Formula:
        if factored := short_factors(polynomial):
            return _term(factored[0], [_raised(self._sum(base), k) for base, k in factored[1]])
        return self._sum(polynomial)

    def _sum(self, polynomial: Polynomial) -> Formula:
        terms = [
            _term(c, [_raised(self.names[i], k) for i, k in powers])
            for powers, c in ordered_terms(polynomial)
        ]
        return Operation("+", tuple(terms)) if terms[1:] else terms[0] if terms else fmpq(0)


def _names_in(formulas: Sequence[Formula]) -> list[str]:
    parts = [*formulas, *(part for found in operations_in(formulas) for part in found.operands)]
    return [part for part in parts if isinstance(part, str)]


def _raised(base: Formula, power: int) -> Formula:
    return base if power == 1 else Operation("^", (base, fmpq(power)))


def _term(coefficient: fmpq, factors: Sequence[Formula]) -> Formula:
    size: Formula = fmpq(abs(coefficient.p))
    if coefficient.q != 1:
        size = Operation("/", (size, fmpq(coefficient.q)))
    parts = factors if abs(coefficient) == 1 and factors else [size, *factors]
    product = Operation("*", tuple(parts)) if parts[1:] else parts[0]
    return Operation("-", (product,)) if coefficient < 0 else product
