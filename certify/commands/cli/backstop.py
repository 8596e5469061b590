"""Holds a command to its time limit, even in a step that cannot be interrupted."""

import json
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from functools import partial
from math import inf
from pathlib import Path
from time import monotonic
from typing import Any

from certify.commands.cli.common import Answer, Status, deliver
from certify.errors import InputError
from certify.support.clock import Allowance, Clock
from certify.support.files import write_files
from certify.support.results import Result
from certify.support.supervisor import LastWord, launch_time, leave

# A command may overrun by a tenth of its limit, or by a second. Ending it takes the rest.
_OVERRUN_SHARE, _OVERRUN_SECONDS = 0.07, 0.7
_LEAST_SECONDS = 0.5  # for the work itself, where starting was slow
_UNDECIDED = "Undecided: the time limit passed before there was a result. Raise --time-limit."


def in_time(
    work: Callable[..., Any],
    describe: Callable[..., Answer],
    overdue: Result | type[Result],
    options: Namespace,
) -> Answer:
    """The answer for `work(time_limit=...)`. If that is cut short, `--json` gives `overdue`.

    For a class, it gives each of the keys as null. A batch's problems are described by name.
    """
    clock = _Backstop(options, describe, overdue)
    try:
        result = work(time_limit=clock)
        if clock.secured and clock.secured.result is result:
            return clock.secured
        return describe(result)
    except KeyboardInterrupt:
        if clock.secured is None:
            raise
        return clock.secured
    finally:
        clock.lift()  # the answer, or a refusal, is ready


class _Backstop(Clock):
    def __init__(
        self, options: Namespace, describe: Callable[..., Answer], overdue: Result | type[Result]
    ) -> None:
        exports = sum(Path(path).suffix.lower() != ".json" for path in options.output)
        super().__init__(options.time_limit, exports)
        self._overrun = max(self.limit * _OVERRUN_SHARE, _OVERRUN_SECONDS)
        self.start, self._describe, self._is_json = launch_time(), describe, options.json
        self.secured: Answer | None = None
        if isinstance(overdue, Result):
            keys = overdue.to_dict()
        else:
            keys = {
                f.name: False if f.name == "converged" else None for f in fields(overdue) if f.repr
            }
        text = json.dumps(keys) if options.json else _UNDECIDED
        self._leave(LastWord(partial(deliver, text, Status.UNDECIDED), self._deadline(1)))

    def _deadline(self, problems: float) -> float:
        due = self.start + problems * (self.limit + self._overrun)
        return max(due, monotonic() + _LEAST_SECONDS)

    def secure(self, result: Result) -> None:
        with suppress(InputError):  # an export may refuse this proof, and take the final one
            self.secured = answer = self._describe(result)
            given = partial(deliver, answer.output(self._is_json), answer.status, answer.files)
            self._leave(LastWord(given, self._word.deadline, after_interrupt=True))

    def for_batch(self, rounds: int) -> Allowance:
        self._leave(self._word._replace(deadline=self._deadline(rounds)))
        ends = self._word.deadline - self._overrun if self.limit < inf else inf
        return _Describing(self.limit, self.exports, ends, describe=self._describe)

    def lift(self) -> None:
        self._leave(self._word._replace(deadline=inf))

    def _leave(self, word: LastWord) -> None:
        self._word = word
        leave(word)


@dataclass(frozen=True, kw_only=True)
class _Describing(Allowance):
    """Workers write their own files' texts: a certificate that is sent back is checked again."""

    describe: Callable[..., Answer]

    def sent_back(self, name: str, result: Result) -> Answer:
        return self.describe(result, name)

    def received(self, outcome: Any) -> Any:
        """Each problem's files are written at once, so that none is owed at Ctrl-C."""
        if not isinstance(outcome, Answer):
            return outcome
        try:
            write_files(outcome.files)
        except InputError as error:
            return str(error)
        return replace(outcome, files={})
