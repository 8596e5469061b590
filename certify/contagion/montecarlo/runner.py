"""Runs replicates through joblib, and keeps each finished one so that a study can resume."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from joblib.parallel import get_active_backend
from threadpoolctl import threadpool_limits

from certify.errors import InputError
from certify.support.parallel import cancelling
from certify.support.progress import status_line

Records = list[dict[str, Any]]

JOURNAL = "replicates.sqlite"
_JOURNAL_VERSION = 1
_BATCH = 5


@dataclass(frozen=True)
class Task:
    """One simulated network. Its random numbers depend on these fields alone."""

    scenario: str
    settings: Mapping[str, Any]
    seed: int
    replicate: int

    @property
    def key(self) -> str:
        return json.dumps([self.scenario, self.settings, self.seed, self.replicate], sort_keys=True)

    def rng(self) -> np.random.Generator:
        stream = zlib.crc32(json.dumps([self.scenario, self.settings], sort_keys=True).encode())
        return np.random.default_rng(
            np.random.SeedSequence(self.seed, spawn_key=(stream, self.replicate))
        )


def run(
    replicate: Callable[..., Records], tasks: Sequence[Task], jobs: int | None, folder: Path | None
) -> tuple[pd.DataFrame, int]:
    """Every task's records in order, and how many tasks an earlier run had finished."""
    release = version("certify-bounds")
    with _journal(folder) as journal, status_line() as report:
        stored = journal.execute("SELECT task, records FROM finished WHERE release = ?", [release])
        done: dict[str, str] = dict(stored)
        waiting = [task for task in tasks if task.key not in done]
        finished = resumed = len(tasks) - len(waiting)
        batches = (waiting[start : start + _BATCH] for start in range(0, len(waiting), _BATCH))
        work = (delayed(_run_batch)(replicate, batch) for batch in batches)
        with cancelling(_parallel(jobs)(work)) as running:
            for batch in running:
                with journal:
                    journal.executemany(
                        "INSERT OR REPLACE INTO finished VALUES (?, ?, ?)",
                        [(release, *item) for item in batch.items()],
                    )
                done.update(batch)
                finished += len(batch)
                report(f"{finished:,} of {len(tasks):,} networks")
    records = (
        {**task.settings, "replicate": task.replicate, **record}
        for task in tasks
        for record in json.loads(done[task.key])
    )
    return pd.DataFrame(records), resumed


def _parallel(jobs: int | None) -> Parallel:
    """Every core, unless `jobs` or a surrounding `joblib.parallel_config` says otherwise."""
    backend, configured = get_active_backend()
    results = "generator_unordered" if backend.supports_return_generator else "list"
    return Parallel(n_jobs=jobs or configured or -1, return_as=results, batch_size=1)


def _run_batch(replicate: Callable[..., Records], tasks: Sequence[Task]) -> dict[str, str]:
    # With more threads, sums are taken in another order and the last digits change.
    with threadpool_limits(1):
        return {task.key: json.dumps(replicate(task.rng(), **task.settings)) for task in tasks}


@contextmanager
def _journal(folder: Path | None) -> Iterator[sqlite3.Connection]:
    path = folder / JOURNAL if folder else ":memory:"
    try:
        with closing(sqlite3.connect(path, timeout=60)) as journal:
            if journal.execute("PRAGMA user_version").fetchone()[0] > _JOURNAL_VERSION:
                raise InputError(f"{path}: a later version of certify wrote this")
            journal.executescript(
                f"PRAGMA user_version = {_JOURNAL_VERSION};"
                "CREATE TABLE IF NOT EXISTS finished "
                "(release TEXT, task TEXT, records TEXT, PRIMARY KEY (release, task))"
            )
            yield journal
    except sqlite3.Error as error:
        raise InputError(f"{path}: {error}; finished replicates are kept in this file") from None
