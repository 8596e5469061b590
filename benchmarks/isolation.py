"""Times a piece of work in a forked process, which limits on time and memory can kill."""

import gc
import os
import pickle
import resource
import signal
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from typing import Any, Generic, NoReturn, TypeVar

from threadpoolctl import threadpool_limits

from benchmarks.process import peak_megabytes

T = TypeVar("T")

MEMORY_CAP = 4 * 2**30
_TIMERS: dict[int, str] = {signal.SIGPROF: "timeout", signal.SIGALRM: "stalled"}
_WALL_PER_CPU_SECOND = 5
_SECONDS_TO_PREPARE = 120


@dataclass(frozen=True)
class Measured(Generic[T]):
    """`value` is None if the work did not end, and `failure` then gives the cause.

    That is "timeout" if CPU time ran out, and "stalled" if wall time did, as on a busy machine.
    """

    value: T | None
    failure: str | None
    seconds: float
    megabytes: float


def import_all_of(package: str) -> None:
    """Otherwise some of its modules are imported in mid-search, on the clock."""
    for module in walk_packages(import_module(package).__path__, f"{package}."):
        import_module(module.name)


def measure(
    prepare: Callable[[], Callable[[], Any]],
    cap: float,
    summarise: Callable[[Any], T] = lambda answer: answer,
) -> Measured[T]:
    """Time `prepare()()` in CPU seconds, and return `summarise` of its answer.

    Only the second call is on the clock. Peak memory is that of the whole process.
    """
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        _live_and_exit(prepare, cap, summarise, writing)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        message = pipe.read()
    _, status, usage = os.wait4(child, 0)
    megabytes = peak_megabytes(usage)
    code = os.waitstatus_to_exitcode(status)
    if code == 0:
        value, failure, seconds = pickle.loads(message)
        return Measured(value, failure, seconds, megabytes)
    if -code in _TIMERS:
        return Measured(None, _TIMERS[-code], cap, megabytes)
    cause = signal.Signals(-code).name if code < 0 else f"exit status {code}"
    return Measured(None, f"ended by {cause}", usage.ru_utime + usage.ru_stime, megabytes)


def _live_and_exit(
    prepare: Callable[[], Callable[[], Any]], cap: float, summarise: Callable[[Any], T], pipe: int
) -> NoReturn:
    code = 1
    try:
        _confine()
        message = pickle.dumps(_timed(prepare, cap, summarise))
        with os.fdopen(pipe, "wb") as parent:
            parent.write(message)
        code = 0
    finally:
        os._exit(code)


def _confine() -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")
    threadpool_limits(1)
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Left to their default action, the timers end even native code that never returns to Python.
    for timer in _TIMERS:
        signal.signal(timer, signal.SIG_DFL)
    with Path(os.devnull).open("wb") as nowhere:
        for stream in (1, 2):
            os.dup2(nowhere.fileno(), stream)


def _cpu_seconds() -> float:
    """`time.process_time` moves in steps of milliseconds on Linux while a CPU timer is set."""
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime


def _allow(cpu: float, wall: float) -> None:
    signal.setitimer(signal.ITIMER_PROF, cpu)
    signal.setitimer(signal.ITIMER_REAL, wall)


def _timed(
    prepare: Callable[[], Callable[[], Any]], cap: float, summarise: Callable[[Any], T]
) -> tuple[T | None, str | None, float]:
    start = _cpu_seconds()
    try:
        _allow(0, _SECONDS_TO_PREPARE)
        gc.freeze()  # or a collection would copy the parent's whole heap, on the clock
        work = prepare()
        _allow(cap, _WALL_PER_CPU_SECOND * cap + 2)
        start = _cpu_seconds()
        answer = work()
        seconds = _cpu_seconds() - start
        _allow(0, _SECONDS_TO_PREPARE)
        return summarise(answer), None, seconds
    except Exception as error:
        return None, f"{type(error).__name__}: {error}"[:200], _cpu_seconds() - start
