"""Holds a command to its time limit, even in a step that cannot be interrupted."""

import json
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from functools import partial
from time import monotonic
from typing import Any

from certify.commands.cli.common import Answer, Status, deliver
from certify.errors import InputError
from certify.support.clock import Clock
from certify.support.results import Result
from certify.support.supervisor import LastWord, launch_time, leave

# A command may overrun by a tenth of its limit, or by a second. Ending it takes the rest.
_OVERRUN_SHARE, _OVERRUN_SECONDS = 0.07, 0.7
_LEAST_SECONDS = 0.5  # for the work itself, where starting was slow
_UNDECIDED = "Undecided: the time limit passed before there was a result. Raise --time-limit."


def in_time(
    work: Callable[..., Any],
    describe: Callable[[Any], Answer],
    overdue: Result | type[Result],
    options: Namespace,
) -> Answer:
    """The answer for `work(time_limit=...)`. If that is cut short, `--json` gives `overdue`.

    For a class, it gives each of the keys as null.
    """
    clock = _Backstop(options, describe, overdue)
    try:
        result = work(time_limit=clock)
        clock.lift()
        if clock.secured and clock.secured.result is result:
            return clock.secured
        return describe(result)
    except KeyboardInterrupt:
        if clock.secured is None:
            raise
        return clock.secured
    finally:
        clock.lift()  # a refusal is not cut short either


class _Backstop(Clock):
    def __init__(
        self, options: Namespace, describe: Callable[[Any], Answer], overdue: Result | type[Result]
    ) -> None:
        super().__init__(options.time_limit)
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
        each = self.limit + max(self.limit * _OVERRUN_SHARE, _OVERRUN_SECONDS)
        return max(self.start + problems * each, monotonic() + _LEAST_SECONDS)

    def secure(self, result: Result) -> None:
        with suppress(InputError):  # an export may refuse this proof, and take the final one
            self.secured = answer = self._describe(result)
            given = partial(deliver, answer.output(self._is_json), answer.status, answer.files)
            self._leave(LastWord(given, self._word.deadline, after_interrupt=True))

    def extend(self, problems: float) -> None:
        self._leave(self._word._replace(deadline=self._deadline(problems)))

    def _leave(self, word: LastWord) -> None:
        self._word = word
        leave(word)
