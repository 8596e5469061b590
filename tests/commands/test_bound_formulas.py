"""`bound` beyond polytopes. Each optimum is known in closed form, or by enumeration."""

import json
import random
import signal
from fractions import Fraction
from itertools import product
from math import sqrt

import joblib
import numpy as np
import pytest

import certify
from certify.proving.search import budget
from certify.proving.search.lifted import program
from certify.proving.search.tree import Tree


@pytest.mark.parametrize(
    ("formula", "constraints", "sense", "optimum"),
    [
        ("x^6 - x^2", "", "min", -2 / sqrt(27)),
        ("4x^2 - 2.1x^4 + x^6/3 + x*y - 4y^2 + 4y^4", "", "min", -1.0316284534898774),
        ("x + y", "x^2 + y^2 <= 1", "max", sqrt(2)),
        ("x", "x^2 + x*y + y^2 <= 1", "max", 2 / sqrt(3)),
        ("x - y", "3x^2 + 5y^2 <= 7", "min", -sqrt(56 / 15)),
        ("x", "x^2 = 2", "max", sqrt(2)),
        ("x", "x^3 >= 2, x^3 <= 2", "min", 2 ** (1 / 3)),
        ("x^(1/3)*y^(2/3)", "2x + 3y <= 12, x >= 0, y >= 0", "max", (128 / 9) ** (1 / 3)),
        ("sqrt(1 - x^2) + x", "", "max", sqrt(2)),
        ("x", "0 < x < 1", "max", 1),
        ("r^2 + r*h", "r^2*h = 1, r > 0, h > 0", "min", 3 / 4 ** (1 / 3)),
        ("t", "t >= x^4 - x, -1 <= x <= 1", "min", -3 / 4 ** (4 / 3)),
        ("x1 + x12", " + ".join(f"x{i}^2" for i in range(1, 13)) + " <= 4", "max", sqrt(8)),
    ],
)
def test_the_bracket_holds_the_optimum(formula, constraints, sense, optimum):
    found = certify.bound(formula, constraints, sense)
    low, high = sorted([found.bound, found.attained])
    assert found.converged
    assert low - 1e-14 <= optimum <= high + 1e-14
    assert high - low <= 1e-6 * max(1, abs(optimum))
    assert (found.bound <= found.attained) == (sense == "min")


@pytest.mark.parametrize(
    ("formula", "constraints", "sense", "optimum"),
    [
        ("x + 1/x", "x > 0", "min", 2),
        ("x/(x^2 - x + 1)", "0 <= x <= 2", "max", 1),
        ("a/(b + c) + b/(c + a) + c/(a + b)", "a, b, c > 0", "min", Fraction(3, 2)),
        ("abs(x - 1) + abs(y + 2) + max(x, y)", "-5 <= x <= 5, -5 <= y <= 5", "min", 1),
        ("x*y", "x + y = 11, x, y in Z", "max", 30),
    ],
)
def test_a_simple_optimum_is_exact(formula, constraints, sense, optimum):
    found = certify.bound(formula, constraints, sense)
    assert found.bound == found.attained == optimum
    assert not found.assumed


def test_an_irrational_point_is_marked_and_what_is_assumed_is_listed(run):
    answer = run("bound", "sqrt(1 - x^2) + x", "--json").json
    assert (answer["approximate"], answer["assumed"]) == (True, ["1 - x^2 >= 0"])
    assert not certify.bound("x + y", "x^2 + y^2 <= 1").approximate


@pytest.mark.parametrize(
    ("formula", "constraints"),
    [
        ("x*y", "0 <= x <= 1, y >= 0"),
        ("x - y", "x, y >= 0, x + y >= 1"),
        ("1/x", "0 < x <= 1"),
        ("sqrt(x)", "x >= 0"),
        ("x + y + z", "x*y*z = 1, x, y, z > 0"),
        ("n - m", "2n = 3m, n, m in Z"),
        ("2y + 2z - 2x*y - x^2*y - 5x^2*y*z^2 - 1", "x >= 1, 0 <= y <= 1, z >= -1"),
    ],
)
def test_unbounded(run, formula, constraints):
    answer = run("bound", formula, "--on", constraints, "--json")
    assert (answer.status, answer.json["unbounded"], answer.json["bound"]) == (0, True, None)


def test_equalities_that_leave_no_equation_for_squares():
    assert certify.bound("x*y", "x*y = 0, y*z = 1").bound == 0
    assert certify.prove("x^2 - z*y <= 2", "x = 0, x = 1, y + z >= 1").status == "proved"


@pytest.mark.parametrize(
    "constraints",
    [
        "2x = 1, x in Z",
        "x^2 + y^2 <= 1, x*y >= 1",
        "x^2 <= -1",
        "x = 1, y >= 0, y - 2x = 0, x^2 + y^2 = 3",
        "x = 1, y = 2, x^2 + y^2 = 3, x*y >= 0",
    ],
)
def test_empty(constraints):
    found = certify.bound("x", constraints)
    assert (found.empty, found.unbounded, found.bound) == (True, False, None)


@pytest.mark.parametrize("seed", range(25))
def test_whole_numbers_against_enumeration(seed):
    rng = random.Random(seed)
    monomials = ["x", "y", "z", "x*y", "y*z", "x*x", "z*z", "x*y*z"]
    goal, limit = (" + ".join(f"({rng.randint(-9, 9)})*{m}" for m in monomials) for _ in range(2))
    level = rng.randint(-60, 5)
    points = (dict(zip("xyz", p, strict=True)) for p in product(range(-2, 4), repeat=3))
    values = [eval(goal, point) for point in points if eval(limit, point) <= level]
    ranges = [f"-2.5 <= {name} <= 3.2" for name in "xyz"]
    found = certify.bound(goal, [f"{limit} <= {level}", *ranges], "min", integer="x,y,z", tol=1e-4)
    assert found.converged
    assert found.attained == min(values, default=None)


def test_a_fixed_variable_with_no_time():
    constraints = "-1 <= x <= 3, -1/2 <= y <= 1/3, y in Z, x*y + z^2 = 2, 0 <= z <= 2"
    assert certify.bound("x*y", constraints, time_limit=0).bound >= 0


def test_an_optimum_of_zero_under_a_nonlinear_constraint_converges():
    assert certify.bound("-3x^2", "2x^2 + 7y^4 <= 0.3, x*y + y^3 <= 1", tol=1e-4).converged


def test_a_failed_rounding_costs_only_that_method(monkeypatch):
    def fail(*_):
        raise program.RoundingFailed

    monkeypatch.setattr(program.CellPrograms, "proof", fail)
    found = certify.bound("x + 2y", "x*y >= 2, 0 <= x <= 3, 0 <= y <= 3", "min", tol=1e-2)
    assert found.converged
    assert 3.9 <= found.bound <= 4


def test_a_whole_number_with_one_value_beside_vast_coefficients():
    constraints = "-2 <= x <= -2, 0 <= y <= 10^330, -1 <= z <= 6, y - x - z <= 10^330 - 3"
    found = certify.bound("5y^2 - 2*10^400*y + z^2 - x", constraints, "min", integer="x")
    assert found.converged


@pytest.fixture
def batch(tmp_path):
    problems = [
        {"name": "disc", "polynomial": "x*y", "constraints": ["x^2 + y^2 <= 2"]},
        {"name": "../disc", "polynomial": "x - x^2"},
        {"polynomial": "x +"},
    ]
    (tmp_path / "batch.json").write_text(json.dumps(problems))
    return tmp_path / "batch.json"


def test_a_batch_has_a_result_and_a_certificate_for_each(run, batch, tmp_path):
    answer = run("bound", "--file", batch, "-o", tmp_path / "proof.json", "--json")
    bounds = {name: result["bound"] for name, result in answer.json["results"].items()}
    assert bounds == {"disc": "1", "disc-2": "1/4"}
    assert (answer.status, list(answer.json["errors"])) == (2, ["3"])
    assert [run("verify", tmp_path / f"proof-{name}.json").status for name in bounds] == [0, 0]


def test_an_export_that_is_refused_costs_a_batch_only_that_problem(run, tmp_path):
    wide = " + ".join(f"x{i}^2" for i in range(501))
    (file := tmp_path / "claims.json").write_text(
        json.dumps([{"claim": f"{wide} >= 0"}, {"claim": "x^2 >= 0"}])
    )
    answer = run("prove", "--file", file, "-o", tmp_path / "p.lean", "--json")
    assert "over 500 variables" in answer.json["errors"]["1"]
    assert (answer.status, [path.name for path in tmp_path.glob("*.lean")]) == (2, ["p-2.lean"])


def test_a_batch_runs_on_the_backend_that_joblib_is_given(batch):
    with joblib.parallel_config(backend="loky", n_jobs=2):
        spread = certify.bound(file=batch)
    assert spread.to_dict() == certify.bound(file=batch).to_dict()


def test_a_batch_starts_no_more_jobs_than_it_has_problems(batch, monkeypatch):
    counts, parallel = [], joblib.Parallel
    monkeypatch.setattr(
        joblib, "Parallel", lambda n_jobs, **rest: counts.append(n_jobs) or parallel(**rest)
    )
    certify.bound(file=batch, jobs=32)
    assert counts == [3]


def test_ctrl_c_in_one_search_ends_a_batch_with_its_results_so_far(tmp_path, monkeypatch):
    def interrupting(self, cutoff, step=Tree.step):
        step(self, cutoff)
        steps.append(self)
        if len(steps) == 1:
            signal.raise_signal(signal.SIGINT)

    problem = {"polynomial": "x - x^2", "constraints": ["0 <= x <= 1"]}
    (file := tmp_path / "batch.json").write_text(json.dumps([problem] * 3))
    steps = []
    monkeypatch.setattr(Tree, "step", interrupting)
    monkeypatch.setattr(budget, "_PATIENCE_SECONDS", 100)
    results = certify.bound(file=file).results.values()
    assert [result.bound is not None for result in results] == [True, False, False]


def test_a_batch_of_claims(run, tmp_path):
    (tmp_path / "claims.json").write_text('[{"claim": "x^2 >= 0"}, {"claim": "x^2 >= x"}]')
    answer = run("prove", "--file", tmp_path / "claims.json", "--json")
    assert [result["status"] for result in answer.json["results"].values()] == ["proved", "refuted"]
    assert answer.status == 1


def test_completing_squares_along_a_free_chain_stays_small():
    from certify.kernel.claims import ring_of
    from certify.proving.search.absorption import without_unbounded

    x = ring_of([f"x{i}" for i in range(40)]).gens()
    chain = sum(x[i] ** 4 - x[i] * x[i + 1] * x[i + 2] for i in range(38))
    rest = without_unbounded(chain, {}, [], 0)
    assert max(c.height_bits() for c in rest.coeffs()) < 50_000


def test_a_gram_matrix_past_the_range_of_floats_is_passed_over():
    constraints = "x >= -1, 0 <= y <= 0, -2 <= z <= 5, 2y^2 = 0"
    assert certify.bound("5 + 3y*(1 - x*y^2)/10^400", constraints, "min").bound <= 5


def test_no_infinity_reaches_least_squares_which_might_never_return(monkeypatch):
    def finite(matrix, sides, *rest, solve=np.linalg.lstsq, **options):
        assert np.isfinite(matrix).all()
        return solve(matrix, sides, *rest, **options)

    monkeypatch.setattr(np.linalg, "lstsq", finite)
    constraints = [
        "-1 < x <= 1, -2 <= y <= 10^-400 - 2, z >= -10^20, 0 <= u <= 10^330",
        "2x + 3y + 3z - u <= -10^329, 2y^3 + 2z^3 + u^3 - x^3 <= 10^989",
    ]
    assert certify.bound("-4y^2 - 2*10^400*y - u^2", constraints, "min", time_limit=2).bound < 0
