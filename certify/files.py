"""Reading and writing files, with failures as one clear message and nothing half written."""

import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from certify.errors import InputError

PathLike = str | os.PathLike[str]


def read_bytes(path: PathLike) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_text(path: PathLike) -> str:
    """The file's text: Unicode, with or without a byte-order mark, or Windows's Western one."""
    from charset_normalizer import from_bytes

    text = from_bytes(read_bytes(path), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise InputError(f"{path}: this is not a text file")
    return str(text)


def check_outputs(
    paths: Iterable[PathLike], suffixes: Collection[str], inputs: Iterable[PathLike] = ()
) -> None:
    """Refuse, before a long run, outputs that could not be written or would replace an input."""
    sources = {Path(source).resolve() for source in inputs}
    for path in map(Path, paths):
        if path.suffix.lower() not in suffixes:
            raise InputError(f"{path}: the name must end in {' or '.join(suffixes)}")
        if path.resolve() in sources:
            raise InputError(f"{path}: this would overwrite an input file")
        _check_destination(path)


def _check_destination(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path}: this is a folder")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist")


def write_files(contents: Mapping[Path, str | bytes]) -> None:
    """Write every file whole, or leave them all as they were."""
    path = Path()
    try:
        with ExitStack() as cleanup:
            drafts = {}
            for path, content in contents.items():
                _check_destination(path)
                folder = TemporaryDirectory(prefix=".certify-", dir=path.resolve().parent)
                drafts[path] = Path(cleanup.enter_context(folder), "draft")
                drafts[path].write_bytes(content.encode() if isinstance(content, str) else content)
            for path, draft in drafts.items():
                draft.replace(path.resolve())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
