"""Claims: for all real values of the variables, the constraints imply the conclusion."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

Polynomial = fmpq_mpoly
Ring = fmpq_mpoly_ctx
Point = tuple[fmpq, ...]
Relation = Literal["<=", ">=", "="]

_TERM = re.compile(r" ([+-]) ([0-9/]*)\*?([^ ]*)")


def ring_of(variables: Sequence[str]) -> Ring:
    """The polynomials in these variables, with rational coefficients."""
    return fmpq_mpoly_ctx.get(tuple(variables), "deglex")


def written_terms(p: Polynomial) -> dict[str, str]:
    """Monomials and coefficients as text. Unlike `monoms`, this is quick in wide rings."""
    text = str(p)
    terms = _TERM.findall(f" - {text[1:]}" if text[0] == "-" else f" + {text}") if len(p) else ()
    return {monomial or "1": sign.strip("+") + (size or "1") for sign, size, monomial in terms}


@dataclass(frozen=True)
class Statement:
    left: Polynomial
    relation: Relation
    right: Polynomial

    @property
    def slack(self) -> Polynomial:
        """The polynomial that the statement calls non-negative, or zero if it is an equality."""
        return self.right - self.left if self.relation == "<=" else self.left - self.right


@dataclass(frozen=True)
class Claim:
    constraints: tuple[Statement, ...]
    conclusion: Statement

    @property
    def ring(self) -> Ring:
        return self.conclusion.left.context()


class Rejected(Exception):
    """The certificate does not establish its claim. `place` is a path into its JSON form."""

    def __init__(self, place: str, cause: str, difference: Polynomial | None = None) -> None:
        super().__init__(f"{place}: {cause}")
        self.place = place
        self.cause = cause
        self.difference = difference  # of a wrong identity: its goal minus its sum


class Unreadable(Rejected):
    """The certificate breaks the format or its limits, so it was not judged."""
