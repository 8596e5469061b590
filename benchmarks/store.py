"""Results that are appended to a file as they come, so that a run can be stopped and resumed."""

import json
from collections.abc import Callable, Iterator, Mapping
from multiprocessing import get_context
from pathlib import Path
from typing import Any

Record = dict[str, Any]
Job = Callable[[], Record]


class Store:
    """One JSON object a line. Of those with the same key, the last stands."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        self._path = path
        records = map(json.loads, path.read_text().splitlines())
        self.records: dict[str, Record] = {record["key"]: record for record in records}

    def run(self, jobs: Mapping[str, Job], workers: int = 1) -> Iterator[Record]:
        """Do these jobs, and yield each one's record once it is stored under its key."""
        if workers == 1:
            yield from map(self._append, map(_keyed, jobs.items()))
            return
        with get_context("fork").Pool(workers) as pool:
            yield from map(self._append, pool.imap_unordered(_keyed, jobs.items()))

    def _append(self, record: Record) -> Record:
        with self._path.open("a") as file:
            file.write(json.dumps(record) + "\n")
        self.records[record["key"]] = record
        return record


def _keyed(item: tuple[str, Job]) -> Record:
    key, job = item
    return {"key": key, **job()}
