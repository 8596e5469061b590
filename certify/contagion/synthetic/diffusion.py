"""Franco and MacDonald's simulation: a behaviour spreads by a logistic rule on a fixed network."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from certify.contagion.estimators.exposure import WAVES_BEHIND, exposure
from certify.contagion.network import Network, tie_matrix
from certify.contagion.synthetic import ergm
from certify.contagion.synthetic.frames import tables_of
from certify.panels.spells import Pairs
from certify.support.arguments import one_of, real_number, whole_number

COVARIATES = ("x1", "x2", "x3", "x4")
STARTING_WAVES = 2
STARTING_SHARE = 0.1
FEWEST_NODES, MOST_NODES, MOST_WAVES = 50, 200_000, 200


@dataclass(frozen=True)
class Diffusion:
    """One simulated network. `states` and `treated` are nodes by waves."""

    traits: NDArray[np.intp]
    sources: NDArray[np.intp]
    targets: NDArray[np.intp]
    effects: NDArray[np.float64]  # what treatment adds to each node's probability
    states: NDArray[np.float64]
    treated: NDArray[np.bool_]  # nobody in the starting waves

    def last(self, waves: int) -> "Diffusion":
        return replace(self, states=self.states[:, -waves:], treated=self.treated[:, -waves:])

    def tables(self) -> dict[str, pd.DataFrame]:
        """What a researcher would hold: traits beyond the four covariates stay hidden."""
        order, states = np.lexsort((self.targets, self.sources)), self.states.astype(np.int8)
        tables = tables_of(Network(states, self.sources[order], self.targets[order]))
        tables["panel"]["value"] = tables["panel"]["value"].astype(int)
        traits = dict(zip(COVARIATES, self.traits.T, strict=False))
        return tables | {"covariates": pd.DataFrame({"node": np.arange(len(states)) + 1, **traits})}


@dataclass(frozen=True, kw_only=True)
class Spread:
    """The rule, and the options that both scenarios have."""

    nodes: int = 1000
    waves: int = 5
    treatment: str = "threshold"
    influence: float = 1.0

    def _check(self, matching_share: float, **coefficients: float) -> None:
        whole_number("nodes", self.nodes, FEWEST_NODES, MOST_NODES)
        whole_number("waves", self.waves, STARTING_WAVES + 1, MOST_WAVES)
        one_of("treatment", self.treatment, WAVES_BEHIND)
        real_number("matching_share", matching_share, 0, 1)
        for name, value in ({"influence": self.influence} | coefficients).items():
            real_number(name, value, -100, 100)

    def _run(
        self,
        rng: np.random.Generator,
        traits: NDArray[np.intp],
        ties: Pairs,
        log_odds: NDArray[np.float64],
        waves: int,
    ) -> Diffusion:
        """Redraw every state in every wave; `log_odds` are the nodes' own, when untreated."""
        nodes, influence, network = self.nodes, self.influence, tie_matrix(ties, self.nodes)
        states = np.zeros((nodes, waves))
        treated = np.zeros((nodes, waves), dtype=bool)
        states[:, :STARTING_WAVES] = rng.random((nodes, STARTING_WAVES)) < STARTING_SHARE
        for wave in range(STARTING_WAVES, waves):
            treated[:, wave] = exposure(network, states[:, :wave], self.treatment) == 1
            states[:, wave] = rng.random(nodes) < expit(log_odds + influence * treated[:, wave])
        effects = expit(log_odds + influence) - expit(log_odds)
        return Diffusion(traits, *ties, effects, states, treated)


@dataclass(frozen=True, kw_only=True)
class ObservedTraits(Spread):
    """Logistic diffusion on a homophilous network, with every confounder observed."""

    intercept: float = -2.0
    covariate_effect: float = 0.5
    matching_share: float = 0.5

    def __post_init__(self) -> None:
        effect = self.covariate_effect
        self._check(self.matching_share, intercept=self.intercept, covariate_effect=effect)

    def draw(self, rng: np.random.Generator, more_waves: int = 0) -> Diffusion:
        traits = ergm.binary_traits(rng, self.nodes, ergm.correlation_matrix(rng, len(COVARIATES)))
        ties = ergm.homophilous_ties(rng, traits, self.matching_share)
        log_odds = self.intercept + self.covariate_effect * traits.sum(axis=1)
        return self._run(rng, traits, ties, log_odds, self.waves + more_waves)

    def tables(self, rng: np.random.Generator) -> dict[str, pd.DataFrame]:
        """The first wave is the random start; with the change treatment, the first two are."""
        # A starting wave that the treatment never looks at would pass for a period with no effect.
        unseen = STARTING_WAVES - WAVES_BEHIND[self.treatment]
        return self.draw(rng, unseen).last(self.waves).tables()
