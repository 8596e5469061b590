from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from benchmarks.calibration import parents_ahead, sources_ahead
from certify.contagion.inference.settings import Settings
from certify.contagion.inference.timing import _tie_terms, lag_contrasts
from certify.contagion.inference.verdict import assess, assess_network
from certify.contagion.network import Network, tie_covariances
from certify.contagion.synthetic.neighbourhoods import World

CAUSES = {
    "slow conditions": World(conditions=1, conditions_memory=0.95),
    "misreporting": World(misreported=0.05, trait=2, persistence=2),
    "misreporting, unsettled": World(misreported=0.05, trait=2, persistence=2, settled=False),
    "slopes": World(slopes=2),
}


@pytest.mark.parametrize("mutual", [False, True])
@pytest.mark.parametrize("cause", CAUSES)
def test_no_shared_cause_makes_the_lag_beat_the_same_wave(cause, mutual):
    world = replace(CAUSES[cause], mutual=mutual, nodes=600)
    contrasts = [lag_contrasts(world(np.random.default_rng(seed))) for seed in range(60)]
    assert np.mean([each.less_same["lagged"] for each in contrasts]) < 0.3
    assert sum(min(p.p_value for p in each.patterns()) <= 0.05 for each in contrasts) <= 7


@pytest.mark.parametrize("draw", [sources_ahead, parents_ahead])
def test_sources_that_are_ahead_on_a_trend_do_not_pass_for_influence(draw):
    networks = [draw(np.random.default_rng(seed)) for seed in range(4)]
    assert np.mean([lag_contrasts(each).less_same["lagged"] for each in networks]) > 1.5
    assert all(
        assess(each, None, Settings(shuffles=39)).verdict != "contagion" for each in networks
    )


def test_weak_influence_on_mutual_ties_shows_through_a_season():
    world = World(mutual=True, influence=0.2, season=1)
    found = [lag_contrasts(world(np.random.default_rng(seed)), True) for seed in range(20)]
    assert np.mean([each.less_same["lagged"] for each in found]) > 3


def test_differenced_shocks_are_not_opposition():
    rng, pairs = np.random.default_rng(0), np.arange(4000).reshape(-1, 2).T
    values = rng.normal(size=(2000, 9)).repeat(2, axis=0) + rng.normal(size=(4000, 9))
    network = Network((np.diff(values) > 0).astype(np.int8), *pairs)
    found = assess_network(network, Settings(shuffles=99))
    assert found.test.z["lagged"] < -3 < 3 < found.test.z["same_wave"]
    assert found.verdict == "other-causes"


def test_centring_in_a_small_group_leaves_no_association():
    states = np.random.default_rng(0).integers(3, size=(5, 5), dtype=np.int8)
    placed = [
        Network(states[list(o)], np.array([0]), np.array([1])) for o in permutations(range(5))
    ]
    terms = np.array([_tie_terms(network, network.scores[0]) for network in placed])
    assert terms.std(axis=0).min() > 0.1
    assert terms.mean(axis=0) == pytest.approx(0, abs=1e-12)


def test_the_variance_sums_over_ties_that_share_a_node():
    rng = np.random.default_rng(0)
    network = World(nodes=20)(rng)
    terms = rng.normal(size=len(network.sources))
    ends = [set(tie) for tie in zip(network.sources, network.targets, strict=True)]
    touching, same = ([[len(a & b) > n for a in ends] for b in ends] for n in (0, 1))
    found = tie_covariances(network, network.ties_at(0), [terms])
    assert np.ravel(found) == pytest.approx([terms @ touching @ terms, terms @ same @ terms])
