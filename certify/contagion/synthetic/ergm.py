"""Franco and MacDonald's population: correlated binary traits, and a homophilous network.

Their exponential random graph model counts edges and edges between matching nodes. Both are sums
over pairs, so pairs are independent and the model is sampled exactly, with no Markov chain.
"""

import numpy as np
from numpy.typing import NDArray

from certify.errors import InputError
from certify.panels.ids import Indices

COVARIANCE_SPREAD = 0.3


def correlation_matrix(rng: np.random.Generator, size: int) -> NDArray[np.float64]:
    """Unit variances and normal covariances, redrawn until they are positive definite."""
    while True:
        upper = np.triu(rng.normal(0, COVARIANCE_SPREAD, (size, size)), k=1)
        matrix = np.eye(size) + upper + upper.T
        if np.linalg.eigvalsh(matrix)[0] > 1e-9:
            return matrix


def binary_traits(
    rng: np.random.Generator, nodes: int, correlation: NDArray[np.float64]
) -> NDArray[np.intp]:
    """The signs of correlated normal draws, as 0 and 1."""
    normal = rng.standard_normal((nodes, len(correlation))) @ np.linalg.cholesky(correlation).T
    return (normal > 0).astype(np.intp)


def paper_density(nodes: int) -> float:
    return float(0.2 ** np.log10(nodes))


def homophilous_ties(
    rng: np.random.Generator, traits: NDArray[np.intp], matching_share: float
) -> tuple[Indices, Indices]:
    """Sources and targets of an undirected network, with each edge listed both ways.

    In expectation it has the paper's density, and `matching_share` of its edges join nodes that
    agree on every trait.
    """
    nodes = len(traits)
    cell = traits @ (1 << np.arange(traits.shape[1]))
    order = np.argsort(cell, kind="stable")
    cell_end = np.searchsorted(cell[order], cell[order], side="right")
    edges = paper_density(nodes) * nodes * (nodes - 1) / 2
    # In this order a node is followed by those that match it, and then by those that do not.
    matching = _pairs(rng, np.arange(1, nodes + 1), cell_end, edges * matching_share)
    others = _pairs(rng, cell_end, np.full(nodes, nodes), edges * (1 - matching_share))
    one, other = order[np.hstack([matching, others])]
    return np.concatenate([one, other]), np.concatenate([other, one])


def _pairs(rng: np.random.Generator, start: Indices, stop: Indices, expected: float) -> Indices:
    """Each pair (i, j) with start[i] <= j < stop[i], independently and with equal probability."""
    ends = np.cumsum(stop - start)
    total = int(ends[-1])
    if expected > total:
        raise InputError(
            f"nodes: {len(start)} are too few for this density and share of matching edges"
        )
    chosen = rng.choice(total, rng.binomial(total, expected / max(total, 1)), replace=False)
    first = np.searchsorted(ends, chosen, side="right")
    return np.array([first, stop[first] - (ends[first] - chosen)])
