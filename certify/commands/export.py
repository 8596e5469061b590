"""Writes a proof as LaTeX, Coq or Lean."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from certify.certificate import SUFFIXES
from certify.errors import InputError
from certify.files import PathLike, check_outputs
from certify.kernel.claims import Rejected, Unreadable
from certify.loading import load
from certify.results import Result


@dataclass(frozen=True, repr=False)
class Exported(Result):
    files: list[str]


class InvalidProof(InputError):
    """The file was read and its proof is wrong, so nothing was written."""


def export(
    proof: PathLike, output: PathLike | Iterable[PathLike], constraints: Any = ()
) -> Exported:
    """Check the proof in a file that `verify` reads, and write it to each output, or to none.

    The ending of an output's name picks its format: `.tex`, `.v`, `.lean` or `.json`.
    """
    listed = output if isinstance(output, Iterable) and not isinstance(output, str) else [output]
    outputs = [_path(item, "output") for item in listed]
    if not outputs:
        raise InputError("output: name at least one file to write")
    check_outputs(outputs, SUFFIXES, inputs=[_path(proof, "proof")])
    try:
        accepted = load(proof, constraints)
    except Unreadable as fault:
        raise InputError(f"{proof}: {fault}") from None
    except Rejected as fault:
        raise InvalidProof(
            f"{proof}: the proof is invalid, so nothing was written: {fault}"
        ) from None
    accepted.save(*outputs)
    return Exported([str(path) for path in dict.fromkeys(outputs)])


def _path(value: object, label: str) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{label}: expected the name of a file, not {type(value).__name__}")
    return Path(value)
