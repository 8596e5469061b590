"""The shape of what was typed. Every node knows its place in the text, for messages.

Nodes are not changed once they are parsed. Freezing them would double the time to read a long sum.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from flint import fmpq


@dataclass(slots=True, unsafe_hash=True)
class Span:
    start: int
    end: int


@dataclass(slots=True, unsafe_hash=True)
class Number(Span):
    value: fmpq
    digit: int = field(default=0, compare=False)  # the value again, if it is a plain exponent


@dataclass(slots=True, unsafe_hash=True)
class Name(Span):
    name: str


@dataclass(slots=True, unsafe_hash=True)
class Sum(Span):
    terms: tuple[tuple[int, "Expression"], ...]  # each with its sign, 1 or -1


@dataclass(slots=True, unsafe_hash=True)
class Product(Span):
    factors: tuple["Expression", ...]
    divisors: tuple["Expression", ...]


@dataclass(slots=True, unsafe_hash=True)
class Power(Span):
    """A root is a power too: sqrt(x) has the exponent 1/2."""

    base: "Expression"
    exponent: "Expression"


@dataclass(slots=True, unsafe_hash=True)
class Orbit(Span):
    """The sum or product of `body` as the variables are permuted."""

    body: "Expression"
    group: str | None  # a key of `symmetry.GROUPS`, if the text names one
    is_product: bool


@dataclass(slots=True, unsafe_hash=True)
class Call(Span):
    function: Literal["abs", "min", "max"]
    arguments: tuple["Expression", ...]


Expression = Number | Name | Sum | Product | Power | Orbit | Call


@dataclass(slots=True, unsafe_hash=True)
class Clause(Span):
    """A chain such as `a <= b < c`, a membership such as `n in Z`, or a bare expression."""

    sides: tuple[Expression, ...]
    relations: tuple[str, ...] = ()  # each of <=, >=, =, <, > and !=
    within: Literal["", "R", "Z", "set"] = ""  # where its subject lies
    members: tuple[Expression, ...] = ()  # of a finite set
    is_given: bool = False  # a constraint, or a hypothesis beside a claim, as after "for"

    @property
    def subject(self) -> Expression:
        """The side that was written first: x in `x in [0, 1]`."""
        return min(self.sides, key=lambda side: side.start)

    @property
    def is_bare(self) -> bool:
        return not self.relations and not self.within

    def about(self, subject: Expression, original: Expression | None = None) -> "Clause":
        """The same clause with another subject, or with another in place of the `original` side."""
        original = original or self.subject
        return replace(self, sides=tuple(subject if s is original else s for s in self.sides))


def parts_of(node: Expression) -> tuple[Expression, ...]:
    match node:
        case Sum():
            return tuple(term for _, term in node.terms)
        case Product():
            return node.factors + node.divisors
        case Power():
            return node.base, node.exponent
        case Orbit():
            return (node.body,)
        case Call():
            return node.arguments
    return ()


def rebuilt(node: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """The same node with each of its parts changed."""
    match node:
        case Sum(start, end, terms):
            return Sum(start, end, tuple((sign, change(term)) for sign, term in terms))
        case Product(start, end, above, below):
            return Product(start, end, tuple(map(change, above)), tuple(map(change, below)))
        case Power(start, end, base, exponent):
            return Power(start, end, change(base), change(exponent))
        case Call(start, end, function, arguments):
            return Call(start, end, function, tuple(map(change, arguments)))
        case Orbit(start, end, body, group, is_product):
            return Orbit(start, end, change(body), group, is_product)
    return node


def levels_of(roots: Iterable[Expression]) -> Iterator[list[Expression]]:
    """The nodes at each depth in turn."""
    level = list(roots)
    while level:
        yield level
        level = [part for node in level for part in parts_of(node)]


def names_in(roots: Iterable[Expression]) -> list[str]:
    """Each variable, as often as it is written."""
    return [node.name for level in levels_of(roots) for node in level if type(node) is Name]


def natural_in(node: Expression) -> int:
    """Its value if it is written as a whole number, and otherwise one below zero."""
    if type(node) is not Number:
        return -1
    return node.digit or (int(node.value.p) if node.value.q == 1 else -1)


def is_number(node: Expression) -> bool:
    """Whether it is written without a variable."""
    return type(node) is Number or (type(node) is not Name and all(map(is_number, parts_of(node))))


class Misread(Exception):
    """A fault at one place in a text. `Source.error` turns it into the user's message."""

    def __init__(self, position: int, cause: str) -> None:
        super().__init__(cause)
        self.position = position
        self.cause = cause
