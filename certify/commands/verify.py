"""`certify verify`: does this file prove its claim?"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from certify.commands.loading import (
    Accepted,
    Submission,
    Submitted,
    checked_outputs,
    label_of,
    submission,
)
from certify.errors import InputError
from certify.kernel.claims import Rejected, Unreadable
from certify.proving.certificate import Certificate
from certify.proving.identities.reasons import reason_text
from certify.proving.identities.vacuity import VACUOUS, vacuity_of
from certify.proving.syntax.text import claim_text, statement_text
from certify.support.clock import without_collecting
from certify.support.files import PathLike
from certify.support.results import Result

_UNDEFINED = "the claim: it is defined at no point that satisfies the constraints"


@dataclass(frozen=True, repr=False)
class Verdict(Result):
    """`claim` is the whole claim as parsed, and `notes` say how the file was read.

    `assumed` repeats those of its hypotheses that only say where its formulas are defined.
    `vacuous` is true if the proof is valid and the constraints were found contradictory.
    """

    valid: bool
    claim: str | None
    reason: str | None = None
    notes: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()
    assumed: tuple[str, ...] = ()
    vacuous: bool = False
    certificate: Accepted | None = field(default=None, repr=False)


@without_collecting()
def verify(
    file: Submitted,
    constraints: Any = (),
    *,
    line: int | None = None,
    over: str | Sequence[str] = (),
    output: PathLike | Iterable[PathLike] = (),
    name: str | None = None,
) -> Verdict:
    """Check our JSON, or an identity `LEFT = RIGHT` in text or LaTeX, which claims `LEFT >= 0`.

    A `GramCertificate` may stand in place of the file.

    If `constraints` are given, the verdict is about them and not about the file's own. `line`
    chooses among a file's equations, and `over` names the variables that cyclic sums run over.
    A valid proof is saved to each `output`; in Coq and Lean, as the theorem `name`.
    """
    files = checked_outputs(output, file)
    submitted = None
    try:
        submitted = submission(file, constraints, line, over)
        accepted = submitted.judge()
        vacuity = vacuity_of(accepted) if isinstance(accepted, Certificate) else None
    except Unreadable as fault:
        raise InputError(f"{label_of(file)}: {fault}") from None
    except Rejected as rejection:
        return _verdict(submitted, reason_text(rejection))
    if isinstance(accepted, Certificate) and accepted.claim is not submitted.claim:
        submitted = replace(submitted, statement=claim_text(accepted.claim), claim=accepted.claim)
    if vacuity == "undefined":
        return _verdict(submitted, _UNDEFINED)
    if files:
        accepted.save(*files, name=name)
    verdict = _verdict(submitted, None)
    notes = (VACUOUS, *verdict.notes) if vacuity else verdict.notes
    return replace(verdict, notes=notes, files=files, vacuous=bool(vacuity), certificate=accepted)


def _verdict(submitted: Submission | None, reason: str | None) -> Verdict:
    if submitted is None:
        return Verdict(False, None, reason)
    assumed = tuple(map(statement_text, submitted.claim.assumed if submitted.claim else ()))
    return Verdict(not reason, submitted.statement, reason, (*submitted.notes,), assumed=assumed)
