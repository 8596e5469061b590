from tests.models.examples import PROOFS


def test_mean_then_verify(run, tmp_path):
    options = "--model", PROOFS / "chsh.model.json", "--min", "-o", tmp_path / "low.json"
    answer = run("mean", PROOFS / "chsh.observable.csv", *options, "--json").json
    assert (answer["bound"], answer["attained"], answer["converged"]) == ("-2", "-2", True)
    assert run("verify", tmp_path / "low.json", "--json").json["claim"] == answer["claim"]
    assert answer["claim"].endswith("at least -2")


def test_a_built_in_observable_is_named(run):
    done = run("mean", "c2", "--model", "delayed", "--delta", "0", "0")
    assert "the observable c2 is at most 0." in done.out
