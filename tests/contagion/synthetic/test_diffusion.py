import itertools
import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from certify import InputError
from certify.contagion.synthetic import diffusion, ergm, hidden_trait


def graph_and_states(tables):
    graph = nx.Graph()
    graph.add_nodes_from(tables["covariates"].node)
    graph.add_edges_from(tables["edges"].to_numpy())
    return graph, tables["panel"].pivot(index="node", columns="wave", values="value")


@pytest.mark.parametrize(("nodes", "density"), [(100, 0.04), (500, 0.012987), (1000, 0.008)])
def test_density_and_matching_share(nodes, density):
    rng = np.random.default_rng(nodes)
    densities, shares = [], []
    for _ in range(40):
        tables = diffusion.ObservedTraits(nodes=nodes).tables(rng)
        graph, _ = graph_and_states(tables)
        traits = {node: rest for node, *rest in tables["covariates"].to_numpy().tolist()}
        assert len(tables["edges"]) == 2 * graph.number_of_edges()
        assert nx.number_of_selfloops(graph) == 0
        densities.append(nx.density(graph))
        shares.append(np.mean([traits[a] == traits[b] for a, b in graph.edges]))
    assert np.mean(densities) == pytest.approx(density, abs=3.5 * stats.sem(densities))
    assert np.mean(shares) == pytest.approx(0.5, abs=3.5 * stats.sem(shares))


def test_networks_follow_the_exponential_model():
    """All 64 graphs on four nodes, against Eq. 1 with its coefficients found numerically."""
    traits = np.array([[0], [1], [0], [0]])
    pairs = list(itertools.combinations(range(4), 2))
    graphs = [frozenset(itertools.compress(pairs, on)) for on in np.ndindex(*[2] * 6)]
    counts = np.array([[len(g), sum(traits[a, 0] == traits[b, 0] for a, b in g)] for g in graphs])
    edges = 6 * 0.2 ** math.log10(4)

    def law(theta):
        weights = np.exp(counts @ theta)
        return weights / weights.sum()

    theta = optimize.fsolve(lambda theta: law(theta) @ counts - [edges, 0.65 * edges], [0, 0])
    rng = np.random.default_rng(0)
    draws = (zip(*ergm.homophilous_ties(rng, traits, 0.65), strict=True) for _ in range(6000))
    seen = Counter(frozenset((a, b) for a, b in ties if a < b) for ties in draws)
    assert stats.chisquare([seen[g] for g in graphs], 6000 * law(theta)).pvalue > 0.01


def test_traits_agree_as_signs_of_correlated_normals_do():
    rng = np.random.default_rng(1)
    correlation = ergm.correlation_matrix(rng, 4)
    traits = ergm.binary_traits(rng, 200_000, correlation)
    assert np.corrcoef(traits.T) == pytest.approx(2 / np.pi * np.arcsin(correlation), abs=0.01)


@pytest.mark.parametrize("treatment", ["change", "threshold", "any"])
def test_a_logit_recovers_the_coefficients(treatment):
    tables = diffusion.ObservedTraits(nodes=3000, treatment=treatment).tables(
        np.random.default_rng(2)
    )
    graph, states = graph_and_states(tables)
    state = states.to_dict()

    def treated(node, wave):
        active = [other for other in graph[node] if state[wave - 1][other]]
        if treatment == "change":
            return any(not state[wave - 2][other] for other in active)
        return bool(active) and (treatment == "any" or 4 * len(active) >= len(graph[node]))

    rows = [
        (state[wave][node], 1, treated(node, wave), *traits)
        for node, *traits in tables["covariates"].to_numpy().tolist()
        for wave in range(3 if treatment == "change" else 2, 6)
    ]
    data = np.array(rows, dtype=float)
    fit = sm.Logit(data[:, 0], data[:, 1:]).fit(disp=False)
    assert np.all(np.abs(fit.params - [-2, 1, 0.5, 0.5, 0.5, 0.5]) < 3.5 * fit.bse)
    assert states[1].mean() == pytest.approx(0.1, abs=0.018)


def test_the_hidden_trait_makes_friends_alike_without_influence_or_drift():
    tables = hidden_trait.HiddenTrait(nodes=4000).tables(np.random.default_rng(3))
    _, states = graph_and_states(tables)
    rates, edges = states.mean(axis=1), tables["edges"]
    assert list(tables["covariates"]) == ["node", "x1", "x2", "x3", "x4"]
    assert np.corrcoef(rates[edges.source], rates[edges.target])[0, 1] > 0.15
    assert np.ptp(states.mean()) < 0.03


@pytest.mark.parametrize("scenario", [diffusion.ObservedTraits, hidden_trait.HiddenTrait])
@pytest.mark.parametrize(
    "option",
    [{"nodes": 3}, {"nodes": 10**9}, {"waves": 2}, {"treatment": "x"}, {"influence": math.nan}],
)
def test_bad_options_are_named(scenario, option):
    with pytest.raises(InputError, match=next(iter(option))):
        scenario(**option)
