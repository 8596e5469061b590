"""z3's strategy for non-linear real arithmetic: an exact verdict, with no certificate."""

from typing import Any

import z3  # type: ignore[import-untyped]

from benchmarks.task import Task
from benchmarks.tools import Method, Verdict, Work

_VERDICTS: dict[str, Verdict] = {"unsat": "proved", "sat": "refuted", "unknown": "undecided"}


def methods(task: Task) -> dict[str, Method]:
    return {"QF_NRA": _seek_counterexample}


def _smtlib(node: Any) -> str:
    if node.is_Symbol:
        return str(node)
    if node.is_Rational:
        size = f"(/ {abs(node.p)}.0 {node.q}.0)"
        return f"(- {size})" if node < 0 else size
    operands = [node.base] * int(node.exp) if node.is_Pow else node.args
    return f"({'+' if node.is_Add else '*'} {' '.join(map(_smtlib, operands))})"


def _seek_counterexample(task: Task, cap: float) -> Work:
    script = "\n".join(
        [
            *(f"(declare-const {name} Real)" for name in task.variables),
            *(f"(assert (>= {_smtlib(g)} 0.0))" for g in task.nonnegatives),
            *(f"(assert (= {_smtlib(h)} 0.0))" for h in task.zeros),
            f"(assert (< {_smtlib(task.slack)} 0.0))",
        ]
    )
    solver = z3.SolverFor("QF_NRA")

    def work() -> Verdict:
        solver.from_string(script)
        return _VERDICTS[str(solver.check())]

    return work
