"""certify's `bound` beside SCIP's plain solve: each must find the optimum and close the gap.

The gap is 1e-4 * max(1, |value|). Times are CPU seconds on one thread, from the problem as text;
certify's include the exact check. Every bracket of certify's is compared with the listed optimum,
or else with SCIP's.
"""

import json
import random
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import inf
from pathlib import Path
from statistics import geometric_mean, median
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.isolation import import_all_of, measure
from benchmarks.markdown import table
from benchmarks.nonlinear import GLOBAL_FAMILIES, INTEGER_FAMILIES, global_family
from benchmarks.problems import FAMILIES, Problem, family
from benchmarks.store import Job, Record, Store
from benchmarks.task import fingerprint
from certify.commands.bound import bound
from certify.commands.verify import verify
from certify.proving.syntax.reader import Reader
from certify.support.files import write_files

GAP = 1e-4
SUITES = [*GLOBAL_FAMILIES, "sparse"]
_SHIFT = 0.01  # seconds, so that the easiest problems do not decide the mean
_MEGABYTES = 2048
_LISTED_ERROR = 2e-6  # published optima have about seven digits, and allow a solver's tolerance
_SHORT_SECONDS, _REPEATS = 0.05, 3
_WARM_UP = Problem("warm-up", "u*v^3 + u - w^2", ["u^2 + v^2 = 1", "u*w <= 1/3", "0 <= w <= 1"])
Groups = Mapping[str, Sequence[Problem]]


def listed_in(path: Path) -> list[Problem]:
    return [
        Problem(
            p["name"],
            p["polynomial"],
            p["constraints"],
            p["sense"],
            Fraction(p["optimum"]),
            p["variables"],
        )
        for p in json.loads(path.read_text())
    ]


def shuffled(problem: Problem, seed: int) -> Problem:
    rng = random.Random(f"{problem.name} {seed}")
    names = problem.variables or Reader([problem.polynomial], problem.constraints).ring.names()
    constraints = rng.sample(problem.constraints, len(problem.constraints))
    return replace(problem, constraints=constraints, variables=rng.sample(names, len(names)))


def _by_certify(problem: Problem, cap: float, folder: Path) -> Callable[[], Any]:
    keys = ("polynomial", "constraints", "sense", "variables")
    (file := folder / "problem.json").write_text(json.dumps({k: getattr(problem, k) for k in keys}))
    return partial(bound, file=file, tol=GAP, time_limit=cap)


def _summary(folder: Path, verifies: bool, found: Any) -> Record:
    if isinstance(found, dict):
        return found
    ends = [None if x is None else float(x) for x in (found.bound, found.attained)]
    summary = {"closed": found.converged, "ends": ends, "terms": found.terms}
    if verifies and found.certificate:
        found.certificate.save(path := folder / "proof.json")
        checked = measure(lambda: lambda: verify(path).valid, 60, bool)
        summary["verify"] = checked.seconds if checked.value else None
    return summary


def _attempt(tool: str, problem: Problem, cap: float, verifies: bool) -> Record:
    if tool == "scip":
        from benchmarks.tools.with_scip import plain_solve

    start = partial(plain_solve, gap=GAP) if tool == "scip" else _by_certify

    def once(is_first: bool) -> Record:
        with TemporaryDirectory() as name:

            def prepare() -> Callable[[], Any]:
                start(_WARM_UP, 60, Path(name))()
                return start(problem, cap, Path(name))

            run = measure(
                prepare, 1.5 * cap + 1, partial(_summary, Path(name), verifies and is_first)
            )
        record = {"closed": False, "failure": run.failure, **(run.value or {})}
        record["closed"] &= run.seconds <= cap and run.megabytes <= _MEGABYTES
        return {**record, "seconds": run.seconds, "megabytes": run.megabytes}

    first = once(True)
    if first["closed"] and first["seconds"] < _SHORT_SECONDS:
        repeats = [once(False)["seconds"] for _ in range(_REPEATS - 1)]
        first["seconds"] = median([first["seconds"], *repeats])
    return {"problem": problem.name, "tool": tool, **first}


def _faults(problem: Problem, row: Mapping[str, Record]) -> Iterator[str]:
    for tool, record in row.items():
        if record["failure"] not in (None, "timeout"):
            yield f"- {problem.name}: {tool} failed ({record['failure']})."
    peer, ends = row.get("scip", {}), row.get("certify", {}).get("ends", [None, None])
    optimum, error = problem.optimum, _LISTED_ERROR
    if optimum is None and peer.get("closed"):
        optimum, error = peer["ends"][1], 2 * GAP
    sign = 1 if problem.sense == "min" else -1
    for end, side in zip(ends, (sign, -sign), strict=True) if optimum is not None else ():
        if end is not None and (end - float(optimum)) * side > error * max(1, abs(optimum)):
            yield f"- {problem.name}: THE BRACKET {ends} MISSES {float(optimum)}."


def _report(
    groups: Groups, rows: Mapping[str, Mapping[str, Record]], tools: Sequence[str], cap: float
) -> str:
    def ratio(problems: Sequence[Problem]) -> str:
        both = [
            r
            for p in problems
            if len(r := rows[p.name]) > 1 and all(x["closed"] for x in r.values())
        ]
        ratios = [
            (r["scip"]["seconds"] + _SHIFT) / (r["certify"]["seconds"] + _SHIFT) for r in both
        ]
        return f"{geometric_mean(ratios):.3g} ({len(ratios)})" if ratios else "none"

    def cell(record: Record) -> str:
        return f"{record['seconds']:.3f}" if record["closed"] else "open"

    ours = [row["certify"] for row in rows.values() if row.get("certify", {}).get("closed")]
    checks = [r["verify"] for row in rows.values() for r in row.values() if "verify" in r]
    everything = [problem for problems in groups.values() for problem in problems]
    counts = (
        [
            name,
            len(problems),
            *(sum(rows[p.name][t]["closed"] for p in problems) for t in tools),
            ratio(problems),
        ]
        for name, problems in {**groups, "all": everything}.items()
    )
    parts = [
        f"CPU seconds to close a gap of {GAP:g}, within {cap:g} s and {_MEGABYTES} MB.",
        table(
            ["problem", *tools], ([name, *map(cell, row.values())] for name, row in rows.items())
        ),
        table(["closed", "of", *tools, "SCIP's time over certify's, shifted by 10 ms"], counts),
        f"certify used at most {max(r['megabytes'] for r in ours):.0f} MB." if ours else "",
        f"The slowest of {len(checks)} `certify verify` took {max(c or inf for c in checks):.2f} s."
        if checks
        else "",
        "\n".join(fault for p in everything for fault in _faults(p, rows[p.name])),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def compare(options: Namespace, tools: Sequence[str]) -> str:
    import_all_of("certify.proving.search")
    groups = {path.stem: listed_in(path) for path in options.problems}
    chosen = SUITES if options.close == [] else options.close or ()
    for name in (n for each in chosen for n in (INTEGER_FAMILIES if each == "integer" else [each])):
        groups[name] = list((family if name in FAMILIES else global_family)(name, options.seed))
    mix = (lambda p: p) if options.shuffle is None else partial(shuffled, seed=options.shuffle)
    groups = {name: [mix(p) for p in own if options.only in p.name] for name, own in groups.items()}
    store, cap = Store(options.folder / "closing.jsonl"), options.cap
    problems = [problem for own in groups.values() for problem in own]
    keys = {(p.name, t): fingerprint(p, p.variables, cap, t) for p in problems for t in tools}
    jobs: dict[str, Job] = {
        key: partial(_attempt, tool, problem, cap, options.verify)
        for problem in problems
        for tool in tools
        if (key := keys[problem.name, tool]) not in store.records or tool in options.redo
    }
    for done, record in enumerate(store.run(jobs, options.jobs), 1):
        state = f"{'closed' if record['closed'] else 'open'} in {record['seconds']:.3g} s"
        print(f"{done}/{len(jobs)} {record['tool']}, {record['problem']}: {state}", file=sys.stderr)
    rows = {p.name: {tool: store.records[keys[p.name, tool]] for tool in tools} for p in problems}
    text = _report(groups, rows, tools, cap)
    write_files({options.folder / "peers-closing.md": text})
    return text
