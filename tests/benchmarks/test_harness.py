import json
import os
from dataclasses import replace
from fractions import Fraction

import pytest

from benchmarks import convergence, growth, peers
from benchmarks.contest import Contest
from benchmarks.isolation import MEMORY_CAP, measure
from benchmarks.optima import best_value
from benchmarks.problems import Problem
from benchmarks.task import Task
from benchmarks.tools import PACKAGES, Attempt, methods_of, run_once

# Both optima are found by hand: at (1, 0), and at (1/2, 1/2).
ON_A_BOX = Problem(
    "box", "(x - 2)*y - 0.5*x", ["0 <= x <= 1", "-1 <= y <= 0"], "min", Fraction(-1, 2)
)
ON_A_LINE = Problem(
    "line", "-(x^2 + y^2)", ["x >= 0", "y >= 0", "x + y = 1"], "max", Fraction(-1, 2)
)
BOWL = Problem("bowl", "(x - 1)^2 + y^2 + 3", ["0 <= x <= 2", "-1 <= y <= 1"], "min", Fraction(3))


@pytest.fixture(params=PACKAGES)
def tool(request):
    pytest.importorskip(PACKAGES[request.param])
    return request.param


def statuses(tool, problem, margin, cap):
    task = Task(problem, problem.optimum, margin)
    return {run_once(*method, task, cap).status for method in methods_of(tool, task).items()}


@pytest.mark.parametrize("problem", [ON_A_BOX, ON_A_LINE], ids=lambda problem: problem.name)
def test_each_tool_proves_a_true_claim(tool, problem):
    assert "proved" in statuses(tool, problem, Fraction(1, 4), cap=10)


@pytest.mark.parametrize("problem", [ON_A_BOX, ON_A_LINE], ids=lambda problem: problem.name)
def test_no_tool_proves_a_claim_that_is_slightly_false(tool, problem):
    found = statuses(tool, problem, Fraction(-1, 10_000), cap=1)
    assert not found & {"proved", "failed"}
    assert found == {"refuted"} or tool in ("alkahest", "triples")


def test_methods_that_drop_the_constraints_prove_no_false_claim(tool):
    true, false = (Task(BOWL, BOWL.optimum, Fraction(sign, 10_000)) for sign in (1, -1))
    method = next(iter(methods_of(tool, true).items()))
    assert run_once(*method, true, 10).solved
    assert run_once(*method, false, 1).status not in ("proved", "failed")


def test_the_claim_lies_beyond_the_optimum():
    assert Task(BOWL, Fraction(3)).claim.endswith(">= 29997/10000")
    assert Task(ON_A_LINE, Fraction(-1, 2)).claim.endswith("<= -4999/10000")


def test_a_run_is_ended_by_its_limits_and_its_faults_are_named():
    assert measure(lambda: lambda: sum(range(10**12)), 0.05).failure == "timeout"
    assert measure(lambda: lambda: len(bytes(2 * MEMORY_CAP)), 5).failure.startswith("MemoryError")
    assert measure(lambda: lambda: os._exit(3), 5).failure == "ended by exit status 3"
    assert measure(lambda: lambda: 6, 5, str).value == "6"


def test_an_unpublished_optimum_is_found():
    assert best_value(replace(ON_A_LINE, optimum=None), 5) == Fraction(-1, 2)


def test_scip_finds_a_feasible_point_near_the_optimum():
    scip = pytest.importorskip("benchmarks.tools.with_scip")
    problem = Problem("corner", "x*y", ["0 <= x <= 1", "0 <= y <= 1", "3*x + 3*y <= 2"], "max")
    x, y = scip.good_point(Task(problem, Fraction(0)), 10)
    assert Fraction(1, 9) - Fraction(1, 10**6) < x * y
    assert 3 * x + 3 * y <= 2


def test_a_rerun_does_only_what_is_missing_or_asked_for(tmp_path):
    def tools_run(*more):
        peers.main(["--only", "rigidbody", "--tools", "certify", "-o", str(tmp_path), *more])
        lines = (tmp_path / "results.jsonl").read_text().splitlines()
        return [json.loads(line)["tool"] for line in lines]

    assert tools_run() == tools_run() == ["certify"]
    assert tools_run("--redo", "certify", "--jobs", "2") == ["certify"] * 2
    assert "| standard | 1 | 1 |" in (tmp_path / "peers-all.md").read_text()
    assert (tmp_path / "peers-all.png").read_bytes().startswith(b"\x89PNG")


def test_ratios_take_the_better_rival_where_both_sides_solve():
    def row(*times):
        attempts = (Attempt("proved", t, "") if t else Attempt("timeout", 20, "") for t in times)
        return dict(zip(("certify", "alkahest", "triples"), attempts, strict=True))

    rows = [row(1, 2, 5), row(2, None, 16), row(None, 1, 1), row(1, None, None)]
    assert peers.speed_ups(rows, ("alkahest", "triples")) == [2, 8]


def test_a_wrong_optimum_is_reported(tmp_path):
    rows = Contest(tmp_path, cap=10).rows(["certify"], [Task(BOWL, Fraction(4))])
    assert "bowl: refuted by certify" in next(peers.warnings_about(rows))
    rows["bowl"]["z3"] = Attempt("proved", 1, "")
    assert "DISAGREE" in next(peers.warnings_about(rows))


def test_a_tool_leaves_a_series_at_its_second_miss(tmp_path):
    series = {
        "bowl": {n: Task(BOWL, Fraction(optimum)) for n, optimum in enumerate((4, 3, 5, 6, 2))}
    }
    curve = growth.climb(Contest(tmp_path, cap=10), ["certify"], series)["bowl"]["certify"]
    assert [outcome.solved for _, outcome in curve] == [False, True, False, False]


@pytest.mark.parametrize(("optimum", "status"), [(3, 0), (4, 1)])
def test_convergence_checks_the_bracket(monkeypatch, capsys, optimum, status):
    monkeypatch.setattr(convergence, "standard", lambda: [replace(BOWL, optimum=Fraction(optimum))])
    assert convergence.main([]) == status
    assert "1 of 1 converge" in capsys.readouterr().out


def test_simple_rationals_are_told_from_rounded_irrationals():
    assert convergence.is_simple(Fraction("-1.439333333333"))
    assert convergence.is_simple(Fraction("-36.71269068"))
    assert not convergence.is_simple(Fraction("1.414213562373"))
