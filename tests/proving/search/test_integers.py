"""Problems with discrete variables, against enumeration; and a problem for each part's sake."""

import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from flint import fmpq

import certify
from benchmarks import integer
from certify.kernel.claims import Fact
from certify.proving.search import optimum, schedule
from certify.proving.search.budget import Budget
from certify.proving.search.lifted import branching, pseudocosts
from certify.proving.search.methods import spatial
from certify.proving.search.methods.corner import Corner
from certify.proving.search.methods.feasibility import IntegerFeasibility
from certify.proving.search.methods.semidefinite import SumsOfSquares
from certify.proving.search.methods.spatial import SpatialBranching
from certify.proving.search.methods.tabu import TabuSearch
from certify.proving.search.points.fixing import left_by_choice
from certify.proving.search.points.region import FeasibleSet
from certify.proving.search.points.system import FloatSystem
from certify.proving.search.problem import Minimization
from certify.proving.search.reductions import ranges
from certify.proving.search.solvers import moments
from certify.proving.search.spacing import Spacing
from certify.proving.search.tree import Tree
from certify.proving.syntax.reader import Reader


@pytest.fixture(autouse=True)
def search_alone(monkeypatch):
    """The prover of inequalities would hide the search's faults."""
    monkeypatch.setattr(optimum._ClaimSearch, "sharpened", lambda _, found: found)


def drawn(family, size, seed=0):
    return family(random.Random(seed), size)


def minimum(problem, tol=1e-4):
    return certify.bound(*problem, "min", tol=tol, time_limit=None)


def only(monkeypatch, *methods):
    monkeypatch.setattr(schedule, "METHODS", list(methods))


class Enough(Exception):
    pass


def steps_to_close(problem, monkeypatch, most=200):
    step, trees = Tree.step, []

    def counted(self, cutoff):
        trees.append(self)
        if len(trees) >= most:
            raise Enough
        step(self, cutoff)

    with monkeypatch.context() as patch:
        patch.setattr(Tree, "step", counted)
        try:
            return len(trees) if minimum(problem).converged else most
        except Enough:
            return most


def enumerated(problem, values):
    reader = Reader([problem[0]], problem[1])
    facts, objective = [c.fact for c in reader.objective().constraints], reader.polynomial(0)
    least = min(
        (
            objective(*point)
            for point in product(values, repeat=reader.ring.nvars())
            if all(p(*point) == 0 if sign == "=" else p(*point) >= 0 for p, sign in facts)
        ),
        default=None,
    )
    return None if least is None else Fraction(int(least.p), int(least.q))


def random_polynomial(rng, names, degree, count):
    return " + ".join(
        "*".join([f"({rng.randint(-9, 9)}/{rng.choice([1, 1, 2, 7])})", *rng.choices(names, k=k)])
        for k in [rng.randint(1, degree) for _ in range(count)]
    )


@pytest.mark.parametrize("seed", range(60))
def test_the_bracket_holds_the_least_value_by_enumeration(seed):
    rng, names = random.Random(seed), ["a", "b", "c", "d"]
    rows = []
    for name in names:
        low = rng.randint(-2, 1)
        whole = [f"{name} in Z", f"{low} <= {name} <= {low + rng.randint(0, 2)}"]
        rows += rng.choice([[f"{name} in {{0, 1}}"], [f"{name}^2 = 1"], whole])
    for _ in range(rng.randint(0, 2)):
        left = random_polynomial(rng, names, rng.randint(1, 2), 3)
        rows.append(f"{left} {rng.choice(['<=', '<=', '>=', '='])} {rng.randint(-2, 4)}")
    problem = random_polynomial(rng, names, 3, 6), rows
    found, least = minimum(problem, 1e-6), enumerated(problem, range(-2, 4))
    assert found.converged
    assert found.empty if least is None else found.bound <= least == found.attained


@pytest.mark.parametrize("family", [integer.cut, integer.knapsack, integer.multilinear])
def test_an_objective_in_whole_numbers_gets_its_exact_minimum(family):
    problem = drawn(family, 10)
    found = minimum(problem)
    assert found.bound == found.attained == enumerated(problem, (0, 1))


def test_bounds_round_up_to_the_objective_s_own_step():
    reader = Reader(["3/2*x + 9/4*x*y"], [])
    whole = Spacing(Minimization(reader.polynomial(0), integers=frozenset({0, 1})))
    assert [whole.rounded(fmpq(k, 8)) for k in (-7, -6, -5, 1)] == [
        fmpq(k, 4) for k in (-3, -3, 0, 3)
    ]
    assert whole.rounded(whole.enough_for(fmpq(3, 2))) == fmpq(3, 2)
    mixed = Spacing(Minimization(reader.polynomial(0), integers=frozenset({0})))
    assert mixed.rounded(fmpq(1, 8)) == fmpq(1, 8)


def test_a_claim_that_holds_only_by_rounding_is_proved_and_the_next_is_refuted():
    objective, constraints = problem = drawn(integer.knapsack, 10)
    least = enumerated(problem, (0, 1))
    assert certify.prove(f"{objective} >= {least}", constraints).status == "proved"
    assert certify.prove(f"{objective} > {least}", constraints).status == "refuted"


def test_a_fixed_part_is_bounded_well_before_the_others_have_points():
    found = minimum(("9s + 9/2*n + x^2", "n in Z, 2 <= n <= 2, s^2 = 1, 0 <= x <= s"))
    assert found.converged
    assert found.attained == 18


def test_an_integer_that_is_pinned_to_a_fraction_leaves_no_point():
    constraints = "n, k in Z, -1 <= n <= 2, -1 <= k <= 3, b in {0, 1}, 33b = 7, 0 <= x <= 5b"
    assert minimum(("5x^2 + 8y^2 + 7/2*y*n", f"{constraints}, -2 <= y <= 3, 7k - 2x*n >= 5")).empty


def test_a_maximum_follows_a_large_integer_to_just_under_its_own_bound():
    constraints = (
        "x^2 = x, y, z in Z, 0 <= y <= 10^9, -8 <= z <= 7, z*y <= y, 5/3*y - 3/2*z + 2x >= 0"
    )
    found = certify.bound("8y - 4z*y + max(x, y)", constraints, time_limit=5)
    assert found.converged
    assert found.attained <= 41 * 10**9 <= found.bound


def test_the_ranges_of_switched_variables_need_no_linear_program(monkeypatch):
    minimise, goals = ranges.Polyhedron.minimum, []

    def recorded(self, goal):
        goals.append(goal)
        return minimise(self, goal)

    monkeypatch.setattr(ranges.Polyhedron, "minimum", recorded)
    found = minimum(("x^2 + y^2 - 3x*y", "0 <= x <= 4a, a in {0, 1}, 0 <= y <= 2b, 2b^2 = 3b"))
    assert found.attained == -11
    assert all(goal.is_constant() for goal in goals)


@pytest.mark.parametrize("values", [(-1, 1), (fmpq(1, 2), 3)])
def test_a_two_valued_variable_is_split_into_its_values(values, monkeypatch):
    only(monkeypatch, SpatialBranching)
    names = [f"x{i}" for i in range(10)]
    rows = [f"3({x} - {values[1]})({values[0]} - {x}) = 0" for x in names]
    problem = random_polynomial(random.Random(1), names, 2, 150), [*rows, "x0 + x1 + 2x2 <= 7/2"]
    monkeypatch.setattr(spatial, "moves_of", lambda *_: [])
    side, ends = branching._other_value, []

    def recorded(*given):
        ends.append((found := side(*given))[0].value)
        return found

    monkeypatch.setattr(branching, "_other_value", recorded)
    found = minimum(problem)
    assert found.converged
    assert found.bound <= found.attained == enumerated(problem, values)
    assert set(ends) == set(map(fmpq, values))


def test_perspectives_save_splits(monkeypatch):
    only(monkeypatch, SpatialBranching)
    problem = drawn(integer.facility, 5)
    with_them = steps_to_close(problem, monkeypatch)
    monkeypatch.setattr(Minimization, "_switched", lambda _: [])
    assert steps_to_close(problem, monkeypatch) > 2 * with_them


def test_pseudocosts_save_splits(monkeypatch):
    only(monkeypatch, SpatialBranching)
    problems = [drawn(integer.cut, 25, seed) for seed in range(3)]
    with_them = sum(steps_to_close(problem, monkeypatch) for problem in problems)
    monkeypatch.setattr(pseudocosts, "_score", lambda gains, gap: np.full(gains.shape[1:], gap))
    assert sum(steps_to_close(problem, monkeypatch) for problem in problems) > 1.3 * with_them


def test_squares_close_a_problem_whose_cells_have_no_interior(monkeypatch):
    only(monkeypatch, SumsOfSquares)
    problem = drawn(integer.portfolio, 10, seed=4)
    with_it = steps_to_close(problem, monkeypatch, 30)
    monkeypatch.setattr(moments, "_LEEWAY", 0)
    assert steps_to_close(problem, monkeypatch, 30) > with_it


def test_weights_that_run_off_are_not_made_exact(monkeypatch):
    only(monkeypatch, SumsOfSquares)
    monkeypatch.setattr(moments, "_LEEWAY", 0)
    solve, errors = moments.InteriorPoint.solve, []

    def recorded(*given):
        errors.append((found := solve(*given)).error)
        assert found.error < 1e12
        return found

    monkeypatch.setattr(moments.InteriorPoint, "solve", recorded)
    steps_to_close(drawn(integer.knapsack, 12), monkeypatch, 30)
    assert errors


def test_a_dive_finds_a_point_at_the_root(monkeypatch):
    only(monkeypatch, SpatialBranching)
    monkeypatch.setattr(spatial._LinearCell, "branch", lambda *_: None)
    problem = drawn(integer.commitment, 8)
    assert minimum(problem).attained is not None
    monkeypatch.setattr(spatial, "_DIVING_SHARE", 0)
    assert minimum(problem).attained is None


@pytest.mark.parametrize(
    ("problem", "least"),
    [
        (("x + y", "2x + 3y >= 7, x, y >= 0, x, y in Z"), 3),
        (("x^2 + y^2", "3x + 5y = 7, x, y in Z"), 5),
    ],
)
def test_integers_with_no_ranges_get_a_point_and_then_a_box(problem, least):
    found = minimum(problem)
    assert found.bound == found.attained == least


def test_a_first_point_is_found_with_no_relaxation(monkeypatch):
    problem = drawn(integer.commitment, 8)
    only(monkeypatch, Corner, IntegerFeasibility)
    assert minimum(problem).attained is not None


@pytest.mark.parametrize(
    ("family", "size", "values"),
    [
        (integer.cut, 12, (0, 1)),
        (integer.knapsack, 12, (0, 1)),
        (integer.assignment, 3, (0, 1)),
        (integer.lattice, 3, range(-10, 11)),
    ],
)
def test_tabu_search_finds_the_best_point(family, size, values, monkeypatch):
    only(monkeypatch, Corner, TabuSearch)
    problem = drawn(family, size)
    assert minimum(problem).attained == enumerated(problem, values)


def test_the_change_from_one_move_is_exact():
    polynomials = [{(0, 0, 0): fmpq(1), (0, 1): fmpq(-1, 2)}, {(1, 1, 2): fmpq(1), (): fmpq(1)}]
    system, point, moves = (
        FloatSystem(polynomials, 3),
        np.array([2.0, -1, 3]),
        np.array([1.0, -2, 4]),
    )
    moved = [system.values(point + move) - system.values(point) for move in np.diag(moves)]
    assert np.array_equal(system.changes(point, moves), np.transpose(moved))


def test_a_choice_turns_rows_into_bounds_or_is_found_to_clash():
    rows = ["b", "1 - b", "x", "5b - x", "y", "4 - y", "z", "4 - z", "x + y + z - 9"]
    reader = Reader(rows, [], variables=["b", "x", "y", "z"])
    region = FeasibleSet([Fact(reader.polynomial(k)) for k in range(len(rows))], 4, [0])
    low, high, kept = left_by_choice(region, np.array([1.0, 0, 0, 0]))
    assert (low.tolist(), high.tolist()) == ([1, 0, 0, 0], [1, 5, 4, 4])
    assert kept.tolist() == [False, True]
    assert left_by_choice(region, np.zeros(4)) is None


def test_a_split_that_runs_out_of_time_leaves_the_bound_as_it_was(monkeypatch):
    only(monkeypatch, SumsOfSquares)
    node, bounds = SumsOfSquares.node, []

    def interrupted(self, shared, cell, triangles):
        if cell is not self.problem.cell:
            monkeypatch.setattr(Budget, "remaining", lambda _: 0.0)
        found = node(self, shared, cell, triangles)
        bounds.append(float(found.lower))
        return found

    monkeypatch.setattr(SumsOfSquares, "node", interrupted)
    found = minimum(drawn(integer.knapsack, 14))
    assert min(bounds[-2:]) < bounds[0] <= found.bound + 1
