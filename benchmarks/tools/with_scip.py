"""SCIP: branch and bound in floating point, with no proof.

It is told the bound as a cut-off, so it stops as soon as nothing can beat that, and its heuristics
are off, since there is no solution for them to find. That is several times quicker than optimising.
"""

from collections import Counter
from collections.abc import Callable, Collection
from fractions import Fraction
from functools import partial
from math import inf
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from pyscipopt.scip import PY_SCIP_PARAMSETTING, Model

from benchmarks.problems import Problem
from benchmarks.task import Task
from benchmarks.tools import Method, Verdict, Work
from certify.kernel.claims import Statement
from certify.proving.search.points.region import FeasibleSet
from certify.proving.search.terms import Terms, degree_of, terms_of
from certify.proving.syntax.reader import Reader

_VERDICTS: dict[str, Verdict] = {"infeasible": "proved", "optimal": "refuted"}
Ranges = dict[str, tuple[float, float]]


def methods(task: Task) -> dict[str, Method]:
    bracketed: dict[str, Method] = {"brackets kept": partial(_cut_off, keep_brackets=True)}
    return {**(bracketed if "(" in task.problem.polynomial else {}), "cut-off": _cut_off}


def _formula(node: Any) -> str:
    if node.is_Symbol:
        return f"<{node}>"
    if node.is_Rational:
        return f"({float(node)!r})"
    if node.is_Pow:
        return f"{_formula(node.base)}^{node.exp}"
    return f"({(' + ' if node.is_Add else '*').join(map(_formula, node.args))})"


def _linear(task: Task, constraint: Statement) -> tuple[dict[str, float], float]:
    """The slopes, and the level that their sum must reach."""
    terms = {tuple(powers): float(value) for powers, value in constraint.slack.terms()}
    level = -terms.pop((0,) * len(task.variables), 0)
    return {task.variables[powers.index(1)]: value for powers, value in terms.items()}, level


def _domain(task: Task, inset: float) -> tuple[Ranges, list[str]]:
    """The variables' ranges, and the other constraints, each moved inward by `inset`."""
    ranges, rows = dict.fromkeys(task.variables, (-inf, inf)), []
    for constraint in task.constraints:
        slopes, level = _linear(task, constraint)
        left = " ".join(f"{slope:+}<{name}>" for name, slope in slopes.items())
        if constraint.relation == "=":
            rows.append(f"{left} == {level}")
        elif len(slopes) > 1:
            rows.append(f"{left} >= {level + inset * max(1, abs(level))}")
        else:
            [(name, slope)] = slopes.items()
            (low, high), end = ranges[name], level / slope
            ranges[name] = (max(low, end), high) if slope > 0 else (low, min(high, end))
    return ranges, rows


def _document(ranges: Ranges, rows: list[str], integers: Collection[str] = ()) -> str:
    """In SCIP's CIP format. It minimises `_level`, which a row must keep above the objective."""
    variables = (
        f"  [{'integer' if name in integers else 'continuous'}] <{name}>:"
        f" obj={int(name == '_level')}, original bounds=[{a:+},{b:+}]"
        for name, (a, b) in {**ranges, "_level": (-inf, inf)}.items()
    )
    heading = "STATISTICS\n  Problem name : task\nOBJECTIVE\n  Sense : minimize\nVARIABLES"
    return "\n".join([heading, *variables, "CONSTRAINTS", *rows, "END\n"])


def _write(task: Task, ranges: Ranges, rows: list[str]) -> Any:
    lines = [f"  [linear] <row{index}>: {row};" for index, row in enumerate(rows)]
    lines.append(f"  [nonlinear] <objective>: {_formula(task.objective)} - <_level> <= 0;")
    file = NamedTemporaryFile("w", suffix=".cip")  # noqa: SIM115
    file.write(_document(ranges, lines))
    file.flush()
    return file


def _model(tolerance: float) -> Any:
    model = Model()
    model.hideOutput()
    model.setParams({"lp/threads": 1, "numerics/feastol": tolerance})
    return model


def _cut_off(task: Task, cap: float, keep_brackets: bool = False) -> Work:
    file, floor = _write(task, *_domain(task, inset=0)), float(task.floor)
    model = _model(min(1e-6, max(1e-9, abs(float(task.margin)) / 100)))
    model.setHeuristics(PY_SCIP_PARAMSETTING.OFF)
    if keep_brackets:
        model.setParam("expr/pow/expandmaxexponent", 1)

    def work() -> Verdict:
        with file:
            model.readProblem(file.name)
        model.setObjlimit(floor)
        model.optimize()
        return _VERDICTS.get(model.getStatus(), "undecided")

    return work


def good_point(task: Task, seconds: float) -> list[Fraction] | None:
    """The best point that SCIP finds, sought a little inside so that it may be exactly feasible."""
    (ranges, rows), model = _domain(task, inset=1e-7), _model(1e-8)
    model.setParams({"limits/time": seconds, "limits/gap": 1e-7})
    with _write(task, ranges, rows) as file:
        model.readProblem(file.name)
    model.optimize()
    if not model.getNSols():
        return None
    values = {variable.name: model.getVal(variable) for variable in model.getVars()}
    return [Fraction(str(min(max(values[x], low), high))) for x, (low, high) in ranges.items()]


def plain_solve(problem: Problem, cap: float, folder: Path, gap: float) -> Callable[[], Any]:
    """With its defaults, heuristics included, and any polynomial constraints."""
    claim = Reader(
        [problem.polynomial], problem.constraints, variables=problem.variables
    ).objective()
    names, sign = claim.variables, 1 if problem.sense == "min" else -1
    region = FeasibleSet([c.fact for c in claim.constraints], len(names))

    def row(terms: Terms, relation: str, more: str = "") -> str:
        is_linear = degree_of(terms) <= 1
        products = (
            (c, [f"<{names[i]}>" + f"^{k}" * (k > 1) for i, k in Counter(m).items()])
            for m, c in terms.items()
            if m
        )
        left = " ".join(
            ("" if is_linear else "*").join([f"{float(c):+}", *own]) for c, own in products
        )
        kind = "linear" if is_linear else "nonlinear"
        return f"  [{kind}] <row>: {left} {more} {relation} {-float(terms.get((), 0))};"

    rows = [
        row(t, "==" if f.sign == "=" else ">=")
        for f, t in zip(region.rows, region.terms, strict=True)
    ]
    rows.append(row(terms_of(claim.conclusion.left * sign), "<=", "-<_level>"))
    ranges = dict(
        zip(names, zip(region.low.tolist(), region.high.tolist(), strict=True), strict=True)
    )
    numbered = [text.replace("<row>", f"<row{k}>") for k, text in enumerate(rows)]
    (file := folder / "problem.cip").write_text(_document(ranges, numbered, claim.integers))
    model = _model(1e-6)
    model.setParams(
        {"limits/gap": gap, "limits/absgap": gap, "limits/time": cap, "timing/clocktype": 1}
    )

    def work() -> dict[str, Any]:
        model.readProblem(str(file))
        model.optimize()
        ends = [sign * model.getDualbound(), sign * model.getPrimalbound()]
        return {"closed": model.getStatus() in ("optimal", "gaplimit"), "ends": ends}

    return work
