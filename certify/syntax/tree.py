"""The shape of what was typed. Every node knows its place in the text, for messages."""

from dataclasses import dataclass

from flint import fmpq


@dataclass(frozen=True, slots=True)
class Span:
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Number(Span):
    value: fmpq


@dataclass(frozen=True, slots=True)
class Name(Span):
    name: str


@dataclass(frozen=True, slots=True)
class Sum(Span):
    terms: tuple[tuple[int, "Expression"], ...]  # each with its sign, 1 or -1


@dataclass(frozen=True, slots=True)
class Product(Span):
    factors: tuple["Expression", ...]
    divisors: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Power(Span):
    base: "Expression"
    exponent: "Expression"


Expression = Number | Name | Sum | Product | Power


@dataclass(frozen=True, slots=True)
class Chain(Span):
    """`a <= b <= c`, or a bare expression. Relations are `<=`, `>=`, `=`, `<` or `>`."""

    sides: tuple[Expression, ...]
    relations: tuple[str, ...]


class Misread(Exception):
    """A fault at one place in a text. `Source.error` turns it into the user's message."""

    def __init__(self, position: int, cause: str) -> None:
        super().__init__(cause)
        self.position = position
        self.cause = cause
