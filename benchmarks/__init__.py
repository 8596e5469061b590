"""Benchmarks run on one thread. Set later, the limit leaves idle threads spinning on the clock."""

import os

os.environ.setdefault("OMP_NUM_THREADS", "1")
