import gc
import time
from contextlib import nullcontext

import joblib
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import certify
from certify import InputError
from certify.contagion.montecarlo import grid, runner

SMALL = {"nodes": 100, "treatments": "change", "replicates": 12}


@pytest.fixture(scope="module")
def serial():
    return certify.study(**SMALL, jobs=1)


def test_bias_and_rmse_with_errors_clustered_by_network(serial):
    row = next(r for r in serial.results if (r.method, r.adjusted) == ("kernel", False))
    rows = serial.estimates.query("method == 'kernel' and not adjusted")
    errors = (rows.att - rows.truth).to_numpy()
    groups = {"groups": rows.replicate.to_numpy()}
    mean, square = (
        sm.OLS(values, np.ones(36)).fit(cov_type="cluster", cov_kwds=groups)
        for values in (errors, errors**2)
    )
    assert [row.bias, row.bias_error] == pytest.approx([mean.params[0], mean.bse[0]])
    assert [row.rmse**2, 2 * row.rmse * row.rmse_error] == pytest.approx(
        [square.params[0], square.bse[0]]
    )


def test_failures_are_counted_by_cause():
    result = certify.study(nodes=100, treatments="any", influence=30, waves=8, replicates=3, jobs=1)
    adjusted = result.results[1]
    assert adjusted.failed == adjusted.periods == sum(adjusted.failures.values()) == 18
    assert "separation" in adjusted.failures
    assert adjusted.bias is None


def test_two_jobs_give_the_same_digits(serial):
    assert certify.study(**SMALL, jobs=2).to_dict() == serial.to_dict()


def test_a_local_dask_cluster_gives_the_same_digits(serial):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,  # joblib keeps the work for itself if there is only one
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        by_address = certify.study(**SMALL, scheduler=cluster.scheduler_address)
        tasks_run = cluster.scheduler.n_tasks
        with distributed.Client(cluster), joblib.parallel_config(backend="dask"):
            by_context = certify.study(**SMALL)
        assert 0 < tasks_run < cluster.scheduler.n_tasks
    assert by_address.to_dict() == by_context.to_dict() == serial.to_dict()


def test_an_interrupted_study_resumes(serial, run, tmp_path, monkeypatch):
    calls, replicate = [], grid.replicate

    def interrupted(rng, **settings):
        calls.append(settings)
        if len(calls) == 8:
            raise KeyboardInterrupt
        return replicate(rng, **settings)

    monkeypatch.setattr(grid, "replicate", interrupted)
    command = ["study", "--nodes", 100, "--treatments", "change", "--replicates", 12, "--jobs", 1]
    assert run(*command, "-o", tmp_path).status == 130
    assert [path.name for path in tmp_path.iterdir()] == [runner.JOURNAL]
    answer = run(*command, "-o", tmp_path, "--json").json
    assert (answer["resumed"], len(calls)) == (5, 8 + 7)
    assert answer["results"] == serial.to_dict()["results"]
    written = pd.read_csv(tmp_path / "results.csv")
    assert written.rmse.tolist() == pytest.approx([row.rmse for row in serial.results])
    for figure in ("network", "bias", "rmse"):
        assert (tmp_path / f"{figure}.png").read_bytes().startswith(b"\x89PNG")


def test_ctrl_c_between_two_results_brings_no_warning(monkeypatch, recwarn):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(runner, "status_line", lambda: nullcontext(interrupt))
    tasks = [runner.Task("test", {}, 0, replicate) for replicate in range(200)]
    with joblib.parallel_config(backend="threading"), pytest.raises(KeyboardInterrupt):
        runner.run(lambda _: time.sleep(0.001) or [], tasks, 2, None)
    gc.collect()
    assert not [each for each in recwarn if "tasks" in str(each.message)]


def test_other_settings_never_reuse_a_replicate(tmp_path):
    def draw(seed, influence):
        task = runner.Task("test", {"influence": influence}, seed, 0)
        return runner.run(lambda rng, influence: [{"x": rng.random()}], [task], 1, tmp_path)

    runs = [draw(0, 1), draw(1, 1), draw(0, 2), draw(0, 1)]
    assert [resumed for _, resumed in runs] == [0, 0, 0, 1]
    assert len({records.x[0] for records, _ in runs}) == 3


def test_a_hidden_trait_fools_the_estimators_but_not_the_exact_test(run, tmp_path):
    options = ["--replicates", 2, "--influence", "0,1", "--jobs", 1, "-o", tmp_path]
    assert "exact test" in run("study", "hidden-trait", *options).out
    rates = pd.read_csv(tmp_path / "hidden-trait.csv").query("trait == 'hidden'")
    exact = rates.method == "exact test"
    assert rates[exact].rate.tolist() == [0, 1]
    assert rates[~exact].rate.tolist() == [1] * 16
    assert (tmp_path / "hidden-trait.png").exists()


@pytest.mark.parametrize(
    "option",
    [{"replicates": 0}, {"jobs": 0}, {"seed": -1}, {"nodes": []}, {"nodes": "many"}, {"output": 3}],
)
def test_bad_options_are_named(option):
    with pytest.raises(InputError, match=next(iter(option))):
        certify.study(**option)


def test_a_damaged_journal_is_named_and_left_alone(tmp_path):
    (tmp_path / runner.JOURNAL).write_text("not a database at all")
    with pytest.raises(InputError, match=runner.JOURNAL):
        certify.study(**SMALL, output=tmp_path)
    assert (tmp_path / runner.JOURNAL).read_text() == "not a database at all"


def test_a_surrounding_parallel_config_sets_the_number_of_jobs():
    asked = []

    class Recording(joblib.parallel.ThreadingBackend):
        def configure(self, n_jobs=1, **options):
            asked.append(n_jobs)
            return super().configure(n_jobs, **options)

    small = {"nodes": np.int64(60), "treatments": "any", "replicates": np.int32(1)}
    with joblib.parallel_config(Recording(), n_jobs=3):
        certify.study(**small)
        certify.study(**small, jobs=np.int64(2))
    assert asked == [3, 2]
