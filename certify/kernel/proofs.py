"""The five rules. Each proves a goal `p >= 0` from the facts in scope.

A fact is always cited by writing out its polynomial, so there are no indices to get wrong. A proof
stays valid wherever the same facts hold, except that a `Multiplier` depends on the domain too.
"""

from dataclasses import dataclass
from functools import cache

from flint import fmpq_mpoly_ctx

from certify.kernel.claims import Point, Polynomial, Ring


@cache
def term_ring(factor_count: int) -> Ring:
    """The ring of an identity's `terms`, with the variables f1, f2, ... for its factors."""
    return fmpq_mpoly_ctx.get(tuple(f"f{n + 1}" for n in range(factor_count)), "lex")


@dataclass(frozen=True)
class Square:
    base: Polynomial


@dataclass(frozen=True)
class Multiple:
    equality: Polynomial
    times: Polynomial


@dataclass(frozen=True)
class Identity:
    """p = terms(factors) + Σ times · equality, where no coefficient of `terms` is negative."""

    factors: tuple[Polynomial | Square, ...]
    terms: Polynomial
    multiples: tuple[Multiple, ...] = ()


@dataclass(frozen=True)
class Split:
    """p >= 0 where form >= 0, and p >= 0 where -form >= 0."""

    form: Polynomial
    nonnegative: "Proof"
    nonpositive: "Proof"


@dataclass(frozen=True)
class Lemma:
    nonnegative: Polynomial
    proof: "Proof"


@dataclass(frozen=True)
class Lemmas:
    """Each lemma, once proved, is a fact for the later ones and for `then`."""

    lemmas: tuple[Lemma, ...]
    then: "Proof"


@dataclass(frozen=True)
class Empty:
    """`proof` shows -1 >= 0, so no point satisfies the facts and every goal holds."""

    proof: "Proof"


@dataclass(frozen=True)
class Multiplier:
    """d >= 0 and d·p >= 0 on a convex domain, with d > 0 at one of its points.

    On the segment from that point to any other, d has finitely many zeros. So p >= 0 on all of
    the segment but those, and by continuity on those too.
    """

    multiplier: Polynomial
    point: Point
    nonnegative: "Proof"
    product: "Proof"


Proof = Identity | Split | Lemmas | Empty | Multiplier
