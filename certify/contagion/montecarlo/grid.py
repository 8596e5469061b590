"""Franco and MacDonald's experiment: bias and RMSE when every confounder is observed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from certify.contagion.estimators.diagnostics import without_twin
from certify.contagion.estimators.effect import Effect, summarise
from certify.contagion.estimators.sample import Sample
from certify.contagion.montecarlo import trials
from certify.contagion.montecarlo.runner import Records
from certify.contagion.synthetic import diffusion

SIZES = (100, 500, 1000)
TREATMENTS = ("change", "threshold")
INFLUENCES = (1.0,)
WAVES = diffusion.STARTING_WAVES + 3
REPLICATES = 500


@dataclass(frozen=True)
class Accuracy:
    """One estimator in one cell of the grid. The figures are over the periods that did not fail."""

    nodes: int
    treatment: str
    influence: float
    method: str
    adjusted: bool
    bias: float | None
    bias_error: float | None
    rmse: float | None
    rmse_error: float | None
    coverage: float | None
    periods: int
    poor_overlap: int  # periods in which some treated node has no control with its covariates
    failed: int
    failures: Mapping[str, int]


def replicate(rng: np.random.Generator, **options: Any) -> Records:
    network = diffusion.ObservedTraits(**options).draw(rng)
    records = []
    for period, wave in enumerate(range(diffusion.STARTING_WAVES, options["waves"]), start=1):
        sample = trials.period_sample(network, wave, len(diffusion.COVARIATES))
        treated = network.treated[:, wave]
        truth = float(network.effects[treated].mean()) if treated.any() else None
        lacking = without_twin(sample) if isinstance(sample, Sample) else None
        attempts = trials.attempt(sample, trials.PAPER_METHODS + trials.OTHER_MATCHING, rng)
        for (method, adjusted), found in attempts.items():
            summary = summarise([found]) if isinstance(found, Effect) else None
            records.append(
                {
                    "period": period,
                    "method": method,
                    "adjusted": adjusted,
                    "truth": truth,
                    "att": summary and summary.att,
                    "low": summary and summary.interval[0],
                    "high": summary and summary.interval[1],
                    "treated_without_twin": lacking,
                    "failure": None if isinstance(found, Effect) else found.cause,
                }
            )
    return records


def results(records: pd.DataFrame) -> Iterator[Accuracy]:
    keys = ["nodes", "treatment", "influence", "method", "adjusted"]
    for _, group in records.groupby(keys, sort=False):
        good = group[group.failure.isna()]
        errors = (good.att - good.truth).astype(float)
        bias, bias_error = _clustered_mean(errors, good.replicate)
        square, square_error = _clustered_mean(errors**2, good.replicate)
        rmse = square and square**0.5
        covered = (good.low <= good.truth) & (good.truth <= good.high)
        failures = group.failure.value_counts().sort_index()
        yield Accuracy(
            **{key: group[key].tolist()[0] for key in keys},
            bias=bias,
            bias_error=bias_error,
            rmse=rmse,
            rmse_error=square_error / (2 * rmse) if square_error and rmse else None,
            coverage=float(covered.mean()) if len(good) else None,
            periods=len(group),
            poor_overlap=int((group.treated_without_twin > 0).sum()),
            failed=len(group) - len(good),
            failures={str(cause): int(count) for cause, count in failures.items()},
        )


def _clustered_mean(
    values: "pd.Series[float]", networks: "pd.Series[int]"
) -> tuple[float | None, float | None]:
    """The mean and its Monte Carlo error, allowing for dependence between a network's periods."""
    if values.empty:
        return None, None
    totals = (values - values.mean()).groupby(networks).sum().to_numpy()
    if len(totals) < 2:
        return float(values.mean()), None
    variance = totals @ totals * len(totals) / (len(totals) - 1)
    return float(values.mean()), float(np.sqrt(variance) / len(values))
