"""The cost of a whole process."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from resource import struct_rusage

CERTIFY = (sys.executable, "-m", "certify")


@dataclass(frozen=True)
class Cost:
    output: str
    seconds: float
    cpu_seconds: float
    megabytes: float


def peak_megabytes(usage: struct_rusage) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def cost_of(*command: object, folder: object = ".") -> Cost:
    """Run a command that must succeed. Its peak memory is never less than this process's."""
    start, words = time.perf_counter(), list(map(str, command))
    with subprocess.Popen(words, cwd=str(folder), stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(words):.200}\n{output[-500:]}")
    seconds = time.perf_counter() - start
    return Cost(output, seconds, usage.ru_utime + usage.ru_stime, peak_megabytes(usage))
