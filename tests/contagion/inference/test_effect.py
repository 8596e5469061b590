from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from certify.contagion.inference.effect import AverageEffect, average_effect
from certify.contagion.network import Network
from certify.contagion.synthetic.neighbourhoods import World
from certify.panels.spells import TieSpells

PAIRS = World(nodes=52_000, waves=6, ties="pairs", influence=0.2)


@pytest.mark.parametrize(
    "changes",
    [
        {"season": 1, "trend": 2},
        {"mutual": True, "persistence": 2},
        {"levels": 5},
        {"levels": 3, "ordered": False},
        {"ties": "friends", "group_size": 26, "season": 1, "influence": 0.5, "missing": 0.1},
    ],
    ids=str,
)
def test_a_large_study_finds_the_effect(changes):
    world = replace(PAIRS, **changes)
    network = world(np.random.default_rng(0))
    found, truth = (
        average_effect(network, False, 0.002),
        world.influence * len(set(network.targets)) / len(network.targets),
    )
    assert 0.6 * truth < found.low < truth < found.high < 1.4 * truth


def endless_pairs(chance, waves=5, mutual=False):
    """Every outcome of a pair with a shared trait, counted as often as among 10^9 pairs.

    `chance(trait, wave, own, other)` is that of state 1, from the states so far, latest first.
    """
    states = np.array(list(product((0, 1), repeat=2 * waves)), np.int8).reshape(-1, 2, waves)
    shares = np.zeros(len(states))
    for trait in -1.5, 0, 1:
        share = np.ones(len(states))
        for wave, end in product(range(1, waves), (0, 1)):
            own, other = (states[:, who, wave - 1 :: -1].T for who in (end, 1 - end))
            one = chance(trait, wave, own, other if end or mutual else None)
            share *= np.where(states[:, end, wave], one, 1 - one)
        shares += share
    ties = np.arange(2 * len(states)).reshape(-1, 2).T
    ties = np.hstack([ties, ties[::-1]]) if mutual else ties
    copies = 1e9 * shares.repeat(2) / shares.sum()
    return Network(states.reshape(-1, waves), *ties, copies=copies).by_role()


@pytest.mark.parametrize(("effect", "mutual"), [(0, False), (0.2, False), (0.2, True)])
@pytest.mark.parametrize(("season", "trend", "memory"), [(1, 0, 0), (0, 0, 2), (1, 0.5, 1)])
def test_the_interval_covers_however_large_the_study(season, trend, memory, effect, mutual):
    def chance(trait, wave, own, other):
        past = 2 * (own[0] - 0.5) + memory * (own[:2][-1] - 0.5)
        alone = expit(trait + season * np.sin(1.5 * wave) + trend * (wave - 2) + past)
        return alone if other is None else (1 - effect) * alone + effect * other[0]

    found = average_effect(endless_pairs(chance, mutual=mutual), False, 0.05)
    assert found.low < effect < found.high < found.low + 0.3
    assert found.estimate == pytest.approx(effect, abs=0.02)


def test_influence_that_outlasts_a_wave_does_not_lower_the_estimate():
    def chance(trait, _wave, own, other):
        alone = expit(trait + own[0] - 0.5)
        return alone if other is None else 0.6 * alone + 0.2 * other[0] + 0.2 * other[:2][-1]

    found = average_effect(endless_pairs(chance), False, 0.05)
    assert found.estimate == pytest.approx(0.2, abs=0.01)
    assert found.low < 0.2 < found.high


@pytest.mark.parametrize("conditions_memory", [0, 0.9])
def test_shared_conditions_are_no_effect(conditions_memory):
    world = World(nodes=20_000, conditions=1, conditions_memory=conditions_memory)
    found = average_effect(world(np.random.default_rng(0)), False, 0.05)
    assert -0.25 < found.low < 0 < found.high < 0.25


def test_weak_shared_shocks_on_mutual_ties_are_no_effect():
    world = World(nodes=4000, waves=6, mutual=True, conditions=0.5, conditions_memory=0)
    found = [average_effect(world(np.random.default_rng(i)), False, 0.05, True) for i in range(40)]
    assert sum(each.low <= 0 <= each.high for each in found) >= 36


def test_the_interval_covers_in_small_studies():
    world = World(nodes=200, influence=0.3, season=1)
    found = [average_effect(world(np.random.default_rng(i)), False, 0.05) for i in range(150)]
    assert sum(each.low <= 0.1 <= each.high for each in found) >= 140
    assert np.median([each.high - each.low for each in found]) < 0.3


def test_ties_that_never_change_give_the_same_as_spells():
    network = World(influence=0.3, mutual=True)(np.random.default_rng(0))
    starts = np.zeros_like(network.sources)
    spells = TieSpells(network.sources, network.targets, starts, starts + network.waves)
    found = (
        average_effect(each, False, 0.05) for each in (network, replace(network, spells=spells))
    )
    assert vars(next(found)) == pytest.approx(vars(next(found)))


def test_without_brief_changes_any_effect_is_possible():
    states = np.array([[0, 0, 1, 1], [1, 0, 0, 0], [0, 1, 1, 0]], np.int8)
    network = Network(states, np.array([0, 1]), np.array([1, 2]))
    assert average_effect(network, False, 0.05) == AverageEffect(None, -1, 1)
