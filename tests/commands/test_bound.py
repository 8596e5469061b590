import json
import os
import resource
import signal
import subprocess
import sys
from fractions import Fraction
from math import inf, sqrt

import pytest
import sympy

import certify
from benchmarks.problems import member, standard
from certify.proving.search.tree import Tree
from certify.support.clock import Clock

PAPER = ["a*(1-p)*p", "--on", "0 <= a <= 1", "--on", "0 <= p <= 1"]
SQUARE = "0 <= x <= 1, 0 <= y <= 1"
HUGE = (10**5000 - 1) // 9
HUGE_TEXT = "1" * 5000
MEDIUM = member("dense", 4, 4, seed=102)
HARD = member("sparse", 8, 6, seed=101)


def test_the_papers_bound_and_its_lp(run):
    answer = run("bound", *PAPER, "--degree", 3, "--json").json
    assert (answer["bound"], answer["lp_variables"], answer["terms"]) == ("1/3", 36, 3)
    assert (answer["attained"], answer["converged"]) == ("1/4", False)


def test_without_a_degree_the_bound_is_the_maximum(run):
    answer = run("bound", *PAPER, "--json").json
    assert (answer["bound"], answer["attained"], answer["converged"]) == ("1/4", "1/4", True)
    assert answer["point"] == {"a": "1", "p": "1/2"}


@pytest.mark.parametrize("degree", [2, 3, 6, 11, 30])
def test_the_handelman_bounds_of_a_parabola_follow_their_closed_form(degree):
    """Bernstein coefficients of x(1 - x) at degree d are k(d - k) / (d(d - 1))."""
    expected = max(Fraction(k * (degree - k), degree * (degree - 1)) for k in range(degree + 1))
    assert certify.bound("x(1-x)", "0 <= x <= 1", degree=degree).bound == expected


def test_a_large_handelman_lp_is_one_identity_and_no_worse_than_a_smaller():
    problem = ("x*y*z - x^2*y", "x >= 0, y >= 0, z >= 0, x + y + z <= 1, x - y <= 1/2")
    small, large = (certify.bound(*problem, degree=degree) for degree in (3, 8))
    assert large.attained <= large.bound < small.bound
    assert type(large.certificate.proof).__name__ == "Identity"


@pytest.mark.parametrize("problem", standard(), ids=lambda problem: problem.name)
def test_published_optima_are_bracketed(problem):
    result = certify.bound(problem.polynomial, problem.constraints, problem.sense, tol=1e-4)
    low, high = sorted([result.bound, result.attained])
    assert result.converged
    assert low - Fraction(1, 10**11) <= problem.optimum <= high + Fraction(1, 10**11)


@pytest.mark.parametrize(
    ("polynomial", "constraints", "maximum"),
    [
        ("5", "", 5),
        ("0", SQUARE, 0),
        ("x^3*y - x", "x = 2, 3 <= y <= 3", 22),
        ("x*y + x^2", "x >= 0, y >= 0, x + y <= 0", 0),
        ("x*y", "x + y <= 1, 2x + 2y >= 2, x >= 0, y >= 0", Fraction(1, 4)),
        ("x*y*z", "x >= 0, y >= 0, z >= 0, x + y + z = 1, 2x + 2y + 2z = 2", Fraction(1, 27)),
        ("x*y*(1 - x)", f"{SQUARE}, {SQUARE}, x <= 5, x + y <= 7, 1 <= 2", Fraction(1, 4)),
        ("x(1 - x)", "0 <= x <= 1, z >= 3", Fraction(1, 4)),
        ("-x", "x >= 0", 0),
        ("x - x^2", "", Fraction(1, 4)),
        ("-x*y", "x >= 0, y >= 0", 0),
        ("2e9*x - x^2", "x >= 0", 10**18),
        ("1e-12*x(1 - x)", SQUARE, Fraction(1, 4 * 10**12)),
        ("x*y", "1e12x + 1e-12y <= 1, x >= 0, y >= 0", Fraction(1, 4)),
        ("1e60*(x - 1)(1 + 1e-30 - x)", "1 <= x <= 1 + 1e-30", Fraction(1, 4)),
        (f"{HUGE_TEXT}*x*(1 - x)*y", SQUARE, Fraction(HUGE, 4)),
        ("x(1 - x)y", f"0 <= x <= {HUGE_TEXT}, 0 <= y <= 1", Fraction(1, 4)),
        ("-100(y - x^2)^2 - (1 - x)^2", "", 0),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_awkward_problems_get_their_exact_maximum(polynomial, constraints, maximum, run):
    result = certify.bound(polynomial, constraints)
    assert result.bound == result.attained == maximum
    assert run("bound", polynomial, "--on", constraints).out.startswith("Proved: ")


@pytest.mark.parametrize(
    ("polynomial", "constraints", "maximum"),
    [
        ("x - x^3", "0 <= x <= 1e12", 2 / sqrt(27)),
        ("x - x^3", "0 <= x <= 1, y >= x, z >= x + y", 2 / sqrt(27)),
        ("x - x^4", "", 0.75 * 4 ** (-1 / 3)),
        ("1e12*x(1 - x) + 1e-12*x*y(1 - y)", SQUARE, 2.5e11),
        ("x*y - x^4 - y^4", "-1e12 <= x <= 1e12, -1e12 <= y <= 1e12", 1 / 8),
    ],
)
def test_awkward_problems_converge(polynomial, constraints, maximum):
    result = certify.bound(polynomial, constraints)
    assert result.converged
    assert float(result.bound) == pytest.approx(maximum, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("degree", [None, 18])
def test_a_tiny_maximum_has_converged_only_when_its_own_digits_are_known(degree):
    result = certify.bound("x^6 y^6 (1-x-y)^6", "x >= 0, y >= 0, x + y <= 1", degree=degree)
    assert result.converged == (degree is None)
    assert result.converged == (result.bound <= Fraction(1, 3**18) * (1 + Fraction(1, 10**6)))


def test_an_optimum_of_zero_at_an_irrational_point_converges():
    result = certify.bound("x^4 - x^2 + 1/4", "0 <= x <= 1", "min")
    assert result.converged
    assert -Fraction(1, 10**6) < result.bound <= 0
    assert result.cells < 20


@pytest.mark.parametrize(
    "constraints",
    [
        "x >= 1, x <= 0",
        f"x + y >= 3, {SQUARE}",
        "x + y = 1, x + y = 2",
        "1 <= 0",
        "x = 1, x >= 2",
        f"x + y >= 2 + 1e-40, {SQUARE}",
    ],
)
@pytest.mark.parametrize("degree", [None, 2])
def test_an_empty_domain_is_proved_empty(constraints, degree):
    result = certify.bound("x^2", constraints, degree=degree)
    assert (result.empty, result.bound, result.point) == (True, None, None)
    assert result.certificate.claim.conclusion.slack == -1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["x - x^2", "--degree", 2], "x has no"),
        (["x", "--on", "x^2 <= 1", "--degree", 2], "on linear constraints"),
        (["sqrt(x)", "--on", "x <= -1"], "defined at no point"),
        (["x^3", "--on", SQUARE, "--degree", 2], "at least 3"),
        (["x", "--on", SQUARE, "--degree", 500], "too large"),
        (["x", "--on", SQUARE, "--degree", -1], "degree"),
        (["x", "--on", SQUARE, "--tol", "-1"], "tol"),
        (["x", "--on", SQUARE, "--time-limit", "nan"], "time limit"),
        (["x", "--on", SQUARE, "-o", "proof.pdf"], "must end in"),
        (["x", "--on", SQUARE, "-o", "missing/proof.json"], "does not exist"),
        (["--on", SQUARE], "either a polynomial or a problem file"),
    ],
)
def test_bad_input_gets_one_message(run, arguments, message):
    answer = run("bound", *arguments)
    assert (answer.status, answer.out, answer.err.count("\n")) == (2, "", 1)
    assert message in answer.err


@pytest.mark.parametrize(
    "polynomial",
    ["1/0", "9^99999999999", "(x+y+z)^100000", "(x+y+z+w)^900", "(" * 50_000 + "x" + ")" * 50_000],
    ids=lambda text: text[:20],
)
def test_explosive_input_is_refused_under_a_memory_cap(polynomial):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    command = [sys.executable, "-m", "certify", "bound", polynomial]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        command, preexec_fn=cap, env=environment, capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)


def test_a_leading_minus_is_no_option(run):
    assert run("bound", "-x^2", "--on", "-1<=x<=2", "--min", "--json").json["bound"] == "-4"


def test_out_of_time_there_is_still_a_proved_bound():
    result = certify.bound(HARD.polynomial, HARD.constraints, "min", time_limit=0)
    assert not result.converged
    assert result.bound < result.attained
    assert str(result.certificate.claim.conclusion.right) == str(result.bound)


def test_ctrl_c_yields_the_best_bound_so_far(monkeypatch):
    steps, step = [], Tree.step

    def interrupting(tree, cutoff):
        step(tree, cutoff)
        steps.append(tree)
        if len(steps) == 4:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Tree, "step", interrupting)
    result = certify.bound(HARD.polynomial, HARD.constraints, "min", time_limit=None)
    assert (len(steps), result.converged) == (4, False)
    assert result.bound < result.attained
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize(
    ("formula", "constraints"),
    [(MEDIUM.polynomial, MEDIUM.constraints), ("x/(1 + y) - sqrt(x)", "0 <= x <= 2, 0 < y <= 1")],
)
def test_securing_a_bound_leaves_the_search_as_it_was(monkeypatch, formula, constraints):
    secured, proofs = [], []
    monkeypatch.setattr(Clock, "secure", lambda _, result: secured.append(result))
    for seconds in (inf, 0):
        monkeypatch.setattr("certify.commands.bound._SLOW_SECONDS", seconds)
        result = certify.bound(formula, constraints, "min", tol=0.01, time_limit=None)
        proofs.append(result.certificate.to_json())
    assert proofs[0] == proofs[1]
    assert [early.bound <= result.attained for early in secured] == [True]


def test_a_problem_too_large_for_the_time_is_not_begun(monkeypatch):
    monkeypatch.setattr("certify.proving.search.optimum._SECONDS_PER_EXPONENT", 100)
    assert certify.bound("x", "0 <= x <= 1").bound is None


def test_the_objective_is_printed_as_typed_and_stored_in_the_first_version(run, tmp_path):
    printed = run("bound", *PAPER, "-o", tmp_path / "proof.json").out
    assert printed.startswith("Proved: a*(1 - p)*p <= 1/4 for")
    assert json.loads((tmp_path / "proof.json").read_text())["version"] == 1


def test_the_same_problem_gives_the_same_certificate():
    first, second = (certify.bound(MEDIUM.polynomial, MEDIUM.constraints, "min") for _ in "ab")
    assert first.certificate.to_json() == second.certificate.to_json()


def test_sympy_in_and_out():
    x, y = sympy.symbols("x y")
    result = certify.bound(x * y, [x >= 0, y >= 0, sympy.Eq(x + y, 0.1)])
    assert result.bound == Fraction(1, 400)
    conclusion, constraints = result.certificate.to_sympy()
    assert conclusion == (x * y <= sympy.Rational(1, 400))
    assert constraints == [x >= 0, y >= 0, sympy.Eq(x + y, sympy.Rational(1, 10))]


def test_outputs_are_written_and_verify(run, tmp_path):
    files = [tmp_path / "proof.json", tmp_path / "proof.tex"]
    assert run("bound", *PAPER, "--degree", 3, "-o", files[0], "-o", files[1]).status == 0
    assert [run("verify", file).status for file in files] == [0, 0]


@pytest.fixture
def problem_file(tmp_path):
    def write(document):
        path = tmp_path / "problem.json"
        path.write_text(document if isinstance(document, str) else json.dumps(document))
        return path

    return write


def test_a_problem_file_gives_its_sense_and_takes_more_constraints(run, problem_file):
    path = problem_file(
        {"name": "p", "Polynomial": "x^2 - x", "constraints": ["x <= 2"], "sense": "Minimize"}
    )
    assert run("bound", "--file", path, "--json").json["bound"] == "-1/4"
    assert run("bound", "--file", path, "--on", "x >= 3/2", "--json").json["bound"] == "3/4"
    assert "asks for the min" in run("bound", "--file", path, "--max").err
    assert "overwrite an input" in run("bound", "--file", path, "-o", path).err


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ('{"polynomial": "x"', "line 1"),
        ('{"polynomial": "x", "polynomial": "y"}', "repeated"),
        ({"polynomial": "x", "constraint": ["0 <= x <= 1"]}, "is it 'constraints'"),
        ({"polynomial": "x", "sense": "up"}, '"sense" must be'),
        ({"polynomial": "x", "constraints": ["x <= 1", "x >="]}, "constraint 2"),
        ([{"polynomial": "x"}, ["y"]], "problem 2"),
    ],
)
def test_a_bad_problem_file_is_named(run, problem_file, document, message):
    answer = run("bound", "--file", problem_file(document))
    assert answer.status == 2
    assert "problem.json" in answer.err
    assert message in answer.err


def test_an_irrational_minimum_with_no_box_is_found_in_the_deeper_of_several_wells():
    quartic = "a^4 + b^4 + c^4 + d^4 - 3d^3 - a*d^2 + 3b*c*d + 2a*b^2 + 2a^2*c"
    found = certify.bound(quartic, sense="min")
    assert found.converged
    assert float(found.bound) == pytest.approx(-21.73976, abs=1e-4)
