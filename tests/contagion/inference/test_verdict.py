from dataclasses import replace

import numpy as np
import pytest

from certify.contagion.inference.analysis import strength_of
from certify.contagion.inference.settings import Settings
from certify.contagion.inference.unbounded import durations_p_value, equalities_p_value
from certify.contagion.inference.verdict import assess_counts, assess_network
from certify.contagion.network import Network
from certify.contagion.synthetic.influence import Influence
from certify.contagion.synthetic.neighbourhoods import World
from certify.models.families import dyads, family
from certify.panels.counts import Counts
from certify.panels.spells import TieSpells
from certify.support.exact import to_fmpq

QUICK, FEW = Settings(shuffles=299), Settings(shuffles=59)
FRIENDS = Influence(nodes=600, waves=8, network="friends", influence=0.3)


def draw(seed=0, **changes):
    return replace(FRIENDS, **changes).draw(np.random.default_rng(seed))


def failed(assessment):
    return {name for name, check in assessment.checks.items() if check.passed is False}


def switches(sequence):
    return sequence.count("01") + sequence.count("10")


@pytest.mark.parametrize(
    "changes",
    [{}, {"network": "mutual"}, {"network": "hubs"}, {"missing": 0.2}, {"influence": -0.3}],
    ids=str,
)
def test_influence_is_contagion(changes):
    found = assess_network(draw(**{"nodes": 1500} | changes), QUICK)
    assert found.verdict == "contagion"
    assert ("against" in found.reason) == ("influence" in changes)


def test_false_alarms_stay_near_the_level_with_hubs_homophily_and_gaps():
    changes = {"nodes": 80, "waves": 6, "network": "hubs", "homophily": 1, "missing": 0.1}
    runs = [assess_network(draw(seed, influence=0, **changes), QUICK) for seed in range(200)]
    assert 2 <= sum(run.p_value <= 0.05 for run in runs) <= 19


def test_a_shock_is_described_and_hides_no_influence():
    for delta, verdict in (0, "not-detected"), (0.3, "contagion"):
        found = assess_network(draw(influence=delta, shock=0.5), QUICK)
        assert found.verdict == verdict
        assert found.checks["drift"].p_value < 0.001
        assert strength_of(found, 0.05).effect is None


@pytest.mark.parametrize("levels", [2, 5])
def test_false_alarms_stay_near_the_level_under_seasons_trends_and_memory(levels):
    world = World(nodes=400, waves=6, levels=levels, season=1.5, trend=2, memory=1)
    runs = [assess_network(world(np.random.default_rng(i)), FEW) for i in range(100)]
    assert sum(run.p_value <= 0.05 for run in runs) <= 11


def test_groups_may_each_have_their_own_history():
    network = World(nodes=2000, group_size=100, season=1.5)(np.random.default_rng(0))
    assert assess_network(replace(network, groups=None), QUICK).verdict == "other-causes"
    found = assess_network(network, QUICK)
    assert found.verdict == "not-detected"
    assert "each group" in found.checks["drift"].finding


@pytest.mark.parametrize(
    "changes", [{}, {"levels": 5}, {"levels": 4, "ordered": False}, {"mutual": True}], ids=str
)
def test_small_classes_pool_into_one_test(changes):
    world = World(nodes=1040, waves=4, group_size=26, influence=0.5, **changes)
    assert assess_network(world(np.random.default_rng(1)), QUICK).verdict == "contagion"


def test_ties_that_form_between_those_who_have_grown_alike_are_not_contagion():
    network = draw(nodes=2000, waves=12, influence=0, persistence=0.5)
    states, rng = network.states, np.random.default_rng(0)
    parts = []
    for wave in range(1, 12):
        sources, targets = rng.integers(2000, size=(2, 20_000))
        alike = (states[sources, wave - 1] == states[targets, wave]) & (sources != targets)
        starts = np.full(alike.sum(), wave)
        parts.append(TieSpells(sources[alike], targets[alike], starts, starts * 0 + 12))
    first = np.zeros_like(network.sources)
    spells = TieSpells.joined(
        [TieSpells(network.sources, network.targets, first, first + 12), *parts]
    )
    assert assess_network(replace(network, spells=spells), QUICK).verdict == "not-detected"
    assert assess_network(Network(states, *spells.at(11)), QUICK).verdict == "contagion"


def test_a_season_that_reaches_all_sources_first_is_not_contagion():
    network, rng = draw(nodes=2000, network="pairs"), np.random.default_rng(0)
    delay = np.isin(np.arange(2000), network.targets)[:, None]
    states = rng.random((2000, 8)) < 0.5 + 0.3 * np.sin((np.arange(8) - delay) * np.pi / 2)
    found = assess_network(replace(network, states=states.astype(np.int8)), QUICK)
    assert found.verdict == "not-detected"


def test_one_clique_cannot_tell_a_shock_from_influence():
    ties = np.nonzero(~np.eye(40, dtype=bool))
    for seed in range(10):
        states = draw(seed, nodes=40, influence=0, shock=0.4).states
        found = assess_network(Network(states, *ties), QUICK)
        assert found.p_value == 1
        assert found.verdict in ("uninformative", "other-causes")


def test_spread_that_raises_prevalence_is_contagion():
    network, rng = draw(nodes=2000), np.random.default_rng(0)
    states = np.zeros((8, 2000), np.int8)
    for wave in range(1, 8):
        exposed = np.bincount(network.targets, states[wave - 1, network.sources], 2000) / 3
        states[wave] = rng.random(2000) < 0.1 + 0.4 * exposed + 0.4 * states[wave - 1]
    found = assess_network(replace(network, states=states.T), QUICK)
    assert found.verdict == "contagion"
    assert (strength_of(found, 0.05).effect or 0) <= 0.4 / 3


@pytest.mark.parametrize("delta", [0.3, -0.3])
def test_same_wave_association_is_not_called_contagion(delta):
    found = assess_network(draw(lag=0, influence=delta), QUICK)
    assert found.p_value <= 0.05
    assert (found.verdict, failed(found)) == ("other-causes", {"timing"})


def test_ties_given_the_wrong_way_are_noticed():
    network = draw(network="pairs")
    found = assess_network(Network(network.states, network.targets, network.sources), QUICK)
    assert "check the direction" in found.reason
    assert strength_of(found, 0.05).effect is None


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda states: states[:, :3], "at least 4 waves"),
        (lambda states: states * 0, "never changes"),
        (lambda states: np.maximum.accumulate(states, axis=1), "Adoption never reverses"),
        (lambda states: np.minimum.accumulate(states, axis=1), "Giving up never reverses"),
        (lambda states: np.where(np.arange(8) % 3 == 2, -1, states), "too little to test"),
    ],
)
def test_designs_that_could_show_nothing(change, reason):
    network = draw()
    found = assess_network(replace(network, states=change(network.states)), QUICK)
    assert (found.verdict, found.p_value) == ("uninformative", 1)
    assert reason in found.reason


def test_a_handful_of_dyads_is_uninformative():
    found = assess_counts(Counts({"0100,0010": 1, "0000,1111": 30}, 4), QUICK)
    assert found.verdict == "uninformative"


def test_a_table_of_many_waves_is_shuffled_dyad_by_dyad():
    found = assess_counts(Counts({"01000110,00100011": 20, "01100010,00110001": 20}, 8), QUICK)
    assert found.test.z["lagged"] > 3


def test_no_mixture_of_mutually_influenced_pairs_fails_the_cheap_tests():
    model, rng = family("mutual", 4), np.random.default_rng(0)
    for _ in range(5):
        points = [tuple(map(to_fmpq, rng.beta(0.5, 0.5, 10))) for _ in range(2)]
        chances = [model.probabilities(point) for point in points]
        table = {
            o: round(sum(float(c[p]) for c in chances) * 1e7) for o, p in model.outcomes.items()
        }
        assert durations_p_value(table) == equalities_p_value(table, 99, rng) == 1


def test_switching_exactly_once_too_often_is_proved_to_need_another_cause():
    weight = {o: np.prod([4 if switches(s) == 1 else 1 for s in o.split(",")]) for o in dyads(4)}
    found = assess_counts(Counts({o: 30 * int(w) for o, w in weight.items()}, 4), QUICK)
    check = found.checks["unbounded_contagion"]
    assert (found.verdict, failed(found)) == ("other-causes", {"unbounded_contagion"})
    assert "longer they last" in check.finding
    assert check.certificate.model.family.delta == (-1, 1)


def test_sources_and_targets_of_a_table_may_drift_apart():
    table = dict.fromkeys(dyads(4), 7) | {"0010,0000": 90, "0000,0100": 90}
    found = assess_counts(Counts(table, 4), QUICK)
    assert "sources share" in found.checks["drift"].finding
