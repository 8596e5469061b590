"""Claims: for all real values of the variables, the constraints imply the conclusion."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import compress
from typing import Any, Literal, NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

Polynomial = fmpq_mpoly
Ring = fmpq_mpoly_ctx
Point = tuple[fmpq, ...]
Powers = tuple[tuple[int, int], ...]  # a monomial: its variables' rising positions, and exponents
SparseTerms = tuple[tuple[Powers, fmpq], ...]  # FLINT's terms store every variable's exponent
Relation = Literal["<=", ">=", "=", "<", ">", "!="]
Sign = Literal[">=", ">", "=", "!="]

SIGNS: dict[str, Sign] = {"<=": ">=", ">=": ">=", "<": ">", ">": ">", "=": "=", "!=": "!="}

_may_leak = 2**30  # bytes of address space, in the life of the process
_PLAIN_NAME = re.compile(r"[^\W\d][^ *^]*")
_TERM = re.compile(r" ([+-]) ([0-9/]*)\*?([^ ]*)")


def ring_of(variables: Sequence[str]) -> Ring:
    """The polynomials in these variables, with rational coefficients."""
    return fmpq_mpoly_ctx.get(tuple(variables), "deglex")


@lru_cache(maxsize=256)
def positions_of(ring: Ring) -> dict[str, int]:
    """FLINT allows any names, but a polynomial's text must stand for that polynomial alone."""
    positions = {name: i for i, name in enumerate(ring.names()) if _PLAIN_NAME.fullmatch(name)}
    if len(positions) < ring.nvars():
        raise Unreadable("variables", f"these names could be misread: {ring.names()!s:.200}")
    return positions


@lru_cache(maxsize=256)
def _names_of(ring: Ring) -> tuple[tuple[str, ...], int]:
    """The names, and the characters in a monomial that has them all."""
    return ring.names(), sum(len(name) + 3 for name in ring.names())


def text_of(p: Polynomial) -> str:
    """`str(p)`, whose buffer python-flint 0.9 never frees: it holds every name for every term.

    Once that would be too much, the same text is made in a way that is some ten times slower.
    """
    global _may_leak
    names, width = _names_of(p.context())
    if 4 * len(p) * width <= _may_leak:
        text = str(p)
        _may_leak -= max(len(p) * width, len(text))
        return text
    pieces = []
    for index, c in enumerate(p.coeffs()):
        exponents = p.monomial(index)
        used = compress(zip(names, exponents, strict=True), exponents)
        factors = [name if k == 1 else f"{name}^{k}" for name, k in used]
        size = [str(abs(c))] if abs(c) != 1 or not factors else []
        pieces += [" - " if c < 0 else " + ", "*".join(size + factors)]
    return pieces[0].strip(" +") + "".join(pieces[1:]) if pieces else "0"


def shown(p: Polynomial) -> str:
    """For a message."""
    return text_of(p)[:500] if len(p) <= 100 else f"a polynomial of {len(p):,} terms"


def written_terms(p: Polynomial) -> dict[str, str]:
    """Monomials and coefficients as text. Unlike `monoms`, this is quick in wide rings."""
    text = text_of(p)
    terms = _TERM.findall(f" - {text[1:]}" if text[0] == "-" else f" + {text}") if len(p) else ()
    return {monomial or "1": sign.strip("+") + (size or "1") for sign, size, monomial in terms}


def sparse_terms(p: Polynomial | SparseTerms) -> SparseTerms:
    """Unlike `terms`, this makes no list of all the exponents for each term."""
    if isinstance(p, tuple):
        return p
    positions = positions_of(p.context())

    def powers(monomial: str) -> Powers:
        written = [power.partition("^") for power in monomial.split("*") if power != "1"]
        return tuple([(positions[name], int(exponent or 1)) for name, _, exponent in written])

    return tuple(zip(map(powers, written_terms(p)), p.coeffs(), strict=True))


@dataclass(frozen=True)
class Operation:
    """`+`, `*`, `min` and `max` take two operands or more, `-` and `abs` one, and `/` two.

    `^` takes a base and a rational number: x^(p/q) is the real q-th root of x, to the power p.
    """

    operator: Literal["+", "-", "*", "/", "^", "abs", "min", "max"]
    operands: tuple["Formula", ...]


Formula = str | fmpq | Operation
"""A variable's name, a number, or an operation."""


class Fact(NamedTuple):
    """`polynomial sign 0`: something known, or a goal to be shown."""

    polynomial: Polynomial
    sign: Sign = ">="


@dataclass(frozen=True)
class Statement:
    """If the sides are `written` as formulas, `left` and `right` are those multiplied out."""

    left: Polynomial
    relation: Relation
    right: Polynomial
    written: tuple[Formula, Formula] | None = field(default=None, compare=False)

    @property
    def slack(self) -> Polynomial:
        """The polynomial that the statement calls non-negative, positive, zero or non-zero."""
        return self.right - self.left if self.relation in ("<=", "<") else self.left - self.right

    @property
    def fact(self) -> Fact:
        return Fact(self.slack, SIGNS[self.relation])


@dataclass(frozen=True)
class Definition:
    """A name for an operation that leaves the polynomials. Its arguments use earlier names only."""

    operator: Literal["/", "root", "abs", "min", "max"]
    arguments: tuple[Polynomial, ...]
    index: int = 0  # of a root


@dataclass(frozen=True)
class Claim:
    """Where the constraints and `assumed` hold, every formula is defined and each conclusion holds.

    The ring's last variables are the names of the `definitions`. `assumed` holds conditions for
    the formulas to be defined, and `further` the rest of a chain such as 0 <= f <= 1.
    """

    constraints: tuple[Statement, ...]
    conclusion: Statement
    further: tuple[Statement, ...] = ()
    definitions: tuple[Definition, ...] = ()
    assumed: tuple[Statement, ...] = ()
    integers: frozenset[str] = frozenset()

    @property
    def ring(self) -> Ring:
        return self.conclusion.left.context()

    @property
    def variables(self) -> tuple[str, ...]:
        """The names that the claim quantifies over."""
        return self.ring.names()[: self.ring.nvars() - len(self.definitions)]

    @property
    def conclusions(self) -> tuple[Statement, ...]:
        return (self.conclusion, *self.further)


class Rejected(Exception):
    """The certificate does not establish its claim. `place` is a path into its JSON form."""

    def __init__(self, place: str, cause: str, difference: Polynomial | None = None) -> None:
        super().__init__(f"{place}: {cause}")
        self.place = place
        self.cause = cause
        self.difference = difference  # of a wrong identity: its goal minus its sum


class Unreadable(Rejected):
    """The certificate breaks the format or its limits, so it was not judged."""


def check_lists(place: str, *values: object) -> None:
    """An iterator would be used up, and what was checked could not then be printed."""
    for value in values:
        if type(value) not in (tuple, list):
            raise Unreadable(place, "expected a tuple")


def check_choice(value: Any, choices: str, place: str) -> Any:
    if type(value) is not str or value not in choices.split():
        raise Unreadable(place, f"expected one of {choices}")
    return value


def check_ring(ring: Ring, place: str, *polynomials: Polynomial) -> None:
    for polynomial in polynomials:
        if type(polynomial) is not Polynomial or polynomial.context() is not ring:
            raise Unreadable(place, f"expected a polynomial in {ring.names()!s:.200}")
