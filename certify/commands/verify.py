"""`certify verify`: does this file prove its claim?"""

from dataclasses import dataclass, field
from typing import Any

from certify.errors import InputError
from certify.files import PathLike
from certify.kernel.claims import Rejected, Unreadable
from certify.loading import Accepted, submission
from certify.results import Result


@dataclass(frozen=True, repr=False)
class Verdict(Result):
    valid: bool
    claim: str | None
    reason: str | None
    certificate: Accepted | None = field(default=None, repr=False)


def verify(file: PathLike, constraints: Any = ()) -> Verdict:
    """Check a certificate."""
    claim = None
    try:
        submitted = submission(file, constraints)
        claim = submitted.claim
        return Verdict(True, claim, None, submitted.judge())
    except Unreadable as fault:
        raise InputError(f"{file}: {fault}") from None
    except Rejected as fault:
        return Verdict(False, claim, str(fault))
