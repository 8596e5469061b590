"""What formulas mean: each quotient, root, absolute value, min and max is a name with its facts."""

from collections.abc import Callable, Sequence
from functools import reduce
from operator import add, mul
from typing import NamedTuple

from flint import fmpq

from certify.kernel import limits
from certify.kernel.claims import (
    Claim,
    Definition,
    Fact,
    Formula,
    Operation,
    Polynomial,
    Ring,
    Statement,
    Unreadable,
    check_choice,
    check_lists,
    check_ring,
    positions_of,
    shown,
    text_of,
)
from certify.kernel.limits import product_of, room_to_add, size_of, size_of_sum, spend


class Meaning(NamedTuple):
    """A name has its `facts` wherever its `condition`, if it has one, holds."""

    condition: Fact | None
    facts: tuple[Fact, ...]


def meaning_of(definition: Definition, t: Polynomial, place: str = "definitions") -> Meaning:
    """`t` is the variable that names the definition."""
    ring, n = t.context(), definition.index

    def zero(*factors: Polynomial) -> Fact:
        return Fact(product_of([(factor, 1) for factor in factors], ring, place), "=")

    room = room_to_add(definition.arguments, ring, place)
    room.allow(sum(map(len, definition.arguments)))
    match definition.operator, definition.arguments, n:
        case "/", (p, q), 0:
            return Meaning(Fact(q, "!="), (Fact(t * q - p, "="),))
        case "root", (p,), int() if 2 <= n <= limits.MAX_EXPONENT:
            power = Fact(t**n - p, "=")
            return Meaning(None, (power,)) if n % 2 else Meaning(Fact(p), (power, Fact(t)))
        case "abs", (p,), 0:
            return Meaning(None, (zero(t - p, t + p), Fact(t - p), Fact(t + p), Fact(t)))
        case "max", (p, q), 0:
            return Meaning(None, (zero(t - p, t - q), Fact(t - p), Fact(t - q)))
        case "min", (p, q), 0:
            return Meaning(None, (zero(p - t, q - t), Fact(p - t), Fact(q - t)))
    raise Unreadable(place, "this is no definition")


class Flattener:
    """Multiplies formulas out. `name_of` gives the variable that stands for a definition."""

    def __init__(
        self, ring: Ring, variables: Sequence[str], name_of: Callable[[Definition], Polynomial]
    ) -> None:
        self.ring, self.name_of = ring, name_of
        self.positions = {name: position for position, name in enumerate(variables)}
        self._atom_bits = limits.bits_per_term(0, ring.nvars())

    def __call__(
        self, formula: Formula, place: str, depth: int = 1, left: int = limits.MAX_BITS
    ) -> Polynomial:
        if type(formula) is fmpq:
            return self.ring.constant(formula)
        if type(formula) is str and formula in self.positions:
            return self.ring.gen(self.positions[formula])
        if type(formula) is not Operation:
            raise Unreadable(place, f"{formula!r:.60} is no variable, number or operation")
        if depth > limits.MAX_DEPTH:
            raise Unreadable(place, f"a formula is nested more than {limits.MAX_DEPTH} deep")
        check_lists(place, formula.operands)
        parts, size = [], 0
        for operand in formula.operands:
            parts.append(part := self(operand, place, depth + 1, left - size))
            if type(operand) is Operation:
                size += size_of(part)
            elif part:
                size += self._atom_bits + (operand.height_bits() if type(operand) is fmpq else 1)
            spend(left, size, place)
        result = self._combined(formula, parts, size, place)
        if result.total_degree() > limits.MAX_EXPONENT:
            raise Unreadable(place, f"a formula's degree is past {limits.MAX_EXPONENT}")
        return result

    def _combined(
        self, formula: Operation, parts: list[Polynomial], size: int, place: str
    ) -> Polynomial:
        match formula.operator, parts:
            case "+" | "*", [_, _, *_] if size <= limits.SLIGHT:
                return reduce(add if formula.operator == "+" else mul, parts)
            case "+", [_, _, *_]:  # a copy, since a sum keeps the memory of the terms that cancel
                return room_to_add(parts, self.ring, place).sum(parts) * 1
            case "-", [p]:
                return -p
            case "*", [_, _, *_]:
                return product_of([(p, 1) for p in parts], self.ring, place)
            case "/", [p, q]:
                return self._quotient(p, q, place)
            case "^", [p, _] if type(exponent := formula.operands[1]) is fmpq:
                return self._power(p, exponent, size, place)
            case "abs", [p]:
                return self.name_of(Definition("abs", (p,)))
            case ("min" | "max") as which, [_, _, *_]:
                return reduce(lambda p, q: self.name_of(Definition(which, (p, q))), parts)
        raise Unreadable(place, f"{formula.operator!r:.60} cannot have these operands")

    def _quotient(self, p: Polynomial, q: Polynomial, place: str) -> Polynomial:
        if not q.is_constant():
            return self.name_of(Definition("/", (p, q)))
        if q.is_zero():
            raise Unreadable(place, "this divides by zero")
        return p / q.leading_coefficient()

    def _power(self, base: Polynomial, exponent: fmpq, size: int, place: str) -> Polynomial:
        power, index = int(exponent.p), int(exponent.q)
        if max(abs(power), index) > limits.MAX_EXPONENT:
            raise Unreadable(place, f"an exponent is past {limits.MAX_EXPONENT}")
        if index > 1:
            base = self.name_of(Definition("root", (base,), index))
        if power < 0:
            base = self._quotient(self.ring.constant(1), base, place)
        elif power and index == 1 and power * size <= limits.SLIGHT:
            return base**power
        return product_of([(base, abs(power))] if power else [], self.ring, place)


class Glossary:
    """A claim's definitions, checked. It notes which of them the claim's formulas use."""

    def __init__(self, ring: Ring, definitions: Sequence[Definition]) -> None:
        self.ring, self.first = ring, ring.nvars() - len(definitions)
        if self.first < 0:
            raise Unreadable("definitions", "there are more than there are names")
        self.meanings: list[Meaning] = []
        self.used: set[int] = set()
        self._left = limits.MAX_KEPT_BITS
        self._positions: dict[str, int] = {}
        for position, definition in enumerate(definitions):
            place = f"definitions[{position}]"
            check_ring(ring, place, *definition.arguments)
            self._check_names(definition.arguments, self.first + position, place)
            meaning = meaning_of(definition, ring.gen(self.first + position), place)
            self._left = spend(self._left, sum(size_of(p) for p, _ in meaning.facts), place)
            self.meanings.append(meaning)
            self._positions.setdefault(key_of(definition), position)
        self._longest = max([len(p) for each in definitions for p in each.arguments], default=0)
        self.flatten = Flattener(ring, list(positions_of(ring))[: self.first], self._name_of)

    def _check_names(self, polynomials: Sequence[Polynomial], count: int, place: str) -> None:
        if count < self.ring.nvars() and any(max(p.degrees()[count:]) > 0 for p in polynomials):
            raise Unreadable(place, "this uses a name that is not defined here")

    def _name_of(self, definition: Definition) -> Polynomial:
        fits = max(map(len, definition.arguments)) <= self._longest  # or its text could be vast
        if not fits or (position := self._positions.get(key_of(definition))) is None:
            arguments = ", ".join(map(shown, definition.arguments))
            raise Unreadable("definitions", f"{definition.operator} of {arguments} has no name")
        self.used.add(position)
        return self.ring.gen(self.first + position)

    def fact_of(self, statement: Statement, place: str) -> Fact:
        if type(statement) is not Statement:
            raise Unreadable(place, "expected a statement")
        check_choice(statement.relation, "<= >= < > = !=", place)
        check_lists(place, statement.written or ())
        sides = [statement.left, statement.right]
        check_ring(self.ring, place, *sides)
        self._left = spend(self._left, size_of_sum(statement.left, statement.right, place), place)
        if statement.written is None:
            self._check_names(sides, self.first, place)
        elif [self.flatten(formula, place) for formula in statement.written] != sides:
            raise Unreadable(place, "the sides are not the formulas that are written")
        return statement.fact


def key_of(definition: Definition) -> str:
    """Equal definitions, and no others, have equal keys. Polynomials cannot be hashed."""
    return (
        f"{definition.operator}{definition.index or ''}{tuple(map(text_of, definition.arguments))}"
    )


class Reading(NamedTuple):
    """A claim as facts about its ring's variables."""

    ring: Ring
    hypotheses: tuple[Fact, ...]
    meanings: tuple[Meaning, ...]
    goals: tuple[Fact, ...]
    used: frozenset[int]  # the positions of the definitions that the claim's formulas use
    integers: frozenset[int]


def read_claim(claim: Claim) -> Reading:
    if type(claim) is not Claim or type(claim.conclusion.left) is not Polynomial:
        raise Unreadable("claim", "expected a claim about polynomials")
    check_lists("claim", claim.constraints, claim.further, claim.definitions, claim.assumed)
    glossary = Glossary(claim.ring, claim.definitions)
    hypotheses = [glossary.fact_of(statement, "constraints") for statement in claim.constraints]
    goals = tuple(glossary.fact_of(statement, "claim") for statement in claim.conclusions)
    if any(goal.sign == "=" for goal in goals):
        raise Unreadable("claim", "the conclusion must be an inequality")
    used = frozenset(glossary.used)
    conditions = [glossary.meanings[position].condition for position in used]
    for statement in claim.assumed:
        hypotheses.append(glossary.fact_of(statement, "assumed"))
        if hypotheses[-1] not in conditions or len(glossary.used) > len(used):
            raise Unreadable("assumed", "this is no condition for the claim to be defined")
    positions = positions_of(claim.ring)
    integers = frozenset(positions.get(name, len(positions)) for name in claim.integers)
    if type(claim.integers) is not frozenset or any(i >= glossary.first for i in integers):
        raise Unreadable("integers", "expected a frozen set of variables")
    return Reading(claim.ring, tuple(hypotheses), tuple(glossary.meanings), goals, used, integers)
