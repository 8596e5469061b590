"""Writes a simulated network and panel, ready for `analyze` or `estimate`."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from certify.contagion.synthetic import neighbourhoods, shalizi_thomas
from certify.contagion.synthetic.diffusion import ObservedTraits
from certify.contagion.synthetic.hidden_trait import HiddenTrait
from certify.contagion.synthetic.influence import Influence
from certify.errors import InputError
from certify.support import defaults
from certify.support.arguments import one_of, seed_of
from certify.support.files import PathLike, make_folder, write_files
from certify.support.results import Result
from certify.support.tables import to_csv_text

SCENARIOS: Mapping[str, Callable[..., Any]] = {
    "delayed": Influence,
    "instant": partial(Influence, 0),
    "homophily": partial(Influence, influence=0.0, homophily=0.9, persistence=0.3),
    "shock": partial(Influence, influence=0.0, shock=0.3),
    "classrooms": neighbourhoods.classrooms,
    "asymmetry": shalizi_thomas.asymmetry,
    "copying": shalizi_thomas.copying,
    "diffusion": ObservedTraits,
    "hidden-trait": HiddenTrait,
}
"""Each is a function from `rng` and options to tables, or a class of options with `tables`."""


@dataclass(frozen=True, repr=False)
class Simulation(Result):
    files: list[str]
    scenario: str
    seed: int
    options: dict[str, Any]
    """Every option of the scenario, defaults included."""
    tables: dict[str, pd.DataFrame] = field(repr=False)


def simulate(
    scenario: str, seed: int = defaults.SEED, output: PathLike | None = None, **options: Any
) -> Simulation:
    """Draw one of `SCENARIOS`, and write its tables into the folder `output` if one is given."""
    one_of("scenario", scenario, SCENARIOS)
    seed = seed_of(seed)
    if not isinstance(output, str | os.PathLike | None):
        raise InputError(f"output: expected the name of a folder, not {type(output).__name__}")
    make, rng = SCENARIOS[scenario], np.random.default_rng(seed)
    parameters = signature(make).parameters
    defaults = {p.name: p.default for p in parameters.values() if p.kind is p.KEYWORD_ONLY}
    for name in sorted(options.keys() - defaults.keys()):
        raise InputError(f"{name}: the options of {scenario} are {', '.join(defaults)}")
    tables = make(rng, **options) if "rng" in parameters else make(**options).tables(rng)
    files = [] if output is None else _write(tables, Path(output))
    return Simulation(files, scenario, int(seed), defaults | options, tables)


def _write(tables: Mapping[str, pd.DataFrame], folder: Path) -> list[str]:
    contents = {folder / f"{stem}.csv": to_csv_text(table) for stem, table in tables.items()}
    make_folder(folder)
    write_files(contents)
    return [str(path) for path in contents]
