"""The certificate that follows a LaTeX document, as a comment, for `certify verify` to read."""

_MARK = "% `certify verify` checks this certificate, and that it gives the text above.\n"


def with_attachment(document: str, certificate: str) -> str:
    return document + _MARK + "".join(f"% {line}\n" for line in certificate.splitlines())


def attachment_of(text: str) -> str | None:
    """The JSON, if there is any. It says nothing of the text above until that is compared."""
    _, mark, rest = text.replace("\r\n", "\n").rpartition(_MARK)
    return "\n".join(line.removeprefix("%") for line in rest.splitlines()) if mark else None


def visible_part(text: str) -> str:
    return text.replace("\r\n", "\n").rpartition(_MARK)[0]
