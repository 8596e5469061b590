"""alkahest: exact Handelman certificates and sums of squares, which it checks before returning.

Its interval method, `verified_sign`, is left out: it gives no certificate.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import alkahest

from benchmarks.task import Task
from benchmarks.tools import Method, Verdict, Work

_HIGHEST_LEVEL = 8
_NO_CERTIFICATE, _NEGATIVE_SOMEWHERE = "E-SOS-002", "E-SOS-003"


def methods(task: Task) -> dict[str, Method]:
    squares: dict[str, Method] = {"squares": _squares} if task.seems_true_everywhere() else {}
    return {**squares, "Handelman": _handelman}


def _text(expression: Any) -> str:
    return str(expression).replace("**", "^")


def _reader(task: Task) -> tuple[Callable[[str], Any], list[Any]]:
    pool = alkahest.ExprPool()
    symbols = {name: pool.symbol(name) for name in task.variables}
    return lambda text: alkahest.parse(text, pool, symbols), list(symbols.values())


def _first_verdict(searches: Iterable[Callable[[], Any]]) -> Verdict:
    for search in searches:
        try:
            search()
        except alkahest.SosError as error:
            if error.code == _NEGATIVE_SOMEWHERE:
                return "refuted"
            if error.code != _NO_CERTIFICATE:
                raise
        else:
            return "proved"
    return "undecided"


def _handelman(task: Task, cap: float) -> Work:
    """Every level in turn, from the lowest that could do."""
    (read, symbols), slack = _reader(task), _text(task.slack)
    facts = [_text(g) for g in [*task.nonnegatives, *task.zeros, *(-h for h in task.zeros)]]
    levels = range(max(1, task.expanded.total_degree()), _HIGHEST_LEVEL + 1)

    def work() -> Verdict:
        search = partial(
            alkahest.prove_nonneg, read(slack), symbols, constraints=list(map(read, facts))
        )
        return _first_verdict(partial(search, level=level) for level in levels)

    return work


def _squares(task: Task, cap: float) -> Work:
    (read, symbols), slack = _reader(task), _text(task.slack)

    def work() -> Verdict:
        verdict = _first_verdict([partial(alkahest.sos_decompose, read(slack), symbols)])
        return "undecided" if verdict == "refuted" else verdict  # the point may lie outside

    return work
