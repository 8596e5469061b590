"""joblib's results, taken as they come."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def cancelling(results: Iterable[T]) -> Iterator[Iterable[T]]:
    """Passes an exception on to joblib, which would otherwise warn of the tasks that were left."""
    try:
        yield results
    except BaseException as ending:
        if isinstance(results, Generator):
            results.throw(ending)
        raise
