"""Ver Steeg and Galstyan's delayed and instant influence, on several kinds of network.

Left alone, a person keeps their state with probability `persistence`, and otherwise draws a new
one: 1 with probability 1/2 + `homophily` (trait - 1/2), for a hidden trait uniform on [0, 1].
With probability |influence| they copy one of their sources instead, or oppose it if `influence`
is negative. The defaults on pairs are the paper's P_δ.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from certify.contagion.network import Floats, Network
from certify.contagion.synthetic.copying import Sources
from certify.contagion.synthetic.frames import check_size, tables_of
from certify.panels.ids import Indices
from certify.panels.spells import distinct_pairs
from certify.support.arguments import one_of, real_number, whole_number

NETWORKS = ("pairs", "friends", "mutual", "hubs")
_HUBS = 20
_REACH = 0.05
"""With homophily, the usual gap in trait between a person and a source."""


@dataclass(frozen=True, kw_only=True)
class Influence:
    lag: int = field(default=1, kw_only=False)  # it tells scenarios apart, so it is no option
    nodes: int = 10_000
    waves: int = 4
    influence: float = 0.3
    network: str = "pairs"
    friends: int = 3
    homophily: float = 0.0
    persistence: float = 0.0
    shock: float = 0.0
    """The share who are set to 1 in the middle wave, whatever their ties."""
    missing: float = 0.0

    def __post_init__(self) -> None:
        one_of("network", self.network, NETWORKS)
        whole_number("nodes", self.nodes, 2 * _HUBS if self.network == "hubs" else 2, 2_000_000)
        whole_number("waves", self.waves, 2, 10_000)
        whole_number("friends", self.friends, 1, _HUBS)
        real_number("influence", self.influence, -1, 1)
        for name in ("homophily", "persistence", "shock", "missing"):
            real_number(name, getattr(self, name), 0, 1)
        check_size(self.nodes, self.waves)

    def tables(self, rng: np.random.Generator) -> dict[str, pd.DataFrame]:
        return tables_of(self.draw(rng))

    def draw(self, rng: np.random.Generator) -> Network:
        traits = rng.random(self.nodes)
        sources, targets = self._ties(rng, traits)
        chance = 0.5 + self.homophily * (traits - 0.5)
        tied = Sources(sources, targets, self.nodes)
        states = np.zeros((self.waves, self.nodes), np.int8)
        for wave, state in enumerate(states):
            keeps = rng.random(self.nodes) < (self.persistence if wave else 0)
            state[:] = np.where(keeps, states[wave - 1], rng.random(self.nodes) < chance)
            if wave == self.waves // 2:
                state[rng.random(self.nodes) < self.shock] = 1
            if wave >= self.lag:
                swayed = np.flatnonzero(rng.random(self.nodes) < abs(self.influence))
                who, copied = tied.choose(rng, swayed)
                state[who] = states[wave - self.lag, copied] ^ (self.influence < 0)
        states[rng.random(states.shape) < self.missing] = -1
        return Network(states.T, sources, targets)

    def _ties(self, rng: np.random.Generator, traits: Floats) -> tuple[Indices, Indices]:
        """Sorted by target, with no repeats and no self-ties."""
        if self.network == "pairs":
            place = (
                traits + rng.normal(0, _REACH, self.nodes)
                if self.homophily
                else rng.random(self.nodes)
            )
            sources, targets = np.argsort(place)[: self.nodes // 2 * 2].reshape(-1, 2).T
        else:
            hubs = _HUBS if self.network == "hubs" else 0
            targets = np.repeat(np.arange(hubs, self.nodes), self.friends)
            ranked = np.argsort(traits[: hubs or self.nodes])
            sources = ranked[(self._places(rng, traits[targets]) * len(ranked)).astype(int)]
        if self.network == "mutual":
            sources, targets = np.append(sources, targets), np.append(targets, sources)
        is_tie = sources != targets
        targets, sources = distinct_pairs(targets[is_tie], sources[is_tie])
        return sources, targets

    def _places(self, rng: np.random.Generator, traits: Floats) -> Floats:
        """Where in the ranking by trait each source stands, in [0, 1)."""
        if not self.homophily:
            return rng.random(len(traits))
        reflected = 1 - np.abs(1 - np.abs(rng.normal(traits, _REACH)))
        return np.asarray(np.clip(reflected, 0, 1 - 1e-12))
