from fractions import Fraction

import pytest

import certify

TRIANGLE = "x >= 0, y >= 0, x + y <= 1"
HARD = "(x^7 + 1)^(1/7) + (x^9 + 2)^(1/9) + (x^11 + 3)^(1/11) + (x^13 + 4)^(1/13) >= 4x + 1e-4"
ORTHANT = "a >= 0, b >= 0, c >= 0"


@pytest.mark.parametrize(
    ("claim", "constraints"),
    [
        ("x*y <= 1/4", TRIANGLE),
        ("x*y < 0.2501", TRIANGLE),
        ("x^2 + y^2 >= 2xy", ""),
        ("abc <= 1/27", f"{ORTHANT}, a + b + c = 1"),
        ("a^3 + b^3 + c^3 >= 3abc", ORTHANT),
        ("(a + b)(b + c)(c + a) >= 8abc", ORTHANT),
        (
            "a^3 + b^3 + c^3 + 3abc >= a^2(b + c) + b^2(a + c) + c^2(a + b)",
            f"{ORTHANT}, a + b + c = 1",
        ),
        ("(a^2 + b^2)(c^2 + d^2) >= (ac + bd)^2", ""),
        ("(1 + x)^7 >= 1 + 7x", "x >= -1"),
        ("x^4y^2 + x^2y^4 + 1 >= 3x^2y^2", "-2 <= x <= 2, -2 <= y <= 2"),
        ("(x^2 - 2)^2 >= 0", "0 <= x <= 2"),
        ("1 <= 2", ""),
    ],
)
def test_classical_inequalities_are_proved(claim, constraints):
    assert certify.prove(claim, constraints).status == "proved"


@pytest.mark.parametrize(
    ("claim", "constraints", "fails"),
    [
        ("x*y <= 1/4 - 1e-40", TRIANGLE, lambda x, y: x * y > Fraction(1, 4) - Fraction(1, 10**40)),
        ("x*y < 1/4", TRIANGLE, lambda x, y: x == y == Fraction(1, 2)),
        ("x^3 <= 1e20*x^2 + 5", "", lambda x: x**3 > 10**20 * x**2 + 5),
        ("x^3 >= 0", "", lambda x: x < 0),
        (
            "x - x^3 <= 0.38490017945975050967276585366797163709840",
            "0 <= x <= 1",
            lambda x: x - x**3 > Fraction("0.38490017945975050967276585366797163709840"),
        ),
        ("2 <= 1", "", lambda: True),
    ],
)
def test_false_claims_get_exact_counterexamples(claim, constraints, fails):
    result = certify.prove(claim, constraints)
    assert (result.status, result.certificate) == ("refuted", None)
    assert fails(**result.point)


def test_a_strict_claim_is_certified_as_it_was_typed():
    conclusion = certify.prove("x*y < 1/3", TRIANGLE).certificate.claim.conclusion
    assert (conclusion.relation, str(conclusion.right)) == ("<", "1/3")


def test_a_vacuous_proof_says_so(run):
    answer = run("prove", "x < 2", "--on", "x >= 3, x <= 1")
    assert answer.status == 0
    assert "no point satisfies the constraints" in answer.out


@pytest.mark.parametrize(
    ("claim", "status", "verdict"),
    [("x^2 <= 4", 0, "proved"), ("x^2 <= 3", 1, "refuted"), (HARD, 3, "undecided")],
)
def test_exit_status_and_only_proofs_are_written(run, tmp_path, claim, status, verdict):
    answer = run(
        "prove",
        claim,
        "--on",
        "0 <= x <= 2",
        "-o",
        tmp_path / "p.json",
        "--json",
        "--time-limit",
        1 if claim == HARD else 60,
    )
    assert (answer.status, answer.json["status"]) == (status, verdict)
    assert (tmp_path / "p.json").exists() == (verdict == "proved")


@pytest.mark.parametrize("claim", ["x", "x = 1", "0 <= x = 1", None])
def test_only_inequalities_are_claims(claim):
    with pytest.raises(certify.InputError, match="claim"):
        certify.prove(claim, "0 <= x <= 1")


@pytest.mark.parametrize(
    ("claim", "constraints", "fails"),
    [
        ("x <= 10^30", "", lambda x: x > 10**30),
        ("1/x >= 0", "", lambda x: x < 0),
        ("sqrt(x^2) <= x", "", lambda x: x < 0),
        ("x^2 > 0", "", lambda x: x == 0),
        ("x >= 1", "x^2(x - 1) >= 0", lambda x: x == 0),
        ("x^2 >= x", "", lambda x: 0 < x < 1),
        ("x^2 + y^2 != 25", "x in Z, y in Z", lambda x, y: x * x + y * y == 25),
        (
            "a/b + b/c + c/a >= b/a + c/b + a/c",
            "a, b, c > 0",
            lambda a, b, c: a / b + b / c + c / a < b / a + c / b + a / c,
        ),
        (
            "(a^2 + b^2 + c^2)^2 >= 3.0001(a^3b + b^3c + c^3a) - 0.0001abc(a + b + c)",
            "",
            lambda a, b, c: (
                (a * a + b * b + c * c) ** 2 * 10_000
                < 30_001 * (a**3 * b + b**3 * c + c**3 * a) - a * b * c * (a + b + c)
            ),
        ),
    ],
)
def test_false_claims_beyond_polytopes_are_refuted(claim, constraints, fails):
    result = certify.prove(claim, constraints)
    assert (result.status, result.approximate) == ("refuted", False)
    assert fails(**result.point)


def test_a_product_on_a_wide_simplex_is_refuted():
    names = [f"x{i}" for i in range(1, 21)]
    result = certify.prove(
        "*".join(names) + " <= 0", [", ".join(names) + " >= 0", "+".join(names) + " = 1"]
    )
    assert min(result.point.values()) > 0
    assert sum(result.point.values()) == 1


def test_an_irrational_counterexample_is_marked(run):
    result = certify.prove("x <= 1.4", "x^2 = 2")
    assert (result.status, result.approximate) == ("refuted", True)
    assert float(result.point["x"]) == pytest.approx(2**0.5)
    assert "rounded" in run("prove", "x <= 1.4", "--on", "x^2 = 2").out


def test_a_strict_claim_is_refuted_at_an_irrational_zero():
    result = certify.prove("(x^2 - 2)^2 > 0", "0 <= x <= 2")
    assert (result.status, result.approximate) == ("refuted", True)
    assert float(result.point["x"]) == pytest.approx(2**0.5)


def test_a_near_miss_between_constants_is_refuted():
    assert certify.prove("sqrt(2) < 1.41421356").status == "refuted"
    assert certify.prove("sqrt(2) < 1.41421357").status == "proved"


def test_a_chain_names_the_link_that_fails(run):
    assert certify.prove("0 <= x^2 <= x", "0 <= x <= 2").fails == "x^2 <= x"
    assert "of x^2 <= x is" in run("prove", "0 <= x^2 <= x", "--on", "0 <= x <= 2").out


@pytest.mark.parametrize(
    ("claim", "constraints", "assumed"),
    [
        ("x + 1/x >= 2", "x > 0", []),
        ("x + 1/x >= 2", "x >= 0", ["x != 0"]),
        ("sqrt(x) <= (1 + x)/2", "", ["x >= 0"]),
        ("1/sqrt(1 + x^2) <= 1", "", []),
        ("1/sqrt(2) < 1", "", []),
        ("a/b + b/a >= 2", "a, b >= 0, ab = 4", []),
    ],
)
def test_only_what_is_not_proved_is_assumed(claim, constraints, assumed):
    result = certify.prove(claim, constraints)
    assert (result.status, result.to_dict()["assumed"]) == ("proved", assumed)
    assert all(condition in result.claim for condition in assumed)
    assert len(result.certificate.claim.assumed) == len(assumed)


@pytest.mark.parametrize(
    ("claim", "constraints"),
    [("sqrt(x) >= 5", "x < 0"), ("1/x > 5", "x = 0"), ("sqrt(-1 - x^2) < 0", "")],
)
def test_a_claim_that_is_defined_nowhere_is_not_proved(claim, constraints):
    result = certify.prove(claim, constraints, time_limit=2)
    assert (result.status, result.certificate) == ("undecided", None)
    assert "defined" in result.reason


def test_whole_numbers_and_cycles_are_options(run):
    assert run("prove", "n^2 >= n", "--integer", "n").status == 0
    assert run("prove", "n^2 >= n").status == 1
    assert run("prove", r"\sum_{cyc} a^3 b >= \sum_{cyc} a b^3", "--over", "a,b,c").status == 1


def test_a_false_constant_beside_a_whole_number_empties_the_domain():
    result = certify.prove("x >= -5", "x <= 1, 0 >= 1", integer="x")
    assert result.status == "proved"
    assert result.reason.startswith("no point satisfies")


def test_a_factor_with_no_zero_in_the_domain_is_passed_over():
    constraints = "1 <= x <= 6, 2 <= y <= 7, 2y - x < 8, 3y^3 <= 2187/8"
    result = certify.prove("(x - 3)^2*(y + 3) + 3 > 3", constraints)
    assert (result.status, result.point["x"]) == ("refuted", 3)


def test_a_square_of_a_constraint_is_refuted_at_an_irrational_point():
    product = "(x^2 - 2)*(x^2 - 3)"
    assert certify.prove(f"({product})^2 > 0", f"{product} = 0").status == "refuted"
