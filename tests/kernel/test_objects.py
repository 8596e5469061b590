"""Proofs that reach the kernel as objects, which no reader has looked at."""

from fractions import Fraction
from itertools import chain, product, repeat
from types import SimpleNamespace

import pytest
from flint import fmpq, fmpz_mpoly_ctx

from certify.kernel import claims
from certify.kernel.check import check
from certify.kernel.claims import (
    Claim,
    Definition,
    Fact,
    Operation,
    Rejected,
    Statement,
    Unreadable,
    ring_of,
)
from certify.kernel.decode import decode
from certify.kernel.points import Enclosure, value_at
from certify.kernel.proofs import (
    Each,
    Identity,
    Lemma,
    Lemmas,
    Multiple,
    Multiplier,
    Split,
    Square,
    Symmetry,
    term_ring,
)
from certify.proving.proof.building import plus
from certify.proving.proof.encode import encode
from certify.proving.proof.terms import identity_from

RING = ring_of(["x", "y"])
x, y = RING.gens()
ZERO, F, NO_TERMS = x - x, term_ring(1).gen(0), term_ring(0).constant(0)
FOREIGN = ring_of(["y", "x"]).gen(0)
INTEGRAL = fmpz_mpoly_ctx.get(("x", "y"), "deglex").gen(0)


def ge(p):
    return Statement(p, ">=", p - p)


CLAIM, PROOF = Claim((ge(x),), ge(x)), Identity((x,), F)


def by_x(point, d=x):
    return Multiplier(d, point, PROOF, Identity((x,), F**2))


class Wishful(Split):
    other_case = Fact(x)


class Fickle(Square):
    """Its base is zero when it is squared, and one when its sign is asked for."""

    def __init__(self):
        object.__setattr__(self, "bases", chain([ZERO], repeat(ZERO + 1)))

    @property
    def base(self):
        return next(self.bases)


class Coy(tuple):
    """It says that it is empty, and has no members the first time that it is gone through."""

    turns = 0

    def __ne__(self, other):
        return False

    def __iter__(self):
        self.turns += 1
        return iter(()) if self.turns == 1 else super().__iter__()


def in_twins():
    """Both variables are called x, so the formula reads one and the definition the other."""
    a, _, t = ring_of(["x", "x", "t"]).gens()
    conclusion = Statement(t, ">=", a - a, (Operation("abs", ("x",)), fmpq(0)))
    return Claim((), conclusion, definitions=(Definition("abs", (a,)),)), Identity((t,), F)


FIRST = ((0, 1),)


def sparse(*terms):
    return Identity((x,), terms)


def written(*sides):
    return Claim((ge(x),), Statement(x, ">=", ZERO, sides))


BAD = {
    "two variables of one name": in_twins(),
    "a subclass of a rule": (Claim((), ge(x)), Wishful(x, PROOF, PROOF)),
    "an unknown kind of split": (CLAIM, Split(y, PROOF, PROOF, "open")),
    "an iterator of factors": (CLAIM, Identity(iter([x]), F)),
    "an iterator of permutations": (CLAIM, Identity((x,), F, over=iter([(0, 1)]))),
    "an iterator of lemmas": (CLAIM, Lemmas(iter([]), PROOF)),
    "an iterator of given facts": (CLAIM, Lemmas((Lemma(x, PROOF, ">=", iter([Fact(x)])),), PROOF)),
    "an iterator of proofs": (CLAIM, Each(iter([PROOF]))),
    "an iterator of operands": (written(Operation("+", iter(["x", fmpq(0)])), fmpq(0)), PROOF),
    "a pair as a lemma": (CLAIM, Lemmas(((x, PROOF),), PROOF)),
    "a lemma with !=": (CLAIM, Lemmas((Lemma(x, PROOF, "!="),), PROOF)),
    "over without given": (CLAIM, Lemmas((Lemma(x, PROOF, over=((1, 0),)),), PROOF)),
    "a fact as a constraint": (Claim((Fact(x),), ge(x)), PROOF),
    "sides that are not as written": (written("y", fmpq(0)), PROOF),
    "a float in a formula": (written("x", 0.0), PROOF),
    "a string of integers": (Claim((ge(x),), ge(x), integers="xy"), PROOF),
    "a permutation that merges": (Claim((ge(x),), ge(2 * x)), Symmetry(((0, 0),), x, PROOF)),
    "a short permutation": (CLAIM, Identity((x,), F, over=((0,),))),
    "a list of proofs within a step": (CLAIM, Split(y, PROOF, Each((PROOF,)))),
    "a float in an enclosure": (CLAIM, PROOF, Enclosure((0.5, 1), (), fmpq(0))),
    "x < 0 taken as x >= 0": (Claim((Statement(x, "<", ZERO),), ge(x)), PROOF),
    "an iterator of constraints": (Claim(iter([ge(x)]), ge(x)), PROOF),
    "a constraint in another ring": (Claim((ge(x), ge(FOREIGN)), ge(x)), PROOF, (1, -1)),
    "sides in two rings": (Claim((ge(x),), Statement(x, ">=", FOREIGN)), PROOF),
    "a claim over the integers": (Claim((ge(INTEGRAL),), ge(INTEGRAL)), PROOF),
    "a fact in another ring": (CLAIM, Identity((FOREIGN,), F)),
    "a square in another ring": (CLAIM, Identity((Square(FOREIGN),), F)),
    "an index as a fact": (Claim((ge(ZERO),), ge(ZERO)), Identity((0,), F)),
    "too few factors": (CLAIM, Identity((), F)),
    "too many factors": (CLAIM, Identity((x, x), F)),
    "terms over the variables": (CLAIM, Identity((x, x), x)),
    "a number as the terms": (CLAIM, Identity((), 1)),
    "a multiple in another ring": (
        Claim((Statement(x, "=", ZERO),), ge(x)),
        Identity((), NO_TERMS, (Multiple(x, FOREIGN),)),
    ),
    "a form in another ring": (CLAIM, Split(FOREIGN, PROOF, PROOF)),
    "a lemma in another ring": (
        CLAIM,
        Lemmas((Lemma(FOREIGN * 0, Identity((), NO_TERMS)),), PROOF),
    ),
    "a multiplier in another ring": (CLAIM, by_x((1, 1), FOREIGN)),
    "a short point": (CLAIM, by_x((1,))),
    "a long witness": (CLAIM, PROOF, (1, 1, 1)),
    "a short witness with no constraints": (Claim((), ge(ZERO)), Identity((), NO_TERMS), ()),
    "a float": (CLAIM, PROOF, (0.5, 1)),
    "a Fraction": (CLAIM, by_x((Fraction(1, 2), 1))),
    "a negative sparse weight": (Claim((ge(x),), ge(-x)), sparse((FIRST, fmpq(-1)))),
    "a sparse weight of zero as the strict term": (
        Claim((ge(x),), Statement(x, ">", ZERO)),
        sparse((FIRST, fmpq(1)), ((), fmpq(0))),
    ),
    "a float as a sparse weight": (CLAIM, sparse((FIRST, 1.0))),
    "a sparse monomial twice": (CLAIM, sparse((FIRST, fmpq(1, 2)), (FIRST, fmpq(1, 2)))),
    "a factor twice in a monomial": (Claim((ge(x),), ge(x * x)), sparse((FIRST * 2, fmpq(1)))),
    "a factor counted from the end": (CLAIM, sparse((((-1, 1),), fmpq(1)))),
    "a factor past the end": (CLAIM, sparse((((1, 1),), fmpq(1)))),
    "an exponent of zero": (Claim((ge(x),), ge(ZERO + 1)), sparse((((0, 0),), fmpq(1)))),
    "an iterator as a monomial": (Claim((ge(x),), ge(ZERO + 1)), sparse((iter(FIRST), fmpq(1)))),
    "a list of sparse terms": (CLAIM, Identity((x,), [(FIRST, fmpq(1))])),
    "a subclass of a square": (Claim((), Statement(ZERO, ">", ZERO)), Identity((Fickle(),), F)),
    "a lookalike of a multiple": (
        Claim((Statement(x, "=", ZERO),), ge(x)),
        Identity((), NO_TERMS, (SimpleNamespace(equality=x, times=ZERO + 1),)),
    ),
    "a subclass of a tuple": (Claim((), ge(x)), Identity((x,), F, over=Coy([(0, 1)]))),
    "a subclass as a point": (CLAIM, PROOF, Coy([1, 1])),
    "a hole": (CLAIM, Split(y, PROOF, None)),
    "a solver's status": (CLAIM, "optimal"),
}


def test_the_unspoilt_proofs_are_accepted():
    check(CLAIM, PROOF, (fmpq(1, 2), 1))
    check(CLAIM, by_x((1, 1)))
    check(CLAIM, sparse((FIRST, fmpq(1))))


def test_thousands_of_squares_are_checked_and_read_back():
    bases = [k * x + y - 1 for k in range(1, 9001)]
    terms = [(fmpq(k), [Square(base), x]) for k, base in enumerate(bases, 1)]
    goal = sum(weight * square.base**2 * x for weight, (square, _) in terms)
    claim, proof = Claim((ge(x),), ge(goal)), identity_from(terms)
    check(claim, proof)
    assert decode(encode(claim, proof))[1] == proof
    with pytest.raises(Rejected, match="differ"):
        check(claim, plus(proof, fmpq(1, 10**30)))


@pytest.mark.parametrize("name", BAD)
def test_bad_objects_are_rejected(name):
    with pytest.raises(Rejected):
        check(*BAD[name])


def test_a_wrong_identity_reports_its_place_and_difference():
    with pytest.raises(Rejected) as caught:
        check(CLAIM, Split(y, PROOF, Identity((x,), 3 * F)))
    assert (caught.value.place, caught.value.difference) == ("proof.nonpositive", -2 * x)


def test_value_at():
    assert value_at(x**2 * y - fmpq(1, 3), (fmpq(1, 2), fmpq(-4))) == fmpq(-4, 3)


def test_the_text_is_the_same_once_no_more_may_leak(monkeypatch):
    monkeypatch.setattr(claims, "_may_leak", -1)
    for c, d, m in product([0, 1, -1, fmpq(-7, 3), 10**30], [0, 1, -1, 5], [x**0, y, x**200 * y]):
        assert claims.text_of(c * m + d * x - d) == str(c * m + d * x - d)
    assert claims._may_leak == -1


def test_polynomials_are_written_with_every_sign_and_name():
    p = -x * y**2 + x / 3 - y - fmpq(5, 7)
    assert claims.written_terms(p) == {"x*y^2": "-1", "x": "1/3", "y": "-1", "1": "-5/7"}
    renamed = {"a_+*b_-^2": "-1", "a_+": "1/3", "b_-": "-1", "1": "-5/7"}
    assert claims.written_terms(p.compose(*claims.ring_of(["a_+", "b_-"]).gens())) == renamed


@pytest.mark.parametrize("names", [["x", "x"], ["x^2"], ["1"]])
def test_names_that_would_be_misread_are_not_written(names):
    with pytest.raises(Unreadable, match="cannot be stored"):
        encode(Claim((), ge(ring_of(names).constant(0))), Identity((), NO_TERMS))
