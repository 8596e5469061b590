"""A short seeded run of the fuzz targets, on spliced seeds."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz import TARGETS, WORDS

SPLICES = st.tuples(st.integers(0, 999), st.integers(0, 4), st.sampled_from(["", *WORDS]))


@pytest.mark.parametrize("name", TARGETS)
@settings(max_examples=250)
@given(choice=st.integers(0, 99), splices=st.lists(SPLICES, max_size=3))
def test_a_reader_answers_or_refuses(name, choice, splices):
    target, seeds = TARGETS[name]
    text = seeds[choice % len(seeds)]
    for position, length, word in splices:
        position %= len(text) + 1
        text = text[:position] + word + text[position + length :]
    target(text.encode())
