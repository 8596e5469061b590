"""When to stop: at a deadline, at the first Ctrl-C, or at a size of proof."""

import signal
import threading
from _thread import interrupt_main
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from math import inf
from time import monotonic, process_time
from typing import TypeVar

from flint import fmpq

from certify.support.defaults import PROOF_TERMS

T = TypeVar("T")

GRACE_SECONDS = 0.25
"""For a step without which there would be no answer at all, however short the time."""

WRAP_UP_SECONDS = 0.2
"""After Ctrl-C, the nominal time for writing and checking a proof."""
_PATIENCE_SECONDS = 0.9  # after Ctrl-C; a wrap-up that takes longer is abandoned
_CAUTION = 2.0  # a proof that is finished late is lost, and other machines are slower than ours
_PER_EXPORT = 3.5  # LaTeX, the slowest, takes this many times the check and the JSON together
_SETTLING = 0.5  # seconds: the share of the processor that we get is not judged from a moment


class OutOfTime(Exception):
    """A step was abandoned. What was found before it still stands."""


class Budget:
    """`report` is told the bound and the best value so far. `terms` limits a model's proof."""

    def __init__(
        self,
        seconds: float = inf,
        report: Callable[[fmpq, fmpq], None] = lambda *_: None,
        terms: int = PROOF_TERMS,
        exports: int = 0,
    ) -> None:
        self.report, self.terms = report, terms
        self._caution = _CAUTION + exports * _PER_EXPORT
        self._deadline = monotonic() + seconds
        self._earliest = self._after_interrupt = -inf
        self._interrupts: list[threading.Timer] = []  # shared with its portions
        self._began, self._held, self._least_held = (monotonic(), process_time()), 0.0, 0.0
        self.exact_pivots = inf

    def portion(self, share: float = 1.0, at_least: float = 0.0, less: float = 0.0) -> "Budget":
        """A share of what remains, `less` some seconds. Ctrl-C cuts `at_least` to a grace."""
        part = self._copy()
        part._deadline = monotonic() + share * self.remaining() - less
        part._held = part._least_held = 0.0
        part._earliest = monotonic() + at_least
        part._after_interrupt = monotonic() + min(at_least, GRACE_SECONDS)
        return part

    def _copy(self) -> "Budget":
        """Several times as quick as `copy`."""
        same = object.__new__(type(self))
        vars(same).update(vars(self))
        return same

    def reserve(self, seconds: float) -> None:
        """At least this much is kept from now on, for finishing."""
        self._least_held, self._held = seconds, max(self._held, seconds)

    def hold(self, nominal: float) -> None:
        """Keeps the time to finish the proof in hand, in place of that for an earlier one."""
        self._held = max(self._least_held, self.to_finish(nominal))

    def to_finish(self, nominal: float) -> float:
        """The seconds to allow for making a proof exact, checking it and writing it."""
        wall, own = monotonic() - self._began[0], process_time() - self._began[1]
        return nominal * self._caution * max((wall + _SETTLING) / (own + _SETTLING), 1)

    def stopper(self) -> Callable[..., bool]:
        """For each iteration of a solver: it says whether one more like the last would be late."""
        last = monotonic()

        def is_late(*_: object) -> bool:
            nonlocal last
            last, took = monotonic(), monotonic() - last
            return self.remaining() <= took

        return is_late

    def with_pivots(self, count: int) -> "Budget":
        """The same budget, but abandoning any exact LP that needs more pivots than this."""
        limited = self._copy()
        limited.exact_pivots = count
        return limited

    @property
    def is_interrupted(self) -> bool:
        return bool(self._interrupts)

    def remaining(self) -> float:
        end = max(self._earliest, self._deadline - self._held)
        end = self._after_interrupt if self.is_interrupted else end
        return max(0.0, end - monotonic())

    def check(self) -> None:
        if not self.remaining():
            raise OutOfTime

    def paced(self, items: Iterable[T]) -> Iterator[T]:
        """With a check before each."""
        for item in items:
            self.check()
            yield item

    @contextmanager
    def stopping_at_interrupt(self) -> Iterator[None]:
        """Ctrl-C ends the budget. A second one, or a slow wrap-up, raises KeyboardInterrupt."""
        is_main = threading.current_thread() is threading.main_thread()
        if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return

        def stop(*_: object) -> None:
            self._interrupts.append(threading.Timer(_PATIENCE_SECONDS, interrupt_main))
            signal.signal(signal.SIGINT, signal.default_int_handler)
            self._interrupts[-1].start()

        signal.signal(signal.SIGINT, stop)
        try:
            yield
        finally:
            for impatience in self._interrupts:
                impatience.cancel()
            signal.signal(signal.SIGINT, signal.default_int_handler)
