"""The tools that are compared, one module each, and how one is timed on a task.

A module's `methods(task)` lists the ways in which a competent user might call the tool. Each way
has the whole cap to itself and the quickest counts, as if the user had guessed right; certify has
one way, its default. Off the clock, a method writes the task as text in its tool's own syntax and
makes an empty solver. On the clock, the tool reads that text and decides.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from importlib import import_module
from importlib.util import find_spec
from statistics import median
from typing import Literal

from benchmarks.isolation import measure
from benchmarks.problems import Problem
from benchmarks.task import Task

Verdict = Literal["proved", "refuted", "undecided"]
Work = Callable[[], Verdict]
Method = Callable[[Task, float], Work]

PACKAGES = {
    "certify": "certify",
    "alkahest": "alkahest",
    "triples": "triples",
    "z3": "z3",
    "scip": "pyscipopt",
}
# A refutation comes first, so that no proof can hide one.
_PRECEDENCE = ("refuted", "proved", "stalled", "timeout", "failed", "undecided")
_SHORT_SECONDS, _REPEATS = 0.2, 5
_WARM_UP = Task(
    Problem(
        "warm-up",
        "u^2 + 2*v^2 + w^2 - u*v + v*w - u",
        ["0 <= u <= 1", "0 <= v <= 1", "0 <= w <= 1", "u + 2*v + w <= 2"],
    ),
    optimum=Fraction(-2),
)


@dataclass(frozen=True)
class Attempt:
    """`status` is a verdict, "timeout", "stalled" or "failed"; `detail` is the method or error."""

    status: str
    seconds: float
    detail: str

    @property
    def solved(self) -> bool:
        return self.status == "proved"

    def __str__(self) -> str:
        return f"{self.seconds:.4f}" if self.solved else self.status


def installed() -> list[str]:
    return [tool for tool, package in PACKAGES.items() if find_spec(package)]


def methods_of(tool: str, task: Task) -> dict[str, Method]:
    methods: dict[str, Method] = import_module(f"{__name__}.with_{tool}").methods(task)
    return methods


def attempt(tool: str, task: Task, cap: float) -> Attempt:
    """The tool's quickest proof, or else why it has none."""
    tried: list[Attempt] = []
    for name, method in methods_of(tool, task).items():
        worth_waiting = min([cap, *(2 * a.seconds for a in tried if a.solved)])
        tried.append(_median_run(name, method, task, worth_waiting))
    return min(tried, key=lambda a: (_PRECEDENCE.index(a.status), a.seconds))


def _median_run(name: str, method: Method, task: Task, cap: float) -> Attempt:
    first = run_once(name, method, task, cap)
    if not first.solved or first.seconds > _SHORT_SECONDS:
        return first
    # Each repeat is a new process, so that none finds the last one's work in a cache.
    repeats = [run_once(name, method, task, cap) for _ in range(_REPEATS - 1)]
    return replace(first, seconds=median(a.seconds if a.solved else cap for a in [first, *repeats]))


def run_once(name: str, method: Method, task: Task, cap: float) -> Attempt:
    def prepare() -> Work:
        method(_WARM_UP, 60)()
        return method(task, cap)

    run = measure(prepare, cap, str)
    if run.failure == "timeout" or run.seconds > cap:
        return Attempt("timeout", cap, name)
    if run.failure == "stalled":
        return Attempt("stalled", cap, name)
    return Attempt(run.value or "failed", run.seconds, run.failure or name)
