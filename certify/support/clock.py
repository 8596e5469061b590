"""One problem's time limit, which runs from before the problem is read."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from math import inf
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeVar

from certify.support.arguments import seconds_of

if TYPE_CHECKING:
    from certify.support.results import Result

T = TypeVar("T")

_SEARCH_SHARE = 0.95  # of a limit: a step that began in time may run on
_LEAST_SECONDS = 0.25  # of a limit, that loading libraries cannot use up
_READING_GRACE_SECONDS = 0.5  # what is read this late may still get a quick bound in time
_FEW = 32  # items, for which one look at the clock will do

_reading_ends = ContextVar("reading_ends", default=inf)


class Overdue(Exception):
    """The time limit passed before the problem was read."""


class Clock:
    """The command line passes its own kind as `time_limit`, which also enforces the limit.

    `exports` counts the LaTeX, Coq and Lean files that must be written within it.
    """

    def __init__(self, time_limit: object, exports: int = 0) -> None:
        self.limit, self.start, self.exports = seconds_of(time_limit), monotonic(), exports
        self.was_interrupted = False
        """Whether Ctrl-C ended a search, which then returns as usual."""

    @classmethod
    def of(cls, time_limit: object) -> "Clock":
        return time_limit if isinstance(time_limit, Clock) else cls(time_limit)

    def elapsed(self) -> float:
        return monotonic() - self.start

    def left(self) -> float:
        return max(self.limit * _SEARCH_SHARE - self.elapsed(), min(self.limit, _LEAST_SECONDS))

    @contextmanager
    def reading(self) -> Iterator[None]:
        """In this context `keep_time` raises `Overdue` once the time is up."""
        token = _reading_ends.set(monotonic() + self.left() + _READING_GRACE_SECONDS)
        try:
            with without_collecting():
                yield
        finally:
            _reading_ends.reset(token)

    def secure(self, result: "Result") -> None:
        """Notes a checked result, to be given if a better one does not come in time."""

    def for_batch(self, rounds: int) -> "Allowance":
        """Allows the command the time for so many problems, one after another."""
        return Allowance(self.limit)

    def lift(self) -> None:
        """What follows is never cut short."""


@dataclass(frozen=True)
class Allowance:
    """For each problem of a batch, wherever it runs. The last must be done by `ends`."""

    limit: float
    exports: int = 0
    ends: float = inf

    def clock(self) -> Clock:
        return Clock(min(self.limit, max(self.ends - monotonic(), _LEAST_SECONDS)), self.exports)

    def sent_back(self, name: str, result: "Result") -> Any:
        return result

    def received(self, outcome: Any) -> Any:
        """What the batch keeps of that, or of a refusal."""
        return outcome


def keep_time() -> None:
    """For each turn of a long loop that reads input."""
    if monotonic() > _reading_ends.get():
        raise Overdue


def paced(items: Iterable[T]) -> Iterable[T]:
    if isinstance(items, (list, tuple)) and len(items) <= _FEW:
        keep_time()
        return items
    return filter(_is_in_time, items)


def _is_in_time(_: object) -> bool:
    keep_time()
    return True


@contextmanager
def without_collecting() -> Iterator[None]:
    """A large input or proof is millions of objects in no cycle, which Python keeps scanning."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
