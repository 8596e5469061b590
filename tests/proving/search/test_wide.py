"""Problems in many variables, most with an optimum that is known by construction."""

import random
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq

import certify
from certify.kernel.claims import Fact, ring_of
from certify.proving.search import minimize, optimum
from certify.proving.search.absorption import without_unbounded
from certify.proving.search.linear import Linear
from certify.proving.search.methods import unbounded_squares
from certify.proving.search.points.crossover import crossed
from certify.proving.search.points.region import FeasibleSet
from certify.proving.search.reductions.free import RemoveFreeSquare
from certify.proving.search.reductions.propagation import RestrictToSublevelSet
from certify.proving.search.solvers import projection
from certify.proving.search.solvers.polyhedron import Polyhedron
from certify.proving.search.terms import terms_of
from certify.proving.syntax.reader import Reader
from tests.kernel.judges import independent_verdict
from tests.proving.search.test_methods import each

SIZE = 30


def expanded(text):
    return str(Reader([text]).polynomial(0))


def least(polynomial, constraints=""):
    return certify.bound(expanded(polynomial), constraints, "min", tol=1e-4)


@pytest.fixture
def assert_brackets(tmp_path):
    def asserting(found, value):
        assert found.converged
        assert found.bound <= value <= found.attained
        assert independent_verdict(found.certificate.to_json(), tmp_path) == "valid"

    return asserting


@pytest.fixture
def no_ranges(monkeypatch):
    monkeypatch.setattr(RestrictToSublevelSet, "accepts", lambda _: False)


WELLS = each("(x{0}^2 - 4)^2 + (x{0} - x{1})^2", SIZE) + f" + (x{SIZE + 1}^2 - 4)^2"
ROSENBROCK = each("100(x{1} - x{0}^2)^2 + (1 - x{0})^2", SIZE)
OPTIMA = {
    "two equal minima": (WELLS + " + 5", "", 5),
    "far from the origin": (each("(x{0} - 50)^4 + (x{0} - x{1})^2", SIZE) + " - 7", "", -7),
    "slow growth at the end": (ROSENBROCK + " + 3", "", 3),
    "low sides": (WELLS, each("x{0} >= 3", SIZE + 1, ", "), 25 * (SIZE + 1)),
    "high sides": (WELLS, each("x{0} <= -3", SIZE + 1, ", "), 25 * (SIZE + 1)),
    "a few boxed": (WELLS + " + 1", "-3 <= x1 <= 0, -2 <= x9 <= 5", 1),
    "a linear equality": (WELLS + " + 1", "x1 + x2 + x3 = -6", 1),
    "a curved equality": (WELLS + " + 1", "x1*x2 = 4", 1),
}


@pytest.mark.parametrize("name", OPTIMA)
def test_a_chain_needs_no_box(name, no_ranges, assert_brackets):
    polynomial, constraints, value = OPTIMA[name]
    assert_brackets(least(polynomial, constraints), value)


@pytest.mark.parametrize(
    ("polynomial", "change"),
    [
        (WELLS + " + x1/7", (projection, "mixed", lambda best, *_: best)),
        (ROSENBROCK, (RemoveFreeSquare, "accepts", lambda _: False)),
    ],
    ids=["none asked for", "no room for one"],
)
def test_with_no_margin_there_is_no_bound(polynomial, change, monkeypatch):
    monkeypatch.setattr(minimize, "_MOST_RANGES", 0)
    monkeypatch.setattr(optimum, "_MOST_VARIABLES", 0)
    assert least(polynomial).converged
    monkeypatch.setattr(*change)
    with pytest.raises(certify.InputError, match="no lower bound for the polynomial was found"):
        least(polynomial)


def test_ranges_are_tried_where_squares_with_no_box_fall_short(monkeypatch, assert_brackets):
    monkeypatch.setattr(unbounded_squares.UnboundedSquares, "accepts", lambda _: False)
    polynomial = each("x{0}^4 - 2x{0}*x{1} + x{1}^4", 13) + " + 20"
    found = certify.bound(polynomial, "", "min", tol=1e-4)
    assert_brackets(found, 20 - Fraction(13, 2))


def test_a_claim_about_a_chain_with_no_box_is_decided():
    assert certify.prove(f"{expanded(ROSENBROCK)} > -1/100").status == "proved"
    assert certify.prove(f"{expanded(ROSENBROCK)} >= 1/100").status == "refuted"


def test_a_chain_that_falls_for_ever_is_proved_unbounded():
    assert least(WELLS + " - 3x7^2*x8^2").unbounded


def test_a_long_cut_gives_ranges_by_lemmas_of_near_linear_size():
    count = 200
    constraints = each("x{0} >= 0", count, ", ") + ", " + each("{0}x{0}", count) + " <= 1"
    found = certify.bound(each("x{0}^3", count), constraints, tol=10**6)
    assert found.bound >= 1
    assert found.terms < count**2 / 5


def test_no_program_is_solved_for_a_range_that_is_evidently_missing(monkeypatch, assert_brackets):
    monkeypatch.setattr(Polyhedron, "minimum", None)
    found = least(WELLS + " + 1", "x1 + x2 <= 5, x2 + x3 <= 5, x7 - x8 <= 1")
    assert_brackets(found, 1)


def test_a_range_is_still_found_where_no_variable_makes_up_for_it():
    assert certify.bound("x^3 - x^2", "x + y <= 2, x - y <= 4, x >= 0").bound == 18


def test_crossover_takes_the_better_of_each_part():
    ring = ring_of([f"x{i}" for i in range(7)])
    x = ring.gens()
    objective = terms_of(x[0] * x[1] + x[1] * x[2] + x[3] - x[4] + 2 * x[5] + x[6])
    region = FeasibleSet([Fact(x[5] - x[4])], 7)
    first, second = np.array([1.0, 1, 0, 0, 1, 1, 0]), np.array([-1.0, 1, 1, 1, 0, 0, 0])
    assert crossed(objective, region, first, second).tolist() == [-1, 1, 0, 0, 0, 0, 0]


def test_a_linear_fact_is_taken_apart_in_a_wide_ring():
    rng, ring = random.Random(0), ring_of([f"x{i}" for i in range(700)])
    for axes in [[0], [699], [0, 699], [], *(rng.sample(range(700), k % 4) for k in range(40))]:
        slopes = {axis: fmpq(rng.choice([-7, -2, -1, 1, 2, 9]), rng.randint(1, 3)) for axis in axes}
        constant = fmpq(rng.randint(-2, 2))
        found = Linear.of(
            sum((ring.gen(i) * a for i, a in slopes.items()), ring.constant(constant))
        )
        assert (found.slopes, found.constant) == (slopes, constant)


def test_completing_squares_stops_before_the_numbers_are_vast():
    powell = " + ".join(
        f"(x{i} + 10x{i + 1})^2 + 5(x{i + 2} - x{i + 3})^2"
        f" + (x{i + 1} - 2x{i + 2})^4 + 10(x{i} - x{i + 3})^4"
        for i in range(1, 30, 2)
    )
    rest = without_unbounded(Reader([powell]).polynomial(0), {}, [], 0)
    assert max(c.height_bits() for c in rest.coeffs()) < 50_000
