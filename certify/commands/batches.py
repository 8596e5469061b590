"""Problem files for `bound` and `prove`: one problem, or a JSON list that runs as a batch."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from math import ceil
from typing import Any, Generic, TypeVar

from certify.errors import InputError
from certify.proving.syntax.problems import Goal, ProblemFile, problem_of, read_documents
from certify.support.arguments import whole_number
from certify.support.clock import Allowance, Clock, Overdue
from certify.support.files import PathLike, as_path, holding_signals
from certify.support.parallel import cancelling
from certify.support.progress import status_line
from certify.support.results import Result
from certify.support.supervisor import unwind_when_ended

R = TypeVar("R", bound=Result)
Named = dict[str, ProblemFile]
_MAX_JOBS = 10_000
_SECURING_SHARE = 0.02  # of the time, since each time all the results so far are sent
_LONGEST_NAME = 80  # it becomes part of a file's name


@dataclass(frozen=True, repr=False)
class Batch(Result, Generic[R]):
    """By name, in the file's order. A problem that was refused is under `errors` instead."""

    results: dict[str, R]
    errors: dict[str, str]


def is_solver_file(file: PathLike) -> bool:
    return as_path(file, "file").suffix.lower() in (".lp", ".pip")


def problems_in(file: PathLike, goal: Goal) -> ProblemFile | Named:
    if is_solver_file(file):
        from certify.proving.syntax.solver_files import read_solver_file

        return read_solver_file(file)
    documents = read_documents(file)
    if not documents:
        raise InputError(f"{file}: the list of problems is empty")
    if len(documents) == 1:
        return problem_of(documents[0], str(file), goal)
    named: Named = {}
    taken: set[str] = set()  # in lower case, as some file systems see them
    for number, members in enumerate(documents, 1):
        problem = problem_of(members, f"{file}: problem {number}", goal)
        name = re.sub(r"[^\w.+-]+", "_", str(members.get("name") or number))[:_LONGEST_NAME]
        name = name.strip("._-") or str(number)
        while name.lower() in taken:
            name = f"{name}-{number}"
        taken.add(name.lower())
        named[name] = problem
    return named


def settled(
    read: Callable[[], ProblemFile | Named],
    settle: Callable[[Clock, ProblemFile], R],
    overdue: R,
    clock: Clock,
    jobs: int | None,
) -> R | Batch[R]:
    """`overdue` is for a problem that is not read in time. In a batch, each has its own clock."""
    try:
        with clock.reading():
            problems = read()
        if not isinstance(problems, dict):
            return settle(clock, problems)
    except Overdue:
        return overdue
    return _run_batch(settle, problems, overdue, clock, jobs)


def _run_batch(
    settle: Callable[[Clock, ProblemFile], R],
    problems: Named,
    overdue: R,
    clock: Clock,
    jobs: int | None,
) -> Batch[R]:
    """With no `jobs`, one at a time, unless `joblib.parallel_config` says otherwise."""
    count = None if jobs is None else min(whole_number("jobs", jobs, 1, _MAX_JOBS), len(problems))
    allowance = clock.for_batch(ceil(len(problems) / (count or 1)))
    outcomes: dict[str, R | str] = {}

    def so_far() -> Batch[R]:
        ordered = {name: outcomes.get(name, overdue) for name in problems}
        errors = {name: each for name, each in ordered.items() if isinstance(each, str)}
        return Batch({n: each for n, each in ordered.items() if not isinstance(each, str)}, errors)

    clock.secure(so_far())

    from joblib import Parallel, delayed

    parallel = Parallel(n_jobs=count, return_as="generator_unordered", batch_size=1)
    task = delayed(partial(_guarded, settle, overdue, allowance))
    if count not in (None, 1):
        unwind_when_ended()
    due = 0.0
    with (
        suppress(KeyboardInterrupt),
        cancelling(parallel(starmap(task, problems.items()))) as running,
        status_line() as report,
    ):
        try:
            for name, outcome, was_interrupted in running:
                with holding_signals():
                    outcomes[name] = allowance.received(outcome)
                if was_interrupted:
                    raise KeyboardInterrupt
                if len(outcomes) == len(problems) or clock.elapsed() >= due:
                    due = _secure(so_far, clock)
                report(f"{len(outcomes):,} of {len(problems):,} problems")
        except (KeyboardInterrupt, SystemExit):
            clock.secure(so_far())  # ending the workers may take longer than the command has
            raise
    return so_far()


def _secure(so_far: Callable[[], Result], clock: Clock) -> float:
    """Returns when to do so again."""
    start = clock.elapsed()
    clock.secure(so_far())
    return start + (clock.elapsed() - start) / _SECURING_SHARE


def _guarded(
    settle: Callable[[Clock, ProblemFile], R],
    overdue: R,
    allowance: Allowance,
    name: str,
    problem: ProblemFile,
) -> tuple[str, Any, bool]:
    clock = allowance.clock()
    try:
        outcome = allowance.sent_back(name, settle(clock, problem))
    except Overdue:
        outcome = overdue
    except InputError as error:
        outcome = str(error)
    return name, outcome, clock.was_interrupted


def paths_for(name: str, outputs: Sequence[str]) -> list[str]:
    """`proofs/{name}.json` with the name put in; or `proof.json` as `proof-NAME.json`."""
    paths = [as_path(output) for output in outputs]
    return [
        str(path.with_name(path.name.replace("{name}", name)))
        if "{name}" in path.name
        else str(path.with_stem(f"{path.stem}-{name}"))
        for path in paths
    ]
