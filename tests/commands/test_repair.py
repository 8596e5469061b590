import json
from fractions import Fraction

import pytest

import certify

SQUARE = "0 <= x <= 1, 0 <= y <= 1"
MOTZKIN = "x^4y^2 + x^2y^4 - 3x^2y^2 + 1"

# Each with the least slack that makes its claim true, worked out by calculus.
NEAR_MISSES = {
    "already valid": ("1 - xy = (1 - x) + x(1 - y)", SQUARE, 0),
    "rounded weights": ("1/3 - x(1 - x) = 0.3333(1 - x)^3 + 0.3333x^3", SQUARE, 0),
    "a term missing": ("1 - xy = (1 - x)", SQUARE, 0),
    "a tiny negative term": ("1 - xy = 1.000001(1 - x) + x(1 - y) - 1e-6y", SQUARE, 0),
    "a rounded constraint": ("1/3 - x = (0.3333 - x)", "0 <= x <= 1/3", 0),
    "an equality left out": ("x - x^2 = x y", "x, y >= 0, x + y = 1", 0),
    "a claim rounded the wrong way": ("0.2499 - x(1 - x) = (x - 0.5)^2", SQUARE, "1/10000"),
    "a false claim": ("1/2 - xy = (1 - x) + x(1 - y)", SQUARE, "1/2"),
    "a denominator that changes sign": ("x - y = (x - y)^2/(x - y)", SQUARE, 1),
    "a rounded square, unbounded": ("x^2 - 2x/3 + 1/9 = (x - 0.33333)^2", None, 0),
    "a rounded Cholesky factor": (
        "2x^4 + 2x^3y - x^2y^2 + 5y^4 = (1.4142x^2 + 0.7071xy - 0.7071y^2)^2"
        " + (0.7071xy + 0.7071y^2)^2 + 3.9999(y^2)^2",
        None,
        0,
    ),
    "irrational weights on a disc": (
        "1.4143 - x - y = 0.7071(1 - x^2 - y^2) + 0.7071(x - 0.7071)^2 + 0.7071(y - 0.7071)^2",
        "x^2 + y^2 <= 1",
        0,
    ),
    "long weights on an unbounded curved domain": (
        "(1237(xy - 1)^3 + 4001x(xy - 1))/7919 = 0.1562(xy - 1)^3 + 0.5052x(xy - 1)",
        "xy >= 1, x >= 0",
        0,
    ),
    "a rounded quotient": (
        f"{MOTZKIN} = (0.99999x^2y^2(x^2 + y^2 - 2)^2 + x^2(y^2 - 1)^2 + y^2(x^2 - 1)^2)"
        "/(x^2 + y^2)",
        None,
        0,
    ),
}


@pytest.mark.parametrize(("text", "on", "slack"), NEAR_MISSES.values(), ids=NEAR_MISSES)
def test_near_misses(tmp_path, text, on, slack):
    (tmp_path / "near.txt").write_text(text)
    result = certify.repair(tmp_path / "near.txt", on, output=tmp_path / "exact.json")
    assert result.slack == Fraction(slack)
    assert (result.claim == result.original) == (slack == 0)
    verdict = certify.verify(tmp_path / "exact.json", on)
    assert (verdict.valid, verdict.claim) == (True, result.claim)


def test_good_terms_are_kept(tmp_path):
    (tmp_path / "near.txt").write_text("(7x - 3y)^2 + 1 - x = (7x - 3y)^2 - 0.001y")
    document = json.loads(certify.repair(tmp_path / "near.txt", SQUARE).certificate.to_json())
    assert {"square": {"x": "7", "y": "-3"}} in document["proof"]["factors"].values()


def rounded(value, key=None):
    if isinstance(value, list):
        return [rounded(item) for item in value]
    if key == "terms":
        return {monomial: f"{float(Fraction(c)):.6e}" for monomial, c in value.items()}
    return {k: rounded(v, k) for k, v in value.items()} if isinstance(value, dict) else value


def test_a_rounded_proof_with_several_steps(tmp_path):
    polynomial = "x^5/7 - x^3*y^2 + x*y/3 - x^2*y^3 + z/3 - z^3"
    found = certify.bound(polynomial, f"{SQUARE}, 0 <= z <= 1", tol=1e-3)
    document = json.loads(found.certificate.to_json())
    (tmp_path / "rounded.json").write_text(json.dumps(rounded(document)))
    result = certify.repair(tmp_path / "rounded.json")
    assert result.slack == 0
    assert result.certificate.claim == found.certificate.claim


def test_splits_are_kept_and_the_worse_case_sets_the_slack(tmp_path):
    def case(fact):
        return {"rule": "identity", "factors": {"f": {"fact": fact}}, "terms": {"f^2": "0.999"}}

    document = {
        "format": "certify-certificate",
        "version": 1,
        "variables": ["x"],
        "constraints": [
            {"left": {"x": s}, "relation": "<=", "right": {"1": "1"}} for s in ("1", "-1")
        ],
        "claim": {"left": {"x^2": "1", "x": "1/10"}, "relation": ">=", "right": {}},
        "proof": {
            "rule": "split",
            "form": {"x": "1"},
            "nonnegative": case({"x": "1"}),
            "nonpositive": case({"x": "-1"}),
        },
    }
    (tmp_path / "split.json").write_text(json.dumps(document))
    result = certify.repair(tmp_path / "split.json")
    assert (result.slack, result.certificate.cells > 1) == (Fraction(1, 400), True)


def test_the_command_states_the_slack(run, tmp_path):
    (tmp_path / "near.txt").write_text("0 <= x <= 1 ==> x(1 - x) <= 0.24\n0.24 - x(1 - x) = x^2")
    result = run("repair", tmp_path / "near.txt", "-o", tmp_path / "exact.json")
    assert result.status == 0
    assert result.out.startswith("proved: x*(1 - x) <= 1/4 for 0 <= x <= 1\nslack: 1/100, so")
    answer = run("repair", tmp_path / "near.txt", "-o", tmp_path / "exact.json", "--json").json
    assert answer["slack"] == "1/100"


def test_what_no_constant_mends_is_undecided(run, tmp_path):
    (tmp_path / "far.txt").write_text("x^3 = x^2")
    result = run("repair", tmp_path / "far.txt", "-o", tmp_path / "exact.json")
    assert (result.status, result.out.split(":")[0]) == (3, "not repaired")
    assert not (tmp_path / "exact.json").exists()


def test_bad_arguments(run, tmp_path):
    path = tmp_path / "near.tex"
    path.write_text("x^2 = x^2")
    assert run("repair", path).status == 2
    assert run("repair", path, "-o", path).status == 2
    assert run("repair", path, "-o", tmp_path / "a.json", "--time-limit", "-1").status == 2
