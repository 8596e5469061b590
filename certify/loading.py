"""Opens a proof of any kind that `certify verify` reads, and has the kernel judge it."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Protocol

from certify.certificate import Certificate
from certify.errors import InputError
from certify.files import PathLike, read_bytes
from certify.kernel.decode import FORMAT, decode, load_json
from certify.syntax.text import claim_text


class Accepted(Protocol):
    """A `Certificate`, or a stored test of a model class."""

    def render(self, suffix: str) -> str: ...

    def save(self, *paths: PathLike) -> None: ...


@dataclass(frozen=True)
class Submission:
    """A file that has been read. `judge` returns its proof, or raises `Rejected`."""

    claim: str
    judge: Callable[[], Accepted]


def load(path: PathLike, constraints: Any = ()) -> Accepted:
    """The file's proof, once the kernel has accepted it. Otherwise this raises `Rejected`."""
    return submission(path, constraints).judge()


def submission(path: PathLike, constraints: Any = ()) -> Submission:
    document = load_json(read_bytes(path))
    if constraints:
        raise InputError(f"{path}: constraints cannot be given for this file")
    if isinstance(document, dict) and document.get("format", FORMAT) != FORMAT:
        stored = import_module("certify.models.stored").load(document)
        return Submission(stored.statement, lambda: stored)
    claim, proof, witness = decode(document)
    return Submission(claim_text(claim), lambda: Certificate(claim, proof, witness))
