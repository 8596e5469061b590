"""The rules. Each proves a goal, such as `p >= 0` or `p != 0`, from the facts in scope.

A fact is always cited by writing out its polynomial, so there are no indices to get wrong. A proof
stays valid where more facts hold, except that `Multiplier` and `Symmetry` look at all of them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import prod
from typing import Literal

from flint import fmpq_mpoly_ctx

from certify.kernel.claims import (
    Fact,
    Point,
    Polynomial,
    Ring,
    SparseTerms,
    Unreadable,
    check_lists,
    sparse_terms,
)
from certify.kernel.limits import NARROW, total

Permutation = tuple[int, ...]
"""For each of the ring's variables, the position of the one that replaces it."""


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
    """p = terms(factors) + Σ times · equality, where no coefficient of `terms` is negative.

    With `over`, p is the sum of that under each permutation, such as a cyclic sum. For p > 0, one
    term must have only positive factors. For p != 0, the same may be shown of -p instead. For
    p = 0, there must be no terms. With many factors, `terms` is much smaller in its sparse form.
    """

    factors: tuple[Polynomial | Square, ...]
    terms: Polynomial | SparseTerms
    multiples: tuple[Multiple, ...] = ()
    over: tuple[Permutation, ...] = ()


@dataclass(frozen=True)
class Split:
    """The goal holds where form >= 0, and it holds in the other case.

    That is -form >= 0 if `kind` is closed, -form > 0 if it is strict, and -form - 1 >= 0 if it is
    integer, for which the form must take only whole values.
    """

    form: Polynomial
    nonnegative: "Proof"
    nonpositive: "Proof"
    kind: Literal["closed", "strict", "integer"] = "closed"

    @property
    def other_case(self) -> Fact:
        shift = 1 if self.kind == "integer" else 0
        return Fact(-self.form - shift, ">" if self.kind == "strict" else ">=")


@dataclass(frozen=True)
class Cases:
    """The product of the factors is known to be zero, and the goal holds wherever one is."""

    factors: tuple[Polynomial, ...]
    proofs: tuple["Proof", ...]


@dataclass(frozen=True)
class Lemma:
    """With `given`, it is proved for all real values that satisfy those facts, and from no others.

    It may then be used under each permutation in `over` that takes them to known facts.
    """

    nonnegative: Polynomial
    proof: "Proof"
    sign: Literal[">=", ">", "="] = ">="
    given: tuple[Fact, ...] | None = None
    over: tuple[Permutation, ...] = ()

    @property
    def fact(self) -> Fact:
        return Fact(self.nonnegative, self.sign)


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


@dataclass(frozen=True)
class Divide:
    """d > 0, and d·p has the sign that p should have. If that rules out zero, d >= 0 is enough."""

    divisor: Polynomial
    positive: "Proof"
    product: "Proof"


@dataclass(frozen=True)
class Symmetry:
    """Without loss of generality, no permutation makes `form` larger.

    The permutations change neither the facts nor the goal, so any point may be exchanged for that
    point of its finite orbit at which the form is largest. The form 2a + b, with the swaps of a
    and b and of b and c, gives a >= b >= c.
    """

    permutations: tuple[Permutation, ...]
    form: Polynomial
    then: "Proof"


@dataclass(frozen=True)
class Each:
    """At the root only: one proof for each of `check.obligations`."""

    proofs: tuple["Proof", ...]


Proof = Identity | Split | Cases | Lemmas | Empty | Multiplier | Divide | Symmetry | Each


def check_permutations(permutations: Sequence[Permutation], ring: Ring, place: str) -> None:
    check_lists(place, permutations)
    for each in permutations:
        check_lists(place, each)
        if sorted(each) != list(range(ring.nvars())):
            raise Unreadable(place, "expected permutations of the variables")


def permuted(polynomial: Polynomial, permutation: Permutation) -> Polynomial:
    if not permutation:
        return polynomial
    ring = polynomial.context()
    if ring.nvars() <= NARROW:
        return polynomial.compose(*map(ring.gen, permutation), ctx=ring)
    images = (
        prod([ring.gen(permutation[i]) ** k for i, k in monomial], start=ring.constant(coefficient))
        for monomial, coefficient in sparse_terms(polynomial)
    )
    return total(images, ring)
