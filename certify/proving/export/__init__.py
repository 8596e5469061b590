"""Certificates as documents and programs that can be checked without certify."""

from importlib import import_module
from typing import TYPE_CHECKING

from certify.errors import InputError
from certify.proving.export.naming import checked_name
from certify.proving.export.refusal import PastCapacity, refusal

if TYPE_CHECKING:
    from certify.proving.certificate import Certificate

_ASSISTANTS = {".v": "Coq", ".lean": "Lean"}


def render(certificate: "Certificate", suffix: str, name: str) -> str:
    """The text of a file with this ending. Raises `InputError` if the proof is too large for it."""
    claim, proof = certificate.claim, certificate.proof
    if suffix == ".tex":
        from certify.proving.export.latex import standalone

        return standalone(certificate)
    if suffix not in _ASSISTANTS:
        raise InputError(f"cannot export to {suffix!r}: choose .tex or .v or .lean")
    writer = import_module(f"certify.proving.export.{_ASSISTANTS[suffix].lower()}")
    try:
        return str(writer.document(claim, proof, checked_name(name)))
    except PastCapacity as cause:
        raise refusal(certificate, _ASSISTANTS[suffix], str(cause)) from None
