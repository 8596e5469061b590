import gc
from itertools import count

import pytest

import certify
from certify.support import clock
from certify.support.clock import Clock, Overdue, paced

LONG_SUM = " + ".join(f"x{i}" for i in range(100))


@pytest.fixture
def ticks(monkeypatch):
    """A second passes whenever the clock is read."""
    ticks = count()
    monkeypatch.setattr(clock, "monotonic", ticks.__next__)
    return ticks


@pytest.mark.parametrize(("limit", "left"), [(20, 18), (1, 0.25), (0.1, 0.1), (0, 0)])
def test_time_runs_from_the_start_but_a_moment_is_always_left(ticks, limit, left):
    assert Clock(limit).left() == left


def test_only_reading_is_abandoned(ticks):
    with pytest.raises(Overdue), Clock(5).reading():
        list(paced(range(100)))
    assert next(ticks) < 10
    assert gc.isenabled()
    assert len(list(paced(range(100)))) == 100


def test_a_problem_that_is_not_read_in_time_is_undecided(ticks, tmp_path):
    (lp := tmp_path / "wide.lp").write_text(f"Maximize\n{LONG_SUM}\nEnd")
    (identity := tmp_path / "wide.txt").write_text(f"({LONG_SUM})^2 = ({LONG_SUM})^2")
    assert certify.bound(LONG_SUM, time_limit=10).bound is None
    assert certify.bound(file=lp, time_limit=10).bound is None
    assert certify.prove(f"{LONG_SUM} >= 0", time_limit=10).status == "undecided"
    assert certify.repair(identity, time_limit=10).claim is None
    assert next(ticks) < 100


def test_each_problem_of_a_batch_has_its_own_time(ticks, tmp_path):
    file = tmp_path / "batch.json"
    file.write_text(f'[{{"claim": "{LONG_SUM} >= 0"}}, {{"claim": "x^2 >= 0"}}]')
    results = certify.prove(file=file, time_limit=50).results.values()
    assert [result.status for result in results] == ["undecided", "proved"]
