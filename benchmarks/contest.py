"""Runs tools on tasks, keeping optima and results in a folder from which a later run resumes."""

import argparse
import sys
from collections.abc import Collection, Sequence
from dataclasses import asdict
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.optima import best_value
from benchmarks.problems import Problem
from benchmarks.store import Job, Record, Store
from benchmarks.task import Task, fingerprint
from benchmarks.tools import PACKAGES, Attempt, attempt, installed

_LEAST_FOR_OPTIMUM = 5

Row = dict[str, Attempt]
"""One task's attempts, by tool."""


def add_options(parser: argparse.ArgumentParser, cap: float) -> None:
    tools: dict[str, Any] = {"nargs": "+", "choices": list(PACKAGES), "metavar": "TOOL"}
    parser.add_argument("--seed", type=int, default=1, help="of the random families (default 1)")
    parser.add_argument("--cap", type=float, default=cap, help=f"CPU seconds (default {cap:g})")
    parser.add_argument("--tools", **tools, help=f"of {', '.join(PACKAGES)} (default: all)")
    parser.add_argument("--redo", **tools, default=[], help="ignore these tools' stored results")
    parser.add_argument("--jobs", type=int, default=1, help="runs at a time (default 1)")
    parser.add_argument(
        "-o", dest="folder", type=Path, default=Path("benchmark-results"), help="where results go"
    )


def chosen_tools(options: argparse.Namespace) -> list[str]:
    wanted = {*(options.tools or installed()), *options.redo}
    if absent := wanted - set(installed()):
        raise SystemExit(f"not installed: {', '.join(sorted(absent))}; add the `peers` extra")
    return [tool for tool in PACKAGES if tool in wanted]


class Contest:
    def __init__(self, folder: Path, cap: float, jobs: int = 1, redo: Collection[str] = ()) -> None:
        self._cap, self._jobs, self._redo = cap, jobs, redo
        self._optima = Store(folder / "optima.jsonl")
        self._results = Store(folder / "results.jsonl")

    def tasks(self, problems: Sequence[Problem]) -> list[Task]:
        keys = [fingerprint(problem, self._cap) for problem in problems]
        jobs: dict[str, Job] = {
            key: partial(_optimum, problem, max(self._cap / 2, _LEAST_FOR_OPTIMUM))
            for key, problem in zip(keys, problems, strict=True)
            if problem.optimum is None and key not in self._optima.records
        }
        for record in self._optima.run(jobs, self._jobs):
            _note(f"{record['problem']}: the best value found is {record['value']}")
        return [
            Task(
                p, Fraction(self._optima.records[key]["value"]) if p.optimum is None else p.optimum
            )
            for key, p in zip(keys, problems, strict=True)
        ]

    def attempts(self, entries: Sequence[tuple[str, Task]]) -> list[Attempt]:
        """The outcome for each tool and task, from the store where it has one."""
        keys = [fingerprint(task.problem, task.floor, self._cap, tool) for tool, task in entries]
        jobs: dict[str, Job] = {
            key: partial(_attempt, tool, task, self._cap)
            for key, (tool, task) in zip(keys, entries, strict=True)
            if tool in self._redo or not self._is_settled(key)
        }
        for done, record in enumerate(self._results.run(jobs, self._jobs), 1):
            outcome = "{status} in {seconds:.3g} s ({detail})".format(**record["attempt"])
            _note(f"{done}/{len(jobs)} {record['tool']}, {record['problem']}: {outcome}")
        return [Attempt(**self._results.records[key]["attempt"]) for key in keys]

    def _is_settled(self, key: str) -> bool:
        record = self._results.records.get(key)
        return record is not None and record["attempt"]["status"] != "stalled"

    def rows(self, tools: Sequence[str], tasks: Sequence[Task]) -> dict[str, Row]:
        """Every tool on every task, by the problem's name."""
        entries = [(tool, task) for tool in tools for task in tasks]
        rows: dict[str, Row] = {task.problem.name: {} for task in tasks}
        for (tool, task), outcome in zip(entries, self.attempts(entries), strict=True):
            rows[task.problem.name][tool] = outcome
        return rows


def _note(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)


def _optimum(problem: Problem, seconds: float) -> Record:
    return {"problem": problem.name, "value": str(best_value(problem, seconds))}


def _attempt(tool: str, task: Task, cap: float) -> Record:
    return {
        "problem": task.problem.name,
        "tool": tool,
        "claimed": str(task.sign * task.floor),
        "cap": cap,
        "attempt": asdict(attempt(tool, task, cap)),
    }
