"""Everything that one analysis finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from certify.contagion.inference.advice import TOO_FEW, next_step
from certify.contagion.inference.checks import STRONG, Check
from certify.contagion.inference.dyads import Dyads
from certify.contagion.inference.effect import AverageEffect, average_effect
from certify.contagion.inference.exact import ExactTest
from certify.contagion.inference.settings import Settings
from certify.contagion.inference.shuffles import Redraw
from certify.contagion.inference.signs import SignTest, sign_tests
from certify.contagion.inference.strength import Experiment
from certify.contagion.inference.verdict import Assessment, Verdict, assess_counts, assess_network
from certify.contagion.network import Floats, Network
from certify.panels.counts import Counts
from certify.support.results import Result

if TYPE_CHECKING:
    from certify.contagion.estimators.association import Association
    from certify.contagion.estimators.columns import Column
    from certify.contagion.inference.certified import EuclideanDistance
    from certify.models.stored import ModelCertificate
    from certify.panels.dataset import Dataset


@dataclass(frozen=True, kw_only=True)
class Data:
    """The data as they were understood."""

    people: int
    units: str = "nodes"
    behaviour: str | None = None
    waves: tuple[str, ...]
    levels: tuple[str, ...] = ("0", "1")
    ordered: bool = True
    groups: int = 1
    ties_change: bool = False
    direction: str
    binarizing: str
    notes: tuple[str, ...]
    tabulated: bool = False
    of_changes: bool = False
    mutual_share: float = field(repr=False)
    """Of the ties, those that run both ways."""
    shares: Floats = field(repr=False)
    """Levels by waves: the share of those observed."""


@dataclass(frozen=True)
class Strength:
    effect: Fraction | None
    """The certified bound, on whichever side of zero it lies."""
    finding: str
    experiment: Experiment | None = None


@dataclass(frozen=True, repr=False, kw_only=True)
class Analysis(Result):
    """See docs/contagion.md for the keys, and docs/statistics.md for what each one assumes."""

    verdict: Verdict
    reason: str
    next_step: str
    p_value: float
    effect: AverageEffect | None = None
    association: "Association | None" = None
    effect_above: float | None = None
    effect_below: float | None = None
    dyads: int
    dropped: Mapping[str, int]
    checks: Mapping[str, Check]
    z_scores: Mapping[str, float]
    method: str | None
    test_windows: tuple[tuple[str, str], ...]
    sign_tests: Mapping[str, SignTest]
    distance: "EuclideanDistance | None" = None
    disjoint_dyads: int
    windows: int
    data: Data
    alpha: float
    seed: int
    shuffles: int
    strength: Strength = field(repr=False)
    no_association: str | None = field(default=None, repr=False)
    """Why an uninformative result has no association."""
    test: ExactTest | None = field(repr=False)
    pairs: Dyads | None = field(repr=False)
    certificate: "ModelCertificate | None" = field(repr=False)
    """Of the strength bound, or else of the bound that rules out unbounded contagion."""
    files: tuple[str, ...] = ()

    @property
    def counts(self) -> Counts | None:
        """The disjoint dyads' table, which names nobody. It needs a behaviour with two values."""
        return self.pairs.shareable() if self.pairs else None


def analysis_of_dataset(
    dataset: "Dataset", covariates: "list[Column]", settings: Settings, strength: bool
) -> Analysis:
    network = Network(
        dataset.states,
        dataset.sources,
        dataset.targets,
        dataset.groups,
        dataset.ordered,
        dataset.spells,
    )
    data = Data(
        people=len(dataset.nodes),
        units=dataset.units or Data.units,
        behaviour=dataset.behaviour,
        waves=dataset.waves,
        levels=dataset.levels,
        ordered=dataset.ordered,
        groups=max(len(dataset.group_names), 1),
        ties_change=dataset.ties_change,
        direction=dataset.direction,
        binarizing=dataset.binarizing,
        notes=dataset.notes,
        of_changes=dataset.of_changes,
        mutual_share=float(network.mutual(network.ties_at(0)).mean()),
        shares=_shares(network, len(dataset.levels)),
    )
    found = assess_network(network, settings)
    result = _verdict_alone(found, data, len(dataset.sources), dataset.dropped, settings)
    return _with_sizes(result, found, covariates, settings) if strength else result


def analysis_of_counts(counts: Counts, settings: Settings, strength: bool) -> Analysis:
    found = assess_counts(counts, settings)
    data = Data(
        people=2 * counts.total,
        waves=tuple(str(wave + 1) for wave in range(found.network.waves)),
        direction="In each dyad, a may influence b.",
        binarizing="The states 0 and 1 are as given.",
        notes=("The dyads of a table are taken to share no node.",),
        tabulated=True,
        mutual_share=0,
        shares=_shares(found.network, 2),
    )
    result = _verdict_alone(found, data, counts.total, {}, settings)
    return _with_sizes(result, found, [], settings) if strength else result


def _shares(network: Network, levels: int) -> Floats:
    counts = np.array([network.weights @ (network.states == level) for level in range(levels)])
    return np.asarray(counts / np.where(counts.any(axis=0), counts.sum(axis=0), np.nan))


def _verdict_alone(
    found: Assessment, data: Data, dyads: int, dropped: Mapping[str, int], settings: Settings
) -> Analysis:
    def named(text: str) -> str:
        return text.replace(Data.units, data.units)

    table = found.dyads.windows() if found.dyads else {}
    return Analysis(
        verdict=found.verdict,
        reason=named(found.reason),
        next_step=named(next_step(found, settings.alpha)),
        p_value=found.p_value,
        dyads=dyads,
        dropped=dropped,
        checks={name: replace(c, finding=named(c.finding)) for name, c in found.checks.items()},
        z_scores=found.test.z if found.test else {},
        method=found.method,
        test_windows=tuple(pairwise(data.waves[wave] for wave in found.bounds)),
        sign_tests=sign_tests(table) if table else {},
        disjoint_dyads=int(found.dyads.weights.sum()) if found.dyads else 0,
        windows=sum(table.values()),
        data=data,
        alpha=settings.alpha,
        seed=settings.seed,
        shuffles=len(found.test.z_scores) - 1 if found.test else 0,
        strength=Strength(None, "The strength was not asked for."),
        test=found.test,
        pairs=found.dyads,
        certificate=next((c.certificate for c in found.checks.values() if c.certificate), None),
    )


def _with_sizes(
    result: Analysis, found: Assessment, covariates: "list[Column]", settings: Settings
) -> Analysis:
    """Adds the association, or the effect and what is certified about it."""
    result = replace(result, strength=strength_of(found, settings.alpha))
    if found.verdict == "uninformative":
        from certify.contagion.estimators.association import association
        from certify.contagion.estimators.troubles import NoEstimate

        try:
            return replace(result, association=association(found.network, covariates, result.alpha))
        except NoEstimate as failure:
            return replace(result, no_association=failure.message, next_step=TOO_FEW)
    settings.report("estimating the effect")
    effect = effect_of(found, settings.alpha)
    is_too_few = found.verdict == "not-detected" and effect.says_little
    result = replace(result, effect=effect, next_step=TOO_FEW if is_too_few else result.next_step)
    if not (found.dyads and (table := found.dyads.windows())):
        return result
    from certify.contagion.inference.certified import (
        distance_from_no_contagion,
        strength_certificate,
    )

    settings.report("proving the bounds")
    result = replace(result, distance=distance_from_no_contagion(table))
    if not (bound := result.strength.effect):
        return result
    above, below = (float(bound), None) if bound > 0 else (None, float(bound))
    certificate = strength_certificate(table, bound)
    return replace(result, effect_above=above, effect_below=below, certificate=certificate)


def effect_of(found: Assessment, alpha: float) -> AverageEffect:
    synchronous = found.test is not None and found.test.z["same_wave"] > STRONG
    return average_effect(found.network, found.method == Redraw.name, alpha, synchronous)


def strength_of(found: Assessment, alpha: float) -> Strength:
    """Each direction gets half of alpha. Withholding a bound can never make one wrong."""
    if found.verdict != "contagion" or not found.lag:
        return Strength(None, "A bound is certified only where the verdict is contagion.")
    if found.lag.leading != "lagged":
        return Strength(None, "No certified bound: it needs influence to run with the ties.")
    if not (fit := found.checks["unbounded_contagion"]).passed or not found.dyads:
        return Strength(None, f"No certified bound. {fit.finding}")
    experiment, sign = Experiment.of(found.dyads.windows()), found.lag.sign
    effect = experiment.bound(sign, alpha / 2)
    if effect is None:
        return Strength(None, "No certified bound: the disjoint pairs are too few.")
    finding = (
        f"With {100 * (1 - alpha):g}% confidence, some kind of target has an effect "
        f"{'above' if sign > 0 else 'below'} {float(effect):g}."
    )
    if not found.dyads.closed.all():
        finding += (
            " This assumes that a source is not itself influenced, which on a network is an "
            "approximation."
        )
    return Strength(effect, finding, experiment)
