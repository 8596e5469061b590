"""Reading and writing files, with failures as one clear message and nothing half written."""

import os
import shutil
import signal
import stat
import threading
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

from certify.errors import InputError

PathLike = str | os.PathLike[str]
_ENCODINGS = ["utf_8", "cp1252", "utf_16"]


def as_path(value: object, label: str = "path") -> Path:
    if not isinstance(value, str | os.PathLike):
        raise InputError(
            f"{label}: expected the name of a file or folder, not {type(value).__name__}"
        )
    if not os.fspath(value):
        raise InputError(f"{label}: the name is empty")
    if "\0" in str(value):
        raise InputError(f"{label}: the name holds a null character")
    return Path(value)


@contextmanager
def _naming(path: PathLike) -> Iterator[None]:
    """Turns the system's errors into one that names the path as it was given."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


@contextmanager
def parsing(path: PathLike, kind: str) -> Iterator[None]:
    """Around another library's reader, which meets a damaged file with almost any exception."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception as error:
        reason = " ".join(str(error).split())
        raise InputError(f"{path}: this is not {kind} ({reason})") from None


def make_folder(path: PathLike) -> Path:
    with _naming(path):
        try:
            as_path(path, "output").mkdir(parents=True, exist_ok=True)
        except FileExistsError:
            Path(path).stat()  # a broken link has an error of its own
            raise InputError(f"{path}: this is a file, not a folder") from None
    return Path(path)


def read_bytes(path: PathLike) -> bytes:
    with _naming(path):
        return as_path(path).read_bytes()


def decode_text(data: bytes, path: PathLike) -> str:
    """UTF-8, UTF-16 or Windows's Western encoding, without any byte-order mark."""
    from charset_normalizer import from_bytes

    # Its own ranking judges by language, and would take a short UTF-8 formula for cp1252.
    readings = from_bytes(data, cp_isolation=_ENCODINGS, threshold=inf, preemptive_behaviour=False)
    best = min(readings, key=lambda r: (not r.bom, _ENCODINGS.index(r.encoding)), default=None)
    if best is None or "\0" in str(best):
        raise InputError(f"{path}: this is not a text file; save it as UTF-8")
    return str(best)


def read_text(path: PathLike) -> str:
    return decode_text(read_bytes(path), path)


def output_paths(output: object) -> list[Path]:
    """The files that an `output` argument names: none, one or several."""
    if output is None:
        return []
    if isinstance(output, str | os.PathLike):
        return [Path(output)]
    if isinstance(output, Iterable) and not isinstance(output, bytes):
        return [path for item in output for path in output_paths(item)]
    raise InputError(f"output: expected the name of a file, not {type(output).__name__}")


def check_outputs(
    paths: Iterable[PathLike], suffixes: Collection[str], inputs: Iterable[PathLike] = ()
) -> None:
    """Refuse, before a long run, outputs that could not be written or would replace an input."""
    sources = list(filter(os.path.exists, inputs))
    for path in map(as_path, paths):
        if path.suffix.lower() not in suffixes:
            raise InputError(f"{path}: the name must end in {' or '.join(suffixes)}")
        target = _destination(path)
        # By identity, since letter case and links give one file many names.
        if target.exists() and any(map(target.samefile, sources)):
            raise InputError(f"{path}: this would overwrite an input file")


def _destination(path: Path) -> Path:
    """The file that the path leads to, through any links, if it may be written."""
    with _naming(path):
        target = Path(os.path.realpath(path))
        try:
            mode = target.stat().st_mode
        except (FileNotFoundError, NotADirectoryError):
            if not target.parent.is_dir():
                folder = target.parent if path.is_symlink() else path.parent
                raise InputError(f"{path}: the folder {folder} does not exist") from None
        else:
            if not stat.S_ISREG(mode):
                kind = "a folder" if stat.S_ISDIR(mode) else "a device or a pipe, not a file"
                raise InputError(f"{path}: this is {kind}")
            if not os.access(target, os.W_OK):
                raise InputError(f"{path}: this file is read-only")
        if not os.access(target.parent, os.W_OK):
            raise InputError(f"{path}: the folder is read-only")
    return target


def write_files(contents: Mapping[Path, str | bytes]) -> None:
    """Write every file whole, or leave them all as they were. A file keeps its mode."""
    with holding_signals(), ExitStack() as cleanup:
        drafts = []
        for path, content in contents.items():
            target = _destination(path)
            with _naming(path):
                folder = TemporaryDirectory(prefix=".certify-", dir=target.parent)
                draft = Path(cleanup.enter_context(folder), "draft")
                # A file name that was not UTF-8 may be quoted in the text.
                data = content.encode(errors="replace") if isinstance(content, str) else content
                draft.write_bytes(data)
                if target.exists():
                    shutil.copymode(target, draft)
            drafts.append((path, draft, target))
        for path, draft, target in drafts:
            with _naming(path):
                draft.replace(target)


@contextmanager
def holding_signals() -> Iterator[None]:
    """Ctrl-C and `kill` take effect after the block. Only the main thread can arrange that."""
    held: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    previous = {
        number: signal.signal(number, lambda arrived, _frame: held.append(arrived))
        for number in (signal.SIGINT, signal.SIGTERM)
        if is_main and signal.getsignal(number) is not None  # None: a handler not set from Python
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        for arrived in held:
            action = previous[signal.Signals(arrived)]
            # The command keeps SIGINT blocked, so a handler is called and not signalled.
            if callable(action):
                action(arrived, None)
            else:
                signal.raise_signal(arrived)
