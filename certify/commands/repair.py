"""`certify repair`: an exact certificate from a rounded or slightly wrong one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from time import monotonic
from typing import Any

from flint import fmpq

from certify.commands.loading import Submission, Submitted, checked_outputs, label_of, submission
from certify.commands.searching import searching
from certify.errors import InputError
from certify.kernel.claims import Operation, Rejected, Statement, Unreadable
from certify.proving.certificate import Certificate
from certify.proving.identities.mending.mend import mended
from certify.proving.identities.vacuity import VACUOUS, vacuity_of
from certify.proving.search.budget import Budget
from certify.proving.syntax.text import claim_text, statement_text
from certify.support import defaults
from certify.support.clock import Clock, Overdue
from certify.support.exact import to_fraction
from certify.support.files import PathLike, write_files
from certify.support.results import Result


@dataclass(frozen=True, repr=False)
class Repair(Result):
    """`claim` is proved, and is `original` loosened by `slack`. Both are None if repair failed."""

    claim: str | None
    slack: Fraction | None
    original: str
    notes: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()
    assumed: tuple[str, ...] = ()
    certificate: Certificate | None = field(default=None, repr=False)


def repair(
    file: Submitted,
    constraints: Any = (),
    *,
    output: PathLike | Iterable[PathLike] = (),
    name: str | None = None,
    line: int | None = None,
    over: str | Sequence[str] = (),
    time_limit: float | None = defaults.TIME_LIMIT,
) -> Repair:
    """Prove the file's claim, or the nearest one that can be proved, keeping its good terms.

    The file and the other arguments are as for `verify`.
    """
    clock, files = Clock.of(time_limit), checked_outputs(output, file)
    try:
        with clock.reading():
            submitted = submission(file, constraints, line, over, is_rounded=True)
        with searching(clock, 1) as budget:
            repaired = _repaired(submitted, budget)
    except Overdue:
        return overdue(file)
    except Rejected as fault:
        raise InputError(f"{label_of(file)}: {fault}") from None
    vacuity = repaired and vacuity_of(repaired[0])
    if repaired is None or vacuity == "undefined":
        return Repair(None, None, submitted.statement, (*submitted.notes,))
    certificate, slack = repaired
    contents = certificate.files(*files, name=name)
    clock.lift()
    write_files(contents)
    claim = claim_text(certificate.claim)
    notes = (VACUOUS,) * bool(vacuity) + (*submitted.notes,)
    assumed = tuple(map(statement_text, certificate.claim.assumed))
    return Repair(
        claim, to_fraction(slack), submitted.statement, notes, files, assumed, certificate
    )


def overdue(file: Submitted) -> Repair:
    return Repair(None, None, label_of(file), ("The time limit passed first.",))


def _repaired(submitted: Submission, budget: Budget) -> tuple[Certificate, fmpq] | None:
    if submitted.draft is None:
        raise Unreadable("format", "a result about a model class is recomputed, not repaired")
    start = monotonic()
    try:
        if isinstance(accepted := submitted.judge(), Certificate):
            return accepted, fmpq(0)
    except Unreadable:
        raise
    except Rejected:
        pass
    budget.reserve(monotonic() - start)  # the mended proof takes as long to check
    claim, proof = submitted.draft()
    bound = mended(claim, proof, budget)
    if bound is None:
        return None
    first, *further = (_loosened(statement, bound.slack) for statement in claim.conclusions)
    nearest = replace(claim, conclusion=first, further=tuple(further))
    try:
        return Certificate(nearest, bound.proof(bound.slack)), bound.slack
    except Unreadable:
        raise
    except Rejected:  # a step lost the term that made it strict, or broke a symmetry
        return None


def _loosened(statement: Statement, slack: fmpq) -> Statement:
    """Moves the side that is a number, if one is."""
    if not slack:
        return statement
    shift = slack if statement.relation in ("<=", "<") else -slack
    moved = int(statement.right.is_constant() or not statement.left.is_constant())
    shift = shift if moved else -shift
    sides = [statement.left, statement.right]
    sides[moved] += shift
    if statement.written is None:
        return Statement(sides[0], statement.relation, sides[1])
    written = list(statement.written)
    old = written[moved]
    written[moved] = old + shift if isinstance(old, fmpq) else Operation("+", (old, shift))
    return Statement(sides[0], statement.relation, sides[1], (written[0], written[1]))
