"""The cost of a whole process."""

import os
import resource
import signal
import subprocess
import sys
import time
from dataclasses import dataclass
from threading import Timer

CERTIFY = (sys.executable, "-m", "certify")


@dataclass(frozen=True)
class Cost:
    output: str
    seconds: float
    cpu_seconds: float
    megabytes: float
    status: int


def peak_megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measured(
    *command: object,
    folder: object = ".",
    most_bytes: int | None = None,
    stop: tuple[float, signal.Signals] | None = None,
) -> Cost:
    """`stop` is when to send which signal. The peak memory is never less than this process's."""

    def cap() -> None:
        if most_bytes:
            resource.setrlimit(resource.RLIMIT_AS, (most_bytes, most_bytes))
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job inherits it as ignored

    start, words = time.perf_counter(), list(map(str, command))
    with subprocess.Popen(
        words,
        cwd=str(folder),
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=cap if most_bytes or stop else None,  # it makes starting slower
    ) as process:
        if stop:
            (timer := Timer(stop[0], os.kill, [process.pid, stop[1]])).start()
        output = process.stdout.read()
        if stop:
            timer.cancel()
            timer.join()
        _, status, usage = os.wait4(process.pid, 0)
    seconds, cpu_seconds = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    ending = os.waitstatus_to_exitcode(status)
    return Cost(output, seconds, cpu_seconds, peak_megabytes(usage), ending)


def cost_of(*command: object, folder: object = ".") -> Cost:
    """Of a command that must succeed."""
    cost = measured(*command, folder=folder)
    if cost.status:
        raise SystemExit(f"failed: {' '.join(map(str, command)):.200}\n{cost.output[-500:]}")
    return cost
