"""The exact test and the checks for other causes, put together into one of four verdicts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from certify.contagion.inference.checks import Check, drift_check, timing_check, unbounded_check
from certify.contagion.inference.covariances import (
    net_of_persistence,
    scores_extremity,
    shuffled_covariances,
)
from certify.contagion.inference.drift import drift_test
from certify.contagion.inference.dyads import Dyads
from certify.contagion.inference.exact import ExactTest, exact_test
from certify.contagion.inference.settings import Settings
from certify.contagion.inference.shuffles import Exchange, choose_shuffler
from certify.contagion.inference.tabulated import as_network, table_covariances
from certify.contagion.inference.timing import LagTest, lag_contrasts
from certify.contagion.network import WINDOW, Network
from certify.panels.counts import Counts

Verdict = Literal["contagion", "other-causes", "not-detected", "uninformative"]


@dataclass(frozen=True)
class Assessment:
    verdict: Verdict
    reason: str
    network: Network
    dyads: Dyads | None
    """None unless the behaviour has two values."""
    test: ExactTest | None = None
    """None when the design leaves nothing to shuffle."""
    checks: Mapping[str, Check] = field(default_factory=dict)
    lag: LagTest | None = None
    method: str | None = None
    bounds: tuple[int, ...] = ()
    """The waves at which the test's windows start and end."""

    @property
    def p_value(self) -> float:
        return self.test.p_value if self.test else 1.0


def assess_network(network: Network, settings: Settings) -> Assessment:
    dyads = Dyads.of_network(network) if network.levels == 2 else None
    return assess(network, dyads, settings)


def assess_counts(counts: Counts, settings: Settings) -> Assessment:
    dyads = Dyads.of_counts(counts)
    return assess(as_network(dyads), dyads, settings)


def assess(network: Network, dyads: Dyads | None, settings: Settings) -> Assessment:
    """Without `dyads` the model of pairs goes unchecked, which never changes a `contagion`."""
    network = network.by_role()
    if obstacle := _obstacle(network) or _lone_end(network):
        return Assessment("uninformative", obstacle, network, dyads)
    rng, drift = settings.generator(), drift_test(network)
    drifts = drift.p_value <= settings.alpha
    bounds: tuple[int, ...]
    if dyads and network.copies is not None:
        method, bounds = Exchange.name, (0, network.waves - 1)
        covariances = table_covariances(dyads, settings, rng)
    else:
        # The seed is fixed so that trying seeds cannot shop for other windows.
        shuffler, bounds = choose_shuffler(network, drifts, Settings(seed=0).generator())
        extremity = scores_extremity(network.levels, network.ordered, len(network.sources))
        method = shuffler.name
        covariances = shuffled_covariances(shuffler, extremity, settings, rng)
    test = exact_test(net_of_persistence(covariances, network))
    lag = lag_contrasts(network, drifts).test(test.z) if test.p_value <= settings.alpha else None
    checks = {
        "drift": drift_check(drift, network.has_groups, settings),
        "unbounded_contagion": unbounded_check(dyads, drift, settings, rng),
        "timing": timing_check(test, lag, settings),
    }
    verdict, reason = _decide(test, lag, checks, settings.alpha)
    return Assessment(verdict, reason, network, dyads, test, checks, lag, method, bounds)


def _obstacle(network: Network) -> str | None:
    """Why hidden traits alone could explain any ties among these nodes, if they could."""
    if (waves := network.waves) < WINDOW:
        there = f"there {'is' if waves == 1 else 'are'} {waves}"
        return f"The test needs at least {WINDOW} waves of the behaviour, and {there}."
    before, after = network.states[:, :-1], network.states[:, 1:]
    rises, falls = ((before >= 0) & (after > before)).any(), ((after >= 0) & (after < before)).any()
    if not (rises or falls):
        return "The behaviour never changes from one wave to the next."
    if not (rises and falls):
        change = "Change" if network.levels > 2 else "Adoption" if rises else "Giving up"
        return (
            f"{change} never reverses, so no sequence can be reordered, and similar traits could "
            "explain any likeness in timing."
        )
    return None


def _lone_end(network: Network) -> str | None:
    """One node's history cannot be told from its group's, however many waves there are."""
    ties = network.spells or network
    for role, ends in ("source", ties.sources), ("target", ties.targets):
        if np.ptp(ends) == 0 and network.weights[ends[0]] == 1:
            return (
                f"Every tie has the same {role}. The test compares ties within a wave, since "
                "otherwise influence cannot be told from events that reach everybody."
            )
    return None


def _decide(
    test: ExactTest, lag: LagTest | None, checks: Mapping[str, Check], alpha: float
) -> tuple[Verdict, str]:
    if lag and checks["timing"].passed:
        follows = "follow" if lag.sign > 0 else "move against"
        if lag.leading == "lagged":
            return "contagion", f"Targets {follows} their sources a wave later."
        advice = "check the direction of the ties"
        return "contagion", f"Sources {follows} their targets a wave later: {advice}."
    if failed := [check.finding for check in checks.values() if check.passed is False]:
        return "other-causes", " ".join(reversed(failed))
    if test.least_p_value > alpha:
        return "uninformative", (
            f"There is too little to test: none of the shuffles reaches p ≤ {alpha:g}. The test "
            "needs more tied nodes that change and change back within four or more consecutive "
            "waves, and whose sources differ."
        )
    return "not-detected", "This is no evidence that contagion is absent."
