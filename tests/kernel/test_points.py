"""Counterexamples, ranges and curves, which have no JSON form."""

import random
from dataclasses import replace

import pytest
from flint import arb_poly, fmpq, fmpq_poly

from certify.kernel.claims import Definition, Fact, Rejected, Unreadable, ring_of
from certify.kernel.points import (
    Enclosure,
    check_counterexample,
    check_unbounded,
    has_sign,
    negation_of,
    range_over,
    value_at,
)
from certify.proving.proof.stating import Comparison, claim_of, with_definitions
from certify.proving.search.squares.sizes import factorings_of
from tests.kernel.generate_v2 import op

ZERO, S, ONE = fmpq(0), fmpq_poly([0, 1]), fmpq_poly([1])
INVERSE, ROOT_TWO = op("/", 1, "x"), Enclosure((fmpq(7, 5),), (0,), fmpq(1, 10))
IS_ROOT_TWO = op("+", op("^", "x", 2), -2), "="


def claim(*statements, **more):
    """Each statement compares a formula with 0, and the last is the conclusion."""
    *constraints, conclusion = (Comparison(*statement, ZERO) for statement in statements)
    return claim_of("x", constraints, [conclusion], **more)


def refutes(claim, witness):
    try:
        check_counterexample(claim, witness, 0, factorings_of(claim.conclusion.slack))
    except Rejected:
        return False
    return True


@pytest.mark.parametrize(
    ("relation", "false_at"),
    [(">=", [-1]), (">", [-1, 0]), ("<=", [1]), ("<", [0, 1]), ("!=", [0])],
)
def test_a_counterexample_breaks_the_conclusion(relation, false_at):
    assert [x for x in (-1, 0, 1) if refutes(claim(("x", relation)), (x,))] == false_at


def test_a_counterexample_is_in_the_domain():
    assert not refutes(claim(("x", ">="), ("x", ">=")), (-1,))
    assert not refutes(claim(("x", ">="), integers="x"), (fmpq(-1, 2),))
    assert refutes(claim((INVERSE, ">=")), (-1, -1))
    assert not refutes(claim((INVERSE, ">=")), (1, -1))
    assert not refutes(claim((op("/", "x", "x"), ">=")), (0, -1))
    assert not refutes(claim((op("^", "x", fmpq(1, 2)), ">=")), (1, -1))


def test_an_enclosed_counterexample():
    assert refutes(claim(IS_ROOT_TWO, ("x", "<=")), ROOT_TWO)
    assert refutes(claim((IS_ROOT_TWO[0], "!=")), ROOT_TWO)
    assert refutes(claim(IS_ROOT_TWO, (IS_ROOT_TWO[0], ">")), ROOT_TWO)
    # These are true, though not at the centre.
    assert not refutes(claim(IS_ROOT_TWO, (IS_ROOT_TWO[0], ">=")), ROOT_TWO)
    assert not refutes(claim(IS_ROOT_TWO, (op("+", "x", fmpq(-141, 100)), ">")), ROOT_TWO)


@pytest.mark.parametrize("sign", [">=", ">", "!="])
def test_exactly_one_of_a_goal_and_its_negation_holds(sign):
    goal = Fact(ring_of(["x"]).gen(0), sign)
    for x in (-1, 0, 1):
        assert sum(has_sign(p(x), each) for p, each in (goal, negation_of(goal))) == 1


def test_an_equation_is_no_goal_to_refute():
    with pytest.raises(Unreadable):
        check_counterexample(claim(("x", "=")), (0,))


def test_a_vanishing_polynomial_that_is_no_factor_refutes_nothing():
    positive = claim((op("+", op("^", IS_ROOT_TWO[0], 2), fmpq(1, 10**30)), ">"))
    zero = positive.ring.gen(0) ** 2 - 2
    with pytest.raises(Rejected):
        check_counterexample(positive, ROOT_TWO, 0, [(zero, zero)])


def test_a_goal_is_refuted_where_it_shares_a_factor_with_a_constraint():
    product = op("*", IS_ROOT_TWO[0], op("+", "x", 3))
    assert refutes(claim(IS_ROOT_TWO, (product, "!=")), ROOT_TWO)


def test_a_square_is_refuted_at_an_irrational_zero_in_the_domain():
    square = op("^", IS_ROOT_TWO[0], 2)
    assert refutes(claim((square, ">")), ROOT_TWO)
    assert refutes(claim((square, "!=")), ROOT_TWO)
    assert not refutes(claim((square, ">=")), ROOT_TWO)
    assert not refutes(claim((op("+", square, fmpq(1, 10**9)), ">")), ROOT_TWO)
    assert not refutes(claim((IS_ROOT_TWO[0], "!="), (square, ">")), ROOT_TWO)
    assert not refutes(claim((op("+", "x", fmpq(-141, 100)), "<="), (square, ">")), ROOT_TWO)
    assert not refutes(claim((square, ">"), integers="x"), ROOT_TWO)


@pytest.mark.parametrize(
    "changes",
    [{"free": (0, 0)}, {"free": (1,)}, {"free": (-1,)}, {"radius": 0.1}, {"radius": fmpq(-1)}],
)
def test_a_malformed_enclosure_cannot_be_made(changes):
    with pytest.raises(Unreadable):
        replace(ROOT_TWO, **changes)


@pytest.mark.parametrize("width", [3, 300])
def test_a_range_holds_every_value_in_the_box(width):
    rng, ring = random.Random(width), ring_of([f"x{n}" for n in range(width)])
    gens = [ring.gen(0), ring.gen(1), ring.gen(width - 1), ring.constant(1)]
    for _ in range(30):
        p = sum(rng.randint(-9, 9) * rng.choice(gens) ** 3 * rng.choice(gens) for _ in range(4))
        centre = tuple(fmpq(rng.randint(-9, 9), 4) for _ in range(width))
        assert range_over(p, centre) == (value_at(p, centre),) * 2 == (p(*centre),) * 2
        low, high = range_over(p, Enclosure(centre, (width - 1, 0), fmpq(1, 3)))
        for a, b in [(3, 3), (3, -3), (-3, 3), (-3, -3), (1, 2)]:
            assert low <= p(centre[0] + fmpq(a, 9), *centre[1:-1], centre[-1] + fmpq(b, 9)) <= high


def test_curves_that_show_no_bound():
    positive = claim(("x", ">"), (INVERSE, "<="))
    x, t = positive.ring.gens()
    check_unbounded(positive, t, [ONE, S**2], S)
    check_unbounded(positive, x - 10**9 * t, [S**2, ONE], S)
    whole = claim(("x", "<="), integers="x")
    check_unbounded(whole, whole.ring.gen(0), [S**2], S)


POSITIVE = claim(("x", ">"), ("x", "<="))
X = POSITIVE.ring.gen(0)
WITH_NAME = with_definitions(POSITIVE, [Definition("/", (X, X))])
QUOTIENT = claim((op("/", "x", "x"), "<="))
BAD_CURVES = {
    "leaves the domain": (POSITIVE, -X, [-S], ONE),
    "stays on an open edge": (claim((op("*", 0, "x"), ">"), ("x", "<=")), X, [S], ONE),
    "tends to a limit": (POSITIVE, X, [S], S + 1),
    "falls": (POSITIVE, -X, [S], ONE),
    "a negative denominator": (POSITIVE, X, [S], -ONE),
    "a zero denominator": (POSITIVE, X, [S], 0 * ONE),
    "half integers": (replace(POSITIVE, integers=frozenset("x")), X, [S / 2], ONE),
    "a remainder": (replace(POSITIVE, integers=frozenset("x")), X, [S**2 + 1], S),
    "0/0": (QUOTIENT, QUOTIENT.ring.gen(1), [0 * S, S], ONE),
    "a name that nothing ties down": (WITH_NAME, WITH_NAME.ring.gen(1), [ONE, S], ONE),
    "an objective in another ring": (POSITIVE, ring_of("y").gen(0), [S], ONE),
    "floats": (POSITIVE, X, [arb_poly([0, 0.1])], ONE),
}


@pytest.mark.parametrize("name", BAD_CURVES)
def test_bad_curves_are_rejected(name):
    with pytest.raises(Rejected):
        check_unbounded(*BAD_CURVES[name])
