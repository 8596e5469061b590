"""Problem files for `bound` and `prove`: one problem, or a JSON list that runs as a batch."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from certify.errors import InputError
from certify.proving.syntax.problems import Goal, ProblemFile, problem_of, read_documents
from certify.support.arguments import whole_number
from certify.support.clock import Clock, Overdue
from certify.support.files import PathLike, as_path
from certify.support.progress import status_line
from certify.support.results import Result

R = TypeVar("R", bound=Result)
Named = dict[str, ProblemFile]
_MAX_JOBS = 10_000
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
    clock.lift()
    return _run_batch(partial(_guarded, settle, overdue, clock.limit), problems, jobs)


def _run_batch(
    settle: Callable[[ProblemFile], Any], problems: Named, jobs: int | None
) -> Batch[Any]:
    """With no `jobs`, one at a time, unless `joblib.parallel_config` says otherwise."""
    from joblib import Parallel, delayed

    count = None if jobs is None else whole_number("jobs", jobs, 1, _MAX_JOBS)
    parallel = Parallel(n_jobs=count, return_as="generator", batch_size=1)
    batch = Batch[Any]({}, {})
    with status_line() as report:
        outcomes = parallel(map(delayed(settle), problems.values()))
        for done, (outcome, name) in enumerate(zip(outcomes, problems, strict=True), 1):
            (batch.errors if isinstance(outcome, str) else batch.results)[name] = outcome
            report(f"{done:,} of {len(problems):,} problems")
    return batch


def _guarded(
    settle: Callable[[Clock, ProblemFile], R], overdue: R, limit: float, problem: ProblemFile
) -> R | str:
    try:
        return settle(Clock(limit), problem)
    except Overdue:
        return overdue
    except InputError as error:
        return str(error)


def paths_for(name: str, outputs: Sequence[str]) -> list[str]:
    """`proofs/{name}.json` with the name put in; or `proof.json` as `proof-NAME.json`."""
    paths = [as_path(output) for output in outputs]
    return [
        str(path.with_name(path.name.replace("{name}", name)))
        if "{name}" in path.name
        else str(path.with_stem(f"{path.stem}-{name}"))
        for path in paths
    ]
