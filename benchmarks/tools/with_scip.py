"""SCIP: branch and bound in floating point, with no proof.

It is told the bound as a cut-off, so it stops as soon as nothing can beat that, and its heuristics
are off, since there is no solution for them to find. That is several times quicker than optimising.
"""

from fractions import Fraction
from functools import partial
from math import inf
from tempfile import NamedTemporaryFile
from typing import Any

from pyscipopt.scip import PY_SCIP_PARAMSETTING, Model

from benchmarks.task import Task
from benchmarks.tools import Method, Verdict, Work
from certify.kernel.claims import Statement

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


def _write(task: Task, ranges: Ranges, rows: list[str]) -> Any:
    """A temporary file in SCIP's CIP format, which minimises a level above the objective."""
    lines = [
        "STATISTICS\n  Problem name : task\nOBJECTIVE\n  Sense : minimize\nVARIABLES",
        *(
            f"  [continuous] <{name}>: obj={int(name == '_level')}, original bounds=[{a:+},{b:+}]"
            for name, (a, b) in {**ranges, "_level": (-inf, inf)}.items()
        ),
        "CONSTRAINTS",
        *(f"  [linear] <row{index}>: {row};" for index, row in enumerate(rows)),
        f"  [nonlinear] <objective>: {_formula(task.objective)} - <_level> <= 0;",
        "END\n",
    ]
    file = NamedTemporaryFile("w", suffix=".cip")  # noqa: SIM115
    file.write("\n".join(lines))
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
