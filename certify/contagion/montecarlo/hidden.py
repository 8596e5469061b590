"""How often each estimator, and the exact test, reports an effect when a trait is hidden."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import certify
from certify.contagion.estimators.effect import Effect, summarise
from certify.contagion.estimators.exposure import WAVES_BEHIND
from certify.contagion.montecarlo import trials
from certify.contagion.montecarlo.runner import Records
from certify.contagion.synthetic import diffusion, hidden_trait

SIZES = (1000,)
TREATMENTS = ("threshold",)
INFLUENCES = (0.0, 0.25, 1.0)
WAVES = 8
REPLICATES = 200
ALPHA = 0.05
EXACT = "exact test"


@dataclass(frozen=True)
class Rate:
    """The share of networks in which one method reports an effect, at the 5% level."""

    nodes: int
    treatment: str
    influence: float
    trait: str  # "hidden", or for comparison "observed"
    method: str
    adjusted: bool
    rate: float
    rate_error: float
    att: float | None  # the mean estimate
    truth: float | None
    networks: int
    failed: int  # networks in which some period gave no estimate
    verdicts: Mapping[str, int]


def replicate(rng: np.random.Generator, **options: Any) -> Records:
    network, treatment = hidden_trait.HiddenTrait(**options).draw(rng), options["treatment"]
    tables = network.tables()
    verdict = certify.analyze(
        edges=tables["edges"],
        panel=tables["panel"],
        alpha=ALPHA,
        seed=int(rng.integers(2**31)),
        strength=False,
    ).verdict
    exact = {"trait": "hidden", "method": EXACT, "adjusted": False, "verdict": str(verdict)}
    return [
        *_estimates(network, "hidden", treatment, rng),
        *_estimates(network, "observed", treatment, rng),
        {**exact, "reported": verdict == "contagion", "failed": False},
    ]


def _estimates(
    network: diffusion.Diffusion, trait: str, treatment: str, rng: np.random.Generator
) -> Iterator[dict[str, object]]:
    """As `certify estimate` gives them: pooled over periods, and clustered by node."""
    known = len(diffusion.COVARIATES) + (trait == "observed")
    waves = range(WAVES_BEHIND[treatment], network.states.shape[1])
    periods = [
        trials.attempt(trials.period_sample(network, wave, known), trials.PAPER_METHODS, rng)
        for wave in waves
    ]
    for method, adjusted in periods[0]:
        attempts = [period[method, adjusted] for period in periods]
        effects = [found for found in attempts if isinstance(found, Effect)]
        record: dict[str, object] = {"trait": trait, "method": method, "adjusted": adjusted}
        record.update(failed=len(effects) < len(attempts), reported=False, att=None, truth=None)
        if effects:
            nodes = np.concatenate([each.sample.origin for each in effects])
            treated = np.concatenate([each.sample.treated for each in effects])
            summary = summarise(effects, nodes)
            truth = float(network.effects[nodes[treated]].mean())
            record.update(reported=summary.p_value < ALPHA, att=summary.att, truth=truth)
        yield record


def results(records: pd.DataFrame) -> Iterator[Rate]:
    keys = ["nodes", "treatment", "influence", "trait", "method", "adjusted"]
    for _, group in records.groupby(keys, sort=False):
        rate, estimated = float(group.reported.mean()), group.att.notna().any()
        verdicts = group.verdict.value_counts().sort_index()
        yield Rate(
            **{key: group[key].tolist()[0] for key in keys},
            rate=rate,
            rate_error=(rate * (1 - rate) / len(group)) ** 0.5,
            att=float(group.att.mean()) if estimated else None,
            truth=float(group.truth.mean()) if estimated else None,
            networks=len(group),
            failed=int(group.failed.sum()),
            verdicts={str(verdict): int(count) for verdict, count in verdicts.items()},
        )
