from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import chisquare

import certify
from certify.commands.simulate import SCENARIOS
from certify.contagion.inference.dyads import Dyads
from certify.contagion.synthetic.influence import Influence
from certify.contagion.synthetic.shalizi_thomas import draw_asymmetry, draw_copying
from certify.models.observables import influence


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_every_scenario_is_seeded_listed_and_can_be_analysed(run, tmp_path, scenario):
    def contents(seed):
        answer = run("simulate", scenario, "--nodes", 60, "--seed", seed, "-o", tmp_path, "--json")
        assert answer.json["files"][:2] == [
            str(tmp_path / "edges.csv"),
            str(tmp_path / "panel.csv"),
        ]
        return (tmp_path / "panel.csv").read_text()

    assert contents(1) == contents(1) != contents(2)
    assert certify.analyze(tmp_path / "edges.csv", tmp_path / "panel.csv", strength=False).dyads
    usage = run("simulate", "--help").out
    assert f"\n  {scenario} " in usage
    for option in certify.simulate(scenario, nodes=60).options:
        assert f"--{option.replace('_', '-')} " in usage


@pytest.mark.parametrize(("delta", "lag"), [("0.3", 1), ("-0.4", 1), ("0.3", 0)])
def test_pairs_follow_the_papers_distribution(delta, lag):
    network = Influence(lag, nodes=60_000, influence=float(delta)).draw(np.random.default_rng(0))
    table, exact = Dyads.of_every_tie(network).windows(), influence(Fraction(delta), lag=lag)
    expected = [float(30_000 * chance) for chance in exact.values()]
    assert chisquare([table.get(outcome, 0) for outcome in exact], expected).pvalue > 0.001


def test_the_asymmetry_makes_tied_people_alike_and_names_the_middling():
    network = draw_asymmetry(np.random.default_rng(0), 400, 200, 5)
    trait = network.states.mean(axis=1)
    assert np.array_equal(network.targets, np.arange(2000))
    assert np.array_equal(network.sources // 400, network.targets // 400)
    assert np.corrcoef(trait[network.sources], trait[network.targets])[0, 1] > 0.2
    assert trait[network.sources].std() < trait.std()


def test_copying_has_mutual_ties_at_the_stated_rate_and_rules_out_hidden_traits():
    network = draw_copying(np.random.default_rng(0), 100, 4, 20, 300)
    ties = set(zip(network.sources, network.targets, strict=True))
    assert ties == {(target, source) for source, target in ties}
    assert len(ties) / (20 * 9900) == pytest.approx(1 - (0.998**2 + 0.948**2) / 2, rel=0.05)
    assert certify.analyze(**certify.simulate("copying").tables, strength=False).p_value <= 0.01


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gossip"], "not one of"),
        (["delayed", "--updates", 5], "the options of delayed are"),
        (["delayed", "--influence", 2], "influence"),
        (["delayed", "--network", "hubs", "--nodes", 10], "nodes"),
        (["delayed", "--nodes", 10**6, "--waves", 1000], "at most"),
        (["copying", "--groups", 0], "groups"),
    ],
)
def test_bad_options_write_nothing(run, tmp_path, arguments, message):
    done = run("simulate", *arguments, "-o", tmp_path / "new")
    assert done.status == 2
    assert message in done.err
    assert not list(tmp_path.iterdir())
