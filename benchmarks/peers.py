"""certify beside alkahest, triples, z3 and SCIP: python -m benchmarks.peers

The task is to prove the bound that lies 1e-4 * max(1, |optimum|) beyond the optimum. Times are CPU
seconds on one thread, without imports. Results are kept in a folder, and a rerun does only what is
missing there; after a change to certify, add `--redo certify`.

With `--problems` or `--close`, the task is to find the optimum and close the gap to 1e-4. With
`--inequalities`, it is to prove each claim of a list as it is stated.
"""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean

from benchmarks import inequalities
from benchmarks.charts import solved_against_time
from benchmarks.closing import SUITES, compare
from benchmarks.contest import Contest, Row, add_options, chosen_tools
from benchmarks.markdown import table
from benchmarks.nonlinear import INTEGER_FAMILIES
from benchmarks.problems import FAMILIES, Problem, family, standard
from certify.support.files import write_files

RIVALS = {
    "the better of alkahest and triples": ("alkahest", "triples"),
    "SCIP": ("scip",),
    "z3": ("z3",),
}
Groups = Mapping[str, Sequence[Row]]


def suites(choice: str, seed: int) -> dict[str, list[Problem]]:
    names = {"all": ["standard", *FAMILIES], "families": list(FAMILIES)}.get(choice, [choice])
    return {name: standard() if name == "standard" else list(family(name, seed)) for name in names}


def speed_ups(rows: Sequence[Row], rivals: Sequence[str]) -> list[float]:
    """The quickest rival's time over certify's, on each problem that both sides solve."""
    ratios = []
    for row in rows:
        times = [row[tool].seconds for tool in rivals if row[tool].solved]
        if times and row["certify"].solved:
            ratios.append(min(times) / row["certify"].seconds)
    return ratios


def _counts(groups: Groups, tools: Sequence[str]) -> str:
    return table(
        ["solved", "of", *tools],
        (
            [name, len(rows), *(sum(row[tool].solved for row in rows) for tool in tools)]
            for name, rows in groups.items()
        ),
    )


def _ratios(groups: Groups, tools: Sequence[str]) -> Iterator[str]:
    def cell(ratios: list[float]) -> str:
        return f"{geometric_mean(ratios):.3g} ({len(ratios)})" if ratios else "none"

    rivals = {name: group for name, group in RIVALS.items() if {"certify", *group} <= set(tools)}
    if rivals:
        yield (
            "How many times faster certify is: the geometric mean over the problems that both"
            " solve, with their number. Under 1, certify is slower."
        )
        yield table(
            ["against", *rivals],
            (
                [name, *(cell(speed_ups(rows, group)) for group in rivals.values())]
                for name, rows in groups.items()
            ),
        )


def warnings_about(rows: Mapping[str, Row]) -> Iterator[str]:
    for name, row in rows.items():
        provers = ", ".join(tool for tool, outcome in row.items() if outcome.solved)
        refuters = ", ".join(tool for tool, outcome in row.items() if outcome.status == "refuted")
        if refuters and provers:
            yield f"- {name}: THE TOOLS DISAGREE. Proved by {provers}; refuted by {refuters}."
        elif refuters:
            yield f"- {name}: refuted by {refuters}, so the value taken as its optimum is not."
        for tool, outcome in row.items():
            if outcome.status == "failed":
                yield f"- {name}: {tool} failed ({outcome.detail})."
            if outcome.status == "stalled":
                yield f"- {name}: {tool} ran out of wall time first; a rerun will try it again."


def report(rows: Mapping[str, Row], groups: Groups, tools: Sequence[str], cap: float) -> str:
    times = ([name, *row.values()] for name, row in rows.items())
    parts = [
        f"CPU seconds to prove each bound, with a cap of {cap:g} s.",
        table(["problem", *tools], times),
        _counts(groups, tools),
        *_ratios(groups, tools),
        "\n".join(warnings_about(rows)),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--suite", choices=["standard", "families", "all", *FAMILIES], default="all"
    )
    parser.add_argument("--only", default="", help="just the problems whose names hold this text")
    closing = parser.add_argument_group("to close the gap instead, beside SCIP's plain solve")
    closing.add_argument("--problems", nargs="+", type=Path, default=[], help="JSON lists")
    closing.add_argument(
        "--close",
        nargs="*",
        choices=[*SUITES, "integer", *INTEGER_FAMILIES],
        help="families (default: those with no whole numbers; `integer` is all the others)",
    )
    closing.add_argument(
        "--shuffle", type=int, metavar="SEED", help="the variables and constraints"
    )
    closing.add_argument("--verify", action="store_true", help="time `certify verify` on each too")
    parser.add_argument("--inequalities", type=Path, help="prove a JSON list, beside triples")
    add_options(parser, cap=20)
    options = parser.parse_args(arguments)
    if options.inequalities:
        tools = [tool for tool in chosen_tools(options) if tool in ("certify", "triples")]
        print(inequalities.compare(options, tools), end="")
        return
    if options.problems or options.close is not None:
        print(
            compare(options, [t for t in chosen_tools(options) if t in ("certify", "scip")]), end=""
        )
        return
    chosen = {
        suite: kept
        for suite, problems in suites(options.suite, options.seed).items()
        if (kept := [problem for problem in problems if options.only in problem.name])
    }
    if not chosen:
        parser.error(f"no problem's name holds {options.only!r}")
    tools = chosen_tools(options)
    contest = Contest(options.folder, options.cap, options.jobs, options.redo)
    rows = contest.rows(tools, contest.tasks([p for listed in chosen.values() for p in listed]))
    groups = {suite: [rows[p.name] for p in problems] for suite, problems in chosen.items()}
    plotted = list(groups)
    if len(seeded := [suite for suite in groups if suite in FAMILIES]) > 1:
        groups["all families"] = [row for suite in seeded for row in groups[suite]]
        plotted = [suite for suite in groups if suite not in seeded]
    text = report(rows, groups, tools, options.cap)
    print(text, end="")
    plot = solved_against_time({suite: groups[suite] for suite in plotted}, options.cap)
    stem = f"peers-{options.suite}"
    write_files({options.folder / f"{stem}.md": text, options.folder / f"{stem}.png": plot})


if __name__ == "__main__":
    main()
