"""Opens a proof of any kind that `certify verify` reads, and has the kernel judge it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from certify.errors import InputError
from certify.kernel.claims import Claim, Rejected
from certify.kernel.decode import FORMAT, decode
from certify.kernel.points import Witness
from certify.kernel.proofs import Proof
from certify.kernel.values import load_json
from certify.proving.certificate import SUFFIXES, Certificate
from certify.proving.export.attachment import attachment_of, visible_part
from certify.proving.identities.given import GramCertificate
from certify.proving.syntax.names import Vocabulary, letters_of
from certify.proving.syntax.text import claim_text
from certify.support.files import PathLike, as_path, check_outputs, read_bytes, read_text

_JSON_START = re.compile(r'\s*\{\s*"')
_DECIMAL = re.compile(r"-?(?:[0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))(?:[eE][+-]?[0-9]{1,3})?")


Submitted = PathLike | GramCertificate


class Accepted(Protocol):
    """A `Certificate`, or a stored result about a model class."""

    def render(self, suffix: str) -> str: ...

    def save(self, *paths: PathLike, name: str | None = None) -> None: ...


@dataclass(frozen=True)
class Submission:
    """A file that has been read. `judge` returns its proof, or raises `Rejected`.

    `draft` gives a claim and its proof unchecked, for repair. A model's file has neither.
    `notes` say how the file was read, and `judge` may add to them.
    """

    statement: str
    judge: Callable[[], Accepted]
    claim: Claim | None = None
    draft: Callable[[], tuple[Claim, Proof]] | None = None
    notes: list[str] = field(default_factory=list)


def load(path: PathLike, constraints: Any = ()) -> Accepted:
    """The file's proof, once the kernel has accepted it. Otherwise this raises `Rejected`."""
    return submission(path, constraints).judge()


def checked_outputs(output: PathLike | Iterable[PathLike], source: Submitted) -> tuple[Path, ...]:
    """One path or several, at which the proof in `source` could be saved."""
    listed = output if isinstance(output, Iterable) and not isinstance(output, str) else [output]
    paths = tuple(dict.fromkeys(map(as_path, listed)))
    check_outputs(paths, SUFFIXES, [] if isinstance(source, GramCertificate) else [as_path(source)])
    return paths


def label_of(source: Submitted) -> str:
    return "the Gram certificate" if isinstance(source, GramCertificate) else str(source)


def submission(
    path: Submitted,
    constraints: Any = (),
    line: int | None = None,
    over: str | Sequence[str] = (),
    is_rounded: bool = False,
) -> Submission:
    if isinstance(path, GramCertificate):
        return of_identity(
            str(path), label_of(path), constraints, line, over, is_rounded, path.symbols
        )
    if as_path(path).suffix.lower() == ".json":
        content: str | bytes = read_bytes(path)
    elif not _JSON_START.match(content := read_text(path)):
        if line is None and (attached := attachment_of(content)) is not None:
            return _of_export(content, attached, str(path), constraints)
        return of_identity(content, str(path), constraints, line, over, is_rounded)
    if line is not None or over:
        raise InputError(f"{path}: --line and --over are for identities, and this file is JSON")
    document = load_json(content)
    if is_rounded:
        _make_decimals_exact(document)
    return of_document(document, str(path), constraints)


def _of_export(text: str, attached: str, label: str, constraints: Any) -> Submission:
    """Our own LaTeX. Its certificate speaks for it only if it gives the same mathematics."""
    from certify.proving.identities.documents.exported import compared

    own = of_document(load_json(attached), label)
    try:
        accepted = own.judge()
    except Rejected:
        return own
    changed, reworded = compared(visible_part(text), visible_part(accepted.render(".tex")))
    if changed:
        raise InputError(
            f"{label}: line {changed} is not what certify writes for the certificate at the end of "
            "the file, and may say something else; undo the edit, or verify the proof's JSON file"
        )
    if constraints not in (None, (), []):
        own = of_document(load_json(attached), label, constraints)
    else:
        own = replace(own, judge=lambda: accepted)
    note = "Checked the certificate at the end of the file, and that it gives the text above it."
    if reworded:
        note = (
            "Checked the certificate at the end of the file, and that it gives the statement and "
            f"formulas above it. Other words differ from this release's, first on line {reworded}."
        )
    return replace(own, notes=[note, *own.notes])


def of_identity(
    text: str,
    label: str,
    constraints: Any = (),
    line: int | None = None,
    over: str | Sequence[str] = (),
    is_rounded: bool = False,
    symbols: Sequence[Any] = (),
) -> Submission:
    from certify.proving.identities.documents.reading import WrittenProof

    if line is not None and type(line) is not int:
        raise InputError(f"--line: expected a line's number, not {line!r:.40}")
    read = WrittenProof(text, label, constraints, line, over, symbols, is_rounded)
    return Submission(claim_text(read.claim), read.certificate, read.claim, read.draft, read.notes)


def of_document(document: Any, label: str, constraints: Any = ()) -> Submission:
    """From the result of `load_json`."""
    has_constraints = constraints not in (None, (), [])
    if isinstance(document, dict) and document.get("format", FORMAT) != FORMAT:
        from certify.models import decoding, encoding
        from certify.models.separation.nonnegativity import distribution_proofs

        if has_constraints and document["format"] == encoding.FORMAT:
            raise InputError(f"{label}: --on cannot be used, since the model fixes the constraints")
        result = decoding.load(document, distribution_proofs)
        return Submission(result.statement, lambda: result)
    claim, proof, witness = decode(document)
    if has_constraints:
        return _on_other_constraints(claim, proof, witness, constraints)
    judge = partial(Certificate, claim, proof, witness)
    return Submission(claim_text(claim), judge, claim, lambda: (claim, proof), _name_notes(claim))


def _name_notes(claim: Claim) -> list[str]:
    """A file may call one variable `xy`, which the printed claim would pass off as a product."""
    names = claim.variables
    letters = Vocabulary(name for name in names if len(letters_of(name)) == 1)
    misleading = [
        n for n in names if len(letters_of(n)) > 1 and len(n) <= 64 and letters.readings(n)
    ]
    return [f"Note that {name} is one variable, not a product." for name in misleading[:5]]


def _on_other_constraints(
    own: Claim, proof: Proof, witness: Witness | None, constraints: Any
) -> Submission:
    """The conclusions stay. Whole numbers are constraints too, so the file's own are dropped."""
    from certify.proving.identities.transfer import Transfer
    from certify.proving.syntax.reader import Reader

    reader = Reader([], constraints, variables=own.variables)
    sources = range(len(reader.sources))
    stated, integers = reader.stated_in(sources), reader.integers_in(sources)
    transfer = Transfer(own, proof, reader.ring.names(), stated, integers)

    def judge() -> Certificate:
        checked = Certificate(own, proof, witness)
        return checked if transfer.claim == own else transfer.certificate(witness)

    claim = transfer.claim
    return Submission(
        claim_text(claim), judge, claim, lambda: (claim, transfer.draft()), _name_notes(claim)
    )


def _objects_in(document: Any) -> Iterator[dict[str, Any]]:
    pending = [document]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            yield value
            pending += value.values()
        elif isinstance(value, list):
            pending += value


def _make_decimals_exact(document: Any) -> None:
    """The format has no decimals, but a rounded certificate may well write "0.3333"."""
    for part in _objects_in(document):
        for key, value in part.items():
            if isinstance(value, str) and len(value) < 1000 and _DECIMAL.fullmatch(value):
                part[key] = str(Fraction(value))
