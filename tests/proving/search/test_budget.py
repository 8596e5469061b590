from types import SimpleNamespace

import pytest

from certify.proving.search import budget as module
from certify.proving.search.budget import Budget, OutOfTime


@pytest.fixture
def now(monkeypatch):
    now = SimpleNamespace(wall=0.0, own=0.0)
    monkeypatch.setattr(module, "monotonic", lambda: now.wall)
    monkeypatch.setattr(module, "process_time", lambda: now.own)
    return now


def test_the_time_to_finish_is_kept_back_and_only_once(now):
    budget = Budget(100)
    budget.hold(10)
    assert budget.remaining() == budget.portion().remaining() == 80
    budget.reserve(5)
    budget.hold(1)
    assert budget.remaining() == 95


def test_more_is_kept_on_a_busy_machine(now):
    budget = Budget(100)
    now.wall, now.own = 29.5, 9.5
    assert budget.to_finish(1) == 6


def test_more_is_kept_for_each_export(now):
    assert [Budget(100, exports=count).to_finish(2) for count in (0, 1, 2)] == [4, 11, 18]


def test_a_solver_stops_before_an_iteration_that_would_be_late(now):
    is_late, answers = Budget(10).stopper(), []
    for now.wall in (3, 6, 9):
        answers.append(is_late())
    assert answers == [False, False, True]


def test_a_paced_loop_is_abandoned(now):
    items = Budget(1).paced("ab")
    assert next(items) == "a"
    now.wall = 2
    with pytest.raises(OutOfTime):
        next(items)
