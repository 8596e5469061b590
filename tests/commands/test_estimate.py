import numpy as np
import pandas as pd
import pytest

import certify
from certify import InputError
from certify.contagion.synthetic import diffusion, hidden_trait
from tests.contagion.estimators.samples import causes, estimate, table

DATA = table(150)
ROLES = ("--treatment", "t", "--outcome", "y", "--covariates", "a,b,region")
NETWORK = diffusion.ObservedTraits(nodes=300).tables(np.random.default_rng(0))


def test_the_command_prints_and_gives_json(run, tmp_path):
    DATA.to_csv(path := tmp_path / "data.csv", sep=";", decimal=",")
    answer = run("estimate", path, *ROLES, "--method", "kernel", "--adjust", "--json").json
    assert answer == estimate(DATA, method="kernel", adjust=True).to_dict()
    assert list(answer["balance"]) == ["a", "b", "region=south", "region=west"]
    text = run("estimate", path, *ROLES).out
    assert f"Effect on the treated: {estimate(DATA).att:.4g} " in text
    assert "only if the covariates include every confounder" in text


@pytest.mark.parametrize(
    ("change", "options"),
    [
        ({"t": DATA.t == 1}, {}),
        ({"t": DATA.t.map({0: "No", 1: "YES"})}, {}),
        ({"t": DATA.t.map({0: "control", 1: "Treated"})}, {}),
        ({"t": DATA.t.map({0: "placebo", 1: "drug"})}, {"treated": "Drug"}),
        ({"t": 2 - DATA.t}, {"treated": 1}),
        ({"region": DATA.region.where(DATA.a > 0, DATA.region.str.upper())}, {}),
        ({"region": DATA.region.str[0].map(ord)}, {"categorical": "region"}),
    ],
)
def test_other_spellings_of_the_same_table(change, options):
    assert estimate(DATA.assign(**change), **options).att == pytest.approx(estimate(DATA).att)


def test_incomplete_rows_are_counted():
    data = DATA.assign(a=DATA.a.where(DATA.index > 2, -99), y=DATA.y.where(DATA.index != 9))
    result = estimate(data, missing="-99")
    assert result.dropped == {"y is missing": 1, "a is missing": 3}
    assert result.att == estimate(DATA.drop(index=[0, 1, 2, 9])).att
    assert np.flatnonzero(np.isnan(result.weights)).tolist() == [0, 1, 2, 9]


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"t": DATA.t + 1}, {}, "--treated"),
        ({"t": DATA.t.map({0: "placebo", 1: "drug"})}, {}, "--treated"),
        ({"a": DATA.a.astype(object).where(DATA.index != 4, "1.2o")}, {}, "row 5, column 'a'"),
        ({"a": DATA.a * 1e200}, {}, "too large"),
        ({"a": DATA.a * 1e-200}, {"method": "naive"}, "column 'a': too small"),
        ({"y": None}, {}, "no rows are left"),
        ({}, {"covariates": "a,c"}, "no column 'c'"),
        ({}, {"covariates": "a,y"}, "'y' is given 2 roles"),
        ({}, {"covariates": None}, "give --covariates"),
        ({}, {"covariates": 3}, "covariates: give the names"),
        ({}, {"cluster": "t"}, "one cluster"),
        ({}, {"method": "forest"}, "method: 'forest'"),
        ({}, {"bandwidth": 2}, "method kernel"),
        ({}, {"method": "kernel", "bandwidth": float("nan")}, "bandwidth"),
        ({}, {"adjust": "no"}, "True or False"),
        ({}, {"adjust": True, "model": "logit"}, "0 and 1"),
        ({}, {"threshold": 0.5}, "only for a network"),
        ({}, {"colour": 1}, "unknown option"),
    ],
)
def test_bad_input_is_named(change, options, message):
    with pytest.raises(InputError, match=message):
        estimate(DATA.assign(**change), **options)


def wave_table(wave, treatment):
    """One wave's rows, by joins alone."""
    states = NETWORK["panel"].pivot(index="node", columns="wave", values="value")
    active = (
        states[wave - 1] * (1 - states[wave - 2]) if treatment == "change" else states[wave - 1]
    )
    share = NETWORK["edges"].source.map(active).groupby(NETWORK["edges"].target).mean()
    share = share.reindex(states.index, fill_value=0)
    treated = share >= 0.25 if treatment == "threshold" else share > 0
    return NETWORK["covariates"].set_index("node").assign(t=treated, y=states[wave])


@pytest.mark.parametrize(("treatment", "first"), [("change", 3), ("threshold", 2), ("any", 2)])
def test_a_network_pools_the_tables_of_its_waves(treatment, first):
    result = certify.estimate(**NETWORK, treatment=treatment, exact_test=False)
    waves = [estimate(wave_table(w, treatment), covariates="x1,x2,x3,x4") for w in range(first, 6)]
    atts, sizes = [each.att for each in waves], [each.treated for each in waves]
    assert [period.att for period in result.periods] == pytest.approx(atts)
    assert result.att == pytest.approx(np.average(atts, weights=sizes))
    shuffled = {name: frame.sample(frac=1, random_state=0) for name, frame in NETWORK.items()}
    again = certify.estimate(**shuffled, treatment=treatment, exact_test=False)
    assert again.to_dict() == result.to_dict()


def test_the_exact_test_stands_beside_a_confounded_estimate(run, tmp_path):
    arguments = []
    for name, frame in hidden_trait.HiddenTrait().tables(np.random.default_rng(1)).items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
        arguments += [f"--{name}", tmp_path / f"{name}.csv"]
    answer = run("estimate", *arguments, "--treatment", "threshold", "--json").json
    assert answer["interval"][0] > 0
    assert answer["exact_test"]["verdict"] == "not-detected"
    assert "not-detected" in run("estimate", *arguments, "--treatment", "threshold").out


def test_a_wave_with_no_estimate_is_named():
    panel = NETWORK["panel"].assign(value=lambda panel: panel.value * (panel.wave > 1))
    result = certify.estimate(**NETWORK | {"panel": panel}, treatment="any", exact_test=False)
    assert result.periods[0].failure.startswith("empty group")
    assert "empty group" in causes(result)
    assert result.dropped == {"in a wave with no estimate": 300}


def test_adoption_is_studied_among_those_at_risk():
    panel = NETWORK["panel"].assign(value=NETWORK["panel"].groupby("node").value.cummax())
    options = NETWORK | {"panel": panel, "treatment": "threshold", "exact_test": False}
    assert "adoption" in causes(certify.estimate(**options, own_past="ignore"))
    result = certify.estimate(**options)
    assert result.att == certify.estimate(**options, own_past="at-risk").att
    assert result.dropped["already in state 1"] == panel.value[panel.wave < 5].sum()


def test_covariates_are_joined_by_id():
    nodes = NETWORK["covariates"]

    def with_covariates(frame, names=None, **more):
        options = NETWORK | {"covariates": names, "treatment": "change", "exact_test": False}
        return certify.estimate(frame, **options, **more)

    assert list(with_covariates(nodes, ["x2"]).balance) == ["x2"]
    assert with_covariates(nodes[2:]).dropped == {"x1 is missing": 6}
    with pytest.raises(InputError, match="'1' is listed twice"):
        with_covariates(pd.concat([nodes, nodes[:1]]))
    padded = nodes.assign(node=nodes.node.map("{:03}".format))
    with pytest.raises(InputError, match="--match loose"):
        with_covariates(padded)
    assert with_covariates(padded, match="loose").att == with_covariates(nodes).att


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": "x1,x2"}, "no column 'x1'"),
        ({"covariates": ["x1"]}, "no column 'x1'"),
        ({"covariates": None, "categorical": "x1", "method": "naive"}, "use with --covariates"),
    ],
)
def test_columns_named_without_their_table(options, message):
    with pytest.raises(InputError, match=message):
        certify.estimate(**NETWORK | options, treatment="any")


def test_few_clusters_are_a_small_sample():
    assert "small sample" in causes(estimate(DATA, cluster="region"))
    assert "small sample" not in causes(estimate(DATA))


def test_the_exact_test_gives_its_own_reason():
    tables = certify.simulate("instant", nodes=400, waves=6, influence=0.6).tables
    test = certify.estimate(**tables, treatment="any", method="naive").exact_test
    assert test.verdict == "other-causes"
    assert "within a wave" in test.reason


def test_the_written_weights_give_the_estimate_again(run, tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"$x^$": rng.normal(size=200), "y": rng.normal(size=200)})
    frame["d"] = (frame["$x^$"] > rng.logistic(size=200)) * 1
    frame.loc[3, "y"] = np.nan
    frame.to_csv(table := tmp_path / "table.csv", index=False)
    options = table, "--treatment", "d", "--outcome", "y", "--covariates", "$x^$"
    weights, plot = tmp_path / "weights.csv", tmp_path / "balance.svg"
    answer = run("estimate", *options, "-o", weights, "-o", plot, "--json").json
    written = pd.read_csv(weights).join(frame)
    assert written.row[written.weight.isna()].tolist() == [4]
    means = [np.average(g.y, weights=g.weight) for _, g in written.groupby("treated")]
    assert means[1] - means[0] == pytest.approx(answer["att"])
    assert "Before weighting" in plot.read_text()
    assert "overwrite an input" in run("estimate", *options, "-o", table).err


def test_a_networks_weights_name_their_wave_and_node(tmp_path):
    tables = certify.simulate("delayed", nodes=100, waves=3).tables
    options = {"treatment": "any", "method": "naive", "exact_test": False}
    certify.estimate(**tables, **options, output=tmp_path / "weights.csv")
    written = pd.read_csv(tmp_path / "weights.csv").set_index(["node", "wave"]).treated
    states = tables["panel"].set_index(["node", "wave"]).value
    for source, target in tables["edges"].itertuples(index=False):
        assert (written[target, 3], written[source, 3]) == (states[source, 2], 0)
    with pytest.raises(InputError, match="needs --covariates"):
        certify.estimate(**tables, **options, output=tmp_path / "balance.png")


def test_exposure_follows_the_ties_of_the_wave_before(tmp_path):
    tables = certify.simulate("delayed", nodes=2000, waves=3, influence=0.9).tables
    true = tables["edges"]
    wrong = true.assign(source=np.roll(true.source, 1))
    edges = pd.concat([true.assign(wave=1), wrong.assign(wave=2), true.assign(wave=3)])
    options = {"treatment": "any", "method": "naive", "exact_test": False}
    second, third = certify.estimate(edges=edges, panel=tables["panel"], **options).periods
    assert abs(third.att) < 0.1 < 0.5 < second.att
