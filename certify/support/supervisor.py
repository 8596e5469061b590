"""Runs a command in a child process, so that native code can be stopped and cannot pick the status.

Python handles Ctrl-C only between calls, and one call into FLINT or HiGHS may last minutes. Out of
memory, FLINT aborts and OpenBLAS exits with status 1, which would read as "refuted".

The child may leave a `LastWord`: what the parent is to answer if it has to end the child.
"""

import _thread
import mmap
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from math import inf
from threading import Thread
from time import monotonic, process_time
from typing import BinaryIO, NamedTuple

from certify.support.files import holding_signals

GRACE_SECONDS = 0.75
"""From Ctrl-C until the child is ended. A search uses this time to check its best proof so far."""

_NO_STATUS = 255
_SHORTEST_ALARM, _LONGEST_ALARM = 1e-6, 1e8  # seconds: zero cancels one, and more may overflow

_to_parent: BinaryIO | None = None
_launched: float | None = None
_is_answered = False


class Crashed(Exception):
    """The child ended without a status of its own. The message says how."""


class LastWord(NamedTuple):
    """`answer` runs in the parent and gives the status: at the deadline, or `after_interrupt`."""

    answer: Callable[[], int] | None = None
    deadline: float = inf
    after_interrupt: bool = False


def leave(word: LastWord) -> None:
    """In place of any earlier one. With no parent, nobody hears it."""
    global _is_answered
    if _to_parent:
        with holding_signals():  # half a word would garble the later ones
            pickle.dump(word, _to_parent)
            _to_parent.flush()
            _is_answered = word.after_interrupt


def exit_if_answered() -> None:
    """After Ctrl-C: lets the parent answer, if it was left a word for that."""
    if _is_answered:
        sys.exit()


def unwind_when_ended() -> None:
    """For a child that only waits on workers: being ended raises, so that joblib ends them too."""

    def unwind(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        sys.exit()

    if _to_parent:
        signal.signal(signal.SIGTERM, unwind)
        # Or joblib's tracker may then report a semaphore that is already gone.
        os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")


def launch_time() -> float:
    """When the command began, on the clock that deadlines use."""
    return _launched or monotonic()


def supervised(command: Callable[[], int]) -> int:
    """Exits with the status that the command gives, or raises `KeyboardInterrupt` or `Crashed`.

    Call this before any thread is started, and so before NumPy is imported.
    """
    global _to_parent, _launched
    _launched = monotonic() - process_time()  # Python's own start counts too
    if sys.platform == "win32":  # which cannot fork
        return command()
    status = mmap.mmap(-1, 1)
    status[0] = _NO_STATUS
    (from_parent, to_child), (from_child, to_parent) = os.pipe(), os.pipe()
    # A terminal signals both processes, and `kill` only the parent. So that the child hears of each
    # Ctrl-C once, it keeps the signal blocked and is told through the pipe.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if inherited as ignored, waiting would fail
    child = os.fork()
    if not child:
        os.close(to_child)
        _to_parent = os.fdopen(to_parent, "wb")
        Thread(target=_follow_parent, args=[from_parent], daemon=True).start()
        status[0] = command()
        sys.exit(status[0])
    os.close(to_parent)
    watch = _Watch(child, to_child)
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    with os.fdopen(from_child, "rb") as words, suppress(EOFError, pickle.UnpicklingError):
        while True:
            watch.hear(pickle.load(words))
    ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    for number in (signal.SIGINT, signal.SIGALRM):
        signal.signal(number, signal.SIG_IGN)
    if status[0] != _NO_STATUS:
        os._exit(status[0])  # the child has flushed and tidied up, and twice would only cost time
    if signal.SIGTERM in watch.received:
        return 128 + signal.SIGTERM
    if signal.SIGINT in watch.received and not watch.word.after_interrupt:
        raise KeyboardInterrupt
    if watch.received and watch.word.answer:
        return watch.word.answer()
    how = signal.strsignal(-ending) if ending < 0 else f"exit status {ending}"
    raise Crashed(f"the computation ended abruptly ({how}), perhaps for lack of memory")


class _Watch:
    """Relays signals to the child, and ends it at its deadline or soon after Ctrl-C."""

    def __init__(self, child: int, to_child: int) -> None:
        self._child, self._to_child = child, to_child
        self.received: list[int] = []
        self.word, self._grace_ends = LastWord(), inf
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as it is in a background job
            signal.signal(signal.SIGINT, self._interrupt)
        signal.signal(signal.SIGALRM, self._terminate)
        signal.signal(signal.SIGTERM, self._terminate)

    def hear(self, word: LastWord) -> None:
        self.word = word
        seconds = min(word.deadline, self._grace_ends) - monotonic()
        signal.setitimer(signal.ITIMER_REAL, min(max(seconds, _SHORTEST_ALARM), _LONGEST_ALARM))

    def _interrupt(self, number: int, _frame: object) -> None:
        self.received.append(number)
        self._grace_ends = min(self._grace_ends, monotonic() + GRACE_SECONDS)
        self.hear(self.word)
        os.write(self._to_child, b"!")

    def _terminate(self, number: int, _frame: object) -> None:
        self.received.append(number)
        with suppress(ProcessLookupError):
            os.kill(self._child, signal.SIGTERM)  # not SIGKILL: `write_files` holds this one back


def _follow_parent(from_parent: int) -> None:
    while os.read(from_parent, 1):
        _thread.interrupt_main()
    os.kill(os.getpid(), signal.SIGTERM)  # the parent was killed
