from dataclasses import replace
from itertools import combinations, permutations

import numpy as np
import pytest

from certify.contagion.inference.covariances import shuffled_covariances
from certify.contagion.inference.dyads import Dyads
from certify.contagion.inference.exact import exact_test
from certify.contagion.inference.settings import Settings
from certify.contagion.inference.shuffles import Exchange, Redraw
from certify.contagion.inference.tabulated import as_network, table_covariances
from certify.contagion.network import Network
from certify.contagion.synthetic.influence import Influence
from certify.contagion.synthetic.neighbourhoods import World


def covariances_by_hand(network):
    states, nodes = np.ma.masked_less(network.states, 0), len(network.states)
    x = (states - states.mean(axis=0)).filled(0)
    density = len(network.sources) / nodes / (nodes - 1)
    weights = density * (np.eye(nodes) - 1)
    weights[network.sources, network.targets] += 1
    pairs = (x[:, :-1], x[:, 1:]), (x[:, 1:], x[:, 1:]), (x[:, 1:], x[:, :-1])
    sums = np.array([np.trace(source.T @ weights @ target) for source, target in pairs])
    return sums / np.sqrt(len(network.sources) * states.shape[1])


def covariances_of(network, shuffles=0, kind=Exchange, extremity=False):
    return shuffled_covariances(
        kind(network), extremity, Settings(shuffles=shuffles), np.random.default_rng(0)
    )


@pytest.mark.parametrize("kind", [Exchange, Redraw])
@pytest.mark.parametrize("network", ["pairs", "mutual", "hubs"])
def test_the_statistic_is_the_sum_over_observed_ties(network, kind):
    data = Influence(nodes=80, waves=6, network=network, missing=0.2).draw(np.random.default_rng(1))
    data.states[:, 3] = -1
    assert covariances_of(data, 5, kind)[0] == pytest.approx(covariances_by_hand(data), abs=1e-6)


def test_extremity_adds_the_covariances_of_distances_from_the_middle_level():
    ranks = World(nodes=60, levels=5, missing=0.1)(np.random.default_rng(1))
    folded = replace(ranks, states=np.where(ranks.states < 0, -1, abs(ranks.states - 2)))
    expected = covariances_by_hand(ranks) + 0.75 * covariances_by_hand(folded)
    assert covariances_of(ranks, extremity=True)[0] == pytest.approx(expected, abs=1e-5)


def test_the_statistic_has_mean_zero_when_people_are_placed_at_random():
    states = np.array(
        [[0, 1, 1, 0], [0, 1, 1, 1], [1, 1, 0, 0], [0, 0, 0, 1], [1, 1, 1, 0]], np.int8
    )
    ties = np.array([(0, 1), (1, 0), (1, 2), (2, 3), (0, 3), (4, 0)]).T
    placed = [Network(states[list(order)], *ties) for order in permutations(range(5))]
    covariances = np.array([covariances_of(network)[0] for network in placed])
    assert covariances.std(axis=0).min() > 0.02
    assert covariances.mean(axis=0) == pytest.approx([0, 0, 0], abs=1e-6)


def test_the_level_holds_over_every_arrangement_of_a_small_dense_network():
    """Under the null each arrangement is equally likely, so this is the size itself."""
    ties = np.array([(i, j) for i in range(9) for j in range(9) if i < j and (i == 0 or j < 4)]).T
    sequences = np.array([(0, 0, 1, 0), (0, 1, 0, 0)], np.int8)
    arrangements = [sequences[np.isin(range(9), c) * 1] for c in combinations(range(9), 4)]
    everything = np.array([covariances_by_hand(Network(a, *ties)) for a in arrangements])
    p_values = np.array([exact_test(np.roll(everything, -i, 0)).p_value for i in range(126)])
    assert p_values.min() < 0.05
    assert all(np.mean(p_values <= level) <= level for level in p_values)


def test_a_table_is_shuffled_like_its_dyads():
    process = Influence(nodes=3000, waves=5, homophily=0.8, shock=0.3)
    dyads = Dyads.of_counts(Dyads.of_network(process.draw(np.random.default_rng(2))).shareable())
    tabulated = table_covariances(dyads, Settings(shuffles=1000), np.random.default_rng(3))
    ours, theirs = (
        exact_test(tabulated).z,
        exact_test(covariances_of(as_network(dyads).by_role(), 1000)).z,
    )
    assert ours["lagged"] > 5
    assert ours == pytest.approx(theirs, rel=0.1, abs=0.15)
