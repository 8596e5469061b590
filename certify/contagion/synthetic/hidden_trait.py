"""The logistic diffusion again, but the trait that drives both ties and behaviour is not recorded.

It is a fifth binary trait, correlated with the four covariates as they are with each other.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from certify.contagion.synthetic import ergm
from certify.contagion.synthetic.diffusion import COVARIATES, Diffusion, ObservedTraits, Spread

INTERCEPT = -3.0
# Waves run and thrown away, so that the recorded ones show no drift from the random start.
SETTLING_WAVES = 20


@dataclass(frozen=True, kw_only=True)
class HiddenTrait(Spread):
    """By default nobody influences anybody."""

    waves: int = 8
    influence: float = 0.0
    trait_effect: float = 1.5
    matching_share: float = 0.9

    def __post_init__(self) -> None:
        self._check(self.matching_share, trait_effect=self.trait_effect)

    def draw(self, rng: np.random.Generator) -> Diffusion:
        correlation = ergm.correlation_matrix(rng, len(COVARIATES) + 1)
        traits = ergm.binary_traits(rng, self.nodes, correlation)
        observed, hidden = traits[:, :-1].sum(axis=1), traits[:, -1]
        ties = ergm.homophilous_ties(rng, hidden[:, None], self.matching_share)
        log_odds = (
            INTERCEPT + ObservedTraits.covariate_effect * observed + self.trait_effect * hidden
        )
        return self._run(rng, traits, ties, log_odds, SETTLING_WAVES + self.waves).last(self.waves)

    def tables(self, rng: np.random.Generator) -> dict[str, pd.DataFrame]:
        return self.draw(rng).tables()
