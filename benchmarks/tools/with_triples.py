"""triples: exact sums of squares. It raises the degree by itself.

Its answer is taken on trust if it is free of floats: its own check, `is_equal`, is slow.
"""

from functools import partial
from importlib import import_module

import sympy
import triples  # type: ignore[import-untyped]
from sympy.core.cache import clear_cache

from benchmarks.task import Task
from benchmarks.tools import Method, Verdict, Work

for module in ("clarabel", "scipy.optimize", "scipy.stats"):
    import_module(module)  # otherwise imported in mid-search, on the clock


def methods(task: Task) -> dict[str, Method]:
    free: dict[str, Method] = {"no constraints": partial(_search, constrained=False)}
    return {**(free if task.seems_true_everywhere() else {}), "default": _search}


def _search(task: Task, cap: float, constrained: bool = True) -> Work:
    terms = list(map(str, sympy.Add.make_args(task.slack)))  # a long sum overflows its parser
    facts = [list(map(str, kind)) for kind in (task.nonnegatives, task.zeros) if constrained]
    clear_cache()  # SymPy would otherwise remember the expressions that it has just printed

    def work() -> Verdict:
        # Given a plain expression, triples clears its denominators, which ruins the scaling.
        symbols = sympy.symbols(task.variables)
        constraints = [[sympy.Poly(text, *symbols) for text in kind] for kind in facts]
        slack = sympy.Poly(sympy.Add(*map(sympy.sympify, terms)), *symbols)
        found = triples.sum_of_squares(slack, *constraints)
        return "proved" if found is not None and found.is_Exact else "undecided"

    return work
