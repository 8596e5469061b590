from fractions import Fraction
from statistics import median

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from certify import InputError
from certify.panels.binarize import binarize_values, parse_rule


def states(values, rule):
    return binarize_values(np.array(values, float), parse_rule(rule)).states.tolist()


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("above:2", [[0, 1, 1], [0, -1, 0], [1, 1, 0]]),
        (" Above: -1.5", [[1, 1, 1], [1, -1, 1], [1, 1, 1]]),
        ("increase", [[1, 0], [-1, -1], [0, 0]]),
        ("median-change", [[1, 1], [-1, -1], [0, 0]]),
    ],
)
def test_rules(rule, expected):
    assert states([[1, 3, 3], [2, None, 2], [5, 4, 1]], rule) == expected


@given(st.lists(st.tuples(st.integers(250, 262), st.integers(250, 262)), min_size=1, max_size=9))
def test_median_change_agrees_with_exact_arithmetic(tenths):
    changes = [Fraction(after - before, 10) for before, after in tenths]
    expected = [[change > median(changes)] for change in changes]
    assert states(np.array(tenths) / 10, "median-change") == expected


def test_two_values_need_no_rule_and_three_do():
    assert states([[1, 2, None]], None) == [[0, 1, -1]]
    assert states([[1, 1]], None) == [[1, 1]]
    with pytest.raises(InputError, match=r"3 different values \(0, 1, 9\).*--binarize"):
        states([[0, 1, 9]], None)


@pytest.mark.parametrize("rule", ["median", "above", "above:x", "above:nan", "increase:2", 3])
def test_an_unknown_rule_is_refused(rule):
    with pytest.raises(InputError, match="median-change, increase or above:X"):
        parse_rule(rule)


def test_a_rule_about_change_uses_up_the_first_wave(observe):
    assert observe().binarized("increase").waves == ("2", "3")
