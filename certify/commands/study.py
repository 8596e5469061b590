"""certify study: Monte Carlo studies of the estimators."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

import joblib
import numpy as np
import pandas as pd

from certify.contagion.montecarlo import grid, hidden, runner
from certify.contagion.synthetic.diffusion import ObservedTraits
from certify.errors import InputError
from certify.support import defaults
from certify.support.arguments import one_of, seed_of, whole_number
from certify.support.files import PathLike, make_folder, write_files
from certify.support.results import Result

_SCENARIOS = {"paper": grid, "hidden-trait": hidden}
_MOST_NETWORKS = 200_000
_PICTURED_NODES = 1000
T = TypeVar("T")


@dataclass(frozen=True, repr=False)
class Study(Result):
    scenario: str
    seed: int
    networks: int
    resumed: int
    results: Sequence[grid.Accuracy | hidden.Rate]
    files: Sequence[Path]
    estimates: pd.DataFrame = field(repr=False, compare=False)


def study(
    scenario: str = "paper",
    *,
    output: PathLike | None = None,
    replicates: int | None = None,
    jobs: int | None = None,
    seed: int = defaults.SEED,
    nodes: int | Sequence[int] | None = None,
    treatments: str | Sequence[str] | None = None,
    influence: float | Sequence[float] | None = None,
    waves: int | None = None,
    scheduler: str | None = None,
) -> Study:
    """Run the paper's grid, or the `hidden-trait` scenario; options left out take its defaults.

    With an `output` folder, tables and figures are written there, and finished replicates are kept
    so that the same call resumes. `jobs` never changes the results; it defaults to that of a
    surrounding `joblib.parallel_config`, or else every core. `scheduler` names a Dask cluster.
    """
    one_of("scenario", scenario, _SCENARIOS)
    design = _SCENARIOS[scenario]
    replicates = design.REPLICATES if replicates is None else replicates
    cells = _cells(
        _several("nodes", nodes, design.SIZES),
        _several("treatments", treatments, design.TREATMENTS),
        _several("influence", influence, design.INFLUENCES),
        design.WAVES if waves is None else waves,
    )
    whole_number("replicates", replicates, 1, _MOST_NETWORKS // len(cells))
    seed = seed_of(seed)
    if jobs not in (None, -1):
        whole_number("jobs", jobs, 1, 1024)
    folder = None if output is None else make_folder(output)
    tasks = [runner.Task(scenario, cell, int(seed), i) for cell in cells for i in range(replicates)]
    with _cluster(scheduler):
        estimates, resumed = runner.run(
            design.replicate, tasks, None if jobs is None else int(jobs), folder
        )
    results = list(design.results(estimates))
    files = {}
    if folder:
        contents = _contents(scenario, seed, results, estimates)
        files = {folder / name: content for name, content in contents.items()}
        write_files(files)
    return Study(scenario, int(seed), len(tasks), resumed, results, list(files), estimates)


def _several(name: str, given: T | Sequence[T] | None, default: Sequence[T]) -> Sequence[Any]:
    if given is None:
        return default
    values = list(given) if isinstance(given, list | tuple | range | np.ndarray) else [given]
    if not values:
        raise InputError(f"{name}: give at least one")
    return values


def _cells(
    sizes: Sequence[int], treatments: Sequence[str], influences: Sequence[float], waves: int
) -> list[dict[str, Any]]:
    cells = []
    for nodes, treatment, influence in product(sizes, treatments, influences):
        ObservedTraits(nodes=nodes, waves=waves, treatment=treatment, influence=influence)  # checks
        cell = {
            "nodes": int(nodes),
            "treatment": treatment,
            "influence": float(influence),
            "waves": int(waves),
        }
        if cell not in cells:
            cells.append(cell)
    return cells


@contextmanager
def _cluster(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    try:
        from distributed import Client

        client = Client(scheduler, timeout=10)  # type: ignore[no-untyped-call]
    except ImportError:
        raise InputError("scheduler: this needs pip install 'certify-bounds[cluster]'") from None
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"scheduler: cannot use {scheduler!r} ({error})") from None
    with client, joblib.parallel_config(backend="dask"):
        yield


def _contents(
    scenario: str, seed: int, results: Sequence[Any], estimates: pd.DataFrame
) -> dict[str, str | bytes]:
    from certify.contagion.montecarlo import figures

    table = pd.DataFrame(map(asdict, results))
    tallies = "failures" if scenario == "paper" else "verdicts"
    table[tallies] = ["; ".join(f"{k}: {n}" for k, n in each.items()) for each in table[tallies]]
    summary, raw = (frame.to_csv(index=False, lineterminator="\n") for frame in (table, estimates))
    if scenario != "paper":
        plots = figures.rates_figure(table, hidden.ALPHA)
        return {"hidden-trait.csv": summary, "hidden-trait-estimates.csv": raw, **plots}
    nodes = min(int(table.nodes.max()), _PICTURED_NODES)
    pictured = ObservedTraits(nodes=nodes, influence=0).draw(np.random.default_rng(seed))
    return {
        "results.csv": summary,
        "estimates.csv": raw,
        **figures.network_figure(pictured),
        **figures.accuracy_figure(table, "bias"),
        **figures.accuracy_figure(table, "rmse"),
    }
