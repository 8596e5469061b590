"""The covariances of tied nodes at three lags, in the data and in each shuffle of them."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from certify.contagion.inference.settings import Settings
from certify.contagion.inference.shuffles import Exchange, Redraw, WaveReader
from certify.contagion.network import Floats, Network, tie_matrix
from certify.panels.ids import Indices

TIMINGS = ("lagged", "same_wave", "reversed")
"""The source a wave before the target, in the same wave, and a wave after."""
# A batch that stays in the processor's cache, but is wide enough for vector instructions.
_CELLS_AT_ONCE, _FEWEST_COPIES = 1 << 16, 16
# Beside the rank, this raises z by a sixth where targets copy a level or step toward it, and lowers
# it by at most 6% where sources shift a hidden scale. More only trades the second for the first.
_EXTREMITY_WEIGHT = 0.75
# A second score doubles the time, and so many ties have power to spare.
_MOST_TIES_FOR_EXTREMITY = 200_000


def scores_extremity(levels: int, ordered: bool, ties: int) -> bool:
    """Whether a level's distance from the middle is scored too, as its rank is."""
    return ordered and levels > 2 and ties <= _MOST_TIES_FOR_EXTREMITY


def shuffled_covariances(
    shuffler: Exchange | Redraw, extremity: bool, settings: Settings, rng: np.random.Generator
) -> Floats:
    """Arrangements by timings, the data first, per square root of ties and waves."""
    network, parts = shuffler.network, []
    features = list(network.scores)
    if extremity:
        features.append(_EXTREMITY_WEIGHT**0.5 * abs(features[0] - (network.levels - 1) / 2))
    ties, readers = _tie_weights(network), [shuffler.reader(feature) for feature in features]
    batch = max(_FEWEST_COPIES, _CELLS_AT_ONCE // len(network.states))
    for done in range(0, settings.shuffles + 1, batch):
        settings.report(f"shuffle {done:,} of {settings.shuffles:,}")
        drawn = shuffler.draw(rng, min(batch, settings.shuffles + 1 - done))
        if not done:
            drawn[:, 0] = shuffler.observed
        parts.append(np.sum([_sums(ties, read, drawn, network.waves) for read in readers], axis=0))
    return np.asarray(np.vstack(parts) / np.sqrt(len(network.sources) * network.waves))


def net_of_persistence(covariances: Floats, network: Network) -> Floats:
    """Takes from each lag the part of the same-wave covariance that persistence carries into it.

    That only adds power. Traits inflate the correlation of successive states, and its square was
    within 3% of the best weight in simulations. No shuffle changes it, so the test stays exact.
    """
    before, after = network.states[:, :-1], network.states[:, 1:]
    steps = np.zeros((network.levels + 1,) * 2)
    np.add.at(steps, (before, after), network.weights[:, None])
    steps[-1] = steps[:, -1] = 0
    steps = (steps + steps.T) / max(2 * steps.sum(), 1)
    shares = steps.sum(axis=0)
    scores = network.scores - (network.scores @ shares)[:, None]
    correlation = np.sum(scores @ steps * scores) / np.sum(scores**2 @ shares)
    return np.asarray(covariances - max(correlation, 0) ** 2 * covariances[:, 1:2] * [1, 0, 1])


def _tie_weights(network: Network) -> csr_array:
    """The ties, with each group's density on the diagonal.

    On centred values that is the ties less their density, so a group in which all are tied to
    all gives zero: there, influence cannot be told from an event that reaches everybody.
    """
    group, sizes = network.group, np.bincount(network.group)
    inside = group[network.sources] == group[network.targets]
    ties = np.bincount(group[network.sources[inside]], minlength=len(sizes))
    density = ties / np.maximum(sizes * (sizes - 1), 1)
    matrix = tie_matrix((network.sources, network.targets), len(group))
    return csr_array(matrix + diags_array(density[group]), dtype=np.float32)


def _sums(ties: csr_array, read: WaveReader, drawn: Indices, waves: int) -> Floats:
    sums = np.zeros((len(TIMINGS), drawn.shape[1]))
    # No shuffle changes a window's first or last wave, so one column serves for all the copies.
    before = read(drawn[:, :1], 0)
    exposed_before = ties @ before
    for wave in range(1, waves):
        now = read(drawn if wave < waves - 1 else drawn[:, :1], wave)
        exposed = ties @ now
        products = (exposed_before, now), (exposed, now), (exposed, before)
        for total, (source, target) in zip(sums, products, strict=True):
            total += np.einsum("n...,n...->...", source, target)
        before, exposed_before = now, exposed
    return sums.T
