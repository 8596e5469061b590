"""Each solver against an independent one."""

import random
from fractions import Fraction

import highspy
import networkx
import numpy as np
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

import certify
from certify.proving.search.budget import Budget
from certify.proving.search.cell import Frame
from certify.proving.search.lifted.bases import cliques_of
from certify.proving.search.lifted.handelman import ProductProgram
from certify.proving.search.lifted.products import all_products, closure, maximal
from certify.proving.search.linear import Linear
from certify.proving.search.rationals import decimal_below, simplest_between
from certify.proving.search.solvers import moments
from certify.proving.search.solvers.interior import solve_moments
from certify.proving.search.solvers.lp import Columns, LinearProgram
from certify.proving.search.solvers.simplex import ExactProgram
from certify.proving.syntax.reader import Reader


@pytest.mark.parametrize("is_warm", [True, False])
@pytest.mark.parametrize("seed", range(40))
def test_the_exact_simplex_agrees_with_scipy(seed, is_warm, monkeypatch):
    rng = random.Random(seed)
    height, width = rng.randint(1, 5), rng.randint(1, 9)
    matrix = [[rng.randint(-2, 3) for _ in range(width)] for _ in range(height)]
    target, costs = (
        [rng.randint(-1, 4) for _ in range(height)],
        [rng.randint(-1, 4) for _ in range(width)],
    )
    if not is_warm:
        monkeypatch.setattr(ExactProgram, "_proposed_basis", lambda *_: [])
    columns = [{i: fmpq(row[j]) for i, row in enumerate(matrix) if row[j]} for j in range(width)]
    wanted = {i: fmpq(b) for i, b in enumerate(target) if b}
    ours = ExactProgram(columns, Budget()).solve(wanted, list(map(fmpq, costs)))
    theirs = linprog(costs, A_eq=matrix, b_eq=target, options={"presolve": False})
    assert ours.status == {0: "optimal", 2: "infeasible", 3: "unbounded"}[theirs.status]
    if ours.status == "optimal":
        assert float(sum(costs[j] * x for j, x in ours.values.items())) == pytest.approx(theirs.fun)
        assert [sum(row[j] * x for j, x in ours.values.items()) for row in matrix] == target


def test_it_sees_what_floats_cannot():
    columns = [{0: fmpq(1)}, {0: fmpq(1)}, {0: fmpq(1)}]
    costs = [1 + fmpq(k, 10**50) for k in (2, 1, 3)]
    assert ExactProgram(columns, Budget()).solve({0: fmpq(1)}, costs).values == {1: 1}


@pytest.mark.parametrize("solver", ["sparse", "dense"])
def test_interior_points_find_a_known_minimum(solver):
    """x^4 + y^4 - xy is least at x = y = 1/2."""
    basis = [(i, j) for i in range(3) for j in range(3 - i)]
    monomials = [(i, j) for i in range(5) for j in range(5 - i)]
    labels = np.array([[monomials.index((i + k, j + m)) for i, j in basis] for k, m in basis])
    cost = np.array([{(4, 0): 1, (0, 4): 1, (1, 1): -1}.get(m, 0.0) for m in monomials])
    unit = Columns.of_dense(np.eye(len(cost)))
    program = moments.MomentProgram(cost, unit.between(0, 0), unit.between(0, 0), [(unit, labels)])
    found = solve_moments(program, solver, 1e-9, np.inf, Budget())
    assert found.bound == pytest.approx(-1 / 8, abs=1e-6)
    early = solve_moments(program, solver, 1e-9, -1 / 4, Budget())
    assert early.iterations < found.iterations
    assert -1 / 4 < early.bound - early.error <= -1 / 8


@pytest.mark.parametrize(("solver", "pairs"), [("sparse", 0), ("dense", 0), ("dense", np.inf)])
def test_interior_points_agree_with_the_simplex_method(solver, pairs, monkeypatch):
    polynomial = Reader(["a*b*c - a^2*d + e*f - b*e + f^3"]).polynomial(0)
    sides = [1 + sign * x for x in polynomial.context().gens() for sign in (1, -1)]
    frame = Frame(polynomial.context(), [fmpq(0)] * 6, [fmpq(1)] * 6)
    program = ProductProgram(polynomial, frame, sides, all_products(range(12), 3)[1:])
    assert program.by_simplex(Budget())
    expected = program.bound
    monkeypatch.setattr(moments, "_MOST_PAIRS", pairs)
    assert program.by_interior_points(solver, Budget())
    assert program.bound == pytest.approx(expected, abs=1e-6)


fractions = st.fractions(-20, 20, max_denominator=60)


@given(fractions, fractions)
def test_the_simplest_fraction_has_the_least_denominator(first, second):
    low, high = sorted([first, second])
    found = Fraction(str(simplest_between(fmpq(str(low)), fmpq(str(high)))))
    assert low <= found <= high
    assert found.denominator == next(q for q in range(1, 61) if -(-low * q // 1) <= high * q)


@given(fractions, st.integers(1, 1000), st.integers(-30, 5))
def test_rounding_down_stays_within_its_slack(number, digits, power):
    exact, slack = fmpq(str(number)), digits * fmpq(10) ** power
    assert exact - slack <= decimal_below(exact, slack) <= exact


def _run_with_threads(count):
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("threads", count)
    highs.addVar(0, 1)
    highs.addRow(0, 1, 1, np.array([0]), np.array([1.0]))
    return highs.run()


def test_the_users_own_runs_of_highs_neither_break_ours_nor_are_broken():
    coin = {
        "constraints": ["0 <= p <= 1"],
        "outcomes": {"00": "(1-p)^2", "01": "p(1-p)", "10": "p(1-p)", "11": "p^2"},
    }
    for count in (3, 2):
        assert _run_with_threads(count) == highspy.HighsStatus.kOk
        assert certify.separate({"01": 50, "10": 50}, coin).gamma == 1


def test_a_failed_run_of_highs_is_no_solution(monkeypatch):
    program = LinearProgram(np.ones(1), np.ones(1))
    program.add_columns(Columns.of_dense(np.ones((1, 1))))
    assert program.solve().status == "optimal"
    monkeypatch.setattr(highspy.Highs, "run", lambda _: highspy.HighsStatus.kError)
    assert program.solve().status == "stopped"


def test_an_interior_point_run_stops_when_its_budget_ends():
    class Interrupted(Budget):
        answers = iter([100.0, 100.0])

        def remaining(self):
            return next(self.answers, 0.0)

    matrix = np.random.default_rng(0).random((20, 60))
    program = LinearProgram(matrix.sum(axis=1), matrix.sum(axis=1), solver="ipm")
    program.add_columns(Columns.of_dense(matrix), cost=matrix[0] - matrix[1] ** 2)
    assert program.solve_within(Interrupted()).status == "stopped"


def test_a_polynomial_that_is_not_linear_is_not_taken_for_one():
    with pytest.raises(ValueError, match="not linear"):
        Linear.of(Reader(["1 - x^2 - y^2"]).polynomial(0))


@given(st.lists(st.lists(st.integers(0, 7), min_size=1, max_size=3), max_size=12))
def test_the_cliques_are_the_maximal_ones_of_a_chordal_graph_that_joins_each_group(groups):
    cliques = cliques_of(groups, 8)
    graph = networkx.compose_all(map(networkx.complete_graph, cliques))
    assert networkx.is_chordal(graph)
    assert sorted(cliques) == sorted(map(sorted, networkx.find_cliques(graph)))
    assert all(any(set(group) <= set(clique) for clique in cliques) for group in groups)


@given(st.sets(st.tuples(*[st.integers(0, 3)] * 3), min_size=1))
def test_the_maximal_monomials_are_those_that_divide_no_other(monomials):
    every = monomials | {(1, 0, 0), (0, 1, 0), (0, 0, 1)}
    expected = {m for m in every if sum(min(np.subtract(other, m)) >= 0 for other in every) == 1}
    tops = maximal(closure([(0,) * i + (1,) * j + (2,) * k for i, j, k in monomials], 3))
    assert {tuple(map(top.count, range(3))) for top in tops} == expected


@pytest.mark.parametrize("seed", range(5))
def test_columns_agree_with_a_dense_matrix(seed):
    rng = np.random.default_rng(seed)
    dense = rng.integers(-2, 3, (4, 7)) * (rng.random(7) < 0.7) * 1.0  # some columns are empty
    columns, weights, chosen = Columns.of_dense(dense), rng.random(7), rng.integers(0, 7, 9)
    assert columns.combined(weights, 4) == pytest.approx(dense @ weights)
    for found, expected in (
        (columns.between(2, 5), dense[:, 2:5]),
        (columns.picked(chosen), dense[:, chosen]),
        (columns.picked(weights < 0.5), dense[:, weights < 0.5]),
        (Columns.joined([columns.between(3, 7), columns]), np.hstack([dense[:, 3:], dense])),
    ):
        assert np.array_equal(found.transposed(4), expected.T)
